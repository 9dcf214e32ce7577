"""Finding a table's column that is stuck, or shifted from its level in training. NumPy only.

A fault shifts measurements too. So each value is compared with the training rows that got the same
prediction, and a file that is all one class is no stranger than a mixed one.
"""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np

from drivebench.signals.gaps import run_lengths

FEWEST_VALUES = 10
"""A column with no more values than this is a setting, which may well stay as it is."""
FEWEST_ROWS = 10
SMALLEST_SHIFT, CHANCE = 0.5, 4.5
"""In standard deviations, and in standard errors of a file's mean."""
SHORTEST_RUN = 5
COARSE_VALUES, SHORTEST_COARSE_RUN = 30, 20
"""A column of rounded readings repeats itself more, but with so many values it can be stuck too."""


@dataclass
class Sensor:
    low: float
    high: float
    """The middle 98% of the training values."""
    levels: list[float]
    """The mean of the rows that were predicted as each class."""
    spread: float
    """The standard deviation of the rows about their level."""
    wander: float
    """How far the mean of a long, sound file may lie from its level."""
    run: int | None
    """So many equal values in a row mean that it is stuck. None if repeats are natural to it."""

    @classmethod
    def fit(
        cls, values: np.ndarray, prediction: np.ndarray, parts: np.ndarray, classes: int
    ) -> Self | None:
        """`values` are in time order, and `parts` numbers the stretches that stand for files."""
        present = ~np.isnan(values)
        values, prediction, parts = values[present], prediction[present], parts[present]
        _, counts = np.unique(values, return_counts=True)
        if len(counts) <= FEWEST_VALUES:
            return None
        low, high = np.quantile(values, [0.01, 0.99]).tolist()
        clipped = _without_spikes(values, low, high)
        levels = _means(clipped, prediction, classes, clipped.mean())
        away = clipped - levels[prediction]
        spread = max(away.std(), 1e-3 * values.std())
        # A part's mean scatters by chance too, which `shift` allows for by itself.
        by_chance = 2 * spread / np.sqrt(np.maximum(np.bincount(parts), 1))
        furthest = (np.abs(_means(away, parts, 0, 0)) - by_chance).max()
        wander, run = max(2 * furthest, SMALLEST_SHIFT * spread), _too_long(values, counts)
        return cls(low, high, levels.tolist(), float(spread), float(wander), run)

    def stuck(self, values: np.ndarray) -> np.ndarray:
        """Whether each value is part of too long a run."""
        return run_lengths(values) >= (self.run or np.inf)

    def shift(self, values: np.ndarray, prediction: np.ndarray) -> tuple[float, float] | None:
        """The file's mean and the usual one, if they differ by more than sound files do."""
        present = ~np.isnan(values)
        if (count := present.sum()) < FEWEST_ROWS:
            return None
        usual = float(np.array(self.levels)[prediction[present]].mean())
        mean = float(_without_spikes(values[present], self.low, self.high).mean())
        if abs(mean - usual) > math.hypot(self.wander, CHANCE * self.spread / math.sqrt(count)):
            return mean, usual
        return None


def _too_long(values: np.ndarray, counts: np.ndarray) -> int | None:
    """`counts` says how often each value occurs. A column may rest at its commonest one."""
    rows, run = len(values), 3 * int(run_lengths(values).max())
    if len(counts) > min(rows / 5, 200) and counts.max() <= max(2, rows / 20):
        return max(SHORTEST_RUN, run)
    if len(counts) > COARSE_VALUES and counts.max() <= rows / 5:
        return max(SHORTEST_COARSE_RUN, run)
    return None


def _without_spikes(values: np.ndarray, low: float, high: float) -> np.ndarray:
    return values.clip(low - (high - low) / 2, high + (high - low) / 2)


def _means(values: np.ndarray, keys: np.ndarray, count: int, otherwise: float) -> np.ndarray:
    sizes = np.bincount(keys, minlength=count)
    return np.where(sizes, np.bincount(keys, values, count) / np.maximum(sizes, 1), otherwise)
