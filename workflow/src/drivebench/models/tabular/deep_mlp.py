"""A network of several layers, trained by mini-batch gradient descent with momentum."""

from collections.abc import Iterator
from copy import deepcopy
from dataclasses import dataclass
from itertools import pairwise
from numbers import Integral
from typing import Annotated, Any, Self

import numpy as np
from sklearn.utils import check_random_state, check_scalar, gen_batches
from sklearn.utils._param_validation import StrOptions

from drivebench.models.stopping import best_weights
from drivebench.models.tabular.base import (
    Count,
    CountOrNone,
    Counts,
    NotNegative,
    Positive,
    ProbabilisticClassifier,
    Share,
)
from drivebench.models.tabular.network import ACTIVATIONS, Layers, gradients, log_probabilities

Rows = tuple[np.ndarray, np.ndarray]

MAX_GRADIENT = 1.0
"""Longer gradients are cut to this length, so that outliers and unscaled data do not diverge."""
MIN_VALIDATION_ROWS = 20
CURVE_ROWS = 5000
"""The training loss is measured on at most this many rows."""


@dataclass(eq=False, repr=False)
class DeepMLP(ProbabilisticClassifier):
    """A softmax network in float32, with dropout, L1 and L2 penalties and early stopping.

    Training ends when the watched loss has not fallen by `tol` for `n_iter_no_change` epochs, and
    the weights of its best epoch are kept. With `early_stopping` that is the loss on a validation
    share of the rows; without it, or with too few rows to spare, it is the training loss.
    `loss_curve_` and `validation_loss_curve_` hold the cross-entropy after each epoch, without
    dropout or penalties, so that the two can be compared.
    """

    hidden_layer_sizes: Counts = (64, 64, 32)
    activation: Annotated[str, StrOptions(set(ACTIVATIONS))] = "relu"
    dropout: Share = 0.0
    l1: NotNegative = 0.0
    l2: NotNegative = 1e-4
    batch_size: CountOrNone = None
    learning_rate: Positive = 0.05
    momentum: Share = 0.9
    max_iter: Count = 300
    early_stopping: Annotated[bool, "boolean"] = True
    validation_fraction: Share = 0.1
    n_iter_no_change: Count = 10
    tol: NotNegative = 1e-3
    random_state: Any = None

    def fit(self, X: Any, y: Any, *, X_val: Any = None, y_val: Any = None) -> Self:
        """`X_val` and `y_val`, if given, are the validation rows, and all of `X` is trained on."""
        X, codes = self._training_rows(X, y)
        X = X.astype(np.float32)
        random = np.random.default_rng(check_random_state(self.random_state).randint(2**31 - 1))
        self._initialise(X.shape[1], random)
        if X_val is None:
            # A stream of its own: if no row can be spared, the draws leave training as it was.
            spare = self._spare_rows(codes, random.spawn(1)[0])
            validation = (X[spare], codes[spare]) if spare.any() else None
            X, codes = X[~spare], codes[~spare]
        elif np.isin(y_val, self.classes_).all():
            validation = self._new_rows(X_val), np.searchsorted(self.classes_, y_val)
        else:
            raise ValueError("y_val has a class that y has not.")
        epochs = self._epochs(X, codes, validation, random)
        self.coefs_, self.intercepts_ = best_weights(self, epochs)
        return self

    def predict_proba(self, X: Any) -> np.ndarray:
        return np.exp(self._log_probabilities(self._new_rows(X)))

    def _initialise(self, features: int, random: np.random.Generator) -> None:
        for size in np.atleast_1d(self.hidden_layer_sizes):
            check_scalar(size, "hidden_layer_sizes", Integral, min_val=1)
        sizes = [features, *np.atleast_1d(self.hidden_layer_sizes), len(self.classes_)]
        gain = ACTIVATIONS[self.activation].gain
        self.coefs_ = [
            random.normal(scale=np.sqrt(gain / shape[0]), size=shape).astype(np.float32)
            for shape in pairwise(sizes)
        ]
        self.intercepts_ = [np.zeros(size, np.float32) for size in sizes[1:]]

    def _spare_rows(self, codes: np.ndarray, random: np.random.Generator) -> np.ndarray:
        """A share of each class, rounded down so that no class loses its last row."""
        spare = np.zeros(len(codes), bool)
        for code in range(len(self.classes_) if self.early_stopping else 0):
            rows = random.permutation(np.flatnonzero(codes == code))
            spare[rows[: int(self.validation_fraction * len(rows))]] = True
        return spare & (spare.sum() >= MIN_VALIDATION_ROWS)

    def _epochs(
        self, X: np.ndarray, codes: np.ndarray, validation: Rows | None, random: np.random.Generator
    ) -> Iterator[tuple[float, tuple[Layers, Layers]]]:
        self.loss_curve_: list[float] = []
        self.validation_loss_curve_: list[float] = []
        stops_early = self.early_stopping and validation is not None
        watched = self.validation_loss_curve_ if stops_early else self.loss_curve_
        shown = random.permutation(len(X))[:CURVE_ROWS]
        velocities = [np.zeros_like(array) for array in self.coefs_ + self.intercepts_]
        while True:
            self._epoch(X, codes, velocities, random)
            self.loss_curve_.append(self._loss(X[shown], codes[shown]))
            if validation is not None:
                self.validation_loss_curve_.append(self._loss(*validation))
            yield watched[-1], deepcopy((self.coefs_, self.intercepts_))

    def _epoch(
        self, X: np.ndarray, codes: np.ndarray, velocities: Layers, random: np.random.Generator
    ) -> None:
        order = random.permutation(len(X))
        unit = ACTIVATIONS[self.activation]
        for batch in gen_batches(len(X), self.batch_size or min(max(len(X) // 16, 8), 256)):
            rows = order[batch]
            masks = self._dropout_masks(len(rows), random)
            of_weights, of_biases = gradients(
                self.coefs_, self.intercepts_, unit, X[rows], codes[rows], masks
            )
            for gradient, weight in zip(of_weights, self.coefs_, strict=True):
                gradient += self.l2 * weight
                if self.l1:
                    gradient += self.l1 * np.sign(weight)
            self._step(of_weights + of_biases, velocities)

    def _dropout_masks(self, rows: int, random: np.random.Generator) -> Layers:
        """Surviving units are scaled up, so that prediction needs no correction."""
        return [
            (random.random((rows, len(bias)), np.float32) >= self.dropout)
            / np.float32(1 - self.dropout)
            for bias in self.intercepts_[:-1]
            if self.dropout
        ]

    def _step(self, slopes: Layers, velocities: Layers) -> None:
        length = float(np.sqrt(sum(np.vdot(slope, slope) for slope in slopes)))
        rate = self.learning_rate * MAX_GRADIENT / max(length, MAX_GRADIENT)
        arrays = self.coefs_ + self.intercepts_
        for array, velocity, slope in zip(arrays, velocities, slopes, strict=True):
            velocity *= self.momentum
            velocity -= rate * slope
            array += velocity

    def _log_probabilities(self, X: np.ndarray) -> np.ndarray:
        return log_probabilities(self.coefs_, self.intercepts_, ACTIVATIONS[self.activation], X)

    def _loss(self, X: np.ndarray, codes: np.ndarray) -> float:
        return float(-self._log_probabilities(X)[np.arange(len(X)), codes].mean())
