"""One epoch of Adam on a ReLU network with log loss, in float32.

Activations are indexed [unit, sample], so that vectors run along the batch and narrow layers waste
no lanes. Layers are padded to a multiple of TILE with units whose weights are and stay zero.
"""

from typing import NamedTuple

import numpy as np
from numba import njit

from drivebench.models.fast.compiling import helper, kernel
from drivebench.models.fast.products import multiply, multiply_transposed
from drivebench.models.fast.simd import LANES, exp, if_greater, load, maximum, single, store, total


class Network(NamedTuple):
    """All layers in flat arrays, so that one compiled kernel serves every depth."""

    units: np.ndarray  # [layer]: the padded sizes, from input to output
    first_unit: np.ndarray  # [layer]: its first row in activations and deltas
    first_weight: np.ndarray  # [layer]: where the [fan in, fan out] matrix after it starts
    first_bias: np.ndarray  # [layer]: likewise; all biases come after all weights
    outputs: int  # 1 for two classes
    parameters: np.ndarray
    gradient: np.ndarray
    mean: np.ndarray  # Adam's two moments
    square: np.ndarray
    activations: np.ndarray
    deltas: np.ndarray


class Settings(NamedTuple):
    batch_size: int
    alpha: float
    learning_rate: float
    beta_1: float
    beta_2: float
    epsilon: float
    max_loss: float  # of one sample: scikit-learn clips probabilities


@njit(forceinline=True)
def _layer(net: Network, values: np.ndarray, layer: int) -> np.ndarray:
    return values[net.first_unit[layer] : net.first_unit[layer + 1]]


@njit(forceinline=True)
def _matrix(net: Network, flat: np.ndarray, layer: int) -> np.ndarray:
    values = flat[net.first_weight[layer] : net.first_weight[layer + 1]]
    return values.reshape(net.units[layer], net.units[layer + 1])


@helper
def _gather(X: np.ndarray, rows: np.ndarray, inputs: np.ndarray) -> None:
    # Four samples at a time, so that their cache misses overlap.
    last = len(rows) - 1
    for at in range(0, len(rows), 4):
        r0, r1 = np.uintp(rows[at]), np.uintp(rows[min(at + 1, last)])
        r2, r3 = np.uintp(rows[min(at + 2, last)]), np.uintp(rows[min(at + 3, last)])
        for k in range(X.shape[1]):
            values = X[r0, k], X[r1, k], X[r2, k], X[r3, k]
            inputs[k, at], inputs[k, at + 1], inputs[k, at + 2], inputs[k, at + 3] = values


@helper
def _forward(net: Network) -> None:
    """Leave the logits in the last layer."""
    depth = len(net.units) - 1
    for layer in range(depth):
        out = _layer(net, net.activations, layer + 1)
        multiply(_matrix(net, net.parameters, layer).T, _layer(net, net.activations, layer), out)
        floor = single(0 if layer < depth - 1 else -np.inf)
        for unit in range(len(out)):
            bias = net.parameters[net.first_bias[layer] + unit]
            for at in range(0, out.shape[1], LANES):
                store(out, (unit, at), maximum(floor, load(out, (unit, at)) + bias))


@helper
def _output_error(net: Network, targets: np.ndarray, rows: np.ndarray, max_loss: float) -> float:
    """Set the last layer's deltas to probability minus truth, and return the summed loss.

    A single logistic output is a softmax against a logit of 0, which a padding unit supplies.
    """
    depth, classes = len(net.units) - 1, max(net.outputs, 2)
    logits, deltas = _layer(net, net.activations, depth), _layer(net, net.deltas, depth)
    for at in range(0, logits.shape[1], LANES):
        top, norm = single(-np.inf), single(0)
        for unit in range(classes):
            top = maximum(top, load(logits, (unit, at)))
        for unit in range(classes):
            shifted = load(logits, (unit, at)) - top
            odds = exp(shifted)
            store(logits, (unit, at), shifted)
            store(deltas, (unit, at), odds)
            norm = norm + odds
        for unit in range(classes):
            store(deltas, (unit, at), load(deltas, (unit, at)) / norm)
    loss = 0.0
    for sample in range(len(rows)):
        unit = targets[rows[sample]]
        probability = deltas[unit, sample]
        # Where exp gave 0, the logit's distance from the top stands in for the logarithm.
        loss += min(-np.log(probability) if probability > 0 else -logits[unit, sample], max_loss)
        deltas[unit, sample] -= 1
    deltas[net.outputs :] = 0
    deltas[:, len(rows) :] = 0
    return loss


