"""What a protocol keeps together: the rows of a group, or the stream that it cuts in stretches."""

import numpy as np
import pandas as pd
from scipy import sparse

from drivebench.core.recipe import Method
from drivebench.records.dataset import Dataset
from drivebench.records.folds import Fold
from drivebench.signals.gaps import run_lengths

FEWEST_STRETCHES = 10


def held_out(protocol: Method, data: Dataset, folds: list[Fold]) -> tuple[str, np.ndarray]:
    """The kind of unit that a protocol tests whole, and each row's unit.

    A user's splitter is taken at its folds: it holds out groups or recordings if it never cuts
    one, and stretches if every fold tests an unbroken run of rows.
    """
    if protocol.base in ("grouped", None):
        for by in (
            [protocol.params.get("by")] if protocol.base else [None, *data.levels, "recording"]
        ):
            if (names := group_names(data, by)) is not None:
                group = whole_groups(names, data.recordings if protocol.base else None)
                if protocol.base or not any(
                    np.isin(group[f.test], group[f.train]).any() for f in folds
                ):
                    return "recording" if by == "recording" else "group", group
    unbroken = not protocol.base and all(np.ptp(f.test) < len(f.test) for f in folds)
    if protocol.base not in ("forward", "contiguous") and not unbroken:
        return "row", np.arange(len(data.y))
    forward = protocol.base == "forward"
    stream = streams(data.y, len(folds)) if protocol.base == "contiguous" else np.zeros(len(data.y))
    place = pd.Series(data.time if forward else np.arange(len(data.y)))
    pieces, stretch = -(-FEWEST_STRETCHES // len(folds)), np.zeros(len(data.y), int)
    for number, fold in enumerate(folds):
        depth = place[fold.test].groupby(stream[fold.test]).rank(method="max", pct=True)
        stretch[fold.test] = number * pieces + np.ceil(depth * pieces).astype(int) - 1
    return "stretch", stretch


def are_opposed(y: np.ndarray, folds: list[Fold]) -> bool:
    """Whether the class that a fold tests most tends to be rarer in its training rows.

    The recalls of any constant answer add up to 1. Those of the commonest training class then
    fall well short of that.
    """
    tested = np.bincount(np.concatenate([y[fold.test] for fold in folds]))
    named = [y[fold.test][y[fold.test] == np.bincount(y[fold.train]).argmax()] for fold in folds]
    return bool((1 / tested[np.concatenate(named)]).sum() < 0.8)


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
    sizes, length = np.bincount(y), run_lengths(y)
    block = max(2, len(y) / (2 * folds * np.count_nonzero(sizes)))
    in_block = (length >= block) | (length > np.maximum(1, sizes[y] / 2))
    stream = np.where(np.bincount(y, in_block)[y] > sizes[y] / 2, y, -1)
    # A few rows in the middle of another class's block stay with their neighbours.
    stray = (stream == -1) & (run_lengths(stream) < block)
    return pd.Series(stream).mask(stray).ffill().bfill().fillna(-1).to_numpy(int)
