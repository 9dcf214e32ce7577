"""Reading recordings for `diagnose`. Each is read and judged without regard to the others."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np
from scipy.fft import prev_fast_len

from drivebench.core.config.entries import WHOLE_FOLDER
from drivebench.core.config.recordings import RecordingsEntry
from drivebench.core.errors import InputError, Unusable
from drivebench.core.signal import Signal
from drivebench.core.survey import Source
from drivebench.core.words import listed, quoted
from drivebench.signals import gaps
from drivebench.signals.combs import HARMONICS
from drivebench.signals.demodulation import Spectrum, order_spectrum
from drivebench.signals.diagnosis import Diagnosis, diagnose_signals
from drivebench.signals.tachometer import by_angle, turns_from
from drivebench.sources.recordings import units
from drivebench.sources.recordings.channels import fitting
from drivebench.sources.recordings.contents import Contents, contents_of
from drivebench.sources.recordings.formats import SUFFIXES, kind_of
from drivebench.sources.recordings.listing import Listing, read_manifest
from drivebench.sources.recordings.orders import given_orders
from drivebench.sources.recordings.selection import choose_channels
from drivebench.sources.recordings.source import SPEED, Recording, rate_of, recording_in
from drivebench.sources.recordings.survey import reading_of, trace_of
from drivebench.sources.windows import flaws

MOST_SAMPLES, MOST_TURNS = 2**20, 128
"""Of a longer recording, so many samples are judged, or so many turns if that is more."""
_SHOWN_TURNS = 6


@dataclass
class Examined:
    """One that cannot be used has no diagnosis, and its last note says why."""

    source: Source
    notes: list[str] = field(default_factory=list)
    diagnosis: Diagnosis | None = None
    rpm: float = np.nan
    turns: float = 0
    by_angle: bool = False
    channel: str = ""
    rate: float = 0
    trace: np.ndarray = field(default_factory=lambda: np.zeros(0))
    spectrum: Spectrum | None = None
    """These four are of the channel that shows the verdict best."""

    def evidence(self) -> dict[str, float]:
        found = self.diagnosis
        return {name: found.evidence(name) if found else np.nan for name in self.source.orders}


def sources_of(path: Path, entry: RecordingsEntry) -> tuple[list[Source], list[str]]:
    """The recordings of a folder, a manifest or one file, and what was amiss in listing them."""
    if not path.exists():
        raise InputError(f"{path} does not exist.")
    if path.is_dir() and not entry.signal:
        entry = entry.model_copy(update={"pattern": entry.pattern or WHOLE_FOLDER})
    elif not entry.pattern:
        if not (column := entry.signal or _column_of_files(path, entry)):
            return [Source(name=str(path), path=str(path), orders=given_orders(entry)[0])], []
        entry = entry.model_copy(update={"signal": column})
    listing = Listing.read(path, entry)
    if listing.keys.time:
        raise InputError(f"--time names the clock in each file, but it is a column of {path}.")
    return listing.sources, [notice.message for notice in listing.sheet.notices]


def _column_of_files(path: Path, entry: RecordingsEntry) -> str | None:
    """A small table is a manifest if one of its columns names recordings throughout."""
    with suppress(InputError):  # reading it as a recording then names what is wrong
        if path.is_file() and path.stat().st_size < 2e6 and kind_of(path) == "table":
            sheet = read_manifest(path, entry, [])
            for name in sheet.values.select_dtypes(exclude="number"):
                if sheet.text(name).str.lower().str.endswith(SUFFIXES, na=False).all():
                    return str(name)
    return None


def examine(source: Source, entry: RecordingsEntry, pulses: int | None) -> Examined:
    examined = Examined(source)
    try:
        _examine(examined, entry, pulses)
    except InputError as problem:
        examined.notes.append(str(problem))
    return examined


def _examine(examined: Examined, entry: RecordingsEntry, pulses: int | None) -> None:
    source, orders = examined.source, examined.source.orders
    contents = contents_of(source, reading_of(entry), entry.time)
    speeds = []
    if not source.rpm and not isinstance(entry.rpm, float):
        speeds = fitting(entry.rpm or SPEED, contents.signals)
    recording = _vibration(contents, examined, entry, speeds)
    first, end = _stretch(recording, examined)
    if speeds:
        times, turns = _turns(contents, speeds, recording, source, entry, pulses)
        inside = (times >= first) & (times <= end)
        times, turns = times[inside] - first, turns[inside]
        if len(times) < 2 or turns[-1] == turns[0]:
            raise Unusable("no-speed", f"{quoted(speeds[0])} shows no turning shaft.")
    elif pulses:
        raise Unusable("no-speed", "--pulses needs --rpm to name the tachometer's channel.")
    elif recording.rpm:
        times, turns = np.array([0, end - first]), np.array([0, (end - first) * recording.rpm / 60])
    else:
        raise Unusable("no-speed", "Nothing gives the shaft's speed. Give --rpm.")
    examined.turns, examined.by_angle = turns[-1] - turns[0], bool(speeds)
    examined.rpm = 60 * examined.turns / (times[-1] - times[0])
    names, rates, channels = zip(*_usable(recording, examined, first, end), strict=True)
    even = list(channels)
    if speeds:
        even = [by_angle(*pair, times, turns) for pair in zip(channels, rates, strict=True)]
    diagnosis = examined.diagnosis = diagnose_signals(even, examined.turns, examined.rpm, orders)
    shown = diagnosis.band.channel
    values, examined.rate, examined.channel = channels[shown], rates[shown], names[shown]
    examined.trace = values[: round(_SHOWN_TURNS * 60 / examined.rpm * examined.rate)].copy()
    # With a second for a turn, orders are Hz.
    seconds = len(values) / examined.rate
    examined.spectrum = order_spectrum(values, seconds, examined.rate / 2, 512 / examined.rate)


def _vibration(
    contents: Contents, examined: Examined, entry: RecordingsEntry, speeds: list[str]
) -> Recording:
    """The channels that `features` would read from this file alone, without any of speed."""
    source, skipped = examined.source, speeds
    if not entry.channels:
        skipped = [*speeds, *fitting(SPEED, contents.signals), *fitting("*tach*", contents.signals)]
    kept = {name: values for name, values in contents.signals.items() if name not in skipped}
    if not kept:
        raise Unusable("no-channel", "It holds no signal besides the speed.")
    traces = {name: trace_of(contents, name, source, entry) for name in kept}
    patterns, notices = choose_channels({source.path: traces}, entry)
    signal = Signal(
        channels=patterns,
        patterns=patterns,
        rate=1,
        window=1,
        stride=1,
        rate_from=entry.rate,
        rpm_from=None if speeds else entry.rpm,
        clock=entry.time,
        reading=reading_of(entry),
    )
    recording = recording_in(replace(contents, signals=kept), source, signal)
    notices += [*recording.notices, *flaws.uneven(recording), *flaws.clipped(recording)]
    examined.notes += dict.fromkeys(notice.message for notice in notices)
    return recording


def _stretch(recording: Recording, examined: Examined) -> tuple[float, float]:
    """The start and end, in seconds, of the longest stretch without a gap."""
    rate, breaks = recording.rates[0], np.union1d(recording.jumps, recording.breaks).astype(int)
    whole = gaps.stretches(recording.values, recording.rates, breaks) or [(0, 0)]
    first, end = max(whole, key=lambda stretch: stretch[1] - stretch[0])
    if end - first < 64:
        raise Unusable("too-short", "It is too short: it has no 64 samples in a row.")
    most = max(MOST_SAMPLES, round(MOST_TURNS * 60 / max(recording.rpm or 600, 30) * rate))
    if len(whole) > 1 or end - first > most:
        cause = "It has gaps" if len(whole) > 1 else "It is long"
        end = min(end, first + most)
        examined.notes.append(
            f"{cause}, so only {first / rate:.3g} to {end / rate:.3g} s is judged."
        )
    return first / rate, (first + prev_fast_len(end - first)) / rate


def _turns(
    contents: Contents,
    speeds: list[str],
    recording: Recording,
    source: Source,
    entry: RecordingsEntry,
    pulses: int | None,
) -> tuple[np.ndarray, np.ndarray]:
    if len(speeds) > 1:
        raise Unusable("no-speed", f"{listed(map(quoted, speeds))} may be the speed. Give --rpm.")
    values, rate = (
        contents.signals[speeds[0]],
        rate_of(contents, speeds[0], source, entry.rate).hertz,
    )
    seconds, wanted = len(values) / rate, len(recording.values[0]) / recording.rates[0]
    if np.nanmin(values) > 0.99 * np.nanmax(values):  # a steady speed needs no clock
        rate = len(values) / wanted
    elif abs(seconds / wanted - 1) > 0.1:
        raise Unusable(
            "no-speed",
            f"At {rate:g} Hz, {quoted(speeds[0])} lasts {seconds:.3g} s, but the vibration "
            f"{wanted:.3g} s. Save it with its own rate or times, or give --rpm a number.",
        )
    return turns_from(values * units.factor(contents.unit(speeds[0]), "rpm"), rate, pulses)


def _usable(
    recording: Recording, examined: Examined, first: float, end: float
) -> Iterator[tuple[str, float, np.ndarray]]:
    """The name, rate and samples of each channel that varies and is fast enough."""
    defect, order = max(examined.source.orders.items(), key=lambda pair: pair[1])
    hertz, problems = order * examined.rpm / 60, []
    needed = 2 * len(HARMONICS) * hertz
    for name, rate, whole in zip(
        recording.variables, recording.rates, recording.values, strict=True
    ):
        values = whole[round(first * rate) : round(end * rate)].astype(float)
        if rate < needed:
            problems.append(
                f"At {examined.rpm:.0f} rpm, {defect} strikes at {hertz:.4g} Hz, which the rate of "
                f"{rate:g} Hz of {quoted(name)} cannot show: its harmonics need {needed:.0f} Hz."
            )
        elif len(values) < 32 or values.min() == values.max():
            problems.append(f"{quoted(name)} is flat. Was its sensor connected?")
        else:
            yield name, rate, values
    if len(problems) == len(recording.values):
        hint = " If its tachometer gives several pulses a turn, give --pulses."
        raise Unusable("no-channel", problems[0] + (hint if examined.by_angle else ""))
    examined.notes += problems
