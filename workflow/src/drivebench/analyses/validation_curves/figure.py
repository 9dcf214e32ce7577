"""One model's accuracy against one setting."""

from typing import Any

import pandas as pd
from matplotlib.figure import Figure

from drivebench.page.curves import accuracy_lines
from drivebench.page.style import RED, legend_below, short


def validation_curve(table: pd.DataFrame, title: str, limit: float | None) -> Figure:
    """The values stand evenly spaced in the order given, since they need not be numbers."""
    places, values = pd.factorize(table["value"])
    figure, axes = accuracy_lines(table.assign(place=places), "place")
    if limit is not None:
        axes.axhline(limit, color=RED, linestyle=":", label="Bayes limit")
    failed = set(places[table["status"] != "ok"])
    labels = [short(value, 14) + "\nfailed" * (n in failed) for n, value in enumerate(values)]
    crowded = sum(map(len, values)) > 30
    slanted: dict[str, Any] = {"rotation": 40, "ha": "right"} if crowded else {}
    axes.set_xticks(range(len(values)), labels, **slanted)
    axes.set(xlim=(-0.4, len(values) - 0.6), xlabel=short(table["setting"].iloc[0]))
    axes.set(title=short(title, 40))
    legend_below(figure)
    return figure
