"""The built-in names that every layer knows."""

from dataclasses import dataclass, field
from typing import Any

BASELINE = "majority"
TUNED = "_tuned"
"""Ends the name of a classifier that runs with nested tuning."""
DEFAULT_CLASSIFIERS = ["mlp", "svm", "knn", "logreg", "xgboost"]


@dataclass(frozen=True)
class Step:
    """A built-in scaler, selector or protocol, as its list describes it."""

    title: str
    path: str | None
    defaults: dict[str, Any] = field(default_factory=dict)
    about: str = ""
