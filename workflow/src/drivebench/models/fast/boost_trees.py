"""Drives the boosting kernel, and writes its trees in XGBoost's JSON model format."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from drivebench.models.fast.boost_kernel import (
    BINS,
    BLOCK,
    GROUP,
    NODE,
    grow,
    softmax_gradients,
    sort_by_bin,
    sum_roots,
)
from drivebench.models.fast.simd import LANES, aligned_zeros

NO_PARENT = 2**31 - 1


def boost(
    X: np.ndarray,
    y: np.ndarray,
    cuts: list[np.ndarray],
    margins: np.ndarray,
    max_depth: int,
    rate: np.float32,
) -> Iterator[dict[str, Any]]:
    """Yield trees without end, a class at a time, continuing from margins[row, class].

    A feature's `cuts` are the upper ends of its bins.
    """
    features, classes = X.shape[1], margins.shape[1]
    columns, edges = np.empty(X.T.shape, np.uint8), np.zeros((features, BINS), np.float32)
    for feature, ends in enumerate(cuts):
        columns[feature] = np.searchsorted(ends[:-1], X[:, feature], side="right")
        edges[feature, : len(ends)] = ends
    table, margins = np.ascontiguousarray(columns.T), np.ascontiguousarray(margins.T)
    quads, counts = sort_by_bin(columns)
    block = aligned_zeros((BLOCK + 1, LANES))
    roots = aligned_zeros((features, BINS, LANES), np.float64)
    pairs = np.empty(margins.shape, np.complex64)
    sums = np.empty((2**max_depth - 1, features, BINS), np.complex128)
    while True:
        softmax_gradients(margins, y, pairs)
        for label in range(classes):
            if label % GROUP == 0:
                sum_roots(quads, counts, pairs[label : label + GROUP], block, roots)
            sums[0] = roots.view(np.complex128)[:, :, label % GROUP]
            tree = np.zeros(2 ** (max_depth + 1) - 1, NODE)
            size = grow(table, columns, pairs[label], sums, max_depth, rate, tree, margins[label])
            yield _describe(tree[:size], edges, rate)


def _describe(tree: np.ndarray, edges: np.ndarray, rate: np.float32) -> dict[str, Any]:
    leaf, values = tree["left"] < 0, tree["weight"] * rate
    arrays = {
        "left_children": tree["left"],
        "right_children": np.where(leaf, -1, tree["left"] + 1),
        "parents": np.append(NO_PARENT, np.flatnonzero(~leaf).repeat(2)),
        "split_indices": tree["feature"],
        "split_conditions": np.where(leaf, values, edges[tree["feature"], tree["bin"]]),
        "base_weights": np.where(leaf, values, tree["weight"]),
        "loss_changes": tree["gain"],
        "sum_hessian": tree["total"].imag.astype(np.float32),
    }
    zeros = [0] * len(tree)
    lists = {name: array.tolist() for name, array in arrays.items()}
    return lists | {"default_left": zeros, "split_type": zeros}
