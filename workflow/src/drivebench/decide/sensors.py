"""Finding the columns of a new file that are stuck, or shifted from their level in training.

A fault shifts measurements too. So each value is compared with the training rows that got the same
prediction, and a file that is all one class is no stranger than a mixed one.
"""

import math
from collections.abc import Iterator
from typing import Self

import numpy as np
import pandas as pd
from pydantic import BaseModel
from scipy import stats

from drivebench.core.words import counted, quoted

ALPHA = 0.02
"""The chance aimed at that a sound file has any column called shifted."""
STRETCHES = 20
FEWEST_ROWS = 10
SMALLEST_SHIFT = 0.3
"""In standard deviations. A long file makes even a harmless shift significant."""
SHORTEST_RUN = 5
FEWEST_VALUES = 10
"""A column with no more values than this is a setting, which may well stay as it is."""


class Sensor(BaseModel):
    low: float
    high: float
    """Values are clipped to these, so that a spike is no shift."""
    levels: list[float]
    """The mean of the rows that were predicted as each class."""
    wander: float
    """How far the mean of a long, sound file may lie from its level."""
    noise: float
    """How far that of a single row may. Over n rows it falls with the root of n."""
    run: int | None
    """So many equal values in a row mean that it is stuck."""

    def complaint(self, values: np.ndarray, prediction: np.ndarray) -> str | None:
        if self.run and len(values):
            start, length = _longest_run(values)
            if length >= self.run:
                return (
                    f"is stuck at {values[start]:.4g} in data rows {start + 1} to {start + length}"
                )
        present = ~np.isnan(values)
        if (count := present.sum()) < FEWEST_ROWS:
            return None
        usual = np.array(self.levels)[prediction[present]].mean()
        shift = values[present].clip(self.low, self.high).mean() - usual
        if abs(shift) > math.hypot(self.wander, self.noise / math.sqrt(count)):
            return f"is shifted: its mean is {values[present].mean():.4g}, against {usual:.4g}"
        return None


class Sensors(BaseModel):
    columns: dict[str, Sensor]
    files: int = 0
    false_alarms: int = 0
    """Of so many sound, held-out files, the number in which some column was named."""

    @classmethod
    def fit(cls, X: pd.DataFrame, prediction: np.ndarray, units: np.ndarray, classes: int) -> Self:
        """`X` is numeric and in time order. `units` numbers the recordings or groups."""
        count = len(np.unique(units))
        place = pd.Series(units).groupby(units).rank(method="first", pct=True).to_numpy()
        stretches = units * (STRETCHES + 1) + np.ceil(place * math.ceil(STRETCHES / count))
        tail = 1 - ALPHA / 2 / max(1, X.shape[1])
        # A few groups say little of the next, but Student's factor for them would hide any shift.
        factors = stats.t.ppf(tail, max(count - 1, 8)), stats.norm.ppf(tail)
        columns = {
            str(name): _sensor(values.to_numpy(), prediction, stretches, classes, *factors)
            for name, values in X.items()
            if values.count() >= FEWEST_ROWS and values.min() < values.max()
        }
        return cls(columns=columns)

    def complaints(self, X: pd.DataFrame, prediction: np.ndarray) -> Iterator[str]:
        for name, sensor in self.columns.items():
            if complaint := sensor.complaint(X[name].to_numpy(), prediction):
                yield f"{quoted(name)} {complaint}"

    def as_measured(self) -> str:
        return (
            f"The sensor check raised a false alarm on {self.false_alarms:,} of "
            f"{counted(self.files, 'held-out part')} of the training data."
        )


def _sensor(
    values: np.ndarray,
    prediction: np.ndarray,
    stretches: np.ndarray,
    classes: int,
    student: float,
    normal: float,
) -> Sensor:
    present = ~np.isnan(values)
    seen = values[present]
    low, high = np.quantile(seen, [0.01, 0.99])
    low, high = (low - (high - low) / 2, high + (high - low) / 2)
    if low == high:
        low, high = seen.min(), seen.max()
    clipped = pd.Series(seen.clip(low, high))
    levels = clipped.groupby(prediction[present]).mean().reindex(range(classes))
    levels = levels.fillna(clipped.mean()).to_numpy()
    away = clipped - levels[prediction[present]]
    by_stretch = away.groupby(stretches[present])
    means, spread = by_stretch.mean(), max(away.std(), 1e-3 * clipped.std())
    between = max(0, (means**2).mean() - (by_stretch.var() / by_stretch.size()).fillna(0).mean())
    return Sensor(
        low=low,
        high=high,
        levels=levels.tolist(),
        wander=max(student * math.sqrt(between), SMALLEST_SHIFT * spread),
        noise=normal * spread,
        run=_too_long(seen),
    )


def _too_long(values: np.ndarray) -> int | None:
    """Twice the longest run in training, and beyond what its rate of repeats gives by chance."""
    if len(np.unique(values)) <= FEWEST_VALUES:
        return None
    repeats = ((values[1:] == values[:-1]).sum() + 1) / (len(values) + 1)
    by_chance = 1 + math.ceil(math.log(1e-9) / math.log(repeats))
    return max(SHORTEST_RUN, 2 * _longest_run(values)[1], by_chance)


def _longest_run(values: np.ndarray) -> tuple[int, int]:
    edges = np.flatnonzero(np.r_[True, values[1:] != values[:-1], True])
    longest = np.diff(edges).argmax()
    return int(edges[longest]), int(edges[longest + 1] - edges[longest])
