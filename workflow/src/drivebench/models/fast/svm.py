"""`SVC` with its solver and its predictions in vectorised float32."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from sklearn.svm import SVC
from sklearn.utils.multiclass import _ovr_decision_function

from drivebench.models.fast.support import kernels_available

if TYPE_CHECKING:
    from drivebench.models.fast.svm_kernel import Formula

KERNELS = ("rbf", "poly", "sigmoid")
# With fewer rows, libsvm is done before numba has loaded.
MIN_ROWS = 1000
MAX_CLASSES = 256
# Coordinates, in units of the kernel's width, that float32 still resolves to about 1e-4.
MAX_COORDINATE = 2048
EPSILON = float(np.finfo(np.float32).eps)


class FastSVC(SVC):
    """A drop-in `sklearn.svm.SVC` that solves the same problem to the same tolerance.

    `shrinking` and `cache_size` affect only libsvm, which runs wherever the fast path does not
    apply; `engine_` says which one did. Validation and all public methods are inherited: only the
    calls into libsvm for dense data are replaced.
    """

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        self.__dict__.pop("engine_", None)
        super().fit(X, y, sample_weight=sample_weight)
        self.__dict__.setdefault("engine_", "library")
        return self

    def predict_with_values(self, X: Any) -> tuple[np.ndarray, np.ndarray | None]:
        """`predict` and `decision_function` from one pass over the support vectors."""
        count = len(self.classes_)
        of_votes = count > 2 and self.decision_function_shape == "ovr" and not self.break_ties
        if not of_votes or hasattr(self, "predict_proba"):
            return self.predict(X), None
        pairs = self._decision_function(X)
        return self.classes_[_vote(pairs, count)], _ovr_decision_function(pairs < 0, -pairs, count)

    def _dense_fit(
        self, X: np.ndarray, y: np.ndarray, sample_weight: np.ndarray, *args: Any, **kwargs: Any
    ) -> None:
        suits = sample_weight.size == 0 and len(X) >= MIN_ROWS
        if suits and self._has_fast_settings() and self._fast_fit(X, y):
            self.engine_ = "fast"
        else:
            super()._dense_fit(X, y, sample_weight, *args, **kwargs)

    def _has_fast_settings(self) -> bool:
        costs = self.C * self.class_weight_
        return (
            self.kernel in KERNELS
            and getattr(self, "probability", False) in ("deprecated", False)
            and not self.verbose
            and len(self.classes_) <= MAX_CLASSES
            and bool(np.all((costs > 0) & np.isfinite(costs)))
            and kernels_available()
        )

    def _fast_fit(self, X: np.ndarray, y: np.ndarray) -> bool:
        """Fill the attributes that libsvm would, or return False."""
        from drivebench.models.fast.svm_pairs import train

        # Distances do not depend on the origin, and float32 is most precise near it.
        self._origin = np.median(X, axis=0) if self.kernel == "rbf" else np.zeros(X.shape[1])
        if not self._fits_float32(X):
            return False
        members = [np.flatnonzero(y == label) for label in range(len(self.classes_))]
        classes = [self._rescale(X[rows]) for rows in members]
        costs = self.C * self.class_weight_
        solution = train(self._formula(), classes, costs, float(self.tol), int(self.max_iter))
        if solution is None:
            return False

        used = solution.dual_coef.any(axis=0)
        self.support_ = np.concatenate(members)[used].astype(np.int32)
        self.support_vectors_ = X[self.support_]
        labels = y[self.support_].astype(np.intp)
        self._n_support = np.bincount(labels, minlength=len(members)).astype(np.int32)
        self.dual_coef_ = np.ascontiguousarray(solution.dual_coef[:, used])
        self.intercept_ = solution.intercept
        self._probA, self._probB = np.empty(0), np.empty(0)
        self.fit_status_ = 0
        self._num_iter = solution.steps
        # Each kernel value is rounded on its own, so the errors in a decision add in quadrature.
        return bool(EPSILON * np.linalg.norm(self.dual_coef_, axis=1).max() < self.tol)

    def _formula(self) -> "Formula":
        from drivebench.models.fast.svm_kernel import KINDS, Formula

        return Formula(KINDS[self.kernel], int(self.degree), float(self.coef0))

    def _rescale(self, X: np.ndarray) -> np.ndarray:
        return ((X - self._origin) * np.sqrt(self._gamma)).astype(np.float32)

    def _fits_float32(self, X: np.ndarray, limit: float = MAX_COORDINATE) -> bool:
        reach = np.maximum(X.max(axis=0) - self._origin, self._origin - X.min(axis=0))
        reach *= np.sqrt(self._gamma)
        if reach.max() > limit:
            return False
        base = reach @ reach + abs(self.coef0)
        return self.kernel != "poly" or self.degree * np.log10(max(base, 1)) < 30

    def _predicts_fast(self, X: np.ndarray) -> bool:
        # A row far beyond the training data needs no precision, only room in float32.
        return self.engine_ == "fast" and self._fits_float32(X, 1e15) and kernels_available()

    def _decisions(self, X: np.ndarray) -> Iterator[np.ndarray]:
        from drivebench.models.fast.svm_pairs import decisions

        ends = np.cumsum(self._n_support)[:-1]
        support = np.split(self._rescale(self.support_vectors_), ends)
        dual_coef = np.split(self._dual_coef_, ends, axis=1)
        for chunk in decisions(self._formula(), support, dual_coef, self._rescale(X)):
            yield chunk + self._intercept_

    def _dense_decision_function(self, X: np.ndarray) -> np.ndarray:
        if not self._predicts_fast(X):
            return super()._dense_decision_function(X)
        return np.concatenate(list(self._decisions(X)))

    def _dense_predict(self, X: np.ndarray) -> np.ndarray:
        if not self._predicts_fast(X):
            return super()._dense_predict(X)
        return np.concatenate([_vote(chunk, len(self.classes_)) for chunk in self._decisions(X)])


def _vote(decisions: np.ndarray, count: int) -> np.ndarray:
    """libsvm's vote: a decision of 0 goes to the later class, a tie in votes to the earlier."""
    winners = np.where(decisions > 0, *np.triu_indices(count, 1))
    winners += count * np.arange(len(winners))[:, None]
    votes = np.bincount(winners.ravel(), minlength=count * len(winners))
    return votes.reshape(-1, count).argmax(axis=1)
