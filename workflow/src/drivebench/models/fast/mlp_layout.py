"""Moves scikit-learn's lists of weights into the kernel's flat, padded arrays, and back."""

from itertools import pairwise

import numpy as np

from drivebench.models.fast.mlp_kernel import Network
from drivebench.models.fast.simd import LANES, TILE, aligned_zeros, padded


def build(coefs: list[np.ndarray], intercepts: list[np.ndarray], batch_size: int) -> Network:
    sizes = [len(coefs[0]), *map(len, intercepts)]
    units = np.array([padded(size, TILE) for size in sizes])
    first_weight = np.cumsum([0, *(units[:-1] * units[1:])])
    first_bias = np.cumsum([first_weight[-1], *units[1:]])
    flat = [aligned_zeros((first_bias[-1],)) for _ in range(4)]
    batches = [aligned_zeros((units.sum(), padded(batch_size, LANES))) for _ in range(2)]
    first_unit = np.cumsum([0, *units])
    net = Network(units, first_unit, first_weight, first_bias, sizes[-1], *flat, *batches)
    for view, values in zip(views(net, net.parameters, sizes), coefs + intercepts, strict=True):
        view[:] = values
    return net


def views(net: Network, flat: np.ndarray, sizes: list[int]) -> list[np.ndarray]:
    """The parts of `flat` that match `coefs_ + intercepts_`, for layers of these true sizes."""
    coefs, intercepts = [], []
    for layer, (fan_in, fan_out) in enumerate(pairwise(sizes)):
        matrix = flat[net.first_weight[layer] : net.first_weight[layer + 1]]
        coefs.append(matrix.reshape(net.units[layer], -1)[:fan_in, :fan_out])
        intercepts.append(flat[net.first_bias[layer] :][:fan_out])
    return coefs + intercepts
