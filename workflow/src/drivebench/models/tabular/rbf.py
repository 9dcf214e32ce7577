"""A radial basis function network."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from sklearn.linear_model import RidgeClassifier
from sklearn.metrics.pairwise import euclidean_distances
from sklearn.utils import check_random_state

from drivebench.models.tabular.base import CountOrNone, DenseClassifier, Positive, kmeans_centres


@dataclass(eq=False, repr=False)
class RBFNetwork(DenseClassifier):
    """Gaussian units on k-means centres, and a linear output layer fitted by ridge regression.

    By default there are about √rows centres. The units' standard deviation is `width` times the
    median distance from a centre to the next.
    """

    n_centres: CountOrNone = None
    width: Positive = 2.0
    alpha: Positive = 1e-3
    random_state: Any = None

    def fit(self, X: Any, y: Any) -> Self:
        X, codes = self._training_rows(X, y)
        count = self.n_centres or max(round(len(X) ** 0.5), 2 * len(self.classes_))
        self.centres_ = kmeans_centres(X, count, check_random_state(self.random_state))
        if len(self.centres_) > 1:
            spacing = np.median(np.sort(euclidean_distances(self.centres_), axis=1)[:, 1])
        else:
            spacing = np.sqrt(X.var(axis=0).sum())
        self.sigma_ = self.width * (float(spacing) or 1.0)
        self.output_ = RidgeClassifier(alpha=self.alpha, copy_X=False).fit(self._hidden(X), codes)
        return self

    def _hidden(self, X: np.ndarray) -> np.ndarray:
        exponents = euclidean_distances(X, self.centres_, squared=True)
        exponents /= -2 * self.sigma_**2
        return np.exp(exponents, out=exponents)

    def decision_function(self, X: Any) -> np.ndarray:
        hidden = self._hidden(self._new_rows(X))
        return self.output_.decision_function(hidden)

    def predict(self, X: Any) -> np.ndarray:
        hidden = self._hidden(self._new_rows(X))
        return self.classes_[self.output_.predict(hidden)]
