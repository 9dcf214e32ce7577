"""The tables that look closer at one cell's predictions, and at the data."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd

from drivebench.core.plan import CellJob
from drivebench.records.dataset import Dataset
from drivebench.records.outcome import CellResult, load_rankings
from drivebench.scoring.evidence import recall_intervals, weigh
from drivebench.scoring.measures import MEASURES, confusion, per_class
from drivebench.scoring.tally import Tally, Units

CURVE_POINTS = 101


def cell_details(
    job: CellJob, result: CellResult, data: Dataset, tally: Tally
) -> Iterator[tuple[str, pd.DataFrame]]:
    """Named tables, pooled over the folds, of a cell that finished them all."""
    predictions, labels = result.predictions, pd.Index(data.info.classes)
    matrix = confusion(predictions["truth"], predictions["prediction"], len(labels))
    true, predicted = np.nonzero(matrix)
    counts = {
        "truth": labels[true],
        "prediction": labels[predicted],
        "count": matrix[true, predicted],
    }
    yield "confusion", pd.DataFrame(counts)
    low, high = recall_intervals(tally)
    sure = {"recall_low": low, "recall_high": high, "units": tally.holding.astype(int)}
    yield "per_class", pd.DataFrame({"label": labels, **per_class(matrix), **sure})
    if levels := group_levels(data):
        yield "groups", _groups(predictions, data, levels)
    if "score" in predictions and predictions["score"].notna().all() and matrix.sum(axis=1).all():
        yield "curves", _curves(predictions, data)
    if job.ranking and job.recipe.keep:
        yield "selections", _selections(Path(job.ranking), job.recipe.keep)
    if job.recipe.search:
        chosen = [
            (number, parameter, str(fold.tuned.get(parameter, "untuned")))
            for number, fold in enumerate(result.folds)
            for parameter in job.recipe.search.space
        ]
        yield "tuning", pd.DataFrame(chosen, columns=["fold", "parameter", "value"])


def group_levels(data: Dataset) -> dict[str, np.ndarray]:
    """Each row's group by the name of the level. Without groups, recordings stand in."""
    if data.groups is not None:
        return {str(data.info.group): data.groups, **data.levels}
    return {} if data.recordings is None else {"recording": data.recordings}


def _groups(
    predictions: pd.DataFrame, data: Dataset, levels: dict[str, np.ndarray]
) -> pd.DataFrame:
    rows, tables = data.X.index.get_indexer(predictions["row"]), []
    hits = predictions["truth"].to_numpy() == predictions["prediction"].to_numpy()
    for level, groups in levels.items():
        codes, names = pd.factorize(groups)
        tested, right = (np.bincount(codes[rows], each, len(names)) for each in (None, hits))
        table = pd.DataFrame({"group": names, "rows": tested, "accuracy": right})[tested > 0]
        tables.append(table.assign(accuracy=table["accuracy"] / table["rows"], level=level))
    return pd.concat(tables)


def _curves(predictions: pd.DataFrame, data: Dataset) -> pd.DataFrame:
    """ROC and precision-recall curves for the rarer class, thinned to a fixed size."""
    from sklearn import metrics

    sizes = list(data.info.classes.values())
    positive = int(sizes[1] <= sizes[0])
    truth = predictions["truth"] == positive
    score = predictions["score"] * (1 if positive else -1)
    false_alarms, hits, _ = metrics.roc_curve(truth, score)
    precision, recall, _ = metrics.precision_recall_curve(truth, score, drop_intermediate=True)
    curves = {
        "roc": (false_alarms, hits, metrics.roc_auc_score(truth, score)),
        "precision_recall": (recall, precision, metrics.average_precision_score(truth, score)),
    }
    tables = []
    for name, (x, y, area) in curves.items():
        kept = np.unique(np.linspace(0, len(x) - 1, CURVE_POINTS).round().astype(int))
        tables.append(pd.DataFrame({"curve": name, "x": x[kept], "y": y[kept], "area": area}))
    return pd.concat(tables).assign(positive=list(data.info.classes)[positive])


def _selections(path: Path, keep: int) -> pd.DataFrame:
    rankings = load_rankings(path)
    chosen = Counter(each.columns[column] for each in rankings for column in each.choose(keep)[0])
    table = pd.DataFrame(chosen.most_common(), columns=["feature", "folds_chosen"])
    return table.assign(folds=len(rankings))


def profile(data: Dataset) -> pd.DataFrame:
    rows = []
    for feature in data.info.features:
        column = data.X[feature.name]
        row = {"feature": feature.name, "kind": feature.kind, "missing": feature.missing}
        row["distinct"] = column.nunique()
        if feature.kind == "numeric":
            row |= {
                name: getattr(column, name)() for name in ("min", "median", "max", "mean", "std")
            }
        rows.append(row)
    columns = ["feature", "kind", "missing", "distinct", "min", "median", "max", "mean", "std"]
    return pd.DataFrame(rows, columns=columns)


def blind_scores(predictions: pd.DataFrame) -> pd.DataFrame:
    """The intervals treat the blind rows as independent."""
    codes, labels = pd.factorize(pd.concat([predictions["truth"], predictions["prediction"]]))
    (truth, named), rows = np.split(codes, 2), np.arange(len(predictions))
    tally = Units(rows, truth, len(labels)).tally(rows, truth, named[None], np.ones(len(rows)))
    row: dict[str, float] = {"rows": len(rows)}
    for name, measure in MEASURES.items():
        found = weigh(tally, measure, inflation=1)
        row |= {name: found.score[0], f"{name}_low": found.low[0], f"{name}_high": found.high[0]}
    return pd.DataFrame([row])
