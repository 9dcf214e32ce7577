"""One model's loss by epoch or round."""

from typing import Any

import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from drivebench.page.curves import SMALL, TRAINING
from drivebench.page.style import BLUE, INK, legend_below, log_axis, new_figure, short


def loss_curve(table: pd.DataFrame, title: str) -> Figure:
    figure, (axes,) = new_figure(**SMALL)
    first = table.iloc[0]
    marker: dict[str, Any] = {"marker": "o", "markersize": 2.5} if len(table) <= 30 else {}
    axes.plot(table["step"], table["train_loss"], **TRAINING, **marker)
    label = first["validation"]
    axes.plot(table["step"], table["validation_loss"], color=BLUE, label=label, **marker)
    if not table["kept"].iloc[-1]:
        kept = table[table["kept"]]
        axes.plot(kept["step"], kept["validation_loss"], "D", color=INK, label="weights kept")
    losses = table[["train_loss", "validation_loss"]].to_numpy()
    if 0 < 30 * losses.min() < losses.max():
        log_axis(axes, "y")
    else:
        axes.set_ylim(bottom=0)
    axes.xaxis.set_major_locator(MaxNLocator(6, integer=True))
    axes.set(title=short(title, 40), xlabel=first["unit"].title())
    axes.set(ylabel=first["loss"].capitalize())
    legend_below(figure)
    return figure
