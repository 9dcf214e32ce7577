"""Classifiers that answer with the label of the nearest prototype."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from scipy.sparse import csr_array
from scipy.spatial.distance import cdist
from sklearn.metrics import pairwise_distances_argmin
from sklearn.utils import check_random_state, gen_batches

from drivebench.models.tabular.base import (
    ROWS_PER_CENTRE,
    Count,
    CountOrNone,
    DenseClassifier,
    Positive,
    ProbabilisticClassifier,
    kmeans_centres,
)


def _totals(rows: np.ndarray, winners: np.ndarray, count: int) -> np.ndarray:
    """The sum of the rows that each of `count` prototypes won."""
    places = (winners, np.arange(len(rows)))
    return csr_array((np.ones(len(rows)), places), shape=(count, len(rows))) @ rows


def _wins(prototypes: np.ndarray, X: np.ndarray, codes: np.ndarray) -> np.ndarray:
    """For each prototype and class, the number of rows to which that prototype is the nearest."""
    counts = np.zeros((len(prototypes), codes.max() + 1))
    np.add.at(counts, (pairwise_distances_argmin(X, prototypes), codes), 1)
    return counts


@dataclass(eq=False, repr=False)
class LVQ(DenseClassifier):
    """Kohonen's LVQ1 in mini-batches, starting from k-means centres within each class.

    A row attracts its nearest prototype if their classes agree and repels it otherwise. The
    learning rate falls linearly to zero. A centre among mostly foreign rows is dropped beforehand,
    since their pushes from all sides cancel and it would stay there.
    """

    prototypes_per_class: Count = 16
    epochs: Count = 10
    learning_rate: Positive = 0.1
    batch_size: Count = 256
    random_state: Any = None

    def fit(self, X: Any, y: Any) -> Self:
        X, codes = self._training_rows(X, y)
        random = check_random_state(self.random_state)
        starts = [
            kmeans_centres(X[codes == code], self.prototypes_per_class, random)
            for code in range(len(self.classes_))
        ]
        owners = np.repeat(np.arange(len(starts)), [len(start) for start in starts])
        origin = X.mean(axis=0)
        X, prototypes = X - origin, np.concatenate(starts) - origin
        kept = self._at_home(_wins(prototypes, X, codes), owners)
        prototypes, owners = prototypes[kept], owners[kept]
        for rate in np.linspace(self.learning_rate, 0, self.epochs, endpoint=False):
            order = random.permutation(len(X))
            for batch in gen_batches(len(X), self.batch_size):
                rows = order[batch]
                prototypes += rate * self._pull(prototypes, owners, X[rows], codes[rows])
        self.prototypes_, self.prototype_labels_ = prototypes + origin, self.classes_[owners]
        return self

    @staticmethod
    def _at_home(counts: np.ndarray, owners: np.ndarray) -> np.ndarray:
        """The prototypes whose own class leads among the rows they win, and each class's best."""
        standing = counts[np.arange(len(owners)), owners] / np.maximum(counts.max(axis=1), 1)
        best = np.zeros(counts.shape[1])
        np.maximum.at(best, owners, standing)
        return standing == best[owners]

    @staticmethod
    def _pull(
        prototypes: np.ndarray, owners: np.ndarray, X: np.ndarray, codes: np.ndarray
    ) -> np.ndarray:
        """Each prototype's mean step, so that many wins in one batch cannot overshoot."""
        winners = (X @ prototypes.T - (prototypes**2).sum(axis=1) / 2).argmax(axis=1)
        steps = np.where(owners[winners] == codes, 1, -1)[:, None] * (X - prototypes[winners])
        wins = np.bincount(winners, minlength=len(prototypes))
        return _totals(steps, winners, len(prototypes)) / np.maximum(wins, 1)[:, None]

    def predict(self, X: Any) -> np.ndarray:
        nearest = pairwise_distances_argmin(self._new_rows(X), self.prototypes_)
        return self.prototype_labels_[nearest]


class _Labelled(ProbabilisticClassifier):
    """Prototypes placed without the labels. Each then takes the class shares of the rows it won."""

    random_state: Any

    def _place(self, X: np.ndarray, random: np.random.RandomState) -> np.ndarray:
        raise NotImplementedError

    def fit(self, X: Any, y: Any) -> Self:
        X, codes = self._training_rows(X, y)
        prototypes = self._place(X, check_random_state(self.random_state))
        counts = _wins(prototypes, X, codes)
        won = counts.any(axis=1)
        self.prototypes_ = prototypes[won]
        self.class_shares_ = counts[won] / counts[won].sum(axis=1, keepdims=True)
        return self

    def predict_proba(self, X: Any) -> np.ndarray:
        nearest = pairwise_distances_argmin(self._new_rows(X), self.prototypes_)
        return self.class_shares_[nearest]


@dataclass(eq=False, repr=False)
class LabelledKMeans(_Labelled):
    """k-means with a supervised layer. By default there are about √rows clusters."""

    n_clusters: CountOrNone = None
    random_state: Any = None

    def _place(self, X: np.ndarray, random: np.random.RandomState) -> np.ndarray:
        count = self.n_clusters or max(round(len(X) ** 0.5), 2 * len(self.classes_))
        return kmeans_centres(X, count, random)


@dataclass(eq=False, repr=False)
class LabelledSOM(_Labelled):
    """Kohonen's batch self-organising map on a square grid, with a supervised layer.

    By default the grid has about 2√rows units. `map_` holds them all, by row and column.
    """

    side: CountOrNone = None
    epochs: Count = 20
    random_state: Any = None

    def _place(self, X: np.ndarray, random: np.random.RandomState) -> np.ndarray:
        side = self.side or int(np.ceil((2 * max(len(X) ** 0.5, len(self.classes_))) ** 0.5))
        grid = np.indices((side, side)).reshape(2, -1).T
        apart = cdist(grid, grid, "sqeuclidean")
        X = X[random.permutation(len(X))[: ROWS_PER_CENTRE * len(grid)]]
        units = X[random.randint(len(X), size=len(grid))]
        for radius in np.geomspace(side / 2, 0.3, self.epochs):
            winners = pairwise_distances_argmin(X, units)
            # The floor keeps a unit defined when all its neighbours are idle.
            influence = np.exp(-np.minimum(apart / (2 * radius**2), 200))
            weight = influence @ np.bincount(winners, minlength=len(grid))
            units = influence @ _totals(X, winners, len(grid)) / weight[:, None]
        self.map_ = units.reshape(side, side, -1)
        return units
