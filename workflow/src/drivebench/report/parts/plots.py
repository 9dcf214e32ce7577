"""The statistical figures, drawn with seaborn: curves, dots, bars and heat maps.

Each function gives a figure and its axes. Only code that draws imports this module, because
loading seaborn takes time.
"""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from drivebench.records.results import StudyResults
from drivebench.report.parts import style
from drivebench.scoring import lookup
from drivebench.scoring.names import Names, capital

Plot = tuple[Figure, Axes]
SMALL, LARGE = (3.7, 2.7), (style.WIDTH, 3.1)
"""The width and height, in inches, of a figure in a gallery and of one that stands alone."""
LETTER = 0.072
"""The width of a letter of a label, in inches."""


def looks(names: Iterable[str]) -> dict[str, Any]:
    """seaborn's arguments that give each name a colour and a marker."""
    names = list(names)
    colours = [*style.PALETTE[:-1], style.INK, *sns.color_palette("husl", len(names))]
    return {
        "palette": dict(zip(names, colours, strict=False)),
        "markers": dict(zip(names, style.markers(len(names)), strict=True)),
    }


def classifier_looks(results: StudyResults) -> dict[str, Any]:
    """By title, and the same in every figure. The best classifiers get the clearest colours."""
    titles = Names(results.run.study).classifiers
    best = set(lookup.champions(results)["classifier"].head(len(style.PALETTE)))
    return looks(titles[name] for name in sorted(titles, key=lambda name: name not in best))


def lines(
    table: pd.DataFrame, x: str, y: str, size: tuple[float, float] = SMALL, **options: Any
) -> Plot:
    """A line for each `name` in the table, through the means of rows that share an `x`."""
    figure, (axes,) = style.new_figure(width=size[0], height=size[1])
    plain = {"errorbar": None, "dashes": False, "markeredgewidth": 0, "err_kws": {"linewidth": 0}}
    options = plain | looks(table["name"].unique()) | options
    sns.lineplot(table.reset_index(), x=x, y=y, hue="name", style="name", ax=axes, **options)
    return figure, axes


def by_classifier(
    results: StudyResults, table: pd.DataFrame, x: str, y: str, **options: Any
) -> Plot:
    """A line for each `classifier` in the table."""
    names = table["classifier"].map(Names(results.run.study).classifiers)
    return lines(table.assign(name=names), x, y, **(classifier_looks(results) | options))


def training_and_test(results: StudyResults, table: pd.DataFrame, x: str) -> Plot:
    """The mean score of the folds, in the bands that `bands` describes."""
    names = {"test_score": "test rows", "train_score": "training rows"}
    whole = table[table.groupby(x)["test_score"].transform(lambda folds: folds.notna().all())]
    label = capital(Names(results.run.study).metric)
    folds = whole.rename(columns=names).melt(x, list(names.values()), "name", label)
    return lines(folds, x, label, errorbar=("pi", 100) if bands(results) else None, dashes=True)


def bands(results: StudyResults) -> str:
    """A sentence to append. Where folds lack a class, only accuracy scores each fold by itself."""
    study = results.run.study
    if study.metric != "accuracy" and lookup.models(results, study.protocol)["pooled"].any():
        return ""
    return " Bands reach from the worst fold to the best."


def dots(
    values: pd.DataFrame, low: pd.DataFrame | None = None, high: pd.DataFrame | None = None
) -> Plot:
    """A row of dots for each row of `values`, one for each column, on lines from low to high."""
    figure, (axes,) = style.new_figure(height=0.7 + len(values) * (0.2 + 0.07 * values.shape[1]))
    marks, look = _marks(values, low, high), looks(values.columns)
    axes.hlines(
        marks["y"], marks["low"], marks["high"], list(marks["name"].map(look["palette"].get))
    )
    sns.scatterplot(marks, x="x", y="y", hue="name", style="name", s=45, ax=axes, zorder=3, **look)
    axes.locator_params("x", nbins=5, steps=[1, 2, 5, 10])
    _name_rows(axes, values.index)
    return figure, axes


