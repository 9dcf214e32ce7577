"""The networks' arithmetic, written once for JAX, which trains, and NumPy, which predicts."""

from collections.abc import Callable
from typing import Any

import numpy as np

Layer = list[Any]
"""A matrix of weights and a vector of biases."""
TAPS = 3
QUIET = 1e-4
"""The least spread of a window, as a share of its channel's."""


def frames(X: np.ndarray, size: int, stride: int) -> np.ndarray:
    """(cases, steps, values): stretches of every channel, and then the window's levels.

    Each channel of a window is standardised, so that weak and strong signals train alike. Its mean
    and the logarithm of its spread join every frame, so that no information is lost.
    """
    mean, spread = X.mean(axis=2, keepdims=True), X.std(axis=2, keepdims=True) + QUIET
    steps = 1 + -(-max(X.shape[2] - size, 0) // stride)
    padded = np.zeros((*X.shape[:2], (steps - 1) * stride + size), np.float32)
    padded[..., : X.shape[2]] = (X - mean) / spread
    cut = np.lib.stride_tricks.sliding_window_view(padded, size, axis=2)[:, :, ::stride]
    values = np.empty((len(X), steps, X.shape[1], size + 2), np.float32)
    values[..., :size] = cut.swapaxes(1, 2)
    values[..., size:] = np.concatenate([mean, np.log(spread)], axis=2)[:, None]
    return values.reshape(len(X), steps, -1)


def loop(step: Callable, state: Any, inputs: Any) -> tuple[Any, np.ndarray]:
    """`jax.lax.scan` for NumPy."""
    outputs = []
    for each in inputs:
        state, output = step(state, each)
        outputs.append(output)
    return state, np.stack(outputs)


def convolutional(layers: list[Layer], values: Any, xp: Any = np, scan: Callable = loop) -> Any:
    """Logits. The first layer on overlapping frames is a convolution with a wide kernel."""
    values = xp.maximum(_dense(layers[0], values), 0)
    for layer in layers[1:-1]:
        values = xp.pad(values, ((0, 0), (0, values.shape[1] % 2), (0, 0)))
        pairs = values.reshape(len(values), -1, 2 * values.shape[2])
        pooled = xp.maximum(*xp.split(pairs, 2, axis=2))
        padded = xp.pad(pooled, ((0, 0), (TAPS // 2, TAPS // 2), (0, 0)))
        taps = [padded[:, tap : tap + pooled.shape[1]] for tap in range(TAPS)]
        values = xp.maximum(_dense(layer, xp.concatenate(taps, axis=2)), 0)
    return _dense(layers[-1], values.mean(axis=1))


def recurrent(layers: list[Layer], values: Any, xp: Any = np, scan: Callable = loop) -> Any:
    """Logits: a layer on each frame, a gated recurrent unit, and the mean of its states."""
    embed, from_frame, from_state, last = layers

    def step(state: Any, new: Any) -> tuple[Any, Any]:
        old, units = _dense(from_state, state), state.shape[1]
        gates = (1 + xp.tanh((new + old)[:, : 2 * units] / 2)) / 2  # the logistic function
        reset, keep = gates[:, :units], gates[:, units:]
        proposal = xp.tanh(new[:, 2 * units :] + reset * old[:, 2 * units :])
        state = keep * state + (1 - keep) * proposal
        return state, state

    inputs = _dense(from_frame, xp.maximum(_dense(embed, values.swapaxes(0, 1)), 0))
    _, states = scan(step, xp.zeros((len(values), len(from_state[0])), inputs.dtype), inputs)
    return _dense(last, states.mean(axis=0))


def _dense(layer: Layer, values: Any) -> Any:
    weights, biases = layer
    flat = values.reshape(-1, len(weights)) @ weights + biases
    return flat.reshape(*values.shape[:-1], len(biases))
