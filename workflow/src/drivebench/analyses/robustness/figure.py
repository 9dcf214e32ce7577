"""The score as one disturbance grows."""

import pandas as pd
from matplotlib.figure import Figure

from drivebench.page.curves import Looks, by_classifier

_DISTURBANCES = {
    "noise": "Noise on test features (share of spread)",
    "wrong_labels": "Training rows with a wrong label",
}


def disturbed(table: pd.DataFrame, kind: str, styles: Looks, metric: str) -> Figure:
    """`table` has `name, level, score`."""
    figure, axes = by_classifier(table, "level", "score", styles)
    axes.set(xlabel=_DISTURBANCES[kind], ylabel=metric)
    axes.xaxis.set_major_formatter(lambda level, _: f"{100 * level:g}%")
    return figure
