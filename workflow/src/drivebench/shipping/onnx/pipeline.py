"""The whole model as one graph: gaps and categories, each fitted step, then the decision rule."""

import json
from typing import Any

import numpy as np
import pandas as pd
from onnx import ModelProto, TensorProto, helper
from sklearn.preprocessing import QuantileTransformer

from drivebench.core.errors import InputError
from drivebench.core.words import quoted
from drivebench.shipping.model import Model
from drivebench.shipping.onnx import runtime
from drivebench.shipping.onnx.estimators import convert
from drivebench.shipping.onnx.graph import Graph
from drivebench.shipping.onnx.quantiles import ranks
from drivebench.shipping.onnx.thresholds import align

DOUBLE, FLOAT, STRING = TensorProto.DOUBLE, TensorProto.FLOAT, TensorProto.STRING
UNSEEN = "\x1fa category that training never saw"


def build(model: Model, X: pd.DataFrame) -> ModelProto:
    """`X` holds the training rows."""
    graph, card, pipeline = Graph(), model.card, model.pipeline
    tensor = graph.add("Concat", *_numbers(graph, model), *_categories(graph, model), axis=1)
    exact = pipeline["prepare"].transform(X)
    for name, step in pipeline.steps[1:-1]:
        if name == "keep":
            tensor = graph.add("Gather", tensor, step.transformers[0][2], axis=1)
        elif type(step) is QuantileTransformer:
            tensor = ranks(graph, step, tensor)
        else:
            part = f"scaler {card.scaler}" if name == "scale" else f"selector {card.selector}"
            (tensor,) = graph.attach(_convert(part, step, exact.shape[1]), tensor)
        exact = step.transform(exact)
    piece = _convert(f"classifier {card.classifier}", pipeline[-1].estimator_, exact.shape[1])
    so_far = graph.model({runtime.PREDICTION: (graph.add("Cast", tensor, to=FLOAT), FLOAT, None)})
    align(piece, exact, *runtime.session(so_far).run(None, runtime.feed(card, X)))
    whole = graph.model(_answers(graph, model, *graph.attach(piece, tensor)))
    notes = {
        "features": runtime.numeric_columns(card),
        "categories": runtime.text_inputs(card),
        "labels": card.labels,
    }
    texts = {key: json.dumps(value) for key, value in notes.items()}
    described = {"created", "dataset", "origin", "protocol", "scaler", "selector", "classifier"}
    about = card.model_dump_json(include=described | {"label", "metric", "score", "versions"})
    helper.set_model_props(whole, texts | {"model": about})
    return whole


def _convert(part: str, estimator: Any, width: int) -> ModelProto:
    try:
        return convert(estimator, width)
    except Exception as error:  # each converter has its own errors
        unknown = type(error).__name__.startswith("Missing")
        cause = "there is no converter for it" if unknown else quoted(error, 160)
        raise InputError(
            f"The {part} ({type(estimator).__name__}) cannot be written as ONNX: {cause}. Choose "
            f"another with --{part.split()[0]}, or export to a name that does not end in .onnx."
        ) from None


def _numbers(graph: Graph, model: Model) -> list[str]:
    if not (columns := runtime.numeric_columns(model.card)):
        return []
    values = graph.input(runtime.FEATURES, FLOAT, len(columns))
    gap = graph.add("Or", graph.add("IsNaN", values), graph.add("IsInf", values))
    for code in pd.to_numeric(pd.Series(model.card.missing), errors="coerce").dropna():
        gap = graph.add("Or", gap, graph.add("Equal", values, np.float32(code)))
    medians = model.pipeline["prepare"].named_transformers_["numeric"].statistics_
    return [graph.add("Where", gap, medians, graph.add("Cast", values, to=DOUBLE))]


def _categories(graph: Graph, model: Model) -> list[str]:
    """Each column is looked up in a table of what the fitted encoder makes of every value."""
    encoder, encoded = model.pipeline["prepare"].named_transformers_["categorical"], []
    inputs = runtime.text_inputs(model.card)
    for place, (column, name) in enumerate(inputs.items()):
        known = [value for value in encoder.categories_[place] if isinstance(value, str)]
        values = {value: value for value in known} | dict.fromkeys(["", *model.card.missing])
        probe = pd.DataFrame({column: [UNSEEN, *values.values()]}).reindex(columns=list(inputs))
        start = sum(encoder._n_features_outs[:place])
        table = encoder.transform(probe.astype("str").astype(object))
        table = table[:, start : start + encoder._n_features_outs[place]]
        table, rows = np.unique(table, axis=0, return_inverse=True)
        row = graph.add(
            "LabelEncoder",
            graph.add("Reshape", graph.input(name, STRING, 1), [-1]),
            domain="ai.onnx.ml",
            keys_strings=list(values),
            values_int64s=rows[1:].tolist(),
            default_int64=int(rows[0]),
        )
        encoded.append(graph.add("Gather", table, row))
    return encoded


def _answers(graph: Graph, model: Model, code: str, scores: str) -> dict[str, Any]:
    """The classifier's `code` and `scores` count only the classes that training had."""
    classify, rule, labels = model.pipeline[-1], model.card.rule, model.card.labels
    position = graph.add("Gather", classify.classes_, graph.add("Reshape", code, [-1]))
    probable, spread = hasattr(classify, "predict_proba"), np.eye(len(labels))[classify.classes_]
    if not probable and len(spread) == 2:
        spread = np.outer([0, 1], spread[1] - spread[0])  # the second score d, as (-d, d)
    if rule and rule.kind == "label":
        values = graph.add("Gather", np.eye(len(labels)), position)
    elif rule or probable:
        values = graph.add("MatMul", graph.add("Cast", scores, to=DOUBLE), spread)
    if rule:
        if rule.kind == "decision":
            values = graph.add("Add", values, np.where(spread.any(axis=0), 0, -np.inf))
        else:
            values = graph.add("Log", graph.add("Add", values, rule.floor))
        values = graph.add("Mul", values, float(rule.scale))
        values = graph.add("Add", values, np.array(rule.offsets, float))
        values = graph.add("Softmax", values, axis=1)
        position = graph.add("ArgMin", graph.add("MatMul", values, rule.matrix), axis=1, keepdims=0)
    label = graph.add("Gather", np.array(labels, object), position)
    outputs: dict[str, Any] = {runtime.PREDICTION: (label, STRING, ["rows"])}
    if rule or probable:
        chances = graph.add("Cast", values, to=FLOAT)
        outputs[runtime.PROBABILITIES] = (chances, FLOAT, ["rows", len(labels)])
    return outputs
