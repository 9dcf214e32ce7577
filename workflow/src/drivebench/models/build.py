"""From a resolved method to an estimator that is seeded and uses one thread."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin, clone
from sklearn.dummy import DummyClassifier
from sklearn.multiclass import OneVsOneClassifier, OneVsRestClassifier
from sklearn.utils.metaestimators import available_if

from drivebench.core.imports import import_path
from drivebench.core.recipe import Method
from drivebench.models.contract import NOTHING, Given, call, needs
from drivebench.models.vote import Vote

MULTICLASS = {"ovo": OneVsOneClassifier, "ovr": OneVsRestClassifier}


def build(method: Method, seed: int) -> Any:
    params = {key: as_argument(key, value) for key, value in method.params.items()}
    scheme = params.pop("multiclass", None)
    kind = method.load()
    if method.members:
        params["estimators"] = [(member.name, build(member, seed)) for member in method.members]
        if any(needs(member) != {"features"} for _, member in params["estimators"]):
            kind = Vote
    estimator = kind(**params)
    known = estimator.get_params(deep=False)
    if "random_state" in known and "random_state" not in params:
        estimator.set_params(random_state=seed)
    if "n_jobs" in known and (known["n_jobs"] is not None or hasattr(estimator, "get_booster")):
        estimator.set_params(n_jobs=1)  # to XGBoost, unlike scikit-learn, None means all cores
    return MULTICLASS[scheme](estimator) if scheme else estimator


def as_argument(key: str, value: Any) -> Any:
    """What a value from YAML, which has neither tuples nor functions, stands for."""
    if key in ("kernel", "score_func") and isinstance(value, str) and "." in value:
        return import_path(value)
    return tuple(value) if isinstance(value, list) else value


class Relabelled(ClassifierMixin, BaseEstimator):
    """Shows its estimator the classes as 0..n-1, as XGBoost demands, even if a fold lacks one.

    `labels` names each class, for a `class_weight` that is given by label.
    """

    def __init__(self, estimator: Any, labels: Sequence[str] = ()) -> None:
        self.estimator = estimator
        self.labels = labels

    def parts(self) -> list[Any]:
        return [self.estimator]

    def fit(self, X: np.ndarray, y: np.ndarray, given: Given = NOTHING) -> Self:
        self.classes_, codes = np.unique(y, return_inverse=True)
        self.estimator_ = clone(self.estimator)
        for key, weights in self.estimator_.get_params().items():
            if key.endswith("class_weight") and isinstance(weights, dict):
                by_class = [weights.get(self.labels[place], 1) for place in self.classes_]
                self.estimator_.set_params(**{key: dict(enumerate(by_class))})
        if self.labels:
            given = {**given, "labels": [self.labels[place] for place in self.classes_]}
        try:
            call(self.estimator_, "fit", X, given, codes)
        except ValueError:
            if len(self.classes_) > 1:
                raise
            # Some refuse a single class, as before a machine's first fault. There is one answer.
            self.estimator_ = DummyClassifier().fit(X, codes)
        return self

    @property
    def engine_(self) -> str:
        """Is "fast" if a fast path trained the estimator or one of its members, else "library"."""
        return "fast" if _ran_fast(self.estimator_) else "library"

    def predict(self, X: np.ndarray, given: Given = NOTHING) -> np.ndarray:
        return self.classes_[np.ravel(call(self.estimator_, "predict", X, given)).astype(int)]

    def predict_with_values(
        self, X: np.ndarray, given: Given = NOTHING
    ) -> tuple[np.ndarray, np.ndarray | None]:
        """The prediction, and each class's value if the estimator finds both in one search."""
        if not hasattr(self.estimator_, "predict_with_values"):
            return self.predict(X, given), None
        codes, values = call(self.estimator_, "predict_with_values", X, given)
        return self.classes_[codes], values

    def recorded(self, kind: str, values: np.ndarray | None, classes: int) -> dict[str, Any]:
        """The columns that a study stores of each class's values, beside the prediction."""
        columns: dict[str, Any] = {}
        if classes == 2:
            has_both = len(self.classes_) == 2
            columns["score"] = values[:, 1] if has_both and values is not None else np.nan
        if values is not None:
            columns |= {f"{kind}_{place}": column for place, column in enumerate(values.T)}
        return columns

    @available_if(lambda self: hasattr(self.estimator, "predict_proba"))
    def predict_proba(self, X: np.ndarray, given: Given = NOTHING) -> np.ndarray:
        return call(self.estimator_, "predict_proba", X, given)

    @available_if(lambda self: hasattr(self.estimator, "decision_function"))
    def decision_function(self, X: np.ndarray, given: Given = NOTHING) -> np.ndarray:
        return call(self.estimator_, "decision_function", X, given)


def _ran_fast(model: Any) -> bool:
    members = getattr(model, "estimators_", ())
    return getattr(model, "engine_", None) == "fast" or any(map(_ran_fast, members))
