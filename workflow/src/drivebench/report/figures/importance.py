"""Permutation importance, beside the trees' own."""

import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.figure import Figure

from drivebench.page.style import BLUE, INK, ORANGE, SEQUENTIAL, label_rows, new_figure, short


def importance_bars(table: pd.DataFrame, features: list[str], metric: str) -> Figure:
    """One model's `feature, permutation, impurity`, a row for each fold and feature."""
    columns = {"permutation": (BLUE, f"Loss of {metric} when shuffled")}
    if table["impurity"].notna().any():
        columns["impurity"] = (ORANGE, "Share of the trees' impurity importance")
    figure, panels = new_figure(1, len(columns), height=0.9 + 0.24 * len(features), sharey=True)
    for axes, (column, (colour, label)) in zip(panels, columns.items(), strict=True):
        values = table.groupby("feature")[column].agg(["mean", "min", "max"]).loc[features]
        places = np.arange(len(features))
        axes.barh(places, values["mean"], color=colour)
        axes.hlines(places, values["min"], values["max"], color=INK, linewidth=1)
        axes.set_xlabel(label)
        axes.grid(False, axis="y")
    label_rows(panels[0], features, most=32)
    return figure


def importance_map(means: pd.DataFrame, metric: str) -> Figure:
    """Features as rows, classifiers as columns."""
    crowded = means.shape[1] > 6
    figure, (axes,) = new_figure(height=0.7 + 0.24 * len(means) + crowded)
    sns.heatmap(
        means.round(2) + 0.0,  # so that no cell reads -0.00
        ax=axes,
        cmap=SEQUENTIAL,
        vmin=0,
        vmax=max(0.01, means.max(axis=None)),
        annot=means.shape[1] <= 12,
        fmt=".2f",
        linewidths=0.5,
        xticklabels=[short(name, 22) for name in means.columns],
        yticklabels=[short(name, 32) for name in means.index],
        cbar_kws={"label": f"Loss of {metric}"},
    )
    axes.set(xlabel="", ylabel="")
    axes.tick_params("x", labelrotation=90 * crowded)
    axes.tick_params("y", labelrotation=0)
    return figure
