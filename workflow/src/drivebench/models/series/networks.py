"""A convolutional and a recurrent network. JAX trains them; predicting needs only NumPy."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import pairwise
from numbers import Integral
from typing import Any, ClassVar, Self

import numpy as np
from scipy.special import log_softmax
from sklearn.utils import check_consistent_length, check_random_state, check_scalar, gen_batches

from drivebench.models.fast.support import LOADING
from drivebench.models.series import layers
from drivebench.models.series.base import SeriesClassifier
from drivebench.models.stopping import best_weights
from drivebench.models.tabular.base import Count, Counts, NotNegative, Positive, Share

MIN_STEPS = 25
"""An epoch goes through a small set several times, so that patience is never only a few steps."""


@dataclass(eq=False, repr=False, kw_only=True)
class Network(SeriesClassifier):
    """Trained until the watched loss has not fallen by `tol` for `n_iter_no_change` epochs.

    That is the loss on held-out recordings or, if none can be spared, the training loss. The
    weights of its best epoch are kept.
    """

    learning_rate: Positive = 0.003
    weight_decay: NotNegative = 0.01
    batch_size: Count = 16
    max_iter: Count = 100
    validation_fraction: Share = 0.15
    n_iter_no_change: Count = 5
    tol: NotNegative = 0.01
    random_state: Any = None

    _forward: ClassVar[Callable]

    def _frames(self, X: np.ndarray) -> np.ndarray:
        raise NotImplementedError

    def _shapes(self, values: int, classes: int) -> list[tuple[int, int]]:
        """Each layer's inputs and outputs, for frames of so many values."""
        raise NotImplementedError

    def fit(self, X: Any, y: Any, recordings: Any = None) -> Self:
        """`recordings` names each case's recording. Without it, each case is taken as its own."""
        X, codes = self._training_rows(X, y)
        random = check_random_state(self.random_state)
        recordings = np.arange(len(X)) if recordings is None else np.asarray(recordings)
        check_consistent_length(X, recordings)
        held = held_out(codes, recordings, self.validation_fraction, random)
        self.layers_ = [
            [random.normal(0, np.sqrt(2 / shape[0]), shape).astype("f"), np.zeros(shape[1], "f")]
            for shape in self._shapes(self._frames(X[:1]).shape[2], len(self.classes_))
        ]
        self.layers_ = best_weights(self, self._epochs(X, codes, held, random))
        return self

    def predict_proba(self, X: Any) -> np.ndarray:
        return np.exp(self._log_probabilities(self._new_rows(X)))

    def _log_probabilities(self, X: np.ndarray) -> np.ndarray:
        batches = (self._frames(X[batch]) for batch in gen_batches(len(X), self.batch_size))
        logits = np.concatenate([type(self)._forward(self.layers_, each) for each in batches])
        return log_softmax(logits.astype(float), axis=1)

    def _epochs(
        self, X: np.ndarray, codes: np.ndarray, held: np.ndarray, random: np.random.RandomState
    ) -> Iterator[tuple[float, list[layers.Layer]]]:
        rows, codes = np.flatnonzero(~held), codes.astype(np.int32)
        # All batches have one size, as JAX compiles anew for each.
        shape = max(MIN_STEPS, -(-len(rows) // self.batch_size)), self.batch_size
        with LOADING:
            from drivebench.models.series.training import Trainer

            trainer = Trainer(
                type(self)._forward, self.layers_, self.learning_rate, self.weight_decay
            )
            first = np.resize(rows, self.batch_size)
            trainer.compile(self._frames(X[first]), codes[first])
        self.loss_curve_: list[float] = []
        self.validation_loss_curve_: list[float] = []
        watched = self.validation_loss_curve_ if held.any() else self.loss_curve_
        while True:
            batches = np.resize(random.permutation(rows), shape)
            losses = [trainer.step(self._frames(X[batch]), codes[batch]) for batch in batches]
            self.loss_curve_.append(float(np.mean(losses)))
            self.layers_ = trainer.layers()
            if held.any():
                own = self._log_probabilities(X[held])[np.arange(held.sum()), codes[held]]
                self.validation_loss_curve_.append(float(-own.mean()))
            yield watched[-1], self.layers_


def held_out(
    codes: np.ndarray, recordings: np.ndarray, share: float, random: np.random.RandomState
) -> np.ndarray:
    """Marks that share of each class's recordings, rounded up, but never a class's last one."""
    _, first, owner = np.unique(recordings, return_index=True, return_inverse=True)
    held = np.zeros(len(codes), bool)
    for code in np.unique(codes):
        own = random.permutation(np.flatnonzero(codes[first] == code))
        more = held | np.isin(owner, own[: min(math.ceil(share * len(own)), len(own) - 1)])
        if np.isin(codes, codes[~more]).all():  # a recording can hold several classes
            held = more
    return held


@dataclass(eq=False, repr=False)
class CNN(Network):
    """A wide, strided first kernel, as in Zhang et al. (2017), doi:10.3390/s17020425.

    Each further layer halves the length by max pooling and has a kernel of three steps. The last
    layer's mean over time decides, so it does not matter where in the window a pattern lies.
    """

    filters: Counts = (16, 32, 32, 32)
    kernel_size: Count = 64
    stride: Count = 16

    _forward = layers.convolutional

    def _frames(self, X: np.ndarray) -> np.ndarray:
        return layers.frames(X, self.kernel_size, self.stride)

    def _shapes(self, values: int, classes: int) -> list[tuple[int, int]]:
        sizes = np.atleast_1d(self.filters).tolist() or [None]
        sizes = [check_scalar(size, "filters", Integral, min_val=1) for size in sizes]
        inner = [(layers.TAPS * before, after) for before, after in pairwise(sizes)]
        return [(values, sizes[0]), *inner, (sizes[-1], classes)]


@dataclass(eq=False, repr=False)
class RNN(Network):
    """A gated recurrent unit that reads a window in frames of `frame` samples."""

    units: Count = 32
    frame: Count = 64

    _forward = layers.recurrent

    def _frames(self, X: np.ndarray) -> np.ndarray:
        return layers.frames(X, self.frame, self.frame)

    def _shapes(self, values: int, classes: int) -> list[tuple[int, int]]:
        gates = (self.units, 3 * self.units)
        return [(values, self.units), gates, gates, (self.units, classes)]
