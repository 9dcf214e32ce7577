"""One round of softmax boosting on binned columns (Chen and Guestrin, 2016).

Every value has the precision that XGBoost gives it, so that near ties fall the same way. The gain
in speed is that the roots of eight classes are summed at once, and that of two children only the
smaller is summed. A complex number holds a pair: a gradient (real) and its hessian (imaginary).
"""

from typing import Any

import numpy as np
from numba import njit

from drivebench.models.fast.compiling import helper, kernel
from drivebench.models.fast.simd import LANES, add_complex, double, load, store

BINS = 256
# XGBoost's defaults for reg_lambda and min_child_weight, and the least gain that it splits for.
PENALTY, MIN_HESSIAN, MIN_GAIN = 1.0, 1.0, 1e-6
# Rows whose gradients stay in the second-level cache while every column reads them.
BLOCK = 4096
# Classes whose pairs fill one vector.
GROUP = LANES // 2
# A tree is an array of these, in breadth-first order. `left` is -1 in a leaf.
NODE = np.dtype(
    [(name, np.int32) for name in ("left", "feature", "bin", "depth", "start", "end")]
    + [("gain", np.float32), ("weight", np.float32), ("total", np.complex128)],
    align=True,
)


@kernel
def softmax_gradients(margins: np.ndarray, y: np.ndarray, pairs: np.ndarray) -> None:
    """From margins[class, row] to pairs[class, row]."""
    one, odds = np.float32(1), np.empty((len(margins), BLOCK), np.float32)
    for first in range(0, len(y), BLOCK):
        rows = slice(first, first + BLOCK)
        truth = y[rows]
        top, norm = np.full(len(truth), np.finfo(np.float32).tiny), np.zeros(len(truth))
        for label in range(len(odds)):
            margin = margins[label, rows]
            for row in range(len(truth)):
                top[row] = max(top[row], margin[row])
        for label in range(len(odds)):
            margin = margins[label, rows]
            for row in range(len(truth)):
                odds[label, row] = np.exp(margin[row] - top[row])
                norm[row] += odds[label, row]
        for label in range(len(odds)):
            out = pairs[label, rows]
            for row in range(len(truth)):
                p = odds[label, row] / np.float32(norm[row])
                hessian = max((p + p) * (one - p), np.float32(1e-16))
                out[row] = complex(p - np.float32(label == truth[row]), hessian)


