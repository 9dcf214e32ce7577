"""What fewer features cost in accuracy, and save in time."""

import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from drivebench.page import style


def training_times(sets: pd.DataFrame, heading: str) -> Figure:
    """`sets` has `title, accuracy, fit_seconds, select_seconds, ratio, published_ratio`."""
    compared = bool(sets["published_ratio"].notna().any() and sets["ratio"].notna().any())
    figure, panels = style.new_figure(1, 2 + compared, height=1.3 + 0.48 * len(sets), sharey=True)
    rows = np.arange(len(sets))
    for axes, column, title, colour in [
        (panels[0], "fit_seconds", heading, style.BLUE),
        (panels[-1], "select_seconds", "Choosing the features", style.GREY),
    ]:
        look = {"color": colour, "saturation": 1, "width": 0.6, "errorbar": None}
        sns.barplot(x=sets[column].to_numpy(), y=rows, orient="y", ax=axes, **look)
        _finish(axes, title, "CPU seconds per fold", "{:.3g}")
    if compared:
        ratios = panels[1]
        ratios.barh(rows - 0.18, sets["ratio"], 0.36, color=style.BLUE, label="ours")
        theirs = sets["published_ratio"]
        ratios.barh(rows + 0.18, theirs, 0.36, color=style.ORANGE, hatch="///", label="published")
        _finish(ratios, "Training, relative", "All features = 1", "{:.2f}")
        figure.legend(loc="outside lower center", ncols=2)
    labels = [
        f"{style.short(each.title)}\naccuracy {each.accuracy:.3f}" for each in sets.itertuples()
    ]
    panels[0].set_yticks(rows, labels)
    panels[0].set(ylim=(len(sets) - 0.5, -0.5), ylabel="")
    return figure


def _finish(axes: Axes, title: str, unit: str, number: str) -> None:
    for bars in axes.containers:
        axes.bar_label(bars, fmt=number, padding=2, size=8.5)  # type: ignore[arg-type]
    axes.set_title(title, loc="left", weight="bold", size=9.5)
    axes.set(xlabel=unit, xlim=(0, axes.get_xlim()[1] * 1.22))
    axes.xaxis.set_major_locator(MaxNLocator(3))
    axes.grid(False, axis="y")


def score_by_count(
    folds: pd.DataFrame, metric: str, full: tuple[str, float], enough: int | None
) -> Figure:
    """`folds` has `features, score`, once for each fold. `full` names the score to match."""
    figure, (axes,) = style.new_figure(height=3.5, width=6.8)
    look = {"marker": "o", "color": style.BLUE, "label": "mean, and range of the folds"}
    sns.lineplot(folds, x="features", y="score", errorbar=("pi", 100), ax=axes, **look)
    axes.axhline(full[1], color=style.INK, linestyle=":", label=full[0])
    if enough is not None:
        axes.axvline(
            enough, color=style.RED, linestyle="--", label=f"smallest set as good: {enough}"
        )
    axes.set(xlabel="Features kept", ylabel=metric, xlim=(0, None))
    axes.xaxis.set_major_locator(MaxNLocator(integer=True, steps=[1, 2, 5, 10]))
    axes.legend(loc="lower right", frameon=True, edgecolor="none")
    return figure
