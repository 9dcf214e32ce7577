"""Going through the folds, to rank the columns or to test a cell."""

import pickle
from collections.abc import Sequence
from contextlib import suppress
from functools import partial

import numpy as np
import pandas as pd

from drivebench.classifiers.fast.support import working_time
from drivebench.evaluate.fit import Fitted, fit, rank_columns
from drivebench.evaluate.guard import Guard
from drivebench.formats.dataset import Dataset
from drivebench.formats.folds import Fold
from drivebench.formats.outcome import CellResult, FoldOutcome, Outcome, Ranking
from drivebench.formats.recipe import Method, Recipe

TRAINING_SAMPLE = 2000
"""Training accuracy is measured on this many rows: on all, it would cost four test folds."""


def has_gaps(data: Dataset) -> bool:
    return any(feature.missing for feature in data.info.features)


def rank_folds(
    ranker: Method, data: Dataset, folds: list[Fold], seed: int, guard: Guard
) -> list[Ranking]:
    def rank(fold: Fold) -> Ranking:
        return rank_columns(ranker, data.take(fold.train), seed, has_gaps(data))

    return [Ranking(**done.model_dump()) for done in guard.run([partial(rank, f) for f in folds])]


def cross_validate(
    recipe: Recipe,
    data: Dataset,
    folds: list[Fold],
    rankings: Sequence[Ranking | None],
    guard: Guard,
) -> CellResult:
    tasks = [partial(_test, recipe, data, *pair) for pair in zip(folds, rankings, strict=True)]
    outcomes, tables = [], []
    for number, done in enumerate(guard.run(tasks)):
        if isinstance(done, Outcome):
            outcomes.append(FoldOutcome(**done.model_dump()))
        else:
            outcomes.append(done[0])
            tables.append(done[1].assign(fold=number))
    columns = ["fold", "row", "truth", "prediction"]
    table = pd.concat(tables) if tables else pd.DataFrame(columns=columns, dtype=int)
    return CellResult(outcomes, table[[*columns, *table.columns.difference(columns)]])


def _test(
    recipe: Recipe, data: Dataset, fold: Fold, ranking: Ranking | None
) -> tuple[FoldOutcome, pd.DataFrame] | Outcome:
    if ranking and ranking.status != "ok":
        return ranking.passed_on("Feature selection")
    fitted = fit(recipe, data.take(fold.train), ranking, has_gaps(data))
    outcome, X = fitted.outcome, data.X.iloc[fold.test]

    start = working_time()
    prediction = fitted.pipeline.predict(X)
    outcome.predict_seconds = working_time() - start
    table = pd.DataFrame({"row": X.index, "truth": data.y[fold.test], "prediction": prediction})
    if len(data.info.classes) == 2:
        table["score"] = _second_class_score(fitted, X)

    seen = np.random.default_rng(recipe.seed).permutation(fold.train)[:TRAINING_SAMPLE]
    outcome.train_accuracy = float(
        np.mean(fitted.pipeline.predict(data.X.iloc[seen]) == data.y[seen])
    )
    with suppress(pickle.PicklingError, TypeError, AttributeError):  # a user's model may refuse
        outcome.model_bytes = len(pickle.dumps(fitted.pipeline))
    return outcome, table


def _second_class_score(fitted: Fitted, X: pd.DataFrame) -> np.ndarray | float:
    pipeline = fitted.pipeline
    if len(pipeline.classes_) == 2:
        if hasattr(pipeline, "predict_proba"):
            return pipeline.predict_proba(X)[:, 1].astype(float)
        if hasattr(pipeline, "decision_function"):
            return pipeline.decision_function(X).reshape(len(X), -1)[:, -1].astype(float)
    return np.nan
