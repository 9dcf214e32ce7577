"""One fitted scaler, selector or classifier as ONNX, through skl2onnx and onnxmltools."""

import warnings
from contextlib import suppress
from copy import copy
from typing import Any

import numpy as np
import skl2onnx
from onnx import ModelProto
from onnxmltools.convert.xgboost.operator_converters.XGBoost import convert_xgboost
from skl2onnx.common.shape_calculator import calculate_linear_classifier_output_shapes
from sklearn.base import is_classifier
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.neighbors import KNeighborsClassifier
from sklearn.svm import SVC
from xgboost import XGBClassifier

from drivebench.shipping.onnx.graph import OPSETS
from drivebench.shipping.onnx.session import session

skl2onnx.update_registered_converter(
    XGBClassifier,
    "XGBoostXGBClassifier",
    calculate_linear_classifier_output_shapes,
    convert_xgboost,
    options={"nocl": [True, False], "zipmap": [True, False]},
)


def convert(estimator: Any, width: int) -> ModelProto:
    """In float64 like scikit-learn, where the operators have it. It raises without a converter."""
    estimator = _as_the_library_has_it(estimator)
    single = _convert(estimator, width, np.float32)
    if not any(node.op_type.startswith(("TreeEnsemble", "SVM")) for node in single.graph.node):
        with suppress(Exception):  # the converters and the runtime each have their own errors
            return _convert(estimator, width, np.float64)
    return single


def _convert(estimator: Any, width: int, precision: type) -> ModelProto:
    options: dict[str, Any] = {"zipmap": False} if is_classifier(estimator) else {}
    if isinstance(estimator, KNeighborsClassifier) and precision is np.float64:
        options["optim"] = "cdist"  # one operator, in place of a loop over the training rows
    if isinstance(estimator, SVC) and len(estimator.classes_) == 2:
        options["raw_scores"] = not hasattr(estimator, "predict_proba")  # or their sign is wrong
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # of attributes that scikit-learn is about to rename
        piece = skl2onnx.to_onnx(
            estimator,
            np.zeros((1, width), precision),
            options={id(estimator): options},
            target_opset=OPSETS,
        )
    session(piece.SerializeToString())
    return piece


def _as_the_library_has_it(estimator: Any) -> Any:
    """Converters go by the exact class, and ours only train the library's models another way."""
    if hasattr(estimator, "in_library_form"):
        return estimator.in_library_form()
    plain = copy(estimator)
    if type(plain).__module__.startswith("drivebench.models.fast."):
        plain.__class__ = type(plain).__base__
    if isinstance(plain, LinearDiscriminantAnalysis) and len(plain.classes_) == 2:
        # The converter takes the softmax of (-d, d), where scikit-learn takes the sigmoid of d.
        plain.coef_, plain.intercept_ = plain.coef_ / 2, plain.intercept_ / 2
    if isinstance(members := getattr(plain, "estimators_", None), list | tuple):
        plain.estimators_ = [_as_the_library_has_it(member) for member in members]
    return plain
