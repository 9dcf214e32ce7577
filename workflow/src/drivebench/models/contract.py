"""How a step or a model says what it needs, and how it is given that.

Every step gets the features as `X`. It asks for more by naming an argument of one of its methods,
as in `fit(X, y, groups=None)`, which is also how scikit-learn's metadata routing finds such needs.
A model with the tag `three_d_array` gets the windows in place of the features. A model that holds
others lists them in `parts()`, names the argument `given`, and hands that on through `call`.
"""

from collections.abc import Collection, Mapping
from dataclasses import replace
from inspect import signature
from typing import Any

import numpy as np
from sklearn.multiclass import OneVsOneClassifier, OneVsRestClassifier
from sklearn.utils import get_tags

from drivebench.core.info import DatasetInfo
from drivebench.models.tabular.defect_rule import named_defects
from drivebench.records.dataset import Dataset

Given = Mapping[str, Any]
"""All that is known of some samples besides their features, by the names in `NAMES`."""
NOTHING: Given = {}

NAMES = (
    *("signals", "groups", "recordings", "time", "speed"),  # a value for each sample
    *("orders", "rate"),  # of the recordings
    *("healthy", "labels", "feature_names"),  # only in training
)
ANSWERING = ("transform", "predict", "predict_proba", "decision_function")


def offered(data: Dataset) -> dict[str, Any]:
    """What a dataset can give in training and in testing alike. None stands for what it lacks."""
    given = {name: getattr(data, name) for name in ("signals", "groups", "recordings", "time")}
    if signal := data.info.signal:
        files = data.info.files
        speeds = np.array([file.rpm for file in files], float).repeat([f.windows for f in files])
        given |= {"speed": speeds[data.X.index], "orders": signal.orders, "rate": signal.rate}
    return given


def needs(estimator: Any, when: Collection[str] = ("fit", *ANSWERING)) -> set[str]:
    """The names that it or its parts ask for, and "features" if one of them reads those."""
    methods = [getattr(estimator, name) for name in when if hasattr(estimator, name)]
    named = {name for method in methods for name in signature(method).parameters if name in NAMES}
    named |= getattr(estimator, "requires", set())
    if hasattr(estimator, "parts"):
        return named.union(*(needs(part, when) for part in estimator.parts()))
    return named | {"signals" if _takes_windows(estimator) else "features"}


def available(info: DatasetInfo) -> list[str]:
    """Of the needs that no model can do without, those that this dataset meets."""
    features = [feature.name for feature in info.features]
    has = {"defects": any(named_defects(list(info.classes), features)), "signals": info.signal}
    return [name for name in has if has[name]]


def as_needed(data: Dataset, needed: Collection[str]) -> Dataset:
    """Without the windows if nothing reads them, since each fold would copy them."""
    return data if "signals" in needed else replace(data, signals=None)


def arguments(estimator: Any, method: str, given: Given) -> dict[str, Any]:
    """The part of `given` that this method asks for."""
    offers = {**given, "given": given}
    names = signature(getattr(estimator, method)).parameters
    return {name: offers[name] for name in names if offers.get(name) is not None}


def call(estimator: Any, method: str, X: Any, given: Given, *y: Any) -> Any:
    """Call the method with the samples in the form that it takes, and with what it asks for."""
    samples = taken(estimator, X, given)
    return getattr(estimator, method)(samples, *y, **arguments(estimator, method, given))


def taken(estimator: Any, X: Any, given: Given) -> Any:
    """The features, or the windows for a model that takes those."""
    if not _takes_windows(estimator):
        return X
    if given.get("signals") is None:
        raise ValueError(f"{type(estimator).__name__} needs recordings, and was given a table.")
    return given["signals"]


def _takes_windows(estimator: Any) -> bool:
    if isinstance(estimator, OneVsOneClassifier | OneVsRestClassifier):
        estimator = estimator.estimator
    return hasattr(estimator, "__sklearn_tags__") and get_tags(estimator).input_tags.three_d_array
