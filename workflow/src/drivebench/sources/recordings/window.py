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


def usual_window(rate: float, lengths: np.ndarray, rpm: float | None) -> tuple[int, list[Notice]]:
    """`lengths` are those of the recordings at this rate, and `rpm` is the lowest speed."""
    median = np.median(lengths)
    usual = 2 ** min(max(8, round(log2(USUAL_SECONDS * rate))), int(log2(median)))
    if not rpm or (needed := TURNS * 60 / rpm * rate) <= usual:
        return usual, []
    # A file that was cut off early does not shorten the window of all the others.
    longest = max(usual, int(lengths[lengths >= median / 2].min()))
    window = min(2 ** ceil(log2(needed)), longest)
    if window >= needed:
        return window, []
    message = (
        f"At {rpm:g} rpm, a whole recording holds only {TURNS * window / needed:.2g} turns of the "
        f"shaft. A defect shows best in {TURNS} or more, so record for {needed / rate:.2g} s."
    )
    return window, [Notice(code="few-turns", message=message)]


def checked_window(
    entry: RecordingsEntry, usual: int, rate: float, lengths: np.ndarray, width: int
) -> tuple[int, int]:
    window = samples(entry.window or usual, rate)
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
    return window, stride
