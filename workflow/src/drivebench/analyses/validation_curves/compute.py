"""Training and test scores as one setting goes from underfitting to overfitting."""

from typing import Annotated, Any

import pandas as pd
from pydantic import Field, PositiveInt

from drivebench.analyses.subject import Subject, some_rows
from drivebench.records.dataset import Dataset

Settings = dict[str, Annotated[list[Any], Field(min_length=1)]]
SCORED_ROWS = 2000

_COSTS = {"C": [0.001, 0.01, 0.1, 1, 10, 100]}
_DEPTHS = {"max_depth": [1, 2, 3, 5, 8, 12, 20]}
_WIDTHS = {"hidden_layer_sizes": [[1], [2], [4], [16], [64]]}
DEFAULTS: dict[str | None, Settings] = {
    **dict.fromkeys(["svm", "svm_linear", "svm_sigmoid", "logreg"], _COSTS),
    **dict.fromkeys(["tree", "random_forest", "adaboost"], _DEPTHS),
    **dict.fromkeys(["mlp", "deep_mlp"], _WIDTHS),
    "knn": {"n_neighbors": [1, 3, 5, 11, 25, 51, 101]},
    "xgboost": {"max_depth": [1, 2, 3, 5, 8]},
    "gradient_boosting": {"max_leaf_nodes": [2, 4, 8, 16, 32]},
    "svm_poly": {"degree": [1, 2, 3, 4, 5]},
    "qda": {"reg_covar": [1e-6, 1e-4, 0.01, 1, 100]},
    "gmm_bayes": {"n_components": [1, 2, 4, 8, 16]},
    "lvq": {"prototypes_per_class": [1, 2, 4, 16, 64]},
    "kmeans_labelled": {"n_clusters": [2, 8, 32, 128, 512]},
    "som_labelled": {"side": [2, 4, 8, 16, 24]},
    "rbf_network": {"n_centres": [2, 8, 32, 128, 512]},
}


def validation_curves(
    subject: Subject,
    *,
    vary: dict[str, Settings] | None = None,
    folds: PositiveInt = 3,
    rows: PositiveInt = 3000,
) -> pd.DataFrame:
    """`vary` gives values by classifier and setting. Each fit sees at most `rows` rows."""
    classifier, parts = subject.recipe.classifier, list(subject.samples(folds, rows, SCORED_ROWS))
    settings = DEFAULTS.get(classifier.base, {})
    if "n_neighbors" in settings:
        fewest = min(train.info.rows for _, train, _ in parts)
        settings = {"n_neighbors": [k for k in settings["n_neighbors"] if k <= fewest]}
    found = [
        {"setting": setting, "value": str(value), "fold": fold, "n_train": train.info.rows}
        | _trial(subject, fold, train, test, {setting: value})
        for setting, values in (vary or {}).get(classifier.name, settings).items()
        for value in values
        for fold, train, test in parts
    ]
    texts = dict.fromkeys(["setting", "value", "status", "cause"], "str")
    scores = {"train_accuracy": "float", "test_accuracy": "float", "converged": "boolean"}
    types = {"fold": "int64", "n_train": "int64"} | texts | scores
    table = pd.DataFrame(found, columns=[*types, "train_score", "test_score"]).astype(types)
    for column in ("train_score", "test_score"):
        counts = table.assign(score=table[column])
        table[column] = subject.scored(counts, "setting", "value")["score"]
    return table


def _trial(
    subject: Subject, fold: int, train: Dataset, test: Dataset, setting: dict[str, Any]
) -> dict[str, Any]:
    try:
        fitted = subject.fit(fold, train, **setting)
        scores: dict[str, Any] = {}
        for name, data in (("train", some_rows(train, SCORED_ROWS, 0)), ("test", test)):
            counts = scores[f"{name}_score"] = subject.counts(fitted, data)
            scores[f"{name}_accuracy"] = counts.trace() / counts.sum()
    except Exception as error:  # one value that a model refuses must not cost the curve
        return {"status": "failed", "cause": f"{type(error).__name__}: {error}"}
    return {"status": "ok", "converged": fitted.outcome.converged, **scores}
