"""When a network has trained for long enough."""

import warnings
from collections.abc import Iterator
from typing import Any, TypeVar

import numpy as np
from sklearn.exceptions import ConvergenceWarning

Weights = TypeVar("Weights")


def best_weights(network: Any, epochs: Iterator[tuple[float, Weights]]) -> Weights:
    """The weights of the epoch with the lowest loss, as `best_epoch_` out of `n_iter_`.

    Epochs are taken until the loss has not fallen by the network's `tol` for `n_iter_no_change` of
    them, or else, with a warning, until `max_iter`.
    """
    lowest, record, idle = np.inf, np.inf, 0
    for number in range(1, network.max_iter + 1):
        network.n_iter_, (loss, weights) = number, next(epochs)
        if not np.isfinite(loss):
            raise ValueError("Training diverged. Scale the features or lower learning_rate.")
        if loss <= lowest:
            network.best_epoch_, lowest, best = number, loss, weights
        record, idle = (loss, 0) if loss < record - network.tol else (record, idle + 1)
        if idle == network.n_iter_no_change:
            return best
    message = f"The loss was still falling after max_iter={network.max_iter} epochs."
    warnings.warn(message, ConvergenceWarning, stacklevel=3)
    return best