@helper
def _backward(net: Network) -> None:
    """Sum the loss's gradient over the batch."""
    for layer in range(len(net.units) - 2, -1, -1):
        inputs, deltas = _layer(net, net.activations, layer), _layer(net, net.deltas, layer + 1)
        multiply_transposed(inputs, deltas, _matrix(net, net.gradient, layer))
        for unit in range(len(deltas)):
            sums = single(0)
            for at in range(0, deltas.shape[1], LANES):
                sums = sums + load(deltas, (unit, at))
            net.gradient[net.first_bias[layer] + unit] = total(sums)
        if layer == 0:
            break
        earlier = _layer(net, net.deltas, layer)
        multiply(_matrix(net, net.parameters, layer), deltas, earlier)
        for unit in range(len(earlier)):
            for at in range(0, earlier.shape[1], LANES):
                passed = if_greater(load(inputs, (unit, at)), 0, load(earlier, (unit, at)), 0)
                store(earlier, (unit, at), passed)


@helper
def _penalise(net: Network, alpha: float) -> float:
    """Add the L2 penalty's gradient, and return the penalty."""
    squares = single(0)
    for at in range(0, net.first_bias[0], LANES):
        weights = load(net.parameters, (at,))
        store(net.gradient, (at,), load(net.gradient, (at,)) + alpha * weights)
        squares = squares + weights * weights
    return alpha / 2 * total(squares)


@njit(forceinline=True)
def _flush(value: float, least: float) -> np.float32:
    return np.float32(0) if abs(value) < np.float32(least) else np.float32(value)


@helper
def _adam(net: Network, settings: Settings, samples: int, step: int) -> None:
    beta_1, beta_2 = settings.beta_1, settings.beta_2
    rate = np.float32(settings.learning_rate * np.sqrt(1 - beta_2**step) / (1 - beta_1**step))
    gain_1, gain_2 = np.float32(1 - beta_1), np.float32(1 - beta_2)
    share, epsilon = np.float32(1 / samples), np.float32(settings.epsilon)
    parameters, gradient, mean, square = net.parameters, net.gradient, net.mean, net.square
    for k in range(len(parameters)):
        # A dead unit's weights and moments decay into subnormal numbers, which are slow. They are
        # cut off far below epsilon, where they no longer move a weight.
        slope = _flush(gradient[k] * share, 1e-15)
        mean[k] = _flush(mean[k] + gain_1 * (slope - mean[k]), 1e-25)
        square[k] = _flush(square[k] + gain_2 * (slope * slope - square[k]), 1e-34)
        parameters[k] -= rate * mean[k] / (np.sqrt(square[k]) + epsilon)


@kernel
def train_epoch(
    net: Network,
    settings: Settings,
    X: np.ndarray,
    targets: np.ndarray,
    order: np.ndarray,
    step: int,
) -> float:
    """Visit the rows in `order`, after `step` earlier updates, and return the mean loss."""
    loss = 0.0
    for start in range(0, len(order), settings.batch_size):
        rows = order[start : start + settings.batch_size]
        _gather(X, rows, net.activations)
        _forward(net)
        loss += _output_error(net, targets, rows, settings.max_loss)
        _backward(net)
        loss += _penalise(net, settings.alpha)
        step += 1
        _adam(net, settings, len(rows), step)
    return loss / len(order)
