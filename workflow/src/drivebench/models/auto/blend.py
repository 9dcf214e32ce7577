"""`auto`: a portfolio on each view of the features, weighed by how well the view travels."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.metrics import balanced_accuracy_score, recall_score
from sklearn.model_selection import GroupKFold, StratifiedGroupKFold

from drivebench.models.auto.portfolio import FLOOR, Portfolio
from drivebench.models.auto.views import views
from drivebench.models.tabular.base import Count, ProbabilisticClassifier
from drivebench.models.tabular.defect_rule import DefectRule, named_defects
from drivebench.records.sampling import evenly

INNER_FOLDS, INNER_ROWS, INNER_TREES = 3, 1000, 20
LEAD = 0.1
"""A view that leads another by so much balanced accuracy gets e times its weight."""
LEAST = 1e-6
"""The smallest probability that it gives."""


@dataclass(eq=False, repr=False)
class Auto(ProbabilisticClassifier):
    """A view's weight comes from its score on held-out training groups.

    That score says nothing of samples that are stranger than those groups were, so for such a
    sample the weight shrinks, and the views in which it looks familiar decide. Where the
    labels name bearing defects, `defect_rule` joins in as far as it is right on the training rows.
    """

    n_estimators: Count = 100
    random_state: Any = None

    def fit(
        self,
        X: Any,
        y: Any,
        feature_names: Sequence[str] = (),
        labels: Sequence[str] = (),
        groups: np.ndarray | None = None,
        recordings: np.ndarray | None = None,
        time: np.ndarray | None = None,
    ) -> Self:
        X, codes = self._training_rows(X, y)
        if len(self.classes_) < 2:
            raise ValueError("auto needs two classes or more, and was given one class.")
        X, found = _single(X), views(feature_names, X.shape[1])
        self.views_ = list(found)
        self.portfolios_ = [
            Portfolio(columns, self.n_estimators, self.random_state).fit(X, codes)
            for columns in found.values()
        ]
        self.weights_, self.reach_ = np.ones(len(found)), np.full(len(found), np.inf)
        if len(found) > 1 and (folds := _inner_folds(codes, [groups, recordings], time)):
            tried = [self._trial(X, codes, columns, folds) for columns in found.values()]
            scores, self.reach_ = np.array(tried).T.copy()
            self.weights_ = np.exp(scores / LEAD)
        self.weights_ /= self.weights_.sum()
        self.rule_, self.rule_share_ = None, 0.0
        if any(named_defects(labels, feature_names)):
            self.rule_ = DefectRule().fit(X, codes, feature_names, labels)
            skill = max(balanced_accuracy_score(codes, self.rule_.predict(X), adjusted=True), 0)
            self.rule_share_ = float(skill / (1 + skill))
        return self

    @property
    def made_of_(self) -> dict[str, float]:
        """Each part's share in the answer for a familiar sample."""
        shares = ((1 - self.rule_share_) * self.weights_).tolist()
        parts = dict(zip(self.views_, shares, strict=True))
        return parts | {"defect rule": self.rule_share_} if self.rule_ else parts

    def predict_proba(self, X: Any) -> np.ndarray:
        X = _single(self._new_rows(X))
        scores, distances = map(np.array, zip(*(p.judge(X) for p in self.portfolios_), strict=True))
        weights = self.weights_[:, None] / np.maximum(distances / self.reach_[:, None], 1)
        blend = np.einsum("vr,vrc->rc", weights / weights.sum(axis=0), scores)
        if self.rule_:
            blend += self.rule_share_ * (np.log(self.rule_.predict_proba(X) + FLOOR) - blend)
        chances = np.maximum(np.exp(blend) - FLOOR, LEAST)
        return np.asarray(chances / chances.sum(axis=1, keepdims=True))

    def _trial(
        self, X: np.ndarray, codes: np.ndarray, columns: list[int], folds: list[Any]
    ) -> tuple[float, float]:
        """A view's balanced accuracy on the held-out rows, and their usual distance."""
        truth, answers, distances = [], [], []
        for train, test in folds:
            known, own = np.unique(codes[train], return_inverse=True)
            portfolio = Portfolio(columns, INNER_TREES, self.random_state).fit(X[train], own)
            scores, far = portfolio.judge(X[test])
            truth += codes[test].tolist()
            answers += known[scores.argmax(axis=1)].tolist()
            distances += far.tolist()
        score = recall_score(truth, answers, labels=np.unique(truth), average="macro")
        return score, max(float(np.median(distances)), 1)


def _single(X: np.ndarray) -> np.ndarray:
    """Rounded to float32 as for any tree, so that the ONNX file sees the very same values."""
    largest = np.finfo(np.float32).max
    return np.clip(X, -largest, largest).astype(np.float32).astype(float)


def _inner_folds(
    codes: np.ndarray, keys: list[np.ndarray | None], time: np.ndarray | None
) -> list[tuple[np.ndarray, np.ndarray]]:
    """Folds that hold out the units of the first key that allows it, or else stretches of time.

    A class is tested only where it is also trained on, and at least two classes must be.
    """
    order = pd.Series(np.arange(len(codes)) if time is None else time)
    stretches = np.ceil(order.groupby(codes).rank(pct=True).to_numpy() * INNER_FOLDS)
    rows = evenly(codes, INNER_ROWS, seed=0)
    for units in (*keys, stretches):
        if units is None or (count := min(INNER_FOLDS, len(set(units[rows])))) < 2:
            continue
        splitter = StratifiedGroupKFold if np.bincount(codes[rows]).min() >= count else GroupKFold
        folds = []
        for train, test in splitter(count).split(rows, codes[rows], units[rows]):
            known = np.unique(codes[rows[train]])
            test = test[np.isin(codes[rows[test]], known)]
            if len(known) > 1 and len(test):
                folds.append((rows[train], rows[test]))
        if len({code for _, test in folds for code in codes[test]}) > 1:
            return folds
    return []
