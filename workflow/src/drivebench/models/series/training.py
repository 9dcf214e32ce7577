"""Steps of AdamW in JAX. Only a network's `fit` imports this, as JAX is an extra."""

import os
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from drivebench.models.series.layers import Layer

# Jobs run side by side: each takes one thread, and only the GPU memory that it needs.
os.environ.setdefault("PJRT_NPROC", "1")
os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")
try:
    import jax
    import optax
except ImportError as error:
    raise ImportError(
        "cnn and rnn are trained with JAX, which comes with the extra `networks`. In drivebench's "
        'folder, run: pip install ".[networks]"'
    ) from error

MAX_GRADIENT = 1.0
_PROCESS = os.getpid()


class Trainer:
    """Holds the weights on JAX's default device, which is a GPU if it finds one."""

    def __init__(self, forward: Callable, layers: list[Layer], rate: float, decay: float) -> None:
        if os.getpid() != _PROCESS:
            raise RuntimeError("JAX would hang: this process was forked from one that had used it.")
        self._step = partial(_step, forward, float(rate), float(decay))
        self._state = layers, _start(layers)

    def compile(self, values: np.ndarray, codes: np.ndarray) -> None:
        """For batches of this shape. Later folds in the same process reuse the result."""
        jax.block_until_ready(self._step(self._state, values, codes))

    def step(self, values: np.ndarray, codes: np.ndarray) -> float:
        """Learn from one batch, and return its loss before that."""
        self._state, loss = self._step(self._state, values, codes)
        return float(loss)

    def layers(self) -> list[Layer]:
        return jax.tree.map(np.array, self._state[0])


def _optimiser(rate: float, decay: float) -> Any:
    clip = optax.clip_by_global_norm(MAX_GRADIENT)
    return optax.flatten(optax.chain(clip, optax.adamw(rate, weight_decay=decay)))


_start = jax.jit(_optimiser(0, 0).init)


@partial(jax.jit, static_argnums=0)
def _step(forward: Callable, rate: float, decay: float, state: Any, values: Any, codes: Any) -> Any:
    def cross_entropy(layers: list[Layer]) -> Any:
        logits = forward(layers, values, jax.numpy, jax.lax.scan)
        return optax.softmax_cross_entropy_with_integer_labels(logits, codes).mean()

    layers, moments = state
    loss, slopes = jax.value_and_grad(cross_entropy)(layers)
    changes, moments = _optimiser(rate, decay).update(slopes, moments, layers)
    return (optax.apply_updates(layers, changes), moments), loss
