"""What an analysis is given: one cell, with its data and folds."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from drivebench.core.recipe import Cell, Recipe
from drivebench.evaluate.fit import Fitted, fit, with_params
from drivebench.evaluate.folds import has_gaps
from drivebench.records.dataset import Dataset
from drivebench.records.folds import Fold
from drivebench.records.outcome import CellResult, FeatureRanking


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

    def train(self, fold: int) -> Dataset:
        return self.data.take(self.folds[fold].train)

    def test(self, fold: int) -> Dataset:
        return self.data.take(self.folds[fold].test)

    def fit(self, fold: int, train: Dataset | None = None, **params: Any) -> Fitted:
        """The cell's model of one fold, with the features and tuned values that fold chose.

        `train` stands in for the fold's training rows, and must come from them. `params` replace
        hyperparameters of the classifier.
        """
        recipe = with_params(self.recipe, self.result.folds[fold].tuned | params)
        rows = train or self.train(fold)
        ranking = self.rankings[fold]
        if train and any(feature.kind == "categorical" for feature in rows.info.features):
            ranking = None  # fewer rows may hold fewer categories, and so other columns
        return fit(recipe, rows, ranking, has_gaps(self.data))
