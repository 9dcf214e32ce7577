"""What one file holds: signals, time columns and single numbers, whatever its format."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from drivebench.core.config.datasets import Reading
from drivebench.core.config.recordings import SHORTEST_WINDOW
from drivebench.core.errors import InputError
from drivebench.core.info import Notice
from drivebench.sources.recordings import formats
from drivebench.sources.recordings.channels import fitting
from drivebench.sources.recordings.clock import Clock, read_clock
from drivebench.sources.tables import limits

MOST_CHANNELS, MOST_SIGNALS = 64, 1000
_RATE = re.compile(r"(fs|sr|sfreq|rate|sampl(e|ing)(rate|freq|frequency))(hz)?")
_STEP = re.compile(r"dt|wfincrement|sampl(e|ing)(interval|period)")


class Unusable(InputError):
    """One file cannot be used. The others still can."""

    def __init__(self, code: str, message: str) -> None:
        super().__init__(message)
        self.notice = Notice(code=code, message=message)


@dataclass
class Contents:
    signals: dict[str, np.ndarray] = field(default_factory=dict)
    clocks: dict[str, Clock] = field(default_factory=dict)
    numbers: dict[str, float] = field(default_factory=dict)
    notices: list[Notice] = field(default_factory=list)

    def clock(self, signal: str) -> Clock | None:
        """The nearest time column of the signal's length, or failing that a counter."""
        length = len(self.signals[signal])
        clocks = [self.clocks[name] for name in _nearest(self.clocks, signal)]
        clocks = [clock for clock in clocks if clock.length == length]
        return min(clocks, key=lambda clock: (not clock.rate, not clock.is_named), default=None)

    def rate(self, signal: str) -> float | None:
        """The rate that is stored with the signal, or in a struct or group that holds it."""
        # Beside a sampling rate, a bare `rate` is something else, such as the shaft's.
        for name in sorted(
            _nearest(self.numbers, signal), key=lambda n: n.endswith(".rate") or n == "rate"
        ):
            owner, _, own = name.rpartition(".")
            word, number = re.sub(r"[\W_]", "", own.lower()), self.numbers[name]
            # Another channel's rate says nothing about this one.
            if number > 0 and (owner == signal or owner not in self.signals):
                if _RATE.fullmatch(word):
                    return number
                if _STEP.fullmatch(word) and number != 1:  # LabVIEW writes 1 if it does not know
                    return float(f"{1 / number:.7g}")
        return None

    def number(self, pattern: str) -> float | None:
        """The one value of that name. A whole trace, as of the speed, gives its median."""
        values = self.numbers | self.signals
        found = {float(np.nanmedian(values[name])) for name in fitting(pattern, values)}
        return found.pop() if len(found) == 1 else None


def read_contents(path: Path, reading: Reading, clock: str | None = None) -> Contents:
    """`clock` names a time column that might not be recognised."""
    if not path.is_file():
        raise Unusable("missing-file", "There is no such file.")
    contents = Contents()
    try:
        limits.check_bytes(path.name, path.stat().st_size)
        found = list(formats.read(path, reading))
    except InputError as error:
        raise Unusable("unreadable-file", str(error)) from None
    except Exception as error:  # each library has errors of its own for a damaged file
        cause = str(error).replace(str(path), path.name).partition("\n")[0].partition(". ")[0]
        message = f"It is truncated, damaged or not a {path.suffix} file ({cause.rstrip('.')})."
        raise Unusable("unreadable-file", message) from None
    for item in found:
        if isinstance(item, Notice):
            contents.notices.append(item)
            continue
        for name, values in _vectors(*item):
            if values.ndim == 0:
                contents.numbers[name] = float(values)
            elif ticks := read_clock(name, values, bool(clock and fitting(clock, [name]))):
                contents.clocks[name] = ticks
            else:
                contents.signals[name] = values
    if not contents.signals:
        raise Unusable(
            "no-signal",
            f"It holds no signal: no column or array with {SHORTEST_WINDOW} or more real numbers "
            f"in each of at most {MOST_CHANNELS} channels.",
        )
    if len(contents.signals) > MOST_SIGNALS:
        raise Unusable(
            "no-signal",
            f"It holds {len(contents.signals):,} signals; the limit is {MOST_SIGNALS:,}. In a "
            "table, each row should be one sample and each column one channel.",
        )
    return contents


def _vectors(name: str, stored: Any) -> Iterator[tuple[str, np.ndarray]]:
    """Single numbers, and arrays of one dimension. In a matrix, time runs along the longer side."""
    values = np.squeeze(stored)
    for part in values.dtype.names or ():
        yield from _vectors(f"{name}.{part}".removeprefix("."), values[part])
    if values.ndim == 0 and values.dtype.kind in "iuf" and np.isfinite(values):
        yield name, values
    if values.dtype.kind not in "iufmM" or max(values.shape, default=0) < SHORTEST_WINDOW:
        return
    if values.ndim == 1:
        yield name or "channel 1", values
    elif values.ndim == 2 and min(values.shape) <= MOST_CHANNELS:
        for place, row in enumerate(values.T if len(values) > len(values.T) else values, 1):
            yield f"{name}.{place}" if name else f"channel {place}", row


def _nearest(names: dict[str, Any], signal: str) -> list[str]:
    """The names, beginning with those that share the most structs or groups with the signal."""

    def shared(name: str) -> int:
        parts = zip(name.split("."), signal.split("."), strict=False)
        return int(np.cumprod([ours == theirs for ours, theirs in parts]).sum())

    return sorted(names, key=shared, reverse=True)
