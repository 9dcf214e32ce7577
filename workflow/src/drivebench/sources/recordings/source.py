"""From one file to its channels, rate and speed. Training and prediction both read files so."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from drivebench.core.config.datasets import Reading
from drivebench.core.errors import Unusable
from drivebench.core.info import Notice
from drivebench.core.signal import Signal
from drivebench.core.survey import Source
from drivebench.core.words import quoted
from drivebench.signals.tachometer import holds_pulses
from drivebench.sources.recordings import bookkeeping, units
from drivebench.sources.recordings.channels import fitting, pick
from drivebench.sources.recordings.contents import Contents, contents_of
from drivebench.sources.recordings.rate import Rate, Stored, corrects_headers, settle_rate

SPEED = "*rpm*"
"""Finds the speed among a file's numbers."""


@dataclass(frozen=True)
class Recording:
    variables: list[str]
    values: list[np.ndarray]
    rates: list[float]
    """Each channel's name in the file, its samples and its rate."""
    jumps: np.ndarray
    """The samples of the first channel before which time jumps."""
    rpm: float | None
    notices: list[Notice]
    breaks: np.ndarray = field(default_factory=lambda: np.zeros(0, int))
    """Under the layout `rows`, the samples with which the later rows begin."""
    stored: str = ""
    """See `FileFacts.stored`."""
    orders: dict[str, float] = field(default_factory=dict)
    """Its own, which replace the signal's."""


def read_recording(source: Source, signal: Signal) -> Recording:
    return recording_in(contents_of(source, signal.reading, signal.clock), source, signal)


def recording_in(contents: Contents, source: Source, signal: Signal) -> Recording:
    stem = Path(source.path).stem
    names, remarks = pick(list(contents.signals), signal.patterns, stem, contents.aside)
    contents.notices += [Notice(code="ambiguous-channel", message=each) for each in remarks]
    wanted = signal.units or [""] * len(names)
    values = [_samples(contents, name, unit) for name, unit in zip(names, wanted, strict=True)]
    rates = [rate_of(contents, name, source, signal.rate_from) for name in names]
    for conflict in filter(None, (rate.conflict for rate in rates)):
        contents.notices.append(Notice(code="conflicting-rates", message=conflict))
    return Recording(
        names,
        values,
        [rate.hertz for rate in rates],
        rates[0].jumps,
        speed_of(contents, source, signal.rpm_from),
        contents.notices,
        np.cumsum(contents.rows.get(names[0], [0]))[:-1],
        f"{Path(source.path).suffix[1:].lower()} {contents.signals[names[0]].dtype.name}",
        source.orders,
    )


def _samples(contents: Contents, name: str, wanted: str) -> np.ndarray:
    if cause := contents.unreadable.get(name):
        raise Unusable("unreadable-file", f"{quoted(name)} cannot be read: {cause}.")
    values, stated = contents.signals[name], contents.unit(name)
    if contents.aside.get(name) == bookkeeping.SLOW and len(at := np.flatnonzero(values == values)):
        values = np.interp(np.arange(len(values)), at, values[at])
    if (factor := units.signal_factor(name, stated, wanted)) == 1:
        return values
    message = f"{quoted(name)} was converted from {stated} to {wanted}."
    contents.notices.append(Notice(code="converted-unit", message=message))
    return values * factor


def rate_of(contents: Contents, name: str, source: Source, given: float | str | None) -> Rate:
    """`given` is what --rate says: a number, or the name of a column or variable."""
    listed_rate, clock = source.rate, contents.clock(name)
    if isinstance(given, str):
        listed_rate, given = listed_rate or _positive(contents.number(given, "Hz")), None
    return settle_rate(listed_rate, given, contents.rate(name), clock)


def overrule_headers(
    sources: Sequence[Source], given: float | str | None, reading: Reading
) -> None:
    """Give every file the number from --rate, if that corrects what they state."""

    def headers() -> Iterator[Iterable[Stored | None]]:
        for source in sources:
            with suppress(Unusable):  # reading it for its signals names the cause
                contents = contents_of(source, reading)
                yield map(contents.rate, contents.signals)

    if isinstance(given, float) and corrects_headers(headers(), given):
        for source in sources:
            source.rate = given


def speed_of(contents: Contents, source: Source, given: float | str | None) -> float | None:
    traces = fitting(given, contents.signals) if isinstance(given, str) and not source.rpm else []
    if any(holds_pulses(contents.signals[name]) for name in traces):
        message = f"{quoted(given)} holds pulses, which only `diagnose` reads. Give --rpm a speed."
        raise Unusable("no-speed", message)
    named = contents.number(given, "rpm") if isinstance(given, str) else given
    own = _positive(contents.number(SPEED))
    speed = source.rpm or _positive(named) or own
    if given and speed and own and abs(own / speed - 1) > 0.02:
        message = f"The file gives its speed as {own:g} rpm, but {speed:g} rpm was taken (--rpm)."
        contents.notices.append(Notice(code="conflicting-speeds", message=message))
    if given and not speed:
        raise Unusable(
            "no-speed",
            f"It has no column or variable {quoted(given)} with the shaft's speed. Give --rpm.",
        )
    return speed


def _positive(number: float | None) -> float | None:
    return number if number and 0 < number < np.inf else None
