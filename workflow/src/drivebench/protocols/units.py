"""What a protocol keeps together: the rows of a group, or the stream that it cuts in stretches."""

import numpy as np
import pandas as pd
from scipy import sparse

from drivebench.records.dataset import Dataset


def group_names(data: Dataset, by: str | None) -> np.ndarray | None:
    """Each row's group at the first level, at a further level, or its "recording"."""
    if by is None:
        return data.groups
    return data.levels.get(by, data.recordings if by == "recording" else None)


def whole_groups(names: np.ndarray, recordings: np.ndarray | None) -> np.ndarray:
    """Groups numbered in order of appearance. Those that share a recording count as one."""
    group, known = pd.factorize(names)
    if recordings is None:
        return group
    holds = sparse.csr_array((np.ones(len(group)), (group, pd.factorize(recordings)[0])))
    graph = sparse.block_array([[None, holds], [holds.T, None]])
    joined = sparse.csgraph.connected_components(graph, directed=False)[1][: len(known)]
    return pd.factorize(joined[group])[0]


def streams(y: np.ndarray, folds: int = 5) -> np.ndarray:
    """A number for each row, the same for rows that are to be cut together in file order.

    A class that lies in blocks is a stream of its own, or a stretch of the file could hold all of
    it. Interleaved classes share one: cut apart, a period would be tested in one class and trained
    on in another, and the model would learn to tell the class from the period.
    """
    sizes, length = np.bincount(y), _run_lengths(y)
    block = max(2, len(y) / (2 * folds * np.count_nonzero(sizes)))
    in_block = (length >= block) | (length > np.maximum(1, sizes[y] / 2))
    stream = np.where(np.bincount(y, in_block)[y] > sizes[y] / 2, y, -1)
    # A few rows in the middle of another class's block stay with their neighbours.
    stray = (stream == -1) & (_run_lengths(stream) < block)
    return pd.Series(stream).mask(stray).ffill().bfill().fillna(-1).to_numpy(int)


def _run_lengths(values: np.ndarray) -> np.ndarray:
    run = np.r_[0, np.cumsum(values[1:] != values[:-1])]
    return np.bincount(run)[run]
