"""The score against what it costs."""

import pandas as pd
from matplotlib.figure import Figure

from drivebench.page.curves import COSTS, Looks, by_classifier
from drivebench.page.style import GREY, INK, log_axis


def pareto_front(table: pd.DataFrame, cost: str) -> pd.DataFrame:
    """The rows that score higher than every cheaper row, cheapest first."""
    ordered = table.sort_values([cost, "score"], ascending=[True, False], kind="stable")
    best_before = ordered["score"].cummax().shift(fill_value=-float("inf"))
    return ordered[ordered["score"] > best_before]


def score_against_cost(table: pd.DataFrame, cost: str, styles: Looks, metric: str) -> Figure:
    """`table` has `name, score` and that cost, a row for each model."""
    figure, axes = by_classifier(table, cost, "score", styles, line="")
    front = pareto_front(table, cost)
    axes.step(front[cost], front["score"], where="post", color=GREY, zorder=1)
    axes.scatter(front[cost], front["score"], s=130, facecolors="none", edgecolors=INK)
    axes.set(xlabel=COSTS[cost], ylabel=metric, xmargin=0.1, ymargin=0.08)
    log_axis(axes, "x")
    return figure
