"""Going through the folds, to rank the columns or to test a cell."""

import pickle
from collections.abc import Sequence
from contextlib import suppress
from functools import partial

import numpy as np
import pandas as pd

from drivebench.core.recipe import Method, Recipe
from drivebench.models.contract import offered
from drivebench.models.reference import seen_by
from drivebench.records.dataset import Dataset
from drivebench.records.folds import Fold
from drivebench.records.outcome import CellResult, FeatureRanking, FoldOutcome, Outcome
from drivebench.training.answers import answer
from drivebench.training.fit import fit, rank_columns
from drivebench.training.guard import Guard

TRAINING_SAMPLE = 2000
"""Training accuracy is measured on this many rows: on all, it would cost four test folds."""


def has_gaps(data: Dataset) -> bool:
    return any(feature.missing for feature in data.info.features)


def rank_folds(
    ranker: Method, data: Dataset, folds: list[Fold], seed: int, guard: Guard
) -> list[FeatureRanking]:
    def rank(fold: Fold) -> FeatureRanking:
        return rank_columns(ranker, data.take(fold.train), seed, has_gaps(data))

    return [
        FeatureRanking(**done.model_dump()) for done in guard.run([partial(rank, f) for f in folds])
    ]


def cross_validate(
    recipe: Recipe,
    data: Dataset,
    folds: list[Fold],
    rankings: Sequence[FeatureRanking | None],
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
    return CellResult(outcomes, table[[*columns, *table.columns.drop(columns)]])


def _test(
    recipe: Recipe, data: Dataset, fold: Fold, ranking: FeatureRanking | None
) -> tuple[FoldOutcome, pd.DataFrame] | Outcome:
    if ranking and ranking.status != "ok":
        return ranking.passed_on("Feature selection")
    data = seen_by(recipe, data, data.X, fold.train)
    fitted = fit(recipe, data.take(fold.train), ranking, has_gaps(data))
    outcome, test = fitted.outcome, data.take(fold.test)

    answers = answer(fitted.pipeline, test.X, len(data.info.classes), offered(test))
    outcome.predict_seconds = answers.seconds
    table = pd.DataFrame(
        {
            "row": data.X.index[fold.test],
            "truth": data.y[fold.test],
            "prediction": answers.prediction,
            **fitted.pipeline[-1].recorded(answers.kind, answers.values, len(data.info.classes)),
        }
    )
    seen = np.random.default_rng(recipe.seed).permutation(fold.train)[:TRAINING_SAMPLE]
    outcome.train_accuracy = float(np.mean(fitted.predict(data.take(seen)) == data.y[seen]))
    with suppress(pickle.PicklingError, TypeError, AttributeError):  # a user's model may refuse
        outcome.model_bytes = len(pickle.dumps(fitted.pipeline))
    return outcome, table
