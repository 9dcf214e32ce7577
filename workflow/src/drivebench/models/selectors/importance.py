"""Ranking columns by XGBoost's importance. Trees ignore scale, so this serves every scaler."""

from collections.abc import Iterator
from functools import partial

import numpy as np
from pydantic import PositiveFloat, PositiveInt
from xgboost import XGBClassifier


def rank(
    X: np.ndarray,
    y: np.ndarray,
    groups: np.ndarray | None,
    seed: int,
    *,
    n_estimators: PositiveInt,
    max_depth: PositiveInt,
    learning_rate: PositiveFloat,
) -> Iterator[np.ndarray]:
    model = XGBClassifier(
        n_estimators=n_estimators,
        max_depth=max_depth,
        learning_rate=learning_rate,
        random_state=seed,
        n_jobs=1,
    )
    model.fit(X, np.unique(y, return_inverse=True)[1])
    yield np.argsort(model.feature_importances_, kind="stable")[::-1]


def eliminate(
    X: np.ndarray,
    y: np.ndarray,
    groups: np.ndarray | None,
    seed: int,
    *,
    step: PositiveFloat,
    n_estimators: PositiveInt,
    max_depth: PositiveInt,
    learning_rate: PositiveFloat,
) -> Iterator[np.ndarray]:
    """The whole path of scikit-learn's `RFE`, which can only stop at one size.

    As there, a `step` below 1 is a share of all columns.
    """
    drop = int(max(1, step * X.shape[1] if step < 1 else step))
    ranked = partial(
        rank, n_estimators=n_estimators, max_depth=max_depth, learning_rate=learning_rate
    )
    columns = np.arange(X.shape[1])
    while True:
        (order,) = ranked(X[:, columns], y, groups, seed)
        yield columns[order]
        if len(columns) - drop <= 1:
            return
        columns = np.sort(columns[order[:-drop]])
