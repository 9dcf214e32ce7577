"""Which predictions hang on a value that was filled in."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd


def hanging(
    X: pd.DataFrame,
    prediction: np.ndarray,
    trials: Mapping[str, Sequence[Any]],
    predict: Callable[[pd.DataFrame], np.ndarray],
) -> np.ndarray:
    """Whether each row's prediction changes when a gap holds one of its column's `trials`.

    Gaps are tried one at a time, and then all of a row's together. A row of gaps always hangs.
    """
    gaps = X[list(trials)].isna()
    hangs = X.isna().all(axis="columns").to_numpy().copy()

    def attempt(rows: pd.Series, filling: dict[str, Any]) -> None:
        if (open_rows := rows.to_numpy() & ~hangs).any():
            hangs[open_rows] = predict(X[open_rows].fillna(filling)) != prediction[open_rows]

    for name, values in trials.items():
        for value in values:
            attempt(gaps[name], {name: value})
    several = gaps.sum(axis="columns") > 1
    for step in range(max(map(len, trials.values()), default=0)):
        attempt(several, {name: values[step % len(values)] for name, values in trials.items()})
    return hangs
