"""The whole model as one graph: gaps and categories, each fitted step, then the decision rule."""

import json
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
from onnx import ModelProto, TensorProto, helper
from sklearn.preprocessing import QuantileTransformer
from sklearn.svm import SVC

from drivebench.core.errors import InputError
from drivebench.core.words import quoted
from drivebench.decide.rule import Kind
from drivebench.models.auto.blend import Auto
from drivebench.models.needs import ROWS, lacking
from drivebench.shipping.model import Model
from drivebench.shipping.onnx import auto, runtime
from drivebench.shipping.onnx.estimators import convert
from drivebench.shipping.onnx.graph import Graph
from drivebench.shipping.onnx.quantiles import ranks
from drivebench.shipping.onnx.session import session
from drivebench.shipping.onnx.thresholds import align
from drivebench.sources.tables import markers
from drivebench.sources.tables.labels import spellings
from drivebench.training.answers import answer

DOUBLE, FLOAT, STRING = TensorProto.DOUBLE, TensorProto.FLOAT, TensorProto.STRING
UNSEEN = "a category that training never saw"
TIE = 5e-6
_OWN_GRAPHS: dict[type, Callable[..., str]] = {Auto: auto.probabilities}
"""What gives the probabilities of a classifier that no library converts."""


def build(model: Model, X: pd.DataFrame) -> ModelProto:
    """`X` holds the training rows."""
    graph, card = Graph(), model.card
    whole = graph.model(_answers(graph, model, *_classified(graph, model, X)))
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


def build_for_program(model: Model, X: pd.DataFrame) -> tuple[ModelProto, Kind]:
    """In float64, up to what `training.answers.answer` gives, and the kind of those values."""
    graph = Graph(np.float64)
    position, scores = _classified(graph, model, X)
    outputs: dict[str, Any] = {"position": (position, TensorProto.INT64, None)}
    found = answer(model.pipeline, X[:2], len(model.card.labels))
    if found.values is not None:
        outputs["values"] = _class_values(graph, model, scores), DOUBLE, None
    return graph.model(outputs), found.kind


def build_preparation(model: Model, X: pd.DataFrame) -> ModelProto:
    """In float64, up to the columns that reach the last step."""
    graph = Graph(np.float64)
    tensor = graph.add("Cast", _prepared(graph, model, X)[0], to=DOUBLE)
    return graph.model({"columns": (tensor, DOUBLE, None)})


def _prepared(graph: Graph, model: Model, X: pd.DataFrame) -> tuple[str, np.ndarray]:
    """What reaches the classifier: as a tensor, and for the training rows."""
    card, pipeline = model.card, model.pipeline
    if absent := lacking(card.needs, ROWS):
        raise InputError(
            f"The classifier {card.classifier} cannot be written as ONNX or as a program: it "
            f"takes {absent}. Choose another with --classifier."
        )
    tensor = graph.add("Concat", *_numbers(graph, model), *_categories(graph, model), axis=1)
    exact = pipeline["prepare"].transform(X)
    for name, step in pipeline.steps[1:-1]:
        if name == "keep":
            tensor = graph.add("Gather", tensor, step.transformers[0][2], axis=1)
        elif type(step) is QuantileTransformer:
            tensor = ranks(graph, step, tensor, exact)
        else:
            part = f"scaler {card.scaler}" if name == "scale" else f"selector {card.selector}"
            (tensor,) = graph.attach(converted(part, step, exact.shape[1]), tensor)
        exact = step.transform(exact)
    return tensor, exact


def _classified(graph: Graph, model: Model, X: pd.DataFrame) -> tuple[str, str]:
    """Each row's position in the labels, and its scores for the classes that training had."""
    (tensor, exact), card, final = _prepared(graph, model, X), model.card, model.pipeline[-1]
    if own := _OWN_GRAPHS.get(type(final.estimator_)):
        code, scores = "", own(graph, final.estimator_, tensor)
    else:
        piece = converted(f"classifier {card.classifier}", final.estimator_, exact.shape[1])
        if graph.precision is np.float32:
            ends = {runtime.PREDICTION: (graph.add("Cast", tensor, to=FLOAT), FLOAT, None)}
            so_far = session(graph.model(ends).SerializeToString())
            align(piece, exact, *so_far.run(None, runtime.feed(card, X)))
        code, scores = graph.attach(piece, tensor)
    if _answers_the_likeliest(final.estimator_, exact):
        code = _first_of_the_likeliest(graph, scores)
    return graph.add("Gather", final.classes_, graph.add("Reshape", code, [-1])), scores


