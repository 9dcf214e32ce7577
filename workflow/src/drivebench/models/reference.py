"""Features as they differ from their machine's healthy median."""

from dataclasses import replace

import numpy as np
import pandas as pd

from drivebench.core.recipe import Recipe
from drivebench.models.auto.parts import GentleScaler
from drivebench.records.dataset import Dataset


def amounts(X: pd.DataFrame) -> dict[str, float]:
    """The columns that count by their logarithm, each with what keeps that of 0 finite.

    A fault multiplies an amount, such as a level, by as much on a quiet machine as on a loud one.
    Once the median is subtracted, no scaler could take the logarithm any more.
    """
    X = X.select_dtypes("number")
    scaler = GentleScaler().fit(X.fillna(X.median()).fillna(0).to_numpy())
    return dict(zip(X.columns[scaler.logged_], scaler.shift_[scaler.logged_].tolist(), strict=True))


def less_reference(
    X: pd.DataFrame, groups: np.ndarray, medians: pd.DataFrame, shifts: dict[str, float]
) -> pd.DataFrame:
    """`medians` has a row for each group. Where it has no value, the difference is missing."""
    numeric = X.select_dtypes("number").columns
    X, usual = X.copy(), medians.reindex(index=groups, columns=numeric).astype(float)
    for table in (X, usual):
        for name, shift in shifts.items():
            table[name] = np.log(table[name].clip(lower=0) + shift)
    X[numeric] -= usual.to_numpy()
    return X


def seen_by(
    recipe: Recipe, data: Dataset, X: pd.DataFrame, train: np.ndarray | slice = slice(None)
) -> Dataset:
    """Less any healthy reference of the recipe. The rows `train` of `X` choose the amounts."""
    if not recipe.referenced or data.groups is None:
        return data
    medians = pd.DataFrame(data.info.reference).T
    seen = less_reference(data.X, data.groups, medians, amounts(X.iloc[train]))
    return replace(data, X=seen).take(np.arange(len(seen)))  # counts the gaps anew
