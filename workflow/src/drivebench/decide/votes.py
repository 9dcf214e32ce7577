"""One verdict per recording: the class with the highest mean probability over its windows."""

import numpy as np
import pandas as pd

from drivebench.decide.held_out import HeldOut, one_hot

CURVE_POINTS = 25


def pooled(shares: np.ndarray, recordings: np.ndarray) -> np.ndarray:
    """The mean for each recording, in the order in which they first appear."""
    return pd.DataFrame(shares).groupby(recordings, sort=False).mean().to_numpy()


def verdicts(held: HeldOut, recordings: np.ndarray) -> HeldOut:
    """A line for each recording, with its name and its number of `windows`.

    It stands on its first row, and its truth is the commonest label of its rows.
    """
    lines = held.table.assign(recording=recordings)
    by_recording = lines.groupby("recording", sort=False)
    table = by_recording.agg(
        fold=("fold", "first"), row=("row", "first"), windows=("row", "nunique")
    )
    labels = pooled(one_hot(held.truth, held.values.shape[1]), recordings)
    shares = pooled(held.shares, recordings)
    table = table.assign(truth=labels.argmax(axis=1), prediction=shares.argmax(axis=1))
    return HeldOut(table.reset_index(), "probability", shares, held.in_time)


def growth(held: HeldOut, recordings: np.ndarray, moments: np.ndarray) -> pd.DataFrame:
    """The share of right verdicts after the first so many `windows` of each recording.

    A shorter recording counts with all that it has, so every point is about the same recordings.
    """
    codes, _ = pd.factorize(recordings)
    truth = pooled(one_hot(held.truth, held.values.shape[1]), codes).argmax(axis=1)
    order = np.lexsort((held.table["row"], moments, codes))
    sums = pd.DataFrame(held.shares[order]).groupby(codes[order]).cumsum().to_numpy()
    lengths = np.bincount(codes)
    starts = np.cumsum(lengths) - lengths
    seen = np.unique(np.geomspace(1, lengths.max(), CURVE_POINTS).round().astype(int))
    right = [
        sums[starts + np.minimum(count, lengths) - 1].argmax(axis=1) == truth for count in seen
    ]
    return pd.DataFrame({"windows": seen, "accuracy": np.mean(right, axis=1)})
