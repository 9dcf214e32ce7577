"""AdaBoost over trees whose settings a config can reach."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Annotated, Any, Self

import numpy as np
from sklearn.ensemble import AdaBoostClassifier
from sklearn.tree import DecisionTreeClassifier

from drivebench.models.tabular.base import Count, CountOrNone, Positive, ProbabilisticClassifier

_Features = Annotated[Any, *DecisionTreeClassifier._parameter_constraints["max_features"]]


@dataclass(eq=False, repr=False)
class AdaBoostedTrees(ProbabilisticClassifier):
    """scikit-learn's AdaBoost (SAMME). `max_depth=1, max_features=None` boosts plain stumps."""

    n_estimators: Count = 30
    learning_rate: Positive = 1.0
    max_depth: CountOrNone = 5
    max_features: _Features = "sqrt"
    random_state: Any = None

    has_flat_probabilities = True
    """They stay near uniform however sure its vote is, so its loss curve counts mistakes."""

    def fit(self, X: Any, y: Any) -> Self:
        X, codes = self._training_rows(X, y)
        self.ensemble_ = AdaBoostClassifier(
            DecisionTreeClassifier(max_depth=self.max_depth, max_features=self.max_features),
            n_estimators=self.n_estimators,
            learning_rate=self.learning_rate,
            random_state=self.random_state,
        ).fit(X, codes)
        return self

    @property
    def feature_importances_(self) -> np.ndarray:
        return self.ensemble_.feature_importances_

    def predict_proba(self, X: Any) -> np.ndarray:
        X = self._new_rows(X)
        return self.ensemble_.predict_proba(X)

    def staged_predict_proba(self, X: Any) -> Iterator[np.ndarray]:
        X = self._new_rows(X)
        return self.ensemble_.staged_predict_proba(X)

    def in_library_form(self) -> AdaBoostClassifier:
        return self.ensemble_
