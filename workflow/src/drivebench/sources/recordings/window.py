"""The length of the windows that all recordings are cut into, and the step between them."""

from math import ceil, log2

import numpy as np

from drivebench.core.config.recordings import SHORTEST_WINDOW, RecordingsEntry, samples
from drivebench.core.errors import InputError
from drivebench.core.info import Notice

MOST_WINDOWS = 1_000_000
MOST_SAMPLES = 4_000_000_000
"""In all windows and channels together."""
USUAL_SECONDS = 0.2
TURNS = 5
"""With fewer turns of the shaft, a defect's lines merge with their neighbours."""


def choose_window(
    entry: RecordingsEntry, rate: float, lengths: np.ndarray, rpm: float | None, width: int
) -> tuple[int, int, list[Notice]]:
    """The window and the stride. `lengths` are the recordings', and `rpm` is the lowest speed."""
    needed = TURNS * 60 / rpm * rate if rpm and not entry.window else 0
    window = samples(entry.window or _usual(entry, rate, lengths, needed), rate)
    stride = samples(entry.stride or window, rate)
    if window < SHORTEST_WINDOW or stride < 1:
        raise InputError(
            f"At {rate:g} Hz, --window is {window} samples and --stride {stride}. A window needs "
            f"{SHORTEST_WINDOW} or more, and a stride 1 or more."
        )
    if window > lengths.max():
        raise InputError(
            f"Every recording is shorter than a window of {window:,} samples: at {rate:g} Hz the "
            f"longest has {lengths.max():,.0f}. Give a shorter --window."
        )
    count = int(((lengths[lengths >= window] - window) // stride + 1).sum())
    if count > MOST_WINDOWS or count * window * width > MOST_SAMPLES:
        raise InputError(
            f"That would be {count:,} windows with {count * window * width:,} samples; the limits "
            f"are {MOST_WINDOWS:,} and {MOST_SAMPLES:,}. Give a longer --stride."
        )
    if window >= needed:
        return window, stride, []
    message = (
        f"At {rpm:g} rpm, a whole recording holds only {TURNS * window / needed:.2g} turns of the "
        f"shaft. A defect shows best in {TURNS} or more, so record for {needed / rate:.2g} s."
    )
    return window, stride, [Notice(code="few-turns", message=message)]


def _usual(entry: RecordingsEntry, rate: float, lengths: np.ndarray, needed: float) -> int:
    """It grows to the `needed` samples, as far as the recordings allow."""
    median = np.median(lengths)
    # A file that was cut off early does not shorten the window of all the others.
    whole = int(lengths[lengths >= median / 2].min())
    if entry.layout == "rows" or entry.holds_series():
        return whole
    usual = 2 ** min(max(8, round(log2(USUAL_SECONDS * rate))), int(log2(median)))
    return usual if needed <= usual else min(2 ** ceil(log2(needed)), max(usual, whole))
