"""The score, or a time, against the number of training rows."""

import pandas as pd
from matplotlib.figure import Figure

from drivebench.page.curves import Looks, by_classifier
from drivebench.page.style import log_axis


def against_rows(table: pd.DataFrame, column: str, label: str, styles: Looks) -> Figure:
    """`table` has `name, n_train` and that column."""
    figure, axes = by_classifier(table, "n_train", column, styles)
    axes.set(xlabel="Training rows", ylabel=label)
    log_axis(axes, "x")
    if column != "score" and (table[column] > 0).any():
        log_axis(axes, "y")
    return figure
