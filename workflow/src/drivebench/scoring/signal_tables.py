"""The tables that the results get for a dataset of recordings."""

import numpy as np
import pandas as pd

from drivebench.records.dataset import Dataset
from drivebench.signals.envelope import envelope_spectrum
from drivebench.signals.windows import Windows, decibels

MOST_CLASSES, MOST_WINDOWS, POINTS = 12, 32, 600


def windows_table(data: Dataset) -> pd.DataFrame:
    return pd.DataFrame({"row": data.X.index, "recording": data.recordings, "start": data.starts})


def signals_table(data: Dataset) -> pd.DataFrame:
    """`label, recording, view, x, y`: a trace and two spectra of each class's first channel.

    They are those of the class's recording of median level, since averaging over recordings at
    different speeds would smear the lines.
    """
    assert data.signals is not None and data.info.signal
    signal, curves = data.info.signal, []
    speeds = {file.name: file.rpm for file in data.info.files if file.windows}
    by_order = all(map(speeds.get, pd.unique(data.recordings)))
    for code in np.unique(data.y)[:MOST_CLASSES]:
        rows = np.flatnonzero(data.y == code)
        members = pd.Series(rows).groupby(np.asarray(data.recordings)[rows]).agg(list)
        levels = [data.signals[own[len(own) // 2], 0].std() for own in members]
        name = members.index[np.argsort(levels, kind="stable")[len(levels) // 2]]
        values = data.signals[members[name][:MOST_WINDOWS], :1].astype(float)
        windows = Windows(values, signal.rate)
        hertz, depth = envelope_spectrum(windows)
        depth = np.sqrt(depth.mean(axis=(0, 1)))
        shaft = (speeds.get(name) or 0) / 60 if by_order else 0
        top = max(10, 3.3 * max(signal.orders.values(), default=0)) * shaft or signal.rate / 16
        axis = ("envelope by order", hertz / shaft) if shaft else ("envelope", hertz)
        views = {
            "trace": (np.arange(signal.window) / signal.rate, values[len(values) // 2, 0]),
            "spectrum": (windows.frequencies, decibels(windows.power.mean(axis=(0, 1)))),
            axis[0]: (axis[1][hertz <= top], depth[hertz <= top]),
        }
        about = {"label": list(data.info.classes)[code], "recording": name}
        for view, (x, y) in views.items():
            kept = outline(y, POINTS // 2)
            curves.append(pd.DataFrame({**about, "view": view, "x": x[kept], "y": y[kept]}))
    return pd.concat(curves, ignore_index=True)


def outline(values: np.ndarray, count: int) -> np.ndarray:
    """The places of the lowest and highest value in so many stretches, so that no peak is lost."""
    stretches = pd.Series(values).groupby(np.arange(len(values)) * count // len(values))
    return np.union1d(stretches.idxmin(), stretches.idxmax())
