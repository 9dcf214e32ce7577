"""The parts that the figures of several analyses share."""

from collections.abc import Sequence
from typing import Any

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from drivebench.page.style import BLUE, ORANGE, colours, legend_below, markers, new_figure, short

Looks = dict[str, dict[str, Any]]
SMALL: dict[str, Any] = {"width": 3.7, "height": 2.7}
"""The size of a figure that stands in a gallery."""
TRAINING: dict[str, Any] = {"color": ORANGE, "linestyle": "--", "label": "training rows"}
COSTS = {"seconds": "Training (CPU seconds)", "microseconds": "One prediction (CPU µs)"}


def looks(classifiers: Sequence[str]) -> Looks:
    """A classifier has one colour and one marker in all these figures."""
    styles = zip(classifiers, colours(len(classifiers)), markers(len(classifiers)), strict=True)
    return {name: {"color": colour, "marker": marker} for name, colour, marker in styles}


def by_classifier(
    table: pd.DataFrame, x: str, y: str, styles: Looks, line: str = "-"
) -> tuple[Figure, Axes]:
    """A series for each `name` of the table, above a legend."""
    figure, (axes,) = new_figure(**SMALL)
    for name, own in table.sort_values(x).groupby("name", sort=False):
        axes.plot(own[x], own[y], markersize=5, linestyle=line, **styles[name])
    shown = [name for name in styles if name in set(table["name"])]
    legend_below(figure, {short(name, 36): Line2D([], [], lw=0, **styles[name]) for name in shown})
    return figure, axes


def accuracy_lines(table: pd.DataFrame, along: str) -> tuple[Figure, Axes]:
    """On training and test rows: the mean of the folds, in a band from the worst to the best."""
    figure, (axes,) = new_figure(**SMALL)
    for column, style in (
        ("train_accuracy", TRAINING | {"marker": "s"}),
        ("test_accuracy", {"color": BLUE, "marker": "o", "label": "test rows"}),
    ):
        folds = table.groupby(along)[column]
        mean = folds.mean(skipna=False)
        axes.plot(mean.index, mean, markersize=3, **style)
        low, high = folds.min(skipna=False), folds.max(skipna=False)
        axes.fill_between(mean.index, low, high, color=style["color"], alpha=0.15, lw=0)
    axes.set_ylabel("Accuracy")
    return figure, axes
