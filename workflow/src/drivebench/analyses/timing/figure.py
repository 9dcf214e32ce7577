"""The time to train on each feature set, and to choose it."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from drivebench.core.words import seconds
from drivebench.page import style


def training_times(sets: pd.DataFrame, label: str) -> Figure:
    """`sets` has `title, accuracy, fit_seconds, select_seconds`."""
    figure, (axes,) = style.new_figure(height=0.7 + 0.48 * len(sets))
    for shift, column, name, colour in [
        (-0.2, "fit_seconds", "training", style.BLUE),
        (0.2, "select_seconds", "choosing the features", style.GREY),
    ]:
        bars = axes.barh(np.arange(len(sets)) + shift, sets[column], 0.4, color=colour, label=name)
        axes.bar_label(bars, list(map(seconds, sets[column])), padding=2, size=8.5)
    style.label_rows(axes, sets["title"])
    names = [f"{style.short(row.title)}\naccuracy {row.accuracy:.3f}" for row in sets.itertuples()]
    axes.set(yticklabels=names, xlabel=label, xlim=(0, axes.get_xlim()[1] * 1.12))
    axes.grid(False, axis="y")
    style.legend_below(figure)
    return figure
