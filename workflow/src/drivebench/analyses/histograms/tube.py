"""Histogram bins of unequal width: TUBE (Schmidberger and Frank 2005).

A tree cuts the range, always where that raises the likelihood of the values most. The number of
cuts is the one under which held-out values are likeliest.
"""

import heapq

import numpy as np

FOLDS = 10


def tube_edges(
    values: np.ndarray, most: int = 30, narrowest: float = 0.0, seed: int = 0
) -> np.ndarray:
    """The edges of at most `most` bins. No cut leaves a bin narrower than `narrowest`."""
    values = np.sort(values)
    distinct = np.unique(values)
    pad = _pad(distinct, narrowest)
    ends = _ends(distinct, pad, narrowest)
    fold = np.random.default_rng(seed).permutation(len(values)) % FOLDS
    scores = np.zeros(most)
    for number in range(min(FOLDS, len(values))):
        train, test = values[fold != number], values[fold == number]
        cuts = _cuts(train, ends, pad, most - 1, narrowest)
        scores += [_held_out(np.sort([*ends, *cuts[:count]]), train, test) for count in range(most)]
    return np.sort([*ends, *_cuts(values, ends, pad, int(scores.argmax()), narrowest)])


def _pad(distinct: np.ndarray, narrowest: float) -> float:
    """How close an edge comes to a value: half the usual step between two of them."""
    step = np.median(np.diff(distinct)) if len(distinct) > 1 else narrowest or 1.0
    return float(max(step / 2, narrowest / 2, np.spacing(np.abs(distinct).max())))


def _ends(distinct: np.ndarray, pad: float, narrowest: float) -> tuple[float, float]:
    """Where values crowd up to an end, the edge stays close, or the padding would earn a bin."""
    low, high = distinct[[0, -1]]
    if high - low <= narrowest:
        return low - pad, high + pad
    least = np.spacing(np.abs(distinct).max())
    below, above = np.clip(np.diff(distinct)[[0, -1]] / 2, least, pad)
    return low - below, high + above


def _cuts(
    values: np.ndarray, ends: tuple[float, float], pad: float, count: int, narrowest: float
) -> list[float]:
    """Up to `count` cuts through sorted values, in the order in which the tree makes them."""
    distinct, repeats = np.unique(values, return_counts=True)
    # A cut may hug a value from either side: only so can a bin end where an empty stretch begins.
    hug = np.minimum(np.diff(distinct) / 2, pad)
    inner = np.column_stack([distinct[:-1] + hug, distinct[1:] - hug]).ravel()
    edges = np.concatenate([ends[:1], inner, ends[1:]])
    below = np.concatenate([[0], np.cumsum(repeats)[:-1].repeat(2), [len(values)]])

    def best(first: int, last: int) -> list[tuple[float, int, int, int]]:
        rows, width = below[last] - below[first], edges[last] - edges[first]
        left, near = below[first + 1 : last] - below[first], edges[first + 1 : last] - edges[first]
        # A bin around one lone value is just as wide as it may be, but for rounding.
        allowed = np.flatnonzero(np.minimum(near, width - near) > 0.999 * narrowest)
        if not len(allowed) or not rows:
            return []
        left, near = left[allowed], near[allowed]
        gains = _likelihood(left, near) + _likelihood(rows - left, width - near)
        gain = gains.max() - _likelihood(rows, width)
        return [(-gain, first, first + 1 + allowed[gains.argmax()], last)] if gain > 1e-9 else []

    cuts: list[float] = []
    waiting = best(0, len(edges) - 1)
    while waiting and len(cuts) < count:
        _, first, cut, last = heapq.heappop(waiting)
        cuts.append(edges[cut])
        for split in best(first, cut) + best(cut, last):
            heapq.heappush(waiting, split)
    return cuts


def _likelihood(rows: np.ndarray, width: np.ndarray) -> np.ndarray:
    """A bin's log-likelihood, but for a term that all cuts share."""
    return rows * np.log(np.maximum(rows, 1) / width)


def _held_out(edges: np.ndarray, train: np.ndarray, test: np.ndarray) -> float:
    """One extra row is spread over the whole range, so that an empty bin is not impossible."""
    widths = np.diff(edges)
    seen, unseen = (np.diff(np.searchsorted(values, edges)) for values in (train, test))
    return float(unseen @ np.log((seen / widths + 1 / widths.sum()) / (len(train) + 1)))
