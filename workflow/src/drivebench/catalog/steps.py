"""The built-in scalers, selectors and protocols. One entry here makes a name work everywhere."""

from dataclasses import dataclass, field
from typing import Any


@dataclass(frozen=True)
class Step:
    title: str
    path: str | None
    defaults: dict[str, Any] = field(default_factory=dict)
    about: str = ""


SCALERS = {
    "raw": Step("raw", None, about="values as they are"),
    "minmax": Step("min-max", "sklearn.preprocessing.MinMaxScaler", about="training range to 0..1"),
    "standard": Step("standard", "sklearn.preprocessing.StandardScaler", about="mean 0, spread 1"),
    "robust": Step("robust", "sklearn.preprocessing.RobustScaler", about="median 0, quartiles 1"),
    "quantile": Step(
        "quantile",
        "sklearn.preprocessing.QuantileTransformer",
        {"output_distribution": "normal"},
        "ranks, mapped to a normal distribution",
    ),
}

ALL_FEATURES = Step("all features", None, about="no selection")
PCA = Step("PCA {}%", "sklearn.decomposition.PCA", about="components for that share of variance")
_RANKER = {"n_estimators": 100, "max_depth": 3, "learning_rate": 0.1}
RANKINGS = {
    "rfe": Step(
        "RFE {}",
        "drivebench.selectors.importance.eliminate",
        {"step": 0.1, **_RANKER},
        "recursive elimination by XGBoost",
    ),
    "top": Step(
        "top {}", "drivebench.selectors.importance.rank", _RANKER, "highest XGBoost importance"
    ),
    "stable": Step(
        "stable {}",
        "drivebench.selectors.stability.eliminate_unstable",
        {"step": 0.2, "rows": 3000, "folds": 5, "C": 30, "gamma": 0.25},
        "most useful on held-out training groups",
    ),
}
"""Selectors named `<family><k>`. Each ranks the columns once per fold, and that serves every k."""

PROTOCOLS = {
    "grouped": Step("groups held out", "drivebench.splits.grouped", about="no group in two folds"),
    "forward": Step("forward in time", "drivebench.splits.forward", about="train on the past"),
    "contiguous": Step(
        "contiguous stretches",
        "drivebench.splits.contiguous",
        about="stretches in file order, per class",
    ),
    "shuffled": Step("shuffled folds", "drivebench.splits.shuffled", about="stratified k-fold"),
    "holdout": Step("holdout", "drivebench.splits.holdout", about="one stratified split"),
}
"""Of the protocols that run, the first in this order decides the ranking."""
