"""Intervals and tests for scores from folds that share training rows."""

from typing import NamedTuple

import numpy as np
from scipy import stats

ALPHA = 0.05
_ROUNDING = 1e-12


class Difference(NamedTuple):
    """A model against the leader. The three probabilities add up to 1."""

    difference: float
    p_value: float
    p_worse: float
    p_equivalent: float
    p_better: float


def corrected_error(values: np.ndarray, test_to_train: float) -> float:
    """The standard error of a mean over folds, after Nadeau and Bengio (2003)."""
    return float(np.sqrt((1 / len(values) + test_to_train) * np.var(values, ddof=1)))


def interval(
    values: np.ndarray, test_to_train: float, rows: int, lowest: float = 0
) -> tuple[float, float]:
    """A 95% interval for a score between `lowest` and 1.

    Folds that show no spread, as a single one cannot, get Wilson's interval over the tested rows.
    """
    mean = float(np.mean(values))
    if np.ptp(values) < _ROUNDING:
        hits = (mean - lowest) / (1 - lowest) * rows
        low, high = stats.binomtest(round(hits), rows).proportion_ci(1 - ALPHA, method="wilson")
        return min(mean, lowest + low * (1 - lowest)), max(mean, lowest + high * (1 - lowest))
    half = stats.t.ppf(1 - ALPHA / 2, len(values) - 1) * corrected_error(values, test_to_train)
    return max(lowest, mean - half), min(1.0, mean + half)


def compare(
    model: np.ndarray, leader: np.ndarray, test_to_train: float, rope: float, rows: float = np.inf
) -> Difference:
    """The corrected resampled t-test, and the Bayesian correlated t-test on the same spread.

    Small folds can all differ alike by chance, and t would then be infinite. They get the error of
    a count instead: that of the share of the tested `rows` on which the two must disagree.
    """
    differences = model - leader
    mean = float(differences.mean())
    if len(differences) < 2:
        return Difference(mean, np.nan, np.nan, np.nan, np.nan)
    error = corrected_error(differences, test_to_train)
    if error < _ROUNDING:
        mean = round(mean, 12)
        error = max(np.sqrt(abs(mean) / rows), _ROUNDING)
    degrees = len(differences) - 1
    below, within = stats.t.cdf([-rope, rope], degrees, loc=mean, scale=error)
    p_value = 2 * stats.t.sf(abs(mean) / error, degrees)
    return Difference(mean, p_value, below, within - below, 1 - within)


def holm(p_values: np.ndarray) -> np.ndarray:
    """Holm's adjustment for making all these comparisons at once."""
    order = np.argsort(p_values)
    adjusted = np.empty(len(order))
    adjusted[order] = np.maximum.accumulate(p_values[order] * np.arange(len(order), 0, -1))
    return np.minimum(adjusted, 1)


def verdict(p_holm: float, p_equivalent: float) -> str:
    """Equivalence comes first: a difference can be real and still too small to matter."""
    if p_equivalent >= 1 - ALPHA:
        return "equivalent"
    return "worse" if p_holm < ALPHA else "undecided"
