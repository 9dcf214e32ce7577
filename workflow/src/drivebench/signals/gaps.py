"""Where channels are unbroken. Places count samples of the first channel."""

from collections.abc import Sequence
from math import ceil

import numpy as np


def lengths(channels: Sequence[np.ndarray], rates: Sequence[float]) -> list[int]:
    pairs = zip(channels, rates, strict=True)
    return [round(len(values) * rates[0] / rate) for values, rate in pairs]


def stretches(
    channels: Sequence[np.ndarray], rates: Sequence[float], jumps: np.ndarray
) -> list[tuple[int, int]]:
    """The start and end of each run in which no channel lacks a value and time does not jump."""
    length = min(lengths(channels, rates))
    good = np.ones(length, bool)
    for values, rate in zip(channels, rates, strict=True):
        scale, lost = rates[0] / rate, np.flatnonzero(~np.isfinite(values))
        for offset in range(ceil(scale)):
            places = (lost * scale).astype(int) + offset
            good[places[places < length]] = False
    inside = jumps[(jumps > 0) & (jumps < length)]
    edges = np.union1d(np.flatnonzero(np.diff(good)) + 1, [0, *inside, length]).astype(int)
    kept = good[edges[:-1]]
    return list(zip(edges[:-1][kept].tolist(), edges[1:][kept].tolist(), strict=True))


def run_lengths(values: np.ndarray) -> np.ndarray:
    """For each value, the length of the run of equal values that it is in."""
    runs = np.cumsum(np.r_[False, values[1:] != values[:-1]])[: len(values)]
    return np.bincount(runs)[runs]
