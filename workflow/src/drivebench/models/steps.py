"""The built-in scalers and selectors. One entry here makes a name work everywhere."""

from drivebench.core.names import Step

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
ONLY = "only_"
"""`only_<text>` keeps the numeric columns that have the text in their names."""
PCA = Step("PCA {}%", "sklearn.decomposition.PCA", about="components for that share of variance")
_RANKER = {"n_estimators": 100, "max_depth": 3, "learning_rate": 0.1}
RANKINGS = {
    "rfe": Step(
        "RFE {}",
        "drivebench.models.selectors.importance.eliminate",
        {"step": 0.1, **_RANKER},
        "recursive elimination by XGBoost",
    ),
    "top": Step(
        "top {}",
        "drivebench.models.selectors.importance.rank",
        _RANKER,
        "highest XGBoost importance",
    ),
    "stable": Step(
        "stable {}",
        "drivebench.models.selectors.stability.eliminate_unstable",
        {"step": 0.2, "rows": 3000, "folds": 5, "C": 30, "gamma": 0.25},
        "most useful on held-out training groups",
    ),
}
"""Selectors named `<family><k>`. Each ranks the columns once per fold, and that serves every k."""
