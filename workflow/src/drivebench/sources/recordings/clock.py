"""Time columns and sample counters: never channels, but they give the rate and show gaps."""

import re
from dataclasses import dataclass

import numpy as np

_UNITS = {"s": 1, "sec": 1, "seconds": 1, "ms": 1e3, "msec": 1e3, "millis": 1e3}
_UNITS |= {"milliseconds": 1e3, "us": 1e6, "µs": 1e6, "μs": 1e6, "micros": 1e6}
_UNITS |= {"microseconds": 1e6, "ns": 1e9, "nanoseconds": 1e9}
_UNITS |= {"min": 1 / 60, "minutes": 1 / 60}
_TIME = {"t", "time", "times", "timestamp", "timestamps", "zeit", "seconds", "elapsed"}
_LABVIEW = ["x", "value"]


@dataclass(frozen=True)
class Clock:
    length: int
    rate: float | None
    """None for a column that only counts the samples."""
    has_unit: bool
    """Without one, the times are taken to be seconds."""
    is_named: bool
    """Otherwise it only rises steadily, as a position might too."""
    jumps: np.ndarray
    """The samples before which time jumps ahead or runs back."""
    is_even: bool = True
    """Otherwise it jumps so often that gaps cannot be told from a logger's late time stamps."""


def read_clock(name: str, values: np.ndarray, certain: bool = False) -> Clock | None:
    """None if the values are a signal. The name alone does not say: `DE_time` is a signal."""
    parted = re.sub(r"(?<=[a-z]{2})(?=[A-Z])", " ", name.rpartition(".")[2])
    words = re.findall(r"[^\W_]+", parted.lower().replace("time stamp", "timestamp"))
    unit = next((_UNITS[word] for word in words if word in _UNITS), None)
    if values.dtype.kind in "mM":
        values, unit, certain = (values - values[0]) / np.timedelta64(1, "s"), 1, True
    named = certain or not _TIME.isdisjoint(words) or words == _LABVIEW
    # `T` alone may be a torque or a temperature.
    certain |= named and words != ["t"] and {*_TIME, *_UNITS, "in"}.issuperset(words)
    steps = np.diff(values.astype(np.int64 if values.dtype.kind in "iu" else float))
    if np.mean(steps >= 0) < (0.95 if named else 1) or not (steps > 0).any():
        return Clock(len(values), None, False, True, np.zeros(0, int)) if certain else None
    # Times that were written with few decimals take steps of two sizes, one of which may be 0.
    regular = ~(steps < 0) & ~(steps > 1.5 * np.quantile(steps[steps > 0], 0.99, method="lower"))
    usual = steps[regular & np.isfinite(steps)]
    step, wobble = usual.mean(), np.ptp(usual)
    if not (named or wobble < 2 * step):
        return None
    counts = not unit and bool((usual % 1 == 0).all())
    rate = None if counts else _rounded((unit or 1) / step, wobble / usual.sum() + 1e-9)
    # Rounding keeps the times within a step of a straight line. Lost samples do not.
    tick = np.median(usual[usual > 0])
    even = bool(usual.max() < 1.5 * tick or np.ptp(np.cumsum(usual - step)) < 2 * tick)
    jumps = np.flatnonzero(~regular) + 1
    return Clock(len(values), rate, bool(unit), named or bool(unit), jumps, even)


def _rounded(rate: float, doubt: float) -> float:
    """The number with the fewest digits that the times allow."""
    spellings = (float(f"{rate:.{digits}g}") for digits in range(1, 13))
    return next(number for number in spellings if abs(number / rate - 1) <= doubt)
