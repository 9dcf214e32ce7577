"""Tracing the inputs of a fitted classifier back to the columns of the user's table."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from sklearn.pipeline import Pipeline

from drivebench.core.info import Feature


@dataclass(frozen=True)
class Column:
    """One input of the classifier."""

    feature: str | None = None
    """The table's column, or None if the input mixes columns, as a principal component does."""
    place: int | None = None
    """Its position after preparation, where it is still in the table's units."""
    categories: tuple[str | None, ...] = ()
    """The values for which an encoded column is 1. None stands for an empty cell."""
    filler: float | None = None
    """What an empty cell of a numeric column becomes."""


def model_columns(pipeline: Pipeline, X: pd.DataFrame, features: Sequence[Feature]) -> list[Column]:
    """An input counts as a table's column if, on the rows of `X`, it rises with that column."""
    known = _prepared_columns(pipeline["prepare"], features)
    prepared = values = np.asarray(pipeline["prepare"].transform(X))
    names = [str(place) for place in range(len(known))]
    for _, step in pipeline.steps[1:-1]:
        values = np.asarray(step.transform(values))
        if hasattr(step, "get_feature_names_out"):
            names = [name.rpartition("__")[2] for name in step.get_feature_names_out(names)]
        elif values.shape[1] != len(names):
            names = [f"mixed{place}" for place in range(values.shape[1])]
    return [
        known[int(name)] if name.isdigit() and _rises(prepared[:, int(name)], seen) else Column()
        for name, seen in zip(names, values.T, strict=True)
    ]


def _rises(before: np.ndarray, after: np.ndarray) -> bool:
    order = np.argsort(before)
    steps = np.diff(after[order].astype(np.float32))
    return bool((steps >= 0).all() and not steps[np.diff(before[order]) == 0].any())


def _prepared_columns(prepare: Any, features: Sequence[Feature]) -> list[Column]:
    numeric = [feature.name for feature in features if feature.kind == "numeric"]
    categorical = [feature.name for feature in features if feature.kind != "numeric"]
    fillers = getattr(prepare.named_transformers_["numeric"], "statistics_", [None] * len(numeric))
    columns = [
        Column(name, place, filler=filler)
        for place, (name, filler) in enumerate(zip(numeric, fillers, strict=True))
    ]
    encoder = prepare.named_transformers_["categorical"]
    for number, name in enumerate(categorical):
        values, pooled = _texts(encoder.categories_[number]), encoder.infrequent_categories_[number]
        rare = () if pooled is None else _texts(pooled)
        common = [(value,) for value in sorted({*values} - {*rare}, key=values.index)]
        for categories in filter(None, [*common, rare]):
            columns.append(Column(name, len(columns), categories))
    return columns


def _texts(values: np.ndarray) -> tuple[str | None, ...]:
    return tuple(None if pd.isna(value) else str(value) for value in values)
