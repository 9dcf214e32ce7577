"""Rows of a table in float32, laid out for comparing a few of them with many."""

from typing import NamedTuple

import numpy as np

from drivebench.models.fast.simd import LANES, aligned_zeros, padded

# Rows are padded to a multiple of this.
RUN = 32


class Points(NamedTuple):
    """Points padded with zeros, in the two layouts that the kernels read."""

    rows: np.ndarray  # [point, feature]
    panels: np.ndarray  # [point // LANES, feature, point % LANES]


def pack(X: np.ndarray) -> Points:
    rows = np.zeros((padded(len(X), RUN), X.shape[1]), np.float32)
    rows[: len(X)] = X
    panels = aligned_zeros((len(rows) // LANES, X.shape[1], LANES))
    panels[:] = rows.reshape(-1, LANES, X.shape[1]).transpose(0, 2, 1)
    return Points(rows, panels)
