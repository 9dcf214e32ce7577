"""What our own estimators share: scikit-learn's contract for the input, and k-means centres."""

from numbers import Integral, Real
from typing import Annotated, Any, get_origin, get_type_hints

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.cluster import KMeans
from sklearn.utils._param_validation import Interval
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

ROWS_PER_CENTRE = 64

COUNT = Interval(Integral, 1, None, closed="left")

# Types of settings. A value must meet one of the constraints, which are scikit-learn's.
Count = Annotated[int, COUNT]
CountOrNone = Annotated[int | None, COUNT, None]
Counts = Annotated[Any, "array-like", COUNT]
Positive = Annotated[float, Interval(Real, 0, None, closed="neither")]
NotNegative = Annotated[float, Interval(Real, 0, None, closed="left")]
Share = Annotated[float, Interval(Real, 0, 1, closed="left")]


class DenseClassifier(ClassifierMixin, BaseEstimator):
    """A classifier of dense, finite numbers. Each is a dataclass, whose fields are its settings."""

    @property
    def _parameter_constraints(self) -> dict[str, list[Any]]:
        """What each setting may be, by its type. A config is held against this before training."""
        types = get_type_hints(type(self), include_extras=True)
        return {
            name: list(kind.__metadata__)
            for name, kind in types.items()
            if get_origin(kind) is Annotated
        }

    def _training_rows(self, X: Any, y: Any) -> tuple[np.ndarray, np.ndarray]:
        """The checked features, and each row's class as a position in `classes_`."""
        self._validate_params()
        X, y = validate_data(self, X, y, dtype=np.float64)
        check_classification_targets(y)
        self.classes_, codes = np.unique(y, return_inverse=True)
        return X, codes

    def _new_rows(self, X: Any) -> np.ndarray:
        check_is_fitted(self)
        return validate_data(self, X, dtype=np.float64, reset=False)


class ProbabilisticClassifier(DenseClassifier):
    """Predicts the class to which its `predict_proba` gives the most."""

    def predict(self, X: Any) -> np.ndarray:
        likeliest = self.predict_proba(X).argmax(axis=1)
        return self.classes_[likeliest]


def kmeans_centres(X: np.ndarray, count: int, random: np.random.RandomState) -> np.ndarray:
    """Up to `count` centres: fewer if there are fewer distinct rows. A large table is sampled."""
    sample = X[random.permutation(len(X))[: max(2000, ROWS_PER_CENTRE * count)]]
    distinct = np.unique(sample, axis=0)
    if len(distinct) <= count:
        return distinct
    return KMeans(count, max_iter=30, random_state=random).fit(sample).cluster_centers_