@kernel
def sort_by_bin(columns: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """quads[block, feature] = four rows of a block and the bin they share, and how many there are.

    Row BLOCK, which is zero, fills the gaps.
    """
    shape = -(-columns.shape[1] // BLOCK), len(columns)
    quads = np.full((*shape, BLOCK // 4 + BINS, 5), BLOCK, np.uint16)
    counts = np.zeros(shape, np.intp)
    for at in np.ndindex(shape):
        filling, filled = np.zeros(BINS, np.intp), np.zeros(BINS, np.intp)
        for row, place in enumerate(columns[at[1], at[0] * BLOCK :][:BLOCK]):
            if filled[place] % 4 == 0:
                filling[place], quads[at][counts[at], 4] = counts[at], place
                counts[at] += 1
            quads[at][filling[place], filled[place] % 4] = row
            filled[place] += 1
    return quads, counts


@kernel
def sum_roots(
    quads: np.ndarray, counts: np.ndarray, pairs: np.ndarray, block: np.ndarray, sums: np.ndarray
) -> None:
    """sums[feature, bin] = one vector with the summed pairs of up to GROUP classes."""
    sums[:] = 0
    by_row = block.view(np.complex64)
    for number in range(len(quads)):
        for label in range(len(pairs)):
            source = pairs[label, number * BLOCK :][:BLOCK]
            for row in range(len(source)):
                by_row[row, label] = source[row]
        for feature in range(len(sums)):
            quad, out = quads[number, feature], sums[feature]
            for k in range(counts[number, feature]):
                a = double(load(block, (quad[k, 0], 0))) + double(load(block, (quad[k, 1], 0)))
                b = double(load(block, (quad[k, 2], 0))) + double(load(block, (quad[k, 3], 0)))
                store(out, (quad[k, 4], 0), load(out, (quad[k, 4], 0)) + (a + b))


@helper
def _sum_rows(table: np.ndarray, pairs: np.ndarray, rows: np.ndarray, sums: np.ndarray) -> None:
    flat = sums.reshape(-1)
    flat[:] = 0
    for row in rows:
        pair = np.complex128(pairs[row])
        for feature in range(table.shape[1]):
            add_complex(flat, (feature * BINS + table[row, feature],), pair)


@njit(forceinline=True)
def _score(total: complex) -> np.float32:
    return np.float32(total.real * total.real) / np.float32(total.imag + PENALTY)


@helper
def _best_split(sums: np.ndarray, total: complex) -> tuple[np.float32, int, int, complex]:
    """The gain, feature, last bin on the left and sum on the left; the first of equal gains."""
    unsplit, best = _score(total), (np.float32(0), 0, 0, 0j)
    for feature in range(len(sums)):
        left = 0j
        for place in range(BINS):
            left += sums[feature, place]
            right = total - left
            if right.imag < MIN_HESSIAN:
                break
            if left.imag >= MIN_HESSIAN:
                gain = _score(left) + _score(right) - unsplit
                if gain > best[0]:
                    best = gain, feature, place, left
    return best


@helper
def _partition(rows: np.ndarray, bins: np.ndarray, last: int, spare: np.ndarray) -> np.intp:
    """Move the rows with bins up to `last` to the front, in order, and count them."""
    left = right = np.uintp(0)
    for row in rows:
        goes_left = bins[row] <= last
        rows[left] = spare[right] = row
        left, right = left + np.uintp(goes_left), right + np.uintp(not goes_left)
    rest = rows[left:]
    for at in range(len(rest)):
        rest[at] = spare[at]
    return np.intp(left)


@njit(forceinline=True)
def _begin(node: np.record, depth: int, start: Any, end: Any, total: complex) -> None:
    node["left"], node["depth"], node["start"], node["end"] = -1, depth, start, end
    node["total"] = total
    node["weight"] = -total.real / (total.imag + PENALTY) if total.imag >= MIN_HESSIAN else 0


@kernel
def grow(
    table: np.ndarray,
    columns: np.ndarray,
    pairs: np.ndarray,
    sums: np.ndarray,
    max_depth: int,
    rate: np.float32,
    tree: np.ndarray,
    margins: np.ndarray,
) -> int:
    """Fill one class's `tree`, add its leaves to the margins, and return its size.

    `table` and `columns` are the bins by row and by column. sums[node, feature, bin] is scratch
    space that arrives with the root's sums.
    """
    order, spare = np.arange(len(table), dtype=np.uint32), np.empty(len(table), np.uint32)
    _begin(tree[0], 0, 0, len(order), sums[0, 0].sum())
    index, size = -1, 1
    while (index := index + 1) < size:
        node = tree[index]
        depth, start, end, total = node["depth"], node["start"], node["end"], node["total"]
        rows = order[start:end]
        gain, feature, last, left = (
            _best_split(sums[index], total) if depth < max_depth else (np.float32(0), 0, 0, 0j)
        )
        if gain <= np.float32(MIN_GAIN):
            value = node["weight"] * rate
            for row in rows:
                margins[row] += value
            continue
        node["left"], node["feature"], node["bin"], node["gain"] = size, feature, last, gain
        middle = start + _partition(rows, columns[feature], last, spare)
        _begin(tree[size], depth + 1, start, middle, left)
        _begin(tree[size + 1], depth + 1, middle, end, total - left)
        if depth + 1 < max_depth:
            few, many = (size, size + 1) if middle - start < end - middle else (size + 1, size)
            _sum_rows(table, pairs, order[tree[few]["start"] : tree[few]["end"]], sums[few])
            np.subtract(sums[index].ravel(), sums[few].ravel(), sums[many].ravel())
        size += 2
    return size
