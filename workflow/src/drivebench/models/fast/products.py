"""Float32 matrix products at sizes where BLAS spends as long on packing as on arithmetic."""

import numpy as np

from drivebench.models.fast.compiling import helper
from drivebench.models.fast.simd import LANES, TILE, load, single, store, total


@helper
def multiply(a: np.ndarray, b: np.ndarray, out: np.ndarray) -> None:
    """out = a @ b, with rows in multiples of TILE and columns in multiples of LANES."""
    for row in range(0, out.shape[0], TILE):
        for column in range(0, out.shape[1], LANES):
            s0 = s1 = s2 = s3 = single(0)
            for k in range(b.shape[0]):
                values = load(b, (k, column))
                s0 = s0 + a[row, k] * values
                s1 = s1 + a[row + 1, k] * values
                s2 = s2 + a[row + 2, k] * values
                s3 = s3 + a[row + 3, k] * values
            store(out, (row, column), s0)
            store(out, (row + 1, column), s1)
            store(out, (row + 2, column), s2)
            store(out, (row + 3, column), s3)


@helper
def multiply_transposed(a: np.ndarray, b: np.ndarray, out: np.ndarray) -> None:
    """out = a @ b.T, for even numbers of rows whose length is a multiple of LANES."""
    for i in range(0, a.shape[0], 2):
        for j in range(0, b.shape[0], 2):
            s00 = s01 = s10 = s11 = single(0)
            for k in range(0, a.shape[1], LANES):
                a0, a1 = load(a, (i, k)), load(a, (i + 1, k))
                b0, b1 = load(b, (j, k)), load(b, (j + 1, k))
                s00 = s00 + a0 * b0
                s01 = s01 + a0 * b1
                s10 = s10 + a1 * b0
                s11 = s11 + a1 * b1
            out[i, j], out[i, j + 1] = total(s00), total(s01)
            out[i + 1, j], out[i + 1, j + 1] = total(s10), total(s11)
