"""One verdict per recording: the class with the highest mean probability over its windows."""

import numpy as np
import pandas as pd

from drivebench.decide.held_out import HeldOut

CURVE_POINTS = 25


def pooled(shares: np.ndarray, recordings: np.ndarray) -> np.ndarray:
    """The mean for each recording, in the order in which they first appear."""
    codes, _ = pd.factorize(recordings)
    sums = np.column_stack([np.bincount(codes, column) for column in shares.T])
    return sums / np.bincount(codes)[:, None]


def verdicts(held: HeldOut, recordings: np.ndarray) -> HeldOut:
    """A line for each recording, with its name and its number of `windows`.

    It stands on its first row, and its truth is the commonest label of its rows.
    """
    codes, names = pd.factorize(recordings)
    shares, first = pooled(held.shares, codes), ~pd.Series(codes).duplicated()
    table = held.table.loc[first.to_numpy(), ["fold", "row"]].assign(
        recording=names,
        windows=np.bincount(codes[~held.table["row"].duplicated().to_numpy()]),
        truth=_commonest(held, codes),
        prediction=shares.argmax(axis=1),
    )
    return HeldOut(table.reset_index(drop=True), "probability", shares, held.in_time)


def growth(held: HeldOut, recordings: np.ndarray, moments: np.ndarray) -> pd.DataFrame:
    """The share of right verdicts after the first so many `windows` of each recording.

    A shorter recording counts with all that it has, so every point is about the same recordings.
    """
    codes, _ = pd.factorize(recordings)
    truth = _commonest(held, codes)
    order = np.lexsort((held.table["row"], moments, codes))
    sums = pd.DataFrame(held.shares[order]).groupby(codes[order]).cumsum().to_numpy()
    lengths = np.bincount(codes)
    starts = np.cumsum(lengths) - lengths
    seen = np.unique(np.geomspace(1, lengths.max(), CURVE_POINTS).round().astype(int))
    right = [
        sums[starts + np.minimum(count, lengths) - 1].argmax(axis=1) == truth for count in seen
    ]
    return pd.DataFrame({"windows": seen, "accuracy": np.mean(right, axis=1)})


def _commonest(held: HeldOut, codes: np.ndarray) -> np.ndarray:
    classes = held.values.shape[1]
    counts = np.bincount(codes * classes + held.truth, minlength=(codes.max() + 1) * classes)
    return counts.reshape(-1, classes).argmax(axis=1)
