"""Nearest neighbours by brute force in float32, giving up on a point once it is too far."""

import numpy as np

from drivebench.models.fast.compiling import helper, kernel
from drivebench.models.fast.simd import (
    LANES,
    TILE,
    add_square,
    if_greater,
    load,
    maximum,
    single,
    store,
    total,
)

# Features summed between two looks at whether any point of a panel can still be a neighbour.
STRIDE = 8
# Panels that stay in the second-level cache while every query reads them.
BLOCK = 64


@helper
def _insert(squares: np.ndarray, nearest: np.ndarray, square: float, point: int) -> None:
    at = len(squares) - 1
    while at > 0 and squares[at - 1] > square:
        squares[at], nearest[at] = squares[at - 1], nearest[at - 1]
        at -= 1
    squares[at], nearest[at] = square, point


@kernel
def search(
    queries: np.ndarray, panels: np.ndarray, points: int, count: int
) -> tuple[np.ndarray, np.ndarray]:
    """Each query's `count` nearest of the first `points`, and their rising squared distances."""
    squares = np.full((len(queries), count), np.inf, np.float32)
    nearest = np.zeros(squares.shape, np.intp)
    found, features = np.empty((TILE, LANES), np.float32), queries.shape[1]
    for first in range(0, len(panels), BLOCK):
        for row in range(0, len(queries), TILE):
            tile, limit = queries[row : row + TILE], squares[row : row + TILE, -1]
            for panel in range(first, min(first + BLOCK, len(panels))):
                s0 = s1 = s2 = s3 = single(0)
                for start in range(0, features, STRIDE):
                    for k in range(np.uintp(start), np.uintp(min(start + STRIDE, features))):
                        z = load(panels, (panel, k, 0))
                        s0, s1 = add_square(s0, z - tile[0, k]), add_square(s1, z - tile[1, k])
                        s2, s3 = add_square(s2, z - tile[2, k]), add_square(s3, z - tile[3, k])
                    room = maximum(limit[0] - s0, limit[1] - s1)
                    room = maximum(room, maximum(limit[2] - s2, limit[3] - s3))
                    if total(if_greater(room, 0, 1, 0)) == 0:
                        break
                else:
                    for at, sums in enumerate((s0, s1, s2, s3)):
                        store(found, (at, 0), sums)
                        for lane in range(min(LANES, points - panel * LANES)):
                            square, point = found[at, lane], panel * LANES + lane
                            if square < limit[at]:
                                _insert(squares[row + at], nearest[row + at], square, point)
    return nearest, squares
