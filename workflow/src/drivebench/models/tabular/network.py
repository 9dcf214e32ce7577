"""The arithmetic of a feed-forward network: forward pass, loss and backpropagation.

`weights` and `biases` are lists with one array for each layer after the input.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy.special import expit, log_softmax

Layers = list[np.ndarray]


class Activation(NamedTuple):
    apply: Callable[[np.ndarray], np.ndarray]
    slope: Callable[[np.ndarray], np.ndarray]
    """The derivative, from the unit's output."""
    gain: float
    """Initial weights have this variance, divided by the number of inputs."""


ACTIVATIONS = {
    "relu": Activation(lambda z: np.maximum(z, 0), lambda a: a > 0, 2),
    "leaky_relu": Activation(
        lambda z: np.maximum(z, 0.1 * z), lambda a: np.maximum(a > 0, 0.1, dtype=a.dtype), 2
    ),
    "tanh": Activation(np.tanh, lambda a: 1 - a * a, 1),
    "logistic": Activation(expit, lambda a: a * (1 - a), 16),
}


def log_probabilities(
    weights: Layers, biases: Layers, unit: Activation, X: np.ndarray
) -> np.ndarray:
    for weight, bias in zip(weights[:-1], biases[:-1], strict=True):
        X = unit.apply(X @ weight + bias)
    return log_softmax(X @ weights[-1] + biases[-1], axis=1)


def gradients(
    weights: Layers,
    biases: Layers,
    unit: Activation,
    X: np.ndarray,
    codes: np.ndarray,
    masks: Layers,
) -> tuple[Layers, Layers]:
    """The mean cross-entropy's gradients. `masks` scale the hidden layers' outputs, if given."""
    inputs, slopes = [X], []
    for layer in range(len(weights) - 1):
        output = unit.apply(inputs[-1] @ weights[layer] + biases[layer])
        slope = unit.slope(output)
        inputs.append(output * masks[layer] if masks else output)
        slopes.append(slope * masks[layer] if masks else slope)
    scores = inputs[-1] @ weights[-1] + biases[-1]
    # Without the floor, tiny probabilities turn subnormal and slow every product after them.
    error = np.exp(np.maximum(scores - scores.max(axis=1, keepdims=True), -30))
    error /= error.sum(axis=1, keepdims=True)
    error[np.arange(len(X)), codes] -= 1
    error /= len(X)
    of_weights, of_biases = [], []
    for layer in reversed(range(len(weights))):
        of_weights.append(inputs[layer].T @ error)
        of_biases.append(error.sum(axis=0))
        if layer:
            error = (error @ weights[layer].T) * slopes[layer - 1]
    return of_weights[::-1], of_biases[::-1]
