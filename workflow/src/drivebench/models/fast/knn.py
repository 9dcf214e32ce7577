"""`KNeighborsClassifier` with its brute-force search in a kernel."""

from typing import Any, Self

import numpy as np
from sklearn.neighbors import KNeighborsClassifier
from sklearn.utils.validation import check_is_fitted, validate_data

from drivebench.models.fast.support import kernels_available

# With fewer rows, the library is done before numba has loaded.
MIN_ROWS = 5000
MAX_FEATURES, MAX_NEIGHBOURS = 256, 100
# Squares of values up to this fit into float32.
MAX_VALUE = 1e15


class FastKNeighborsClassifier(KNeighborsClassifier):
    """A drop-in `KNeighborsClassifier` for equal votes by Euclidean distance.

    A row whose last neighbour is as near as the next point, within rounding, is left to the
    library, so ties fall as they do there. `engine_` says whether the kernel takes the others.
    """

    def fit(self, X: Any, y: Any) -> Self:
        super().fit(X, y)
        self.engine_ = "fast" if self._applies() else "library"
        return self

    def _applies(self) -> bool:
        return (
            (self.weights, self._fit_method) == ("uniform", "brute")
            and self.effective_metric_ == "euclidean"
            and not (self.metric_params or self.outputs_2d_)
            and self.n_samples_fit_ >= MIN_ROWS
            and self.n_features_in_ <= MAX_FEATURES
            and self.n_neighbors in range(1, MAX_NEIGHBOURS + 1)
            and _suits(self._fit_X)
            and kernels_available()
        )

    def predict(self, X: Any) -> np.ndarray:
        """The library's own would skip `predict_proba` for columns that come from a data frame."""
        if not self._predicts_fast(X):
            return super().predict(X)
        return self.classes_[self._votes(X).argmax(axis=1)]

    def predict_proba(self, X: Any) -> np.ndarray:
        return self._votes(X) if self._predicts_fast(X) else super().predict_proba(X)

    def predict_with_values(self, X: Any) -> tuple[np.ndarray, np.ndarray]:
        shares = self.predict_proba(X)
        return self.classes_[shares.argmax(axis=1)], shares

    def _predicts_fast(self, X: Any) -> bool:
        check_is_fitted(self)
        return _suits(X) and self._applies()

    def _votes(self, X: np.ndarray) -> np.ndarray:
        nearest, certain = _neighbours(
            self._fit_X, validate_data(self, X, reset=False), self.n_neighbors
        )
        votes = np.zeros((len(X), len(self.classes_)))
        np.add.at(votes, (np.arange(len(X))[:, None], self._y[nearest]), 1)
        votes /= self.n_neighbors
        if not certain.all():
            votes[~certain] = super().predict_proba(X[~certain])
        return votes


def _suits(X: Any) -> bool:
    dense = type(X) is np.ndarray and X.dtype == np.float64 and X.ndim == 2 and X.size > 0
    return dense and max(X.max(), -X.min()) <= MAX_VALUE


def _neighbours(train: np.ndarray, X: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    """Each row's nearest training rows, and whether rounding cannot have changed that set."""
    from drivebench.models.fast.knn_kernel import search
    from drivebench.models.fast.points import pack

    # A rotation keeps distances. With the widest directions first, far points are dropped early.
    sample = train[:: 1 + len(train) // 2000]
    origin = np.median(sample, axis=0)
    axes = np.linalg.eigh((sample - origin).T @ (sample - origin))[1][:, ::-1]
    queries, panels = (X - origin) @ axes, pack((train - origin) @ axes).panels
    nearest, squares = search(pack(queries).rows, panels, len(train), count + 1)
    last, beyond = np.sqrt(squares[: len(X), -2:].T)
    # Coordinates and sums round in float32, and the library's own |x|² + |z|² - 2 x·z in float64.
    rounding = 1e-6 * np.linalg.norm(queries, axis=1) + 2e-5 * beyond + 1e-15
    certain = (beyond - last > rounding) & (beyond**2 - last**2 > 1e-14 * np.sum(X**2, axis=1))
    return nearest[: len(X), :count], certain