def bars(
    values: pd.DataFrame,
    texts: pd.DataFrame | None = None,
    low: pd.DataFrame | None = None,
    high: pd.DataFrame | None = None,
) -> Plot:
    """As `dots`, with bars. Each of `texts` stands at the end of its bar."""
    figure, (axes,) = style.new_figure(height=0.7 + len(values) * (0.08 + 0.16 * values.shape[1]))
    marks, palette = _marks(values, low, high), looks(values.columns)["palette"]
    options = {"orient": "y", "errorbar": None, "palette": palette, "saturation": 1, "dodge": True}
    sns.barplot(marks, x="x", y="row", hue="name", ax=axes, legend=values.shape[1] > 1, **options)
    axes.hlines(marks["y"], marks["low"], marks["high"], style.INK, linewidth=1)
    if texts is not None:
        ends = marks[["x", "high"]].max(axis="columns").fillna(0).clip(lower=0)
        for text, end, y in zip(texts.fillna("").to_numpy().flat, ends, marks["y"], strict=True):
            axes.annotate(text, (end, y), (3, 0), textcoords="offset points", va="center", size=8)
    axes.margins(x=0.12)
    _name_rows(axes, values.index)
    return figure, axes


def heatmap(values: pd.DataFrame, texts: pd.DataFrame, **shades: Any) -> Plot:
    """`texts` are written into the cells. `vmin` and `vmax` are the palest and darkest value."""
    rows = [style.two_lines(style.short(name, 36)) for name in values.index]
    headers = [style.wrapped(style.short(name, 40), 10) for name in values.columns]
    texts, margin = texts.fillna("–"), 0.4 + _width(rows)
    cell = np.clip((style.WIDTH - margin) / len(headers), _width(texts.to_numpy().flat), 0.9)
    height = 0.9 + len(rows) * np.clip(1.5 / len(rows), 0.26, 0.42)
    if upright := _width(headers) > 1.1 * cell:
        headers = [style.two_lines(style.short(name, 40)) for name in values.columns]
        height += _width(headers) - 0.3
    figure, (axes,) = style.new_figure(height=height, width=max(3.3, margin + cell * len(headers)))
    top = values.max(axis=None)
    options: dict[str, Any] = {"vmin": min(values.min(axis=None), top - 0.2), "vmax": top}
    options |= {"annot": texts, "fmt": "", "annot_kws": {"size": 8, "in_layout": False}}
    options |= {"cmap": "Blues", "cbar": False, "xticklabels": False, "yticklabels": False} | shades
    figure.set_visible(False)  # or seaborn paints the whole figure, only to measure its labels
    sns.heatmap(values.fillna(options["vmin"]), linewidths=0.4, ax=axes, **options)
    figure.set_visible(True)
    axes.set_xticks(np.arange(len(headers)) + 0.5, headers, size=8, rotation=90 if upright else 0)
    axes.set_yticks(np.arange(len(rows)) + 0.5, rows, linespacing=0.9)
    axes.tick_params(length=0, labeltop=True, labelbottom=False)
    axes.xaxis.set_label_position("top")
    axes.set(xlabel="", ylabel="")
    axes.grid(False)
    return figure, axes


def _marks(values: pd.DataFrame, *ends: pd.DataFrame | None) -> pd.DataFrame:
    """A row for each value, with its height `y` where seaborn sets bars side by side."""
    row, column = np.divmod(np.arange(values.size), values.shape[1])
    marks = pd.DataFrame({"row": row, "name": values.columns[column]})
    for key, table in zip(("x", "low", "high"), (values, *ends), strict=True):
        marks[key] = np.nan if table is None else table.to_numpy(float).ravel()
    return marks.assign(y=row + 0.8 * ((column + 0.5) / values.shape[1] - 0.5))


def _name_rows(axes: Axes, names: pd.Index) -> None:
    style.label_rows(axes, names)
    axes.grid(False, axis="y")
    axes.set_yticks(np.arange(len(names) - 1) + 0.5, minor=True)
    axes.grid(True, "minor", "y")
    axes.tick_params("y", which="minor", length=0)


def _width(labels: Iterable[str]) -> float:
    return LETTER * max(len(line) for label in labels for line in label.split("\n"))
