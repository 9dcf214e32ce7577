"""One model's importance of each feature."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from drivebench.page.style import INK, label_rows, new_figure


def importance_bars(values: pd.DataFrame, label: str, colour: str) -> Figure:
    """`values` has `mean, min, max` over the folds, by feature."""
    figure, (axes,) = new_figure(width=4.2, height=0.7 + 0.24 * len(values))
    places = np.arange(len(values))
    axes.barh(places, values["mean"], color=colour)
    axes.hlines(places, values["min"], values["max"], color=INK, linewidth=1)
    figure.supxlabel(label, size=9)
    axes.grid(False, axis="y")
    label_rows(axes, values.index, most=32)
    return figure
