"""Sets of labels that hold the truth at a chosen rate: conformal prediction on held-out answers.

A set holds each label whose probability reaches a threshold (Sadinle, Lei and Wasserman, 2019),
and always the prediction.
"""

import math
from typing import Self

import numpy as np
import pandas as pd
from pydantic import BaseModel

from drivebench.decide.held_out import HeldOut

LEVELS = (0.8, 0.9, 0.95, 0.99)
"""Coverage is measured at these."""
STEPS = 1000


class Coverage(BaseModel):
    level: float
    coverage: float
    worst_fold: float
    worst_class: float
    """The share of sets that hold the truth: of all, in the worst fold and for the worst class."""
    size: float
    """The mean number of labels in a set."""


class Sets(BaseModel):
    thresholds: list[float]
    """For missing the truth 0, 1, 2, ... times in `STEPS`."""
    samples: int
    measured: list[Coverage] = []

    @classmethod
    def fit(cls, held: HeldOut) -> Self:
        """A level that so few samples cannot vouch for gets the threshold 0, and so every label."""
        count = len(held.truth)
        of_truth = np.r_[0, np.sort(held.shares[np.arange(count), held.truth])]
        return cls(thresholds=of_truth[np.arange(STEPS) * (count + 1) // STEPS], samples=count)

    def members(self, shares: np.ndarray, prediction: np.ndarray, level: float) -> np.ndarray:
        """For each sample and class, whether it is in the set."""
        step = min(STEPS - 1, math.floor(round((1 - level) * STEPS, 6)))
        members = shares >= self.thresholds[step]
        members[np.arange(len(members)), prediction] = True
        return members

    def as_measured(self, level: float, protocol: str) -> str:
        """A sentence on the measured level nearest to this one, if any was measured."""
        if not self.measured:
            return ""
        near = min(self.measured, key=lambda each: abs(each.level - level))
        return (
            f"Plausible sets for {near.level:g} held the truth {near.coverage:.1%} of the time "
            f"({protocol}; worst fold {near.worst_fold:.1%}), with {near.size:.2f} labels a set."
        )


def coverage(held: HeldOut) -> list[Coverage]:
    """Each fold's sets, with thresholds from the other folds. A single fold cannot be measured."""
    shares, prediction = held.shares, held.table["prediction"].to_numpy()
    hits, sizes = np.full((2, len(LEVELS), len(shares)), np.nan)
    for others, own in held.folds():
        if len(others.truth):
            sets, of_fold = Sets.fit(others), shares[own]
            for place, level in enumerate(LEVELS):
                members = sets.members(of_fold, prediction[own], level)
                hits[place, own] = members[np.arange(len(members)), held.truth[own]]
                sizes[place, own] = members.sum(axis=1)
    if np.isnan(hits).all():
        return []
    fold, label = (
        pd.DataFrame(hits.T).groupby(held.table[key]).mean().min() for key in ("fold", "truth")
    )
    return [
        Coverage(
            level=level,
            coverage=np.nanmean(hits[place]),
            worst_fold=fold[place],
            worst_class=label[place],
            size=np.nanmean(sizes[place]),
        )
        for place, level in enumerate(LEVELS)
    ]
