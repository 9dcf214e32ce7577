"""Scores. All of them derive from a confusion matrix, which is counted only once."""

import numpy as np
import pandas as pd

from drivebench.records.outcome import CellResult

METRICS = ["accuracy", "balanced_accuracy", "f1_macro", "mcc"]


def confusion(truth: np.ndarray, prediction: np.ndarray, classes: int) -> np.ndarray:
    """Counts, with the true classes as rows."""
    pairs = np.asarray(truth, dtype=np.int64) * classes + np.asarray(prediction)
    return np.bincount(pairs, minlength=classes**2).reshape(classes, classes)


def per_class(matrix: np.ndarray) -> dict[str, np.ndarray]:
    """NaN where a score is undefined, as is the precision of a class that is never predicted."""
    hits, true, predicted = matrix.diagonal(), matrix.sum(axis=1), matrix.sum(axis=0)
    with np.errstate(invalid="ignore"):
        return {
            "precision": hits / predicted,
            "recall": hits / true,
            "f1": 2 * hits / (true + predicted),
            "support": true,
        }


def scores(truth: np.ndarray, prediction: np.ndarray) -> dict[str, float]:
    """The four metrics, as scikit-learn defines them."""
    return _of_matrix(confusion(truth, prediction, int(max(truth.max(), prediction.max())) + 1))


def _of_matrix(counts: np.ndarray) -> dict[str, float]:
    matrix = counts.astype(float)
    rows, true, predicted = matrix.sum(), matrix.sum(axis=1), matrix.sum(axis=0)
    spread = np.sqrt((rows**2 - true @ true) * (rows**2 - predicted @ predicted))
    by_class = per_class(matrix)
    return {
        "accuracy": float(matrix.trace() / rows),
        "balanced_accuracy": float(np.nanmean(by_class["recall"])),
        "f1_macro": float(np.nanmean(by_class["f1"])),
        "mcc": float((matrix.trace() * rows - true @ predicted) / spread) if spread else 0.0,
    }


def fold_scores(result: CellResult) -> dict[int, dict[str, float]]:
    """The scores of each fold that worked."""
    return {
        int(fold): scores(rows["truth"].to_numpy(), rows["prediction"].to_numpy())
        for fold, rows in result.predictions.groupby("fold")
    }


def pooled_scores(result: CellResult) -> dict[int, dict[str, float]]:
    """What stands in for the folds' scores if one of them tests only some of the classes.

    A mean over such folds does not weigh classes alike: a fold of healthy rows alone rewards
    never finding a fault. These are jackknife values, centred on the score of all folds pooled.
    Accuracy needs none.
    """
    table = result.predictions
    if (
        result.failure
        or (table.groupby("fold")["truth"].nunique() == table["truth"].nunique()).all()
    ):
        return {}
    classes = int(table[["truth", "prediction"]].max(axis=None)) + 1
    whole = confusion(table["truth"], table["prediction"], classes)
    without = pd.DataFrame(
        {
            fold: _of_matrix(whole - confusion(rows["truth"], rows["prediction"], classes))
            for fold, rows in table.groupby("fold")
        }
    ).T
    values = pd.Series(_of_matrix(whole)) - (len(without) - 1) * (without - without.mean())
    return values.drop(columns="accuracy").to_dict("index")


def mean_score(result: CellResult, metric: str) -> float:
    """What a cell is ranked by, rounded so that equal scores tie. NaN unless every fold worked."""
    if result.failure:
        return float("nan")
    pooled = pooled_scores(result)
    values = [(own | pooled.get(fold, {}))[metric] for fold, own in fold_scores(result).items()]
    return round(float(np.mean(values)), 12)
