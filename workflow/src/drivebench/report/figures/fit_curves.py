"""Curves that compare training rows with rows held out: by a setting, or as training goes on."""

from typing import Any

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from drivebench.page.style import BLUE, INK, ORANGE, RED, log_axis, new_figure, short

SMALL: dict[str, Any] = {"width": 3.6, "height": 2.9}
_LEGEND: dict[str, Any] = {
    "loc": "outside lower center",
    "ncols": 3,
    "fontsize": 7.5,
    "columnspacing": 0.8,
    "handlelength": 1.5,
    "handletextpad": 0.4,
}
_TRAINING: dict[str, Any] = {"color": ORANGE, "linestyle": "--", "label": "training rows"}


def accuracy_lines(axes: Axes, table: pd.DataFrame, along: str) -> None:
    """The mean of the folds, in a band from the worst fold to the best."""
    for column, style in (
        ("train_accuracy", _TRAINING | {"marker": "s"}),
        ("test_accuracy", {"color": BLUE, "marker": "o", "label": "test rows"}),
    ):
        folds = table.groupby(along)[column]
        mean = folds.mean(skipna=False)
        axes.plot(mean.index, mean, markersize=3, **style)
        low, high = folds.min(skipna=False), folds.max(skipna=False)
        axes.fill_between(mean.index, low, high, color=style["color"], alpha=0.15, lw=0)


def validation_curve(table: pd.DataFrame, title: str, limit: float | None) -> Figure:
    """The values stand evenly spaced in the order given, since they need not be numbers."""
    figure, (axes,) = new_figure(**SMALL)
    places, values = pd.factorize(table["value"])
    accuracy_lines(axes, table.assign(place=places), "place")
    if limit is not None:
        axes.axhline(limit, color=RED, linestyle=":", label="Bayes limit")
    failed = set(places[table["status"] != "ok"])
    labels = [short(value, 14) + "\nfailed" * (n in failed) for n, value in enumerate(values)]
    crowded = sum(map(len, values)) > 30
    slanted: dict[str, Any] = {"rotation": 40, "ha": "right"} if crowded else {}
    axes.set_xticks(range(len(values)), labels, **slanted)
    axes.set(xlim=(-0.4, len(values) - 0.6), xlabel=short(table["setting"].iloc[0]))
    axes.set(title=short(title, 40), ylabel="Accuracy")
    figure.legend(**_LEGEND)
    return figure


def loss_curve(table: pd.DataFrame, title: str) -> Figure:
    figure, (axes,) = new_figure(**SMALL)
    first = table.iloc[0]
    marker: dict[str, Any] = {"marker": "o", "markersize": 2.5} if len(table) <= 30 else {}
    axes.plot(table["step"], table["train_loss"], **_TRAINING, **marker)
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
    figure.legend(**_LEGEND)
    return figure
