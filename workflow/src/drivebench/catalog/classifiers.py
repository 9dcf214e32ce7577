"""The built-in classifiers. One entry here makes a name work everywhere."""

from dataclasses import dataclass, field
from typing import Any, Literal

BASELINE = "majority"
STUDY = ["mlp", "svm", "knn", "logreg", "xgboost"]


@dataclass(frozen=True)
class Classifier:
    title: str
    path: str
    interpretability: Literal["high", "medium", "low"]
    """High: a person can read the model. Medium: it shows examples or importances. Low: neither."""
    defaults: dict[str, Any] = field(default_factory=dict)
    space: dict[str, list[Any]] = field(default_factory=dict)
    """What nested tuning tries."""
    fast: str | None = None
    """An estimator with the same settings and answers, used under `engine: fast`."""
    seconds: float = 5
    """Rough CPU time for one fold of the drive data. It orders jobs and sizes their requests."""
    growth: float = 1
    """That time grows with the number of rows to this power."""


CLASSIFIERS = {
    BASELINE: Classifier("Majority baseline", "sklearn.dummy.DummyClassifier", "high", seconds=0.1),
    "mlp": Classifier(
        "MLP",
        "sklearn.neural_network.MLPClassifier",
        "low",
        {"hidden_layer_sizes": [20, 20], "activation": "relu", "solver": "adam", "max_iter": 1000},
        {"hidden_layer_sizes": [[20, 20], [50], [64, 32]], "alpha": [0.0001, 0.01, 1.0]},
        fast="drivebench.classifiers.fast.mlp.FastMLPClassifier",
        seconds=6,
    ),
    "svm": Classifier(
        "SVM",
        "sklearn.svm.SVC",
        "low",
        {"kernel": "rbf", "gamma": "auto", "C": 1},
        {"C": [0.1, 1, 10, 100], "gamma": ["auto", "scale", 0.001, 0.1]},
        fast="drivebench.classifiers.fast.svm.FastSVC",
        seconds=8,
        growth=2,
    ),
    "knn": Classifier(
        "kNN",
        "sklearn.neighbors.KNeighborsClassifier",
        "medium",
        {"n_neighbors": 5},
        {"n_neighbors": [1, 3, 5, 11, 25], "weights": ["uniform", "distance"]},
        seconds=3,
        growth=2,
    ),
    "logreg": Classifier(
        "Logistic regression",
        "sklearn.linear_model.LogisticRegression",
        "high",
        {"C": 1.0, "max_iter": 100},
        {"C": [0.01, 0.1, 1, 10, 100], "max_iter": [500]},
        seconds=2,
    ),
    "xgboost": Classifier(
        "XGBoost",
        "xgboost.XGBClassifier",
        "medium",
        {"n_estimators": 100, "max_depth": 3, "learning_rate": 0.1},
        {"max_depth": [2, 3, 6], "learning_rate": [0.1, 0.3], "colsample_bytree": [0.5, 1.0]},
        seconds=6,
    ),
}
