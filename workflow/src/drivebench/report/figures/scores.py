"""Figures that set the scores of several models side by side."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from drivebench.page import style

UNCONVERGED = "†"


def grouped_bars(cells: pd.DataFrame, metric: str, baseline: float | None, title: str) -> Figure:
    """`cells` has `group, series, mean, spread, unconverged`, and `gap`: why there is no mean."""
    groups, series = (list(cells[column].unique()) for column in ("group", "series"))
    figure, (axes,) = style.new_figure(height=3.7, width=min(style.WIDTH, 4.2 + 0.3 * len(cells)))
    sns.barplot(
        cells,
        x="group",
        y="mean",
        hue="series",
        order=groups,
        hue_order=series,
        palette=style.colours(len(series)),
        width=0.86,
        gap=0.06,
        dodge=True,
        saturation=1,
        errorbar=None,
        legend=True,
        ax=axes,
    )
    slot = (cells["series"].map(series.index) + 0.5) / len(series) - 0.5
    x = cells["group"].map(groups.index) + 0.86 * slot
    axes.errorbar(x, cells["mean"], cells["spread"], fmt="none", ecolor=style.INK, elinewidth=1)
    tops = (cells["mean"] + cells["spread"].fillna(0)).fillna(0).clip(lower=0)
    for place, top, cell in zip(x, tops, cells.itertuples(), strict=True):
        text = cell.gap or f"{cell.mean:.2f}{UNCONVERGED * cell.unconverged}"
        turn = 90 if cell.gap else 0
        axes.text(place, top + 0.012, text, ha="center", va="bottom", size=8.5, rotation=turn)
    if baseline is not None:
        axes.axhline(baseline, color=style.INK, linestyle=":", label="majority baseline")
    axes.set_xticks(range(len(groups)), [style.wrapped(group, 14) for group in groups])
    lowest = min(0, (cells["mean"] - cells["spread"].fillna(0)).fillna(0).min())
    axes.set(xlabel="", ylabel=metric, ylim=(lowest, max(1.08, tops.max() + 0.07)))
    axes.set_xlim(-0.5, len(groups) - 0.5)
    axes.set_title(title, loc="left", weight="bold")
    _legend_below(figure, axes)
    return figure


def dumbbells(
    scores: pd.DataFrame,
    metric: str,
    interval: tuple[Sequence[float], Sequence[float]] | None = None,
    margin: pd.DataFrame | None = None,
) -> Figure:
    """A row per model and a mark per column of `scores`.

    The last column is the one that counts, and `interval` belongs to it. `margin` holds columns of
    text to write beside the rows.
    """
    height = 1.35 + 0.25 * len(scores)
    if margin is None:
        figure, (axes,) = style.new_figure(height=height)
    else:
        figure, (axes, side) = style.new_figure(1, 2, height=height, width_ratios=[2.6, 1])
        _write_columns(side, margin)
    rows, count = np.arange(len(scores)), len(scores.columns)
    ends = scores.min(axis="columns"), scores.max(axis="columns")
    axes.hlines(rows, *ends, color="#d5dae0", linewidth=5, zorder=1)
    if interval is not None:
        axes.hlines(rows, *interval, color=style.BLUE, linewidth=1.1, zorder=2)
    looks = zip(style.colours(count)[::-1], style.markers(count)[::-1], strict=True)
    for (name, values), (colour, marker) in zip(scores.items(), looks, strict=True):
        look = {"color": colour, "marker": marker, "s": 45, "zorder": 3, "clip_on": False}
        sns.scatterplot(x=values.to_numpy(), y=rows, label=name, legend=False, ax=axes, **look)
    style.label_rows(axes, scores.index)
    axes.set(xlabel=metric, xlim=(None, min(axes.get_xlim()[1], 1.005)))
    _legend_below(figure, axes)
    return figure


def _write_columns(axes: Axes, texts: pd.DataFrame) -> None:
    axes.set_axis_off()
    axes.set(xlim=(-0.5, len(texts.columns) - 0.5), ylim=(len(texts) - 0.5, -0.5))
    for x, (header, values) in enumerate(texts.items()):
        axes.text(x, -0.6, str(header), ha="center", va="bottom", weight="bold", size=9)
        for y, text in enumerate(values):
            axes.text(x, y, text, ha="center", va="center", size=9, in_layout=False)


def _legend_below(figure: Figure, axes: Axes) -> None:
    handles, labels = axes.get_legend_handles_labels()
    if inside := axes.get_legend():
        inside.remove()
    figure.legend(handles, labels, loc="outside lower center", ncols=min(4, len(labels)))
