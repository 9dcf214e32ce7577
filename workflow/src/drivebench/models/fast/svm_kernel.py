"""Rows of an SVM's kernel matrix in float32, and their weighted sums for prediction."""

from typing import Any, NamedTuple

import numpy as np
from numba import njit

from drivebench.models.fast.compiling import helper, kernel
from drivebench.models.fast.points import RUN, Points
from drivebench.models.fast.products import multiply
from drivebench.models.fast.simd import (
    LANES,
    TILE,
    add_square,
    exp,
    if_greater,
    load,
    maximum,
    single,
    store,
)

RBF, POLY, SIGMOID = range(3)
KINDS = {"rbf": RBF, "poly": POLY, "sigmoid": SIGMOID}


class Formula(NamedTuple):
    """A kernel function of points that have been multiplied by sqrt(gamma)."""

    kind: int
    degree: int
    coef0: float


@helper
def kernel_rows(formula: Formula, tile: np.ndarray, panels: np.ndarray, out: np.ndarray) -> None:
    """out[r, c] = K(tile[r], point c of the panels), for TILE rows."""
    for panel in range(len(panels)):
        s0 = s1 = s2 = s3 = single(0)
        if formula.kind == RBF:
            # Differences, because |x|² + |z|² - 2 x·z cancels in float32 on heavy-tailed data.
            for k in range(tile.shape[1]):
                z = load(panels, (panel, k, 0))
                s0, s1 = add_square(s0, z - tile[0, k]), add_square(s1, z - tile[1, k])
                s2, s3 = add_square(s2, z - tile[2, k]), add_square(s3, z - tile[3, k])
        else:
            for k in range(tile.shape[1]):
                z = load(panels, (panel, k, 0))
                s0, s1 = s0 + z * tile[0, k], s1 + z * tile[1, k]
                s2, s3 = s2 + z * tile[2, k], s3 + z * tile[3, k]
        store(out, (0, panel * LANES), s0)
        store(out, (1, panel * LANES), s1)
        store(out, (2, panel * LANES), s2)
        store(out, (3, panel * LANES), s3)
    for row in range(TILE):
        for column in range(0, len(panels) * LANES, LANES):
            store(out, (row, column), _finish(formula, load(out, (row, column))))


@njit(forceinline=True)
def _finish(formula: Formula, inner: Any) -> Any:
    """The kernel's value from the squared distance (RBF) or the dot product."""
    if formula.kind == RBF:
        return exp(0 - inner)
    x = inner + formula.coef0
    if formula.kind == POLY:
        power = single(1)
        for _ in range(formula.degree):
            power = power * x
        return power
    decay = exp(-2 * maximum(x, 0 - x))
    return if_greater(x, 0, 1 - decay, decay - 1) / (1 + decay)


@kernel
def diagonal(formula: Formula, points: Points) -> np.ndarray:
    """K(x, x) of every point, rounded as in its row."""
    values = np.empty(len(points.rows), np.float32)
    block = np.empty((TILE, LANES), np.float32)
    for first in range(0, len(values), TILE):
        panel = first // LANES
        tile = points.rows[first : first + TILE]
        kernel_rows(formula, tile, points.panels[panel : panel + 1], block)
        for row in range(TILE):
            values[first + row] = block[row, (first + row) % LANES]
    return values


@kernel
def weighted_sums(
    formula: Formula, weights: np.ndarray, support: np.ndarray, panels: np.ndarray
) -> np.ndarray:
    """weights @ K(support, points of the panels), in float64.

    Only RUN terms are summed in float32. A class's terms share their sign, so a longer run would
    round away the small difference between two classes that decides the vote.
    """
    columns = len(panels) * LANES
    block = np.empty((RUN, columns), np.float32)
    part = np.empty((len(weights), columns), np.float32)
    sums = np.zeros(part.shape)
    for first in range(0, len(support), RUN):
        for row in range(0, RUN, TILE):
            tile = support[first + row : first + row + TILE]
            kernel_rows(formula, tile, panels, block[row : row + TILE])
        multiply(weights[:, first : first + RUN], block, part)
        for row in range(len(part)):
            for column in range(columns):
                sums[row, column] += part[row, column]
    return sums
