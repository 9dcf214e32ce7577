"""What one file holds: signals, time columns and single numbers, whatever its format."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from drivebench.core.config.datasets import Reading
from drivebench.core.config.recordings import SHORTEST_WINDOW
from drivebench.core.errors import InputError, Unusable
from drivebench.core.info import Notice
from drivebench.core.survey import Source
from drivebench.core.words import counted, quoted
from drivebench.sources.recordings import bookkeeping, formats, layouts, units
from drivebench.sources.recordings.channels import fitting
from drivebench.sources.recordings.clock import Clock, read_clock, read_counter
from drivebench.sources.recordings.formats import Unreadable
from drivebench.sources.recordings.formats.series import read_one
from drivebench.sources.recordings.layouts import Table
from drivebench.sources.recordings.rate import Stored, likeliest, stored_rate
from drivebench.sources.tables import limits, markers

MOST_SIGNALS = 1000
_OVERLOAD = np.float32(9e36)
"""Instruments write 9.9E+37 or the largest float for no reading, and NetCDF writes 9.97E+36."""
_UNIT = re.compile(r"(?i)(.*?)(?:^|[._])(?:units?|unit_string|NI_UnitDescription|eu)")
_QUANTITY = re.compile(r"\s*([-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?)\s*(\S*)\s*")
_HOLDER = re.compile(r"(?i)(.+)\.(?:data|values?|samples|\d+)")
"""The samples of a struct or a matrix, which share its attributes."""


@dataclass
class Contents:
    signals: dict[str, np.ndarray] = field(default_factory=dict)
    rows: dict[str, np.ndarray] = field(default_factory=dict)
    """Under the layout `rows`, the length of each row that was joined into a signal."""
    aside: dict[str, str] = field(default_factory=dict)
    """Why a signal is a channel only on request."""
    unreadable: dict[str, str] = field(default_factory=dict)
    clocks: dict[str, Clock] = field(default_factory=dict)
    numbers: dict[str, float] = field(default_factory=dict)
    units: dict[str, str] = field(default_factory=dict)
    notices: list[Notice] = field(default_factory=list)

    def unit(self, name: str) -> str:
        holder = _HOLDER.fullmatch(name)
        shared = self.units.get(holder[1]) if holder else None
        lone = self.units.get("") if list(self.signals) == [name] else None
        return self.units.get(name) or units.split(name)[1] or shared or lone or ""

    def clock(self, signal: str) -> Clock | None:
        """The nearest time column of the signal's length, or failing that a counter."""
        length = self.rows[signal][0] if signal in self.rows else len(self.signals[signal])
        clocks = [self.clocks[name] for name in _nearest(self.clocks, signal)]
        clocks = [clock for clock in clocks if clock.length == length]
        return min(clocks, key=lambda clock: not clock.rate, default=None)

    def rate(self, signal: str) -> Stored | None:
        """The rate that is stored with the signal, or in a struct or group that holds it."""
        found = []
        for name in _nearest(self.numbers, signal):
            owner, _, own = name.rpartition(".")
            rate = stored_rate(own, self.numbers[name], self.unit(name))
            # Another channel's rate says nothing about this one.
            holders = [s for s in self.signals if rate and f"{s}.".startswith(f"{owner}.")]
            if rate and (not holders or signal in holders):
                found.append(rate)
        return likeliest(found)

    def number(self, pattern: str, unit: str = "") -> float | None:
        """The one value of that name, in that unit. A trace, as of the speed, gives its median."""
        values: dict[str, Any] = self.numbers | self.signals
        names, found = fitting(pattern, values), set()
        for name in [name for name in names if _HOLDER.fullmatch(name)] or names:
            found.add(float(np.nanmedian(values[name])) * units.factor(self.unit(name), unit))
        return found.pop() if len(found) == 1 else None


def contents_of(source: Source, reading: Reading, clock: str | None = None) -> Contents:
    """`clock` names a time column that might not be recognised."""
    path, series = Path(source.path), source.series
    if not path.is_file():
        raise Unusable("missing-file", "There is no such file.")
    layout = "rows" if series or formats.kind_of(path) == "series" else reading.layout
    try:
        limits.check_bytes(path.name, path.stat().st_size)
        found = read_one(path, reading, series) if series else formats.read(path, reading)
        contents = _gathered(list(found), layout, clock)
    except InputError as error:
        raise Unusable("unreadable-file", str(error)) from None
    except MemoryError:
        message = "There is not enough memory to read it. Split it, or allow more memory."
        raise Unusable("unreadable-file", message) from None
    except Exception as error:  # each library has errors of its own for a damaged file
        cause = str(error).replace(str(path), path.name).partition("\n")[0].partition(". ")[0]
        message = f"It is truncated, damaged or not a {path.suffix} file ({cause.rstrip('.')})."
        raise Unusable("unreadable-file", message) from None
    if not contents.signals:
        causes = [notice.message for notice in contents.notices if notice.code == "unused-channel"]
        nothing = f"It holds no column or array with {SHORTEST_WINDOW} or more real numbers."
        raise Unusable("no-signal", " ".join(causes[:1]) or nothing)
    if len(contents.signals) > MOST_SIGNALS:
        raise Unusable(
            "no-signal",
            f"It holds {len(contents.signals):,} signals; the limit is {MOST_SIGNALS:,}. If each "
            "row is a whole signal, give --layout rows.",
        )
    return contents


