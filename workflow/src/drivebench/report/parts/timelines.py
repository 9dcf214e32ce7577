"""One machine's scores over time, against its threshold."""

from typing import Any

import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.dates import AutoDateLocator, ConciseDateFormatter

from drivebench.core.names import ONLY_MACHINE
from drivebench.report.parts import style
from drivebench.report.parts.blocks import Figure

MOST_POINTS = 1500


def timeline(machine: str, scored: pd.DataFrame, across: str, since: Any = None) -> Figure:
    """`scored` has `score` by time, and `faulty` if the truth is known. `since` is marked."""
    alarms, count = int((scored["score"] > 1).sum()), len(scored)
    caption = f"Scores above the threshold: {alarms:,} of {count:,}."
    if count > MOST_POINTS:
        scored = scored.iloc[np.linspace(0, count - 1, MOST_POINTS).astype(int)]
        caption += f" {MOST_POINTS:,} evenly spaced ones are drawn."
    marked = scored.get("faulty", scored["score"] > 1).to_numpy()
    names = ["healthy", "faulty"] if "faulty" in scored else ["no alarm", "alarm"]
    kinds, scores = np.where(marked, names[1], names[0]), scored["score"].clip(lower=0.01)
    figure, (axes,) = style.new_figure(height=2.4)
    looks = {
        "palette": dict(zip(names, [style.BLUE, style.RED], strict=True)),
        "markers": dict(zip(names, "o^", strict=True)),
        "s": 30 if count < 100 else 10,
    }
    sns.scatterplot(x=scored.index, y=scores, hue=kinds, style=kinds, linewidth=0, ax=axes, **looks)
    axes.axhline(1, color=style.INK, linestyle="--", linewidth=1, label="threshold")
    if since is not None:
        axes.axvline(since, color=style.RED, linewidth=1, label="stays above")
    style.log_axis(axes, "y")
    axes.set(xlabel=style.short(across, 60), ylabel="Score")
    if isinstance(scored.index, pd.DatetimeIndex):
        axes.xaxis.set_major_locator(ticks := AutoDateLocator(minticks=3, maxticks=6))
        axes.xaxis.set_major_formatter(ConciseDateFormatter(ticks))
    elif pd.api.types.is_integer_dtype(scored.index):
        axes.locator_params("x", nbins=6, integer=True)
    if machine != ONLY_MACHINE:
        figure.suptitle(style.short(machine, 40))
    return Figure(f"scores-{machine}", figure, f"The scores of {machine} in turn.", caption)
