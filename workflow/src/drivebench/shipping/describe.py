"""Filling in the card of a refitted cell."""

import re
from datetime import UTC, datetime
from typing import Any

import numpy as np
import pandas as pd
from sklearn.pipeline import Pipeline

from drivebench.core.info import Feature
from drivebench.core.recipe import Cell
from drivebench.core.stakes import stakes_of
from drivebench.models.pipeline import keys_asked
from drivebench.records.dataset import Dataset
from drivebench.records.results import CELL, StudyResults
from drivebench.scoring import lookup
from drivebench.shipping.archive import installed_versions
from drivebench.shipping.card import FORMAT_VERSION, QUANTILES, TYPICAL, Card, Column, Expected
from drivebench.training.fit import Fitted

MOST_HEALTHY_VALUES = 10


def describe(results: StudyResults, cell: Cell, data: Dataset, fitted: Fitted) -> Card:
    run, info, recipe = results.run, data.info, results.run.study.cell_job(cell).recipe
    (row,), metric = rows_of(results, "leaderboard", cell), run.study.metric
    metric = "false_alarm_share" if row[metric] is None else metric  # no fault was given
    entry = next(each for each in run.config.datasets if each.name == run.study.name)
    stakes, labels = stakes_of(run.config, info), list(info.classes)
    return Card(
        format_version=FORMAT_VERSION,
        created=datetime.now(UTC).isoformat(timespec="seconds"),
        dataset=info.name,
        origin=info.origin,
        rows=len(data.y),
        sampled_from=info.sampled_from,
        **cell._asdict(),
        hyperparameters=recipe.classifier.params | fitted.outcome.tuned,
        seed=recipe.seed,
        converged=bool(fitted.outcome.converged),
        metric=metric,
        score=row[metric],
        score_std=row.get(f"{metric}_std"),
        expected=[
            Expected(**each)
            for each in rows_of(results, "choice", cell)
            if each["score"] is not None
        ],
        label=info.label,
        labels=labels,
        columns=_columns(data, fitted.pipeline, data.y == stakes.healthy),
        missing=getattr(entry, "missing", []),
        versions=installed_versions(),
        groups=[info.group, *info.levels] if info.group else [],
        crossed=getattr(entry, "crossed", []),
        signal=info.signal,
        needs=sorted(recipe.needs),
        keys=keys_asked(fitted.pipeline, data),
        healthy=None if stakes.healthy is None else labels[stakes.healthy],
        decisions=next(iter(rows_of(results, "decisions", cell)), {}),
        time=info.time,
        results=str(results.folder.resolve()),
        fingerprint=run.study.cell_job(cell).fingerprint,
        recording=info.recording,
        pattern=getattr(entry, "pattern", None),
    )


def rows_of(results: StudyResults, name: str, cell: Cell) -> list[dict[str, Any]]:
    """The cell's rows of a table, if there is one, with None for what is empty."""
    if name not in results.tables:
        return []
    rows = lookup.rows_of(results.table(name), cell).drop(columns=CELL)
    return rows.astype(object).where(rows.notna(), None).to_dict("records")


def _column(feature: Feature, values: pd.Series, healthy: np.ndarray) -> Column:
    ranks = ((np.arange(TYPICAL) + 0.5) * len(values) / TYPICAL).astype(int)
    typical = [None if pd.isna(each) else each for each in values.sort_values().iloc[ranks]]
    column, normal = Column(name=feature.name, kind=feature.kind, typical=typical), values[healthy]
    if feature.kind == "categorical":
        column.healthy_values = normal.value_counts().index[:MOST_HEALTHY_VALUES].tolist()
    elif values.count():
        column.quantiles = values.quantile(QUANTILES).tolist()
        column.low, column.high = column.quantiles[0], column.quantiles[-1]
        if normal.count():
            middle = normal.quantile([0.025, 0.5, 0.975]).tolist()
            column.healthy_low, column.healthy_median, column.healthy_high = middle
    return column


def _columns(data: Dataset, pipeline: Pipeline, healthy: np.ndarray) -> list[Column]:
    columns = [_column(each, data.X[each.name], healthy) for each in data.info.features]
    numeric = [column for column in columns if column.kind == "numeric"]
    values = data.X[[column.name for column in numeric]]
    medians = values.groupby(data.y).median().reindex(range(len(data.info.classes)))
    spreads = (values - medians.to_numpy()[data.y]).std().fillna(0)
    for column in numeric:
        column.class_medians = medians[column.name].replace({np.nan: None}).tolist()
        column.spread = float(spreads[column.name])
    # Without a header, only the full count of columns shows that none has shifted.
    has_header = not all(re.fullmatch(r"column \d+", column.name) for column in columns)
    if "keep" in pipeline.named_steps and has_header:
        # The prepared columns are the numeric ones, and then all the encoded categories.
        ((_, _, kept),) = pipeline["keep"].transformers
        for column in columns:
            column.used = max(kept) >= len(numeric)
        for position, column in enumerate(numeric):
            column.used = position in kept
    return columns