def _gathered(found: list[Any], layout: str | None, clock: str | None) -> Contents:
    contents = Contents()
    blocks = _sorted_out(contents, found)
    sizes = {name: _size(block) for name, block in blocks.items()}
    formats.check_samples(sum(sizes.values()))
    vectors: dict[str, Any] = {}
    for name, block in blocks.items():
        is_main = sizes[name] == max(sizes.values())
        if isinstance(block, dict) and (spread := bookkeeping.spread_clock(block)):
            block = {"clock time (s)": spread[0]} | block
            contents.aside |= {
                f"{name}.{p}".removeprefix("."): bookkeeping.CLOCK for p in spread[1]
            }
        vectors |= _sorted_out(
            contents, layouts.arrange(name, block, layout, is_main, contents.unit)
        )
    for name, values in vectors.items():
        if values.dtype.kind in "iufmM" and values.shape[-1] >= SHORTEST_WINDOW:
            _add_vector(contents, name, values, bool(clock and fitting(clock, [name])))
        elif values.dtype.kind in "iuf" and np.isfinite(values).all():
            contents.numbers[name] = float(np.median(values))
    return contents


def _sorted_out(contents: Contents, found: Iterable[Any]) -> dict[str, Any]:
    """Keeps what describes the samples, and gives the tables and arrays."""
    blocks: dict[str, Table | np.ndarray] = {}
    for item in found:
        if isinstance(item, Notice):
            contents.notices.append(item)
        elif isinstance(item, Unreadable):
            contents.unreadable[item.name] = item.cause
        elif isinstance(item[1], dict):
            blocks[item[0]] = {name: _plain(column) for name, column in item[1].items()}
        elif parts := (values := np.squeeze(item[1])).dtype.names:
            if columns := {own: _plain(values[own]) for own in parts if values[own].ndim == 1}:
                blocks[item[0]] = columns
            rest = [own for own in parts if own not in columns]
            blocks |= _sorted_out(contents, ((f"{item[0]}.{own}", values[own]) for own in rest))
        elif values.ndim == 0:
            _add_single(contents, item[0], values.item())
        elif values.dtype.kind in "iufmM" and values.size:
            blocks[item[0]] = values
    return blocks


def _plain(column: np.ndarray) -> np.ndarray:
    if column.dtype.kind == "S":
        column = np.char.decode(column, errors="replace")
    return column.astype(object) if column.dtype.kind == "U" else column


def _size(block: Table | np.ndarray) -> int:
    return sum(own.size for own in block.values()) if isinstance(block, dict) else block.size


def _add_single(contents: Contents, name: str, value: Any) -> None:
    value = value.decode(errors="replace") if isinstance(value, bytes) else value
    if isinstance(value, int | float) and not isinstance(value, bool) and np.isfinite(value):
        contents.numbers[name] = float(value)
    elif isinstance(value, str) and value and (owner := _UNIT.fullmatch(name)):
        contents.units.setdefault(owner[1], value)
    elif isinstance(value, str) and (quantity := _QUANTITY.fullmatch(value)):
        contents.numbers[name] = float(quantity[1])
        if quantity[2]:
            contents.units[name] = quantity[2]


def _add_vector(contents: Contents, name: str, values: np.ndarray, is_clock: bool) -> None:
    if values.dtype.kind in "iuf" and (lost := _marked(values)).any():
        count = counted(int(lost.sum()), "sample")
        message = (
            f"{quoted(name)} holds {values[lost][0]:.10g} or the like in {count}. "
            "Instruments write that for no reading or an overload, so it was read as missing."
        )
        contents.notices.append(Notice(code="sentinel-value", message=message))
        values = np.where(lost, np.nan, values)
    if values.ndim > 1:
        lengths = contents.rows[name] = layouts.row_lengths(values)
        contents.signals[name] = values[np.arange(values.shape[1]) < lengths[:, None]]
    elif name not in contents.aside and (
        ticks := read_clock(name, values, contents.unit(name), is_clock)
    ):
        contents.clocks[name] = ticks
    else:
        contents.signals[name] = values
        if why := contents.aside.get(name) or bookkeeping.why_no_signal(values):
            contents.aside[name] = why
        if why == bookkeeping.COUNTS and (counter := read_counter(values)):
            contents.clocks[name] = counter


def _marked(values: np.ndarray) -> np.ndarray:
    """Where a number such as -9999 stands for no reading."""
    flat = values.reshape(-1)
    lost = markers.find_markers(flat)
    lost[lost] = ~np.isin(flat[lost].astype(float), markers.EDGES)
    if flat.dtype.kind == "f" and max(np.fmax.reduce(flat), -np.fmin.reduce(flat)) > _OVERLOAD:
        lost |= np.abs(flat) > _OVERLOAD  # also in a signal that has no reading at all
    return lost.reshape(values.shape)


def _nearest(names: dict[str, Any], signal: str) -> list[str]:
    """The names, beginning with those that share the most structs or groups with the signal."""

    def shared(name: str) -> int:
        pairs = list(zip(name.split("."), signal.split("."), strict=False))
        return next((n for n, (ours, theirs) in enumerate(pairs) if ours != theirs), len(pairs))

    return sorted(names, key=shared, reverse=True)
