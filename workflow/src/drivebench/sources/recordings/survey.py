"""One look at every file, to settle the channels, rate and window that they will all share."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np

from drivebench.core.config.datasets import Reading
from drivebench.core.config.recordings import USUAL_FAMILIES, RecordingsEntry
from drivebench.core.errors import InputError, Unusable
from drivebench.core.files import checksum
from drivebench.core.info import Notice
from drivebench.core.signal import Signal
from drivebench.core.survey import Source, Survey
from drivebench.core.words import quoted
from drivebench.signals.resampling import SAME_RATE
from drivebench.sources.recordings import channels
from drivebench.sources.recordings.contents import Contents, contents_of
from drivebench.sources.recordings.formats import kind_of
from drivebench.sources.recordings.listing import Listing, row_keys
from drivebench.sources.recordings.selection import (
    Looks,
    Trace,
    choose_channels,
    common_units,
    fastest_channels,
    offered_signals,
)
from drivebench.sources.recordings.source import overrule_headers, rate_of, speed_of
from drivebench.sources.recordings.window import choose_window


def survey(
    entry: RecordingsEntry,
    about: dict[str, Any] | None = None,
    watch: Callable[[list[Source]], Iterable[Source]] = iter,
) -> Survey:
    """Only one file is in memory at a time. `watch` hands them over, and may show progress."""
    listing, blind = Listing.read(Path(entry.path), entry), []
    if entry.blind and entry.blind.path:
        blind = Listing.read(Path(entry.blind.path), entry).sources
    for source in (*listing.sources, *blind):
        source.checksum = checksum(Path(source.path))
    reading = reading_of(entry)
    unused = _unused_options([*listing.sources, *blind], reading)
    clock = None if listing.keys.time else entry.time
    overrule_headers([*listing.sources, *blind], entry.rate, reading)
    looks, speeds = _look(watch(listing.sources), entry, reading, clock)
    is_archive = entry.holds_series()  # its --ignore names columns, and not channels
    patterns, notices = choose_channels(
        looks, entry.changed({"ignore": []}) if is_archive else entry
    )
    units, assumed = common_units(looks, patterns)
    traces = fastest_channels(looks, patterns)
    rate = _usual_rate(traces, entry)
    lengths = np.array([n * rate / own.rate for own in traces if own.rate for n in own.lengths])
    slowest = min(speeds, default=None)
    window, stride, few_turns = choose_window(entry, rate, lengths, slowest, len(patterns))
    orders = listing.sources[0].orders
    if orders and not (entry.rpm or speeds):
        raise InputError("Defect orders are multiples of the shaft's speed, so they need --rpm.")
    if not orders and "defects" in entry.features and entry.features != USUAL_FAMILIES:
        raise InputError("--features: the family 'defects' needs --orders or --bearing.")
    signal = Signal(
        channels=channels.titles(patterns),
        rate=rate,
        window=window,
        stride=stride,
        steep_filter=True,
        features=[family for family in entry.features if orders or family != "defects"],
        orders=orders if all(source.orders == orders for source in listing.sources) else {},
        orders_from=entry.orders,
        bearing_from=entry.bearing,
        patterns=patterns,
        units=units,
        path_column=entry.signal and listing.paths,
        row_keys=row_keys(entry) if is_archive and reading.layout == "rows" else None,
        rate_from=entry.rate,
        rpm_from=entry.rpm or ("rpm" if orders else None),
        clock=clock,
        reading=reading,
    )
    return Survey(
        entry=entry,
        signal=signal,
        sources=listing.sources,
        blind=blind,
        offered=offered_signals(looks),
        notices=[*unused, *notices, *assumed, *few_turns],
        about=about or {},
    )


def reading_of(entry: RecordingsEntry) -> Reading:
    """How the recordings are read. Beside a manifest, `sheet` is the manifest's."""
    own = entry.model_dump(include=set(Reading.model_fields))
    return Reading.model_validate(own | ({"sheet": None} if entry.signal else {}))


def _unused_options(sources: list[Source], reading: Reading) -> list[Notice]:
    """Those for tables, if there is none. Only samples that were to be skipped would do harm."""
    if any(kind_of(Path(source.path)) == "table" for source in sources):
        return []
    if reading.skip_lines:
        raise InputError("None of the recordings is a table with lines. Leave out --skip-lines.")
    given = [key for key in ("header", "separator", "decimal") if getattr(reading, key) is not None]
    message = f"None of the recordings is a table, so --{' or --'.join(given)} has no effect."
    return [Notice(code="unused-option", message=message)] if given else []


def _look(
    sources: Iterable[Source], entry: RecordingsEntry, reading: Reading, clock: str | None
) -> tuple[Looks, list[float]]:
    looks, problems, speeds, clocks = {}, [], [], set[str]()
    for source in sources:
        try:
            contents = contents_of(source, reading, clock)
        except Unusable as problem:
            problems.append(f"{source.path}: {problem}")
            continue
        with suppress(Unusable):  # reading it for its signals names the cause
            speeds.append(speed_of(contents, source, entry.rpm))
        clocks.update(contents.clocks)
        place = source.name if source.series else source.path
        looks[place] = {name: trace_of(contents, name, source, entry) for name in contents.signals}
    if not looks:
        raise InputError("\n".join([f"{entry.path}: no recording can be read.", *problems[:5]]))
    # The layout `long` gives each tag a clock of its own name.
    if clock and reading.layout != "long" and not channels.fitting(clock, clocks):
        raise InputError(f"--time: no manifest or recording has a time column {quoted(clock)}.")
    return looks, list(filter(None, speeds))


def trace_of(contents: Contents, name: str, source: Source, entry: RecordingsEntry) -> Trace:
    values, rate, doubt = contents.signals[name], None, ""
    try:
        rate = rate_of(contents, name, source, entry.rate).hertz
    except Unusable as problem:
        doubt = f"{source.name}: {problem}"
    # A shorter column of a table ends in empty cells.
    length = len(values) - (np.argmax(np.isfinite(values[::-1])) if np.isnan(values[-1]) else 0)
    lengths = [int(own) for own in contents.rows.get(name, [length])]
    flat = not np.fmin.reduce(values) < np.fmax.reduce(values)
    return Trace(lengths, rate, doubt, flat, contents.aside.get(name, ""), contents.unit(name))


def _usual_rate(traces: list[Trace], entry: RecordingsEntry) -> float:
    """The commonest, or the lowest of those, since resampling upwards leaves bands empty."""
    rates, counts = np.unique([trace.rate for trace in traces if trace.rate], return_counts=True)
    if not len(rates):
        said = list({own.doubt.partition(": ")[2]: own.doubt for own in traces[::-1]}.values())
        if isinstance(entry.rate, str):
            said.append(f"No column or variable {quoted(entry.rate)} gives the rate.")
        raise InputError("\n".join([f"{entry.path}: the sampling rate is not known.", *said[-3:]]))
    near = [counts[np.abs(rates / rate - 1) <= SAME_RATE].sum() for rate in rates]
    return float(rates[np.lexsort([rates, -counts, -np.array(near)])[0]])
