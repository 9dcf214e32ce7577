"""Decision regions: where in the plane of two features a model predicts which class."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba_array
from matplotlib.figure import Figure

from drivebench.records.dataset import Dataset
from drivebench.report.parts import style

MOST_POINTS = 600
MOST_IN_LEGEND = 24
Panel = tuple[pd.DataFrame, str]
"""A model's grid of predictions, and its cross-validated score."""


def by_classifier(data: Dataset, panels: Mapping[str, Panel]) -> Figure:
    columns = min(len(panels), 2 if len(panels) <= 4 else 3)
    rows, side = -(-len(panels) // columns), min(style.WIDTH / columns, 4.2)
    size: dict[str, Any] = {"width": side * columns, "height": rows * (0.9 * side + 0.2) + 0.4}
    figure, grid = style.new_figure(rows, columns, sharex=True, sharey=True, **size)
    for axes, (title, panel) in zip(grid, panels.items(), strict=False):
        _draw(axes, data, *panel, size=1.8 * side)
        axes.set_title(
            style.two_lines(style.short(title, round(24 * side)), round(12 * side)), fontsize=8
        )
    for spare in range(len(panels), len(grid)):
        grid[spare].remove()
        grid[spare - columns].tick_params(labelbottom=True)
    names = [style.short(feature.name, 40) for feature in data.info.features]
    for axes in grid[len(panels) - columns : len(panels)]:
        axes.set_xlabel(style.short(names[0], round(12 * side)))
    figure.supylabel(names[1], fontsize=9)
    if len(labels := list(data.info.classes)) <= MOST_IN_LEGEND:
        looks = zip(labels, style.colours(len(labels)), style.markers(len(labels)), strict=True)
        for label, colour, shape in looks:
            grid[0].plot([], [], shape, color=colour, label=style.short(label))
    return figure


def gallery(tables: Mapping[str, Dataset], rows: Mapping[str, Mapping[str, Panel]]) -> Figure:
    """A row for each classifier and a column for each dataset."""
    side = min((style.WIDTH - 0.4) / len(tables), 2.2)
    size: dict[str, Any] = {"width": side * len(tables) + 0.4, "height": side * len(rows) + 0.5}
    figure, flat = style.new_figure(len(rows), len(tables), **size)
    grid = np.reshape(np.array(flat), (len(rows), len(tables)))
    for line, (classifier, panels) in zip(grid, rows.items(), strict=True):
        for axes, (name, data) in zip(line, tables.items(), strict=True):
            if name in panels:
                _draw(axes, data, *panels[name], size=3)
            else:
                axes.text(0.5, 0.5, "no result", ha="center", transform=axes.transAxes)
            axes.set(xticks=[], yticks=[])
        line[0].set_ylabel(style.two_lines(style.short(classifier, 26), 12), fontsize=8)
    for axes, data in zip(grid[0], tables.values(), strict=True):
        best = data.info.bayes_accuracy
        limit = "" if best is None else f"limit {best:.1%}"
        axes.set_title(
            f"{style.two_lines(style.short(data.info.title, 22), 12)}\n{limit}", fontsize=8
        )
    return figure


def _draw(axes: Axes, data: Dataset, grid: pd.DataFrame, score: str, size: float) -> None:
    labels = pd.Index(data.info.classes)
    palette, shapes = to_rgba_array(style.colours(len(labels))), style.markers(len(labels))
    points = data.X.assign(**{" class": data.y}).to_numpy()
    random = np.random.default_rng(0)
    points = points[random.permutation(len(points))[:MOST_POINTS]]
    extent, spots = [], []
    for side, axis, values in zip("xy", (axes.xaxis, axes.yaxis), points.T, strict=False):
        places, categories = grid[side].unique(), grid[f"{side}_category"].dropna().unique()
        half = (places[1] - places[0]) / 2 if len(places) > 1 else 0.5
        extent += [places[0] - half, places[-1] + half]
        if len(categories):
            axis.set_ticks(places, [style.short(category, 12) for category in categories])
            axis.set_tick_params(labelrotation=90 if side == "x" and len(categories) > 3 else 0)
            found = pd.Index(categories).get_indexer(values)
            values = np.where(found < 0, np.nan, found + random.uniform(-0.3, 0.3, len(found)))
        spots.append(values.astype(float))
    codes = labels.get_indexer(grid["prediction"]).reshape(grid["x"].nunique(), -1).T
    pale = 1 - 0.3 * (1 - palette[:, :3])
    axes.imshow(pale[codes], extent=tuple(extent), origin="lower", aspect="auto")
    for code in np.unique(points[:, 2]):
        own = points[:, 2] == code
        look = {"marker": shapes[int(code)], "color": palette[int(code)], "linewidths": 0}
        axes.scatter(spots[0][own], spots[1][own], size, rasterized=True, **look)
    axes.set(xlim=extent[:2], ylim=extent[2:])
    axes.grid(False)
    box = {"facecolor": "white", "alpha": 0.85, "linewidth": 0, "pad": 1.5}
    corner: dict[str, Any] = {"ha": "right", "va": "bottom", "transform": axes.transAxes}
    axes.text(0.97, 0.03, score, color=style.INK, fontsize=8, bbox=box, **corner)
