"""The score against what it costs, under disturbance, and against the number of rows."""

from collections.abc import Sequence
from typing import Any

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from drivebench.page.names import capital
from drivebench.page.style import GREY, INK, colours, log_axis, markers, new_figure, short

Looks = dict[str, dict[str, Any]]
DISTURBANCES = {
    "noise": "Noise on test features (share of spread)",
    "wrong_labels": "Training rows with a wrong label",
}
COSTS = {"fit_seconds": "Training (CPU seconds)", "microseconds": "One prediction (CPU µs)"}


def looks(classifiers: Sequence[str]) -> Looks:
    """A classifier has one colour and one marker in all these figures."""
    styles = zip(classifiers, colours(len(classifiers)), markers(len(classifiers)), strict=True)
    return {name: {"color": colour, "marker": marker} for name, colour, marker in styles}


def pareto_front(table: pd.DataFrame, cost: str) -> pd.DataFrame:
    """The rows that score higher than every cheaper row, cheapest first."""
    ordered = table.sort_values([cost, "score"], ascending=[True, False], kind="stable")
    best_before = ordered["score"].cummax().shift(fill_value=-float("inf"))
    return ordered[ordered["score"] > best_before]


def score_against_cost(table: pd.DataFrame, styles: Looks, metric: str) -> Figure:
    """`table` has `name, score` and the costs, a row for each model."""
    figure, panels = _panels(2, table["name"], styles, sharey=True)
    for axes, (cost, label) in zip(panels, COSTS.items(), strict=True):
        timed = table[table[cost] > 0]
        for name, own in timed.groupby("name", sort=False):
            axes.plot(own[cost], own["score"], linestyle="", markersize=6, **styles[name])
        front = pareto_front(timed, cost)
        axes.step(front[cost], front["score"], where="post", color=GREY, zorder=1)
        axes.scatter(front[cost], front["score"], s=150, facecolors="none", edgecolors=INK)
        axes.set(xlabel=label, xmargin=0.1, ymargin=0.08)
        if len(timed):
            log_axis(axes, "x")
    panels[0].set_ylabel(capital(metric))
    return figure


def robustness(table: pd.DataFrame, styles: Looks, metric: str) -> Figure:
    """`table` has `name, kind, level, score`."""
    kinds = table.groupby("kind")
    figure, panels = _panels(len(kinds), table["name"], styles, sharey=True)
    for axes, (kind, rows) in zip(panels, kinds, strict=True):
        _lines(axes, rows, "level", "score", styles)
        axes.set_xlabel(DISTURBANCES[kind])
        axes.xaxis.set_major_formatter(lambda level, _: f"{100 * level:g}%")
    panels[0].set_ylabel(capital(metric))
    return figure


def learning_curves(table: pd.DataFrame, styles: Looks, metric: str) -> Figure:
    """`table` has `name, n_train, score` and the costs."""
    figure, panels = _panels(3, table["name"], styles)
    for axes, (column, label) in zip(
        panels, ({"score": capital(metric)} | COSTS).items(), strict=True
    ):
        rows = table if column == "score" else table[table[column] > 0]
        _lines(axes, rows, "n_train", column, styles)
        axes.set(xlabel="Training rows", ylabel=label)
        if len(rows):
            log_axis(axes, "x")
            axes.tick_params("x", labelrotation=90)
            if column != "score":
                log_axis(axes, "y")
    return figure


def _lines(axes: Axes, table: pd.DataFrame, x: str, y: str, styles: Looks) -> None:
    for name, own in table.sort_values(x).groupby("name", sort=False):
        axes.plot(own[x], own[y], markersize=5, **styles[name])


def _panels(
    count: int, names: pd.Series, styles: Looks, **options: Any
) -> tuple[Figure, list[Axes]]:
    """Panels side by side, above one legend."""
    shown = [name for name in styles if name in set(names)]
    labels = [short(name, 36) for name in shown]
    one_row = sum(len(label) + 6 for label in labels) <= 90
    columns = len(shown) if one_row else max(1, 100 // (max(map(len, labels)) + 6))
    height = 3.2 + 0.22 * -(-len(shown) // columns)
    figure, panels = new_figure(1, count, height=height, **options)
    handles = [Line2D([], [], linestyle="", markersize=6, **styles[name]) for name in shown]
    figure.legend(handles, labels, loc="outside lower center", ncols=columns)
    return figure, panels
