"""Scores as functions of confusion matrices, which are all that intervals and verdicts need."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from drivebench.records.outcome import CellResult

COST = "cost_per_1000"
RECORDING = "recording_"
"""Begins the name of a measure or a table that counts recordings, and not rows."""


class Measure(NamedTuple):
    name: str
    score: Callable[[np.ndarray], np.ndarray]
    """From counts shaped (..., true class, predicted class), which may be fractions, to (...)."""
    lowest: float = 0
    highest: float = 1
    sign: int = 1
    """-1 if lower is better."""
    unit: float = 1
    """Scores are practically equivalent within `ranking.rope` times this."""


def margins(counts: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """By class: the rows named correctly, the rows that it has, and the rows given its name."""
    return np.einsum("...ii->...i", counts), _sum(counts), np.einsum("...ij->...j", counts)


def share(part: np.ndarray, whole: np.ndarray) -> np.ndarray:
    """0 where there is no whole, apart from rounding."""
    return part / np.where(whole > 1e-9, whole, np.inf)


def _sum(values: np.ndarray) -> np.ndarray:
    return np.einsum("...i->...", values)  # several times quicker than `sum` over a few classes


def _accuracy(counts: np.ndarray) -> np.ndarray:
    return share(np.einsum("...ii->...", counts), np.einsum("...ij->...", counts))


def _mean_share(part: np.ndarray, whole: np.ndarray) -> np.ndarray:
    return share(_sum(share(part, whole)), _sum(1.0 * (whole > 1e-9)))


def _balanced_accuracy(counts: np.ndarray) -> np.ndarray:
    return _mean_share(*margins(counts)[:2])


def _f1_macro(counts: np.ndarray) -> np.ndarray:
    hits, true, predicted = margins(counts)
    return _mean_share(2 * hits, true + predicted)


def _mcc(counts: np.ndarray) -> np.ndarray:
    hits, true, predicted = margins(counts)
    rows = _sum(true)[..., None]
    spreads = [_sum(each * (rows - each)) for each in (true, predicted)]
    varied = np.minimum(*spreads) > 1e-9 * rows[..., 0]
    return share(_sum(hits * rows - true * predicted), np.sqrt(varied * spreads[0] * spreads[1]))


MEASURES = {
    measure.name: measure
    for measure in [
        Measure("accuracy", _accuracy),
        Measure("balanced_accuracy", _balanced_accuracy),
        Measure("f1_macro", _f1_macro),
        Measure("mcc", _mcc, lowest=-1),
    ]
}
"""As scikit-learn defines them."""
METRICS = list(MEASURES)


def confusion(truth: np.ndarray, prediction: np.ndarray, classes: int) -> np.ndarray:
    """Counts, with the true classes as rows."""
    pairs = np.asarray(truth, dtype=np.int64) * classes + np.asarray(prediction)
    return np.bincount(pairs, minlength=classes**2).reshape(classes, classes)


def per_class(matrix: np.ndarray) -> dict[str, np.ndarray]:
    """NaN where a score is undefined, as is the precision of a class that is never predicted."""
    hits, true, predicted = margins(matrix)
    with np.errstate(invalid="ignore"):
        return {
            "precision": hits / predicted,
            "recall": hits / true,
            "f1": 2 * hits / (true + predicted),
            "support": true,
        }


def fold_counts(result: CellResult, classes: int = 0) -> np.ndarray:
    """A confusion matrix for each fold. That of a fold that failed is empty."""
    fold, truth, named = result.predictions[["fold", "truth", "prediction"]].to_numpy(np.int64).T
    classes = classes or int(max(truth.max(initial=0), named.max(initial=0))) + 1
    shape = len(result.folds), classes, classes
    places = np.ravel_multi_index((fold, truth, named), shape)
    return np.bincount(places, minlength=np.prod(shape)).reshape(shape).astype(float)


def is_pooled(counts: np.ndarray) -> bool:
    """Whether some of these folds test only some of the classes."""
    tested = counts.sum(axis=2) > 0
    return bool((tested != tested.any(axis=0)).any())


def fold_values(counts: np.ndarray, metric: str) -> np.ndarray:
    """A value for each fold, whose mean is the score of them all: the one rule for every table.

    These are the folds' own scores unless a fold lacks a class. A mean would then not weigh the
    classes alike: a fold of healthy rows alone rewards never finding a fault. Jackknife values,
    centred on the score of all folds pooled, stand in. Accuracy needs none.
    """
    score, counts = MEASURES[metric].score, counts.astype(float)
    if metric == "accuracy" or not is_pooled(counts):
        return score(counts)
    without = score(counts.sum(axis=0) - counts)
    return score(counts.sum(axis=0)) - (len(counts) - 1) * (without - without.mean())


def mean_score(result: CellResult, metric: str) -> float:
    """What a cell is ranked by, rounded so that equal scores tie. NaN unless every fold worked."""
    if result.failure:
        return float("nan")
    return round(float(fold_values(fold_counts(result), metric).mean()), 12)
