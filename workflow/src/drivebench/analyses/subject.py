"""What an analysis is given: one cell, with its data and folds."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from drivebench.core.recipe import Cell, Recipe
from drivebench.models.reference import seen_by
from drivebench.records.dataset import Dataset
from drivebench.records.folds import Fold
from drivebench.records.outcome import CellResult, FeatureRanking
from drivebench.records.sampling import in_proportion
from drivebench.scoring.measures import confusion, fold_values
from drivebench.training.cross_validation import has_gaps
from drivebench.training.fit import Fitted, fit

if TYPE_CHECKING:
    from drivebench.decide.rule import Rule


@dataclass(frozen=True)
class Subject:
    cell: Cell
    recipe: Recipe
    data: Dataset
    folds: list[Fold]
    rankings: Sequence[FeatureRanking | None]
    result: CellResult
    """The cell's own cross-validation."""
    metric: str
    """The metric that decides the ranking."""
    blind: Dataset | None = None
    rule: "Rule | None" = None
    """What turns the model's values into predictions on the blind rows, if there are costs."""
    measured: Dataset | None = None
    """`data` before any healthy reference was subtracted."""

    def train(self, fold: int) -> Dataset:
        return self._seen_in(fold).take(self.folds[fold].train)

    def test(self, fold: int) -> Dataset:
        return self._seen_in(fold).take(self.folds[fold].test)

    def _seen_in(self, fold: int) -> Dataset:
        measured = self.measured or self.data
        return seen_by(self.recipe, measured, measured.X, self.folds[fold].train)

    def fit(self, fold: int, train: Dataset | None = None, **params: Any) -> Fitted:
        """The cell's model of one fold, with the features and tuned values that fold chose.

        `train` stands in for the fold's training rows, and must come from them. `params` replace
        hyperparameters of the classifier.
        """
        recipe = self.recipe.with_params(self.result.folds[fold].tuned | params)
        rows = train or self.train(fold)
        ranking = self.rankings[fold]
        if train and any(feature.kind == "categorical" for feature in rows.info.features):
            ranking = None  # fewer rows may hold fewer categories, and so other columns
        return fit(recipe, rows, ranking, has_gaps(self.data))

    def some_folds(self, most: int) -> list[int]:
        """Spread evenly from the last to the first, as forward folds grow with their number."""
        count = len(self.folds)
        return sorted(np.linspace(count - 1, 0, min(most, count)).round().astype(int).tolist())

    def samples(self, folds: int, train: int, test: int) -> Iterator[tuple[int, Dataset, Dataset]]:
        """Some folds, each with at most so many training and test rows, to keep the cost down."""
        rows = partial(some_rows, seed=self.recipe.seed)
        for fold in self.some_folds(folds):
            yield fold, rows(self.train(fold), train), rows(self.test(fold), test)

    def fit_on(self, fold: int, train: Dataset) -> Fitted:
        """Given all of the fold's training rows, this is the model that the leaderboard scored."""
        return self.fit(fold, train if len(train.y) < len(self.folds[fold].train) else None)

    def counts(self, fitted: Fitted, test: Dataset) -> np.ndarray:
        return confusion(test.y, fitted.predict(test), len(self.data.info.classes))

    def scored(self, table: pd.DataFrame, *by: str) -> pd.DataFrame:
        """Turn the confusion matrices in `score` into scores, by the leaderboard's rule.

        The rows that agree in the columns `by` are the folds of one trial.
        """
        values = pd.Series(np.nan, table.index)
        for _, folds in table.dropna(subset="score").groupby(list(by))["score"]:
            values[folds.index] = fold_values(np.stack(folds.tolist()), self.metric)
        return table.assign(score=values)


def some_rows(data: Dataset, most: int, seed: int) -> Dataset:
    """Every class in proportion and with at least one row. A sample holds all smaller ones."""
    if len(data.y) <= most:
        return data
    return data.take(in_proportion(data.y, max(most, len(set(data.y))), seed, round_up=True))
