"""What to expect of the model that came out best, whose own score holds its luck."""

from functools import cache
from typing import NamedTuple

import numpy as np
from scipy import special

from drivebench.compare.evidence import ALPHA, Evidence
from drivebench.compare.measures import Measure

DRAWS = 2000
LUCK = 2.0


class Expected(NamedTuple):
    score: float
    low: float
    high: float


def expect(models: Evidence, contenders: np.ndarray, measure: Measure) -> Expected:
    """The score of the first model, which leads, on new data.

    The choice is repeated on resamples of the units, as in bootstrap bias-corrected
    cross-validation (Tsamardinos et al. 2018), and each winner gives back the luck that it had.
    Picking the best is no worse than picking any of the `contenders`, so their mean is a floor.
    """
    luck = _luck(models)
    winner = (models.score + luck).argmax(axis=1)
    corrected = np.mean(models.score[winner] - LUCK * luck[np.arange(DRAWS), winner])
    corrected = min(models.score[0], max(corrected, models.score[contenders].mean()))
    shift = models.score[0] - corrected
    high = max(models.high[0] - shift / 2, models.shuffled[0])
    ends = measure.sign * np.array([corrected, models.low[0] - shift / 2, high])
    score, *limits = ends.clip(measure.lowest, measure.highest).tolist()
    return Expected(score, *sorted(limits))


def units_to_halve(units: int) -> int:
    """How many units in all would make the interval half as wide."""
    counts = np.arange(max(2, units), 4 * max(2, units) + 1)
    widths = special.stdtrit(counts - 1, 1 - ALPHA / 2) / np.sqrt(counts)
    return int(counts[np.argmax(widths <= widths[0] / 2)])


def _luck(models: Evidence) -> np.ndarray:
    """How each resample moves each score. Units get Gaussian weights, so no class drops out."""
    count, units = models.influence.shape
    return _normal(units, 0) @ models.influence.T + _normal(count, 1) * np.sqrt(models.unseen)


@cache
def _normal(columns: int, seed: int) -> np.ndarray:
    half = np.random.default_rng(seed).normal(size=(DRAWS // 2, columns))
    return np.vstack([half, -half])