def converted(part: str, estimator: Any, width: int) -> ModelProto:
    try:
        return convert(estimator, width)
    except Exception as error:  # each converter has its own errors
        unknown = type(error).__name__.startswith("Missing")
        cause = "there is no converter for it" if unknown else quoted(error, 160)
        raise InputError(
            f"The {part} ({type(estimator).__name__}) cannot be written as ONNX or as a program: "
            f"{cause}. Choose another with --{part.split()[0]}, or export a .model file."
        ) from None


def _answers_the_likeliest(estimator: Any, X: np.ndarray) -> bool:
    X = X[:: 1 + len(X) // 500]
    if not hasattr(estimator, "predict_proba") or isinstance(estimator, SVC):
        return False
    return bool((estimator.predict_proba(X).argmax(axis=1) == estimator.predict(X)).all())


def _first_of_the_likeliest(graph: Graph, chances: str) -> str:
    """scikit-learn gives a tied vote to the first class, where float32 would give it to any."""
    chances = graph.add("Cast", chances, to=DOUBLE)
    nearly_most = graph.add("Sub", graph.add("ReduceMax", chances, [1]), TIE)
    leading = graph.add("Cast", graph.add("GreaterOrEqual", chances, nearly_most), to=FLOAT)
    return graph.add("ArgMax", leading, axis=1, keepdims=0)


def _numbers(graph: Graph, model: Model) -> list[str]:
    if not (columns := runtime.numeric_columns(model.card)):
        return []
    if graph.precision is np.float64:  # a program finds the gaps itself
        values = graph.input(runtime.FEATURES, DOUBLE, len(columns))
        gap = graph.add("IsNaN", values)
    else:
        values = graph.input(runtime.FEATURES, FLOAT, len(columns))
        gap = graph.add("Or", graph.add("IsNaN", values), graph.add("IsInf", values))
        for code in pd.to_numeric(pd.Series(model.card.missing), errors="coerce").dropna():
            gap = graph.add("Or", gap, graph.add("Equal", values, np.float32(code)))
        gap = graph.add("Or", gap, _markers(graph, model, values))
    filler = model.pipeline["prepare"].named_transformers_["numeric"]
    medians = getattr(filler, "statistics_", np.nan)
    return [graph.add("Where", gap, medians, graph.add("Cast", values, to=DOUBLE))]


def _markers(graph: Graph, model: Model, values: str) -> str:
    """Which values are markers such as -9999, far from their column's training values."""
    numeric = (column for column in model.card.columns if column.kind == "numeric")
    low, high = np.array([markers.reach(column.quantiles) for column in numeric], np.float32).T
    far = graph.add("Or", graph.add("Less", values, low), graph.add("Greater", values, high))
    known = graph.add("Equal", graph.add("Unsqueeze", values, [2]), markers.MARKERS)
    known = graph.add("ReduceMax", graph.add("Cast", known, to=FLOAT), [2], keepdims=0)
    huge = graph.add("GreaterOrEqual", graph.add("Abs", values), np.float32(markers.HUGE))
    return graph.add(
        "And", far, graph.add("Or", graph.add("Cast", known, to=TensorProto.BOOL), huge)
    )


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
        text = graph.add("Reshape", graph.input(name, STRING, 1), [-1])
        row: str | np.ndarray = rows[:1]
        graph.require(20)
        for own in np.unique(rows[1:]):
            pattern = spellings(np.array(list(values), object)[rows[1:] == own])
            row = graph.add("Where", graph.add("RegexFullMatch", text, pattern=pattern), own, row)
        encoded.append(graph.add("Gather", table, row))
    return encoded


def _class_values(graph: Graph, model: Model, scores: str) -> str:
    """A class that training lacked gets the probability 0, or the decision value -inf."""
    spread = np.eye(len(model.card.labels))[model.pipeline[-1].classes_]
    absent = np.where(spread.any(axis=0) | model.decider.has_probabilities, 0, -np.inf)
    if not model.decider.has_probabilities and len(spread) == 2:
        spread = np.outer([0, 1], spread[1] - spread[0])  # the second score d, as (-d, d)
    return graph.add(
        "Add", graph.add("MatMul", graph.add("Cast", scores, to=DOUBLE), spread), absent
    )


def _answers(graph: Graph, model: Model, position: str, scores: str) -> dict[str, Any]:
    rule, labels, probable = model.card.rule, model.card.labels, model.decider.has_probabilities
    if rule and rule.kind == "label":
        values = graph.add("Gather", np.eye(len(labels)), position)
    elif rule or probable:
        values = _class_values(graph, model, scores)
    if rule:
        if rule.kind != "decision":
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
