"""Time columns and sample counters: never channels, but they give the rate and show gaps."""

import re
from dataclasses import dataclass

import numpy as np

from drivebench.sources.recordings import units

_TIME = {"t", "time", "times", "timestamp", "timestamps", "zeit", "seconds", "elapsed"}
_NAMELESS = re.compile(r"channel 1|T|(.*\.)(1|T|X\.\d+\.Data)")
"""Where time stands without its name: in a first column, under `T`, or in dSPACE's `X`."""
_NO_JUMPS = np.zeros(0, int)


@dataclass(frozen=True)
class Clock:
    length: int
    jumps: np.ndarray
    """The samples before which time jumps ahead or runs back."""
    rate: float | None = None
    """By the usual step. None if the column only counts, or hardly moves."""
    mean_rate: float | None = None
    """By the time that passes in all, jumps included."""
    has_unit: bool = False
    """Without one, the rates take the times to be seconds."""
    is_even: bool = True
    """Otherwise its jumps may as well be late time stamps as lost samples."""
    start: float = 0


def is_time(name: str) -> bool:
    """Whether the name says so and nothing else. `DE_time` is a signal, and `T` may be a torque."""
    words = _words(name)
    plain = all(word in (*_TIME, "in") or units.size_in("s", word) for word in words)
    return plain and words != ["t"] and not _TIME.isdisjoint(words)


def read_clock(
    name: str, values: np.ndarray, unit: str = "", certain: bool = False
) -> Clock | None:
    """None unless the name or the unit speaks of time, and the values rise as time does."""
    words = _words(name) or [""]
    if values.dtype.kind in "mM":
        values, unit, certain = (values - values[0]) / np.timedelta64(1, "s"), "s", True
    seconds = units.size_in("s", unit)
    nameless = not seconds and _NAMELESS.fullmatch(name)
    named = not nameless and bool(seconds or words == ["x", "value"] or _TIME.intersection(words))
    if named or len(words) == 1:  # such as `time in ms`, or `millis` alone
        seconds = seconds or next(
            filter(None, (units.size_in("s", w) for w in words if w != "d")), None
        )
        named = named or bool(seconds and len(words[0]) > 1)
    certain |= is_time(name)
    if not certain and (not (named or nameless) or fluctuates(values)):
        return None
    steps = np.diff(values.astype(np.int64 if values.dtype.kind in "iu" else float))
    ticks = np.flatnonzero(steps > 0)
    if np.mean(steps >= 0) < 0.95 or len(ticks) < 2:
        return Clock(len(values), _NO_JUMPS) if certain else None
    # A column without a name might be a position. Time steps evenly, from about 0 or from 1970.
    known = steps[~np.isnan(steps)]
    is_like_time = np.ptp(known) < 2 * known.mean() and not known.sum() < values[0] < 1e9
    if not (named or certain or is_like_time):
        return None
    # Times that were written with few decimals take steps of two sizes, one of which may be 0.
    longest = 1.5 * np.quantile(steps[ticks], 0.99, method="lower")
    inner = steps[ticks[0] + 1 : ticks[-1] + 1] if (steps == 0).any() else steps
    usual, forward = inner[(inner >= 0) & (inner <= longest)], inner[inner >= 0]
    tick = np.median(steps[ticks])
    # Rounding keeps the times within a step of a straight line. Lost samples do not.
    even = usual.max() < 1.5 * tick or np.ptp(np.cumsum(usual - usual.mean())) < 2 * tick
    if not even and usual.mean() > 1.01 * usual[usual <= 1.5 * tick].mean():
        longest, usual = 1.5 * tick, usual[usual <= 1.5 * tick]
    else:
        even = np.count_nonzero(forward > longest) < 3 or forward.sum() < 2 * usual.sum()
    jumps = np.flatnonzero((steps < 0) | (steps > longest)) + 1
    if not usual.any() or (not seconds and (usual % 1 == 0).all()):
        return Clock(len(values), jumps) if named or certain else None
    doubt = (np.ptp(usual) if usual.all() else usual.mean()) / usual.sum() + 1e-9
    if len(jumps) > 2 and (steps >= 0).all():  # from one packet's start to another's
        forward = steps[jumps[0] : jumps[-1]]
    rate, mean_rate = (1 / ((seconds or 1) * some.mean()) for some in (usual, forward))
    return Clock(
        len(values), jumps, rounded(rate, doubt), mean_rate, bool(seconds), bool(even), values[0]
    )


def read_counter(values: np.ndarray) -> Clock | None:
    """A column that counts the samples one by one, and perhaps wraps round. It shows lost ones."""
    steps = np.diff(values.astype(float)) % (float(values.max()) - float(values.min()) + 1)
    counts = np.mean(steps == 1) > 0.99
    return Clock(len(values), np.flatnonzero(steps != 1) + 1) if counts else None


def fluctuates(values: np.ndarray) -> bool:
    """A quick look at some 2,000 steps. A signal falls about as often as it rises."""
    every = len(values) // 2000 | 1
    before, after = values[:-1:every], values[1::every]
    fewer, more = sorted([np.count_nonzero(after < before), np.count_nonzero(after > before)])
    return bool(fewer > max(20, more / 2))


def rounded(rate: float, doubt: float) -> float:
    """The number with the fewest digits that lies within this share of the rate."""
    spellings = (float(f"{rate:.{digits}g}") for digits in range(1, 13))
    return next(number for number in spellings if abs(number / rate - 1) <= doubt)


def _words(name: str) -> list[str]:
    parted = re.sub(r"(?<=[a-z]{2})(?=[A-Z])", " ", name.rpartition(".")[2])
    return re.findall(r"[^\W_]+", parted.lower().replace("time stamp", "timestamp"))
