"""The rule of `drivebench diagnose` as a classifier. It learns nothing from the samples."""

import re
from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.linear_model import LogisticRegression

from drivebench.signals.combs import part_of

EVIDENCE = "evidence_"
"""Begins the names of the features that it reads."""
_ODDS_DB = 2.0
"""A lead of so many dB makes a class e times as likely."""


def named_defects(labels: Sequence[str], feature_names: Sequence[str]) -> list[str | None]:
    """For each label, the feature with the evidence of the one defect that it names."""
    defects = [name.removeprefix(EVIDENCE) for name in feature_names if name.startswith(EVIDENCE)]

    def named(label: str) -> str | None:
        parts = {part_of(word) for word in re.findall(r"[a-z]+", label.lower())} - {None}
        same = [defect for defect in defects if defect.lower() == label.lower()]
        fits = same or [defect for defect in defects if {part_of(defect)} == parts]
        return EVIDENCE + fits[0] if len(fits) == 1 else None

    return [named(label) for label in labels]


def suits(labels: Sequence[str], feature_names: Sequence[str]) -> bool:
    """Whether it can tell all labels apart: each names another defect, but for one healthy."""
    defects = named_defects(labels, feature_names)
    return any(defects) and len(set(defects)) == len(defects)


class DefectRule(ClassifierMixin, BaseEstimator):
    """Names the defect with the most evidence, or a label that names none if all stay under
    `threshold` dB. That is a linear model, which `linear_` holds."""

    requires = frozenset({"defects"})
    """So that a dataset whose labels name none is refused before any training."""

    def __init__(self, threshold: float = 9.0) -> None:
        self.threshold = threshold

    def fit(
        self, X: Any, y: Any, feature_names: Sequence[str] = (), labels: Sequence[str] = ()
    ) -> Self:
        self.classes_, self.n_features_in_ = np.unique(y), X.shape[1]
        defects = named_defects(labels, feature_names)
        if not any(defects):
            raise ValueError("No label names a defect whose evidence is among the features.")
        weights, levels = np.zeros((len(self.classes_), X.shape[1])), np.zeros(len(self.classes_))
        for row, code in enumerate(self.classes_):
            if defect := defects[code]:
                weights[row, list(feature_names).index(defect)] = 1
            else:
                levels[row] = self.threshold
        if len(self.classes_) == 2:  # scikit-learn then holds only the second class's lead
            weights, levels = np.diff(weights, axis=0), np.diff(levels)
        self.linear_ = LogisticRegression()
        self.linear_.coef_, self.linear_.intercept_ = weights / _ODDS_DB, levels / _ODDS_DB
        self.linear_.classes_, self.linear_.n_features_in_ = self.classes_, X.shape[1]
        return self

    def predict_proba(self, X: Any) -> np.ndarray:
        return np.asarray(self.linear_.predict_proba(X))

    def predict(self, X: Any) -> np.ndarray:
        return np.asarray(self.linear_.predict(X))

    def in_library_form(self) -> LogisticRegression:
        return self.linear_
