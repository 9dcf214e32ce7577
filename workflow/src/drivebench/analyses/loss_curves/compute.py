"""How the loss of a network or a boosted ensemble falls, in the first fold that can show it."""

import warnings
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone
from sklearn.exceptions import ConvergenceWarning

from drivebench.analyses.subject import Subject
from drivebench.models.needs import ROWS, lacking
from drivebench.records.dataset import Dataset
from drivebench.training.fit import Fitted

MOST_ROWS = 4000
"""A loss is measured on at most this many rows."""
Rows = tuple[np.ndarray, np.ndarray]
Stages = Iterator[tuple[int, np.ndarray]]
"""After so many epochs or rounds, these probabilities."""


def loss_curves(subject: Subject) -> pd.DataFrame:
    """The validation rows are never trained on."""
    classifier = subject.recipe.classifier
    fold = next(_telling_folds(subject), None)
    # One-vs-one and one-vs-rest are many models, each with a loss of its own.
    if fold is None or classifier.params.get("multiclass"):
        return pd.DataFrame()
    if lacking(subject.recipe.needs, ROWS):
        return _stored(subject.result.folds[fold].losses)
    fitted = subject.fit(fold)
    model, train = fitted.estimator, _inputs(fitted, subject.train(fold))
    test = _inputs(fitted, subject.test(fold))
    if hasattr(model, "validation_loss_curve_"):
        return _recorded(model, train, test)

    random = np.random.default_rng(subject.recipe.seed)
    parts = [(rows, random.permutation(len(rows[1]))[:MOST_ROWS]) for rows in (train, test)]
    X, y = (np.concatenate([rows[side][chosen] for rows, chosen in parts]) for side in (0, 1))
    trained_on = np.arange(len(y)) < len(parts[0][1])
    unit, stages = _stages(model, train, X)
    by_errors = getattr(model, "has_flat_probabilities", False)
    rows = []
    for step, probabilities in stages:
        losses = probabilities.argmax(axis=1) != y if by_errors else _surprise(probabilities, y)
        rows.append((step, losses[trained_on].mean(), losses[~trained_on].mean()))
    return pd.DataFrame(rows, columns=["step", "train_loss", "validation_loss"]).assign(
        unit=unit,
        loss="error rate" if by_errors else "cross-entropy",
        validation="test rows",
        kept=lambda table: table["step"] == table["step"].max(),
    )


def _telling_folds(subject: Subject) -> Iterator[int]:
    """Those that train on two classes or more, and test one of them."""
    for number, (train, test) in enumerate(subject.folds):
        known = np.unique(subject.data.y[train])
        if len(known) > 1 and np.isin(subject.data.y[test], known).any():
            yield number


def _inputs(fitted: Fitted, data: Dataset) -> Rows:
    """The rows as the classifier sees them, without any of a class that it never saw."""
    classes = fitted.pipeline.classes_
    known = np.isin(data.y, classes)
    X = np.asarray(fitted.pipeline[:-1].transform(data.X))
    return X[known], np.searchsorted(classes, data.y[known])


def _surprise(probabilities: np.ndarray, y: np.ndarray) -> np.ndarray:
    return -np.log(np.maximum(probabilities[np.arange(len(y)), y].astype(float), 1e-15))


def _recorded(model: Any, train: Rows, test: Rows) -> pd.DataFrame:
    """The deep MLP keeps both curves itself, if it set rows aside for early stopping."""
    validation = "early-stopping rows"
    if not model.validation_loss_curve_:
        validation = "test rows"
        model = clone(model).set_params(early_stopping=False)
        _train(model, *train, X_val=test[0], y_val=test[1])
    steps = np.arange(1, model.n_iter_ + 1)
    curves = {"train_loss": model.loss_curve_, "validation_loss": model.validation_loss_curve_}
    return pd.DataFrame({"step": steps, **curves}).assign(
        unit="epoch", loss="cross-entropy", validation=validation, kept=steps == model.best_epoch_
    )


def _stored(losses: dict[str, list[float]]) -> pd.DataFrame:
    """A network on signals is slow to train, so cross-validation has kept its curves."""
    train, held = losses["train"], losses.get("validation")
    steps = np.arange(1, len(train) + 1)
    curves = {"step": steps, "train_loss": train, "validation_loss": held or np.nan}
    kept = steps == len(train) - np.argmin((held or train)[::-1])
    return pd.DataFrame(curves).assign(
        unit="epoch", loss="cross-entropy", validation="early-stopping recordings", kept=kept
    )


def _stages(model: Any, train: Rows, X: np.ndarray) -> tuple[str, Stages]:
    """What a step is called, and the stages by whichever way the model has to show them."""
    if hasattr(model, "staged_predict_proba"):
        return "round", enumerate(model.staged_predict_proba(X), start=1)
    if hasattr(model, "get_booster"):
        return "round", _truncated(model, X)
    return "epoch", _replayed(train, model, X)


def _truncated(model: Any, X: np.ndarray) -> Stages:
    for rounds in _checkpoints(model.get_booster().num_boosted_rounds(), 30):
        yield rounds, model.predict_proba(X, iteration_range=(0, rounds))


def _replayed(train: Rows, model: Any, X: np.ndarray) -> Stages:
    """scikit-learn's MLP keeps no validation loss. With the same seed it retraces its steps."""
    for epochs in _checkpoints(max(model.n_iter_, 1), 12)[:-1]:
        yield epochs, _train(clone(model).set_params(max_iter=epochs), *train).predict_proba(X)
    yield model.n_iter_, model.predict_proba(X)


def _train(model: Any, *rows: np.ndarray, **validation: np.ndarray) -> Any:
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        return model.fit(*rows, **validation)


def _checkpoints(last: int, count: int) -> list[int]:
    return np.unique(np.geomspace(1, last, count).round().astype(int)).tolist()
