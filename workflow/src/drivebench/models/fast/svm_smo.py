"""Sequential minimal optimisation of one pair of classes.

The working set is the second-order choice of Fan, Chen and Lin (2005), with libsvm's stopping
rule and its preference for the last of equal candidates. The unknowns are the signed weights
w = y * alpha, so that both classes follow the same formulas: w lies between two bounds, sums to 0,
and the dual's gradient is y - K w.

Arrays are indexed [side, point]; side 0 is the positive class.
"""

from typing import Any, NamedTuple

import numpy as np
from numba import njit

from drivebench.models.fast.compiling import helper, kernel
from drivebench.models.fast.points import Points
from drivebench.models.fast.simd import (
    LANES,
    TILE,
    double,
    if_greater,
    load,
    maximum,
    single,
    store,
)
from drivebench.models.fast.svm_kernel import Formula, kernel_rows

MIN_CURVATURE = 1e-12


class Cache(NamedTuple):
    """Blocks of the kernel matrix, each of one class against one class: rings of row tiles."""

    values: np.ndarray  # [block, slot, row of the tile, column]
    slot_of: np.ndarray  # [block, tile], or -1
    tile_in: np.ndarray  # [block, slot], or -1
    filled: np.ndarray  # [block]: how many tiles have been computed


class Pair(NamedTuple):
    formula: Formula
    points: tuple[Points, Points]
    blocks: np.ndarray  # [side of the row, side of the column]: the block of the cache
    diagonal: np.ndarray
    lower: np.ndarray  # both bounds are 0 in the padding, which keeps it out of the working set
    upper: np.ndarray


@helper
def _fetch(pair: Pair, cache: Cache, side: int, point: int) -> None:
    """Bring a point's row into the cache.

    Its tile comes with it: one row is limited by reading the points, so three more cost little.
    """
    tile = point // TILE
    for other in range(2):
        block = pair.blocks[side, other]
        if cache.slot_of[block, tile] >= 0:
            continue
        slot = cache.filled[block] % cache.tile_in.shape[1]
        if cache.tile_in[block, slot] >= 0:
            cache.slot_of[block, cache.tile_in[block, slot]] = -1
        cache.slot_of[block, tile], cache.tile_in[block, slot] = slot, tile
        cache.filled[block] += 1
        rows = pair.points[side].rows[tile * TILE : (tile + 1) * TILE]
        kernel_rows(pair.formula, rows, pair.points[other].panels, cache.values[block, slot])


@njit(forceinline=True)
def _row(pair: Pair, cache: Cache, side: int, point: int, other: int) -> np.ndarray:
    block = pair.blocks[side, other]
    return cache.values[block, cache.slot_of[block, point // TILE], point % TILE]


@njit(forceinline=True)
def _winner(best: Any, starts: Any, scratch: np.ndarray) -> tuple[np.float32, int]:
    """The greatest of the lanes' maxima and its position, given where each one's vector starts."""
    store(scratch, (0, 0), best)
    store(scratch, (1, 0), starts)
    value, position = np.float32(-np.inf), 0
    for lane in range(LANES):
        candidate = scratch[0, lane], int(scratch[1, lane]) + lane
        if candidate >= (value, position):
            value, position = candidate
    return value, position


@kernel
def solve(
    pair: Pair, cache: Cache, tol: float, max_steps: int, weights: np.ndarray, gradient: np.ndarray
) -> int:
    """Optimise `weights` from zero, keeping `gradient`; return the steps, or -1 on giving up."""
    width = weights.shape[1]
    sizes = len(pair.points[0].rows), len(pair.points[1].rows)
    # Added to the gradient, these hide the weights that are at a bound, without a branch.
    rise_mask = np.full(weights.shape, -np.inf, np.float32)
    fall_mask = np.full(weights.shape, np.inf, np.float32)
    for side in range(2):
        for point in range(width):
            weights[side, point], gradient[side, point] = 0, 1 - 2 * side
            _mask(pair, weights, side, point, rise_mask, fall_mask)
    falling = np.empty(weights.shape, np.float32)
    scratch = np.empty((2, LANES), np.float32)
    side_i = i = side_j = j = 0
    step = level = 0.0
    _fetch(pair, cache, side_i, i)

    for steps in range(max_steps + 1):
        # Apply the last step to the gradient, and find i, the weight that gains most by rising.
        # The gradient accumulates in float64. Comparisons use its float32 distance from the last
        # maximum, which is precise for the candidates that matter.
        best, starts = single(-np.inf), single(0)
        for side in range(2):
            row_i, row_j = _row(pair, cache, side_i, i, side), _row(pair, cache, side_j, j, side)
            start = single(side * width)
            for at in range(0, sizes[side], LANES):
                change = double(load(row_j, (at,))) - double(load(row_i, (at,)))
                updated = load(gradient, (side, at)) + step * change
                store(gradient, (side, at), updated)
                relative = single(updated - level)
                store(falling, (side, at), relative + load(fall_mask, (side, at)))
                rising = relative + load(rise_mask, (side, at))
                starts, best = if_greater(best, rising, starts, start), maximum(best, rising)
                start = start + LANES
        top, position = _winner(best, starts, scratch)
        side_i, i = divmod(position, width)
        if not np.isfinite(top):
            return steps if top < 0 else -1
        level = gradient[side_i, i]

        # Find j, the falling weight with which i improves the objective most.
        _fetch(pair, cache, side_i, i)
        best, starts, widest = single(-np.inf), single(0), single(0)
        own = pair.diagonal[side_i, i]
        for side in range(2):
            row_i = _row(pair, cache, side_i, i, side)
            start = single(side * width)
            for at in range(0, sizes[side], LANES):
                gap = top - load(falling, (side, at))
                bend = own + load(pair.diagonal, (side, at)) - 2 * load(row_i, (at,))
                gain = if_greater(gap, 0, gap * gap / maximum(bend, MIN_CURVATURE), -1)
                starts, best = if_greater(best, gain, starts, start), maximum(best, gain)
                widest = maximum(widest, gap)
                start = start + LANES
        if _winner(widest, starts, scratch)[0] < tol:
            return steps
        side_j, j = divmod(_winner(best, starts, scratch)[1], width)
        _fetch(pair, cache, side_j, j)
        _fetch(pair, cache, side_i, i)  # in a full ring, j's tile may have replaced i's

        shared = np.float64(_row(pair, cache, side_i, i, side_j)[j])
        curvature = max(np.float64(own) + pair.diagonal[side_j, j] - 2 * shared, MIN_CURVATURE)
        room_i = pair.upper[side_i, i] - weights[side_i, i]
        room_j = weights[side_j, j] - pair.lower[side_j, j]
        step = min((level - gradient[side_j, j]) / curvature, room_i, room_j)
        # A weight that reaches its bound is set to it, so that rounding cannot leave it free.
        weights[side_i, i] = pair.upper[side_i, i] if step == room_i else weights[side_i, i] + step
        weights[side_j, j] = pair.lower[side_j, j] if step == room_j else weights[side_j, j] - step
        _mask(pair, weights, side_i, i, rise_mask, fall_mask)
        _mask(pair, weights, side_j, j, rise_mask, fall_mask)
    return -1


@njit(forceinline=True)
def _mask(
    pair: Pair, weights: np.ndarray, side: int, point: int, rise: np.ndarray, fall: np.ndarray
) -> None:
    rise[side, point] = 0 if weights[side, point] < pair.upper[side, point] else -np.inf
    fall[side, point] = 0 if weights[side, point] > pair.lower[side, point] else np.inf
