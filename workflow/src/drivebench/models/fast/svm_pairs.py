"""One-versus-one training and decision values, in libsvm's layout.

A point of class c has one weight for each other class o: row o of `dual_coef` if o < c, and
row o - 1 otherwise. Pairs are listed as (0, 1), (0, 2), ..., (1, 2), ...
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from drivebench.models.fast.points import pack
from drivebench.models.fast.simd import TILE, aligned_zeros, padded
from drivebench.models.fast.svm_kernel import Formula, diagonal, weighted_sums
from drivebench.models.fast.svm_smo import Cache, Pair, solve

CACHE_BYTES = 512 * 2**20
# Classes whose own blocks stay cached while every later class is paired with them.
HELD = 4
VISITOR, FORWARD, BACKWARD = range(HELD, HELD + 3)
# Rows predicted together: their panels should stay in the first-level cache.
CHUNK = 128
# Rounding can turn a decision below FAINT. A pair with more than this share of them is given up.
FAINT, MOST_FAINT = 1e-4, 0.1


class Solution(NamedTuple):
    dual_coef: np.ndarray  # [other class, point], the points sorted by class
    intercept: np.ndarray
    steps: np.ndarray


def train(
    formula: Formula, classes: list[np.ndarray], costs: np.ndarray, tol: float, max_steps: int
) -> Solution | None:
    """Solve every pair, or return None if one is too large, too slow or decided by rounding."""
    count, sizes = len(classes), [len(X) for X in classes]
    points = [pack(X) for X in classes]
    diagonals = [diagonal(formula, each) for each in points]
    width = max(len(each.rows) for each in points)
    cache = _new_cache(width)
    if cache is None:
        return None

    dual_coef = [np.zeros((count - 1, size)) for size in sizes]
    intercept, steps = np.zeros((count, count)), np.zeros((count, count), np.int32)
    weights, gradient = aligned_zeros((2, 2, width), np.float64)
    for a, b, blocks in _schedule(count, cache):
        lower, upper = np.zeros((2, 2, width))
        upper[0, : sizes[a]], lower[1, : sizes[b]] = costs[a], -costs[b]
        own = aligned_zeros((2, width))
        own[0, : len(diagonals[a])], own[1, : len(diagonals[b])] = diagonals[a], diagonals[b]
        pair = Pair(formula, (points[a], points[b]), blocks, own, lower, upper)
        # libsvm drops settled points as it goes, which wins on problems that take this long.
        patience = 100_000 + 50 * (sizes[a] + sizes[b])
        limit = patience if max_steps < 0 else min(patience, max_steps - 1)
        steps[a, b] = solve(pair, cache, tol, limit, weights, gradient)
        if steps[a, b] < 0:
            return None
        dual_coef[a][b - 1], dual_coef[b][a] = weights[0, : sizes[a]], weights[1, : sizes[b]]
        intercept[a, b] = _intercept(gradient, weights < upper, weights > lower)
        if _faint_share(pair, weights, gradient, intercept[a, b]) > MOST_FAINT:
            return None
    pairs = np.triu_indices(count, 1)
    return Solution(np.hstack(dual_coef), intercept[pairs], steps[pairs])


def _new_cache(width: int) -> Cache | None:
    blocks, tiles = HELD + 3, width // TILE
    slots = min(tiles, CACHE_BYTES // (blocks * TILE * width * 4))
    if slots < 2:  # a step reads two rows of a block at once
        return None
    return Cache(
        values=aligned_zeros((blocks, slots, TILE, width)),
        slot_of=np.full((blocks, tiles), -1),
        tile_in=np.full((blocks, slots), -1),
        filled=np.zeros(blocks, np.int64),
    )


def _schedule(count: int, cache: Cache) -> Iterator[tuple[int, int, np.ndarray]]:
    """Yield every pair with its blocks of the cache, emptied if they held other classes."""

    def empty(*blocks: int) -> None:
        for block in blocks:
            cache.slot_of[block], cache.tile_in[block], cache.filled[block] = -1, -1, 0

    for first in range(0, count, HELD):
        empty(*range(HELD))
        for b in range(first + 1, count):
            empty(VISITOR)
            own = min(b - first, VISITOR)
            for a in range(first, min(b, first + HELD)):
                empty(FORWARD, BACKWARD)
                yield a, b, np.array([[a - first, FORWARD], [BACKWARD, own]])


def _intercept(gradient: np.ndarray, can_rise: np.ndarray, can_fall: np.ndarray) -> float:
    """Free weights pin the intercept; without any, take the middle of what the others allow."""
    free = can_rise & can_fall
    if free.any():
        return gradient[free].mean()
    return (gradient[can_rise].max() + gradient[can_fall].min()) / 2


def _faint_share(pair: Pair, weights: np.ndarray, gradient: np.ndarray, intercept: float) -> float:
    """The share of points whose decision is next to 0 without their own term, as a new row's is.

    It is large if the classes are of one size and the kernel is too narrow to reach a neighbour.
    """
    others = np.array([[1], [-1]]) - gradient - weights * pair.diagonal + intercept
    return float(np.mean(np.abs(others[pair.lower < pair.upper]) < FAINT))


def decisions(
    formula: Formula, support: list[np.ndarray], dual_coef: list[np.ndarray], X: np.ndarray
) -> Iterator[np.ndarray]:
    """Yield the [row, pair] decision values, less the intercept, for one chunk of X at a time."""
    count = len(support)
    rows = [pack(vectors).rows for vectors in support]
    weights = [np.zeros((padded(count - 1, TILE), len(each)), np.float32) for each in rows]
    for target, source in zip(weights, dual_coef, strict=True):
        target[: count - 1, : source.shape[1]] = source
    a, b = np.triu_indices(count, 1)
    for start in range(0, len(X), CHUNK):
        chunk = X[start : start + CHUNK]
        panels = pack(chunk).panels
        sums = np.stack([weighted_sums(formula, weights[c], rows[c], panels) for c in range(count)])
        yield (sums[a, b - 1] + sums[b, a]).T[: len(chunk)]
