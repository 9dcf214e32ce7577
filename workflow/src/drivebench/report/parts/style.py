"""The look that all figures share. Draw and save inside `theme()`."""

import textwrap
from collections.abc import Iterable
from contextlib import AbstractContextManager
from typing import Any, Literal

import matplotlib as mpl
import numpy as np
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.rcsetup import cycler
from matplotlib.ticker import LogLocator, MaxNLocator, NullLocator, StrMethodFormatter

from drivebench.core.words import printable

Drawing = Figure
"""matplotlib's figure, by a name that the block `Figure` does not have."""
WIDTH = 4.8
"""Inches. Text of 8 points can still be read when a phone shows a figure this wide."""
BLUE, ORANGE, RED = "#0072b2", "#e69f00", "#d55e00"
PALETTE = [BLUE, ORANGE, "#009e73", RED, "#cc79a7", "#56b4e9", "#f0e442"]
"""Okabe and Ito's colours, which stay apart under the common kinds of colour blindness."""
INK, GREY = "#1f2933", "#7b8794"
MARKERS = ["o", "s", "^", "D", "v", "P", "X", "*", "<", ">", "p"]

_THEME: dict[Any, Any] = {
    "font.family": ["DejaVu Sans", "sans-serif"],
    "font.sans-serif": ["DejaVu Sans", "Verdana"],
    "font.size": 9,
    **dict.fromkeys(["xtick.labelsize", "ytick.labelsize", "legend.fontsize"], 8.5),
    **dict.fromkeys(["text.color", "axes.labelcolor", "xtick.color", "ytick.color"], INK),
    **dict.fromkeys(["axes.spines.top", "axes.spines.right", "xtick.bottom", "ytick.left"], False),
    "text.parse_math": False,
    "text.hinting": "no_hinting",  # it costs time, and does not show at our resolution
    "svg.fonttype": "none",
    "svg.hashsalt": "drivebench",
    "axes.prop_cycle": cycler(color=PALETTE),
    "axes.edgecolor": "#cbd2d9",
    "axes.axisbelow": True,
    "axes.grid": True,
    "axes.titlesize": 9.5,
    "figure.titlesize": 9.5,
    "figure.titleweight": "bold",
    "axes.titley": 1.0,  # or each layout measures the axes again to place the title
    "grid.color": "#e4e7eb",
    "lines.linewidth": 1.3,
    "lines.markersize": 5,
    "legend.frameon": False,
    "legend.columnspacing": 1.0,
    "legend.handlelength": 1.5,
    "legend.handletextpad": 0.4,
}


def theme() -> AbstractContextManager[None]:
    """Text is never read as mathematics, and stays text in SVG, where any script can be shown."""
    return mpl.rc_context(_THEME)


def new_figure(
    rows: int = 1, columns: int = 1, *, height: float = 3.2, width: float = WIDTH, **options: Any
) -> tuple[Figure, list[Axes]]:
    """A figure that pyplot does not hold on to, and its panels row by row."""
    figure = Figure(figsize=(width, height), layout="constrained")
    FigureCanvasAgg(figure)
    return figure, list(figure.subplots(rows, columns, squeeze=False, **options).flat)


def colours(count: int) -> list[Any]:
    """Beyond seven, colours differ in lightness only: tell them apart by marker or label too."""
    if count <= len(PALETTE):
        return PALETTE[:count]
    return list(map(tuple, mpl.colormaps["viridis"](np.linspace(0, 0.95, count))))


def markers(count: int) -> list[str]:
    return [MARKERS[number % len(MARKERS)] for number in range(count)]


def short(text: object, most: int = 28) -> str:
    """A user's text, made fit for a tick or a legend. The end is kept, as names differ there."""
    line = printable(text)
    if len(line) > most:
        line = f"{line[: most - most // 3 - 1]}…{line[-(most // 3) :]}"
    # A legend leaves out labels that start with an underscore.
    return f" {line}" if line.startswith("_") else line


def wrapped(text: str, width: int) -> str:
    return textwrap.fill(text, width, break_long_words=False, break_on_hyphens=False)


def two_lines(text: str, width: int = 22) -> str:
    """A long text is broken once, near its middle, and after a comma if one is close."""
    spaces = [place for place, letter in enumerate(text) if letter == " " and place]
    if len(text) <= width or not spaces:
        return text
    middle = len(text) / 2
    place = min(spaces, key=lambda at: abs(at - middle) - (7 if text[at - 1] == "," else 0))
    return f"{text[:place]}\n{text[place + 1 :]}"


def legend_below(figure: Figure) -> None:
    """Names all that was drawn with a label, in as many columns as fit. The page calls this."""
    handles, labels = figure.axes[0].get_legend_handles_labels()
    entries = dict(zip(labels, handles, strict=True))
    figure.axes[0].legend_ = None  # seaborn's own
    labels = [short(label, 40) for label in entries]
    if not labels:
        return
    lengths, room = [len(label) + 5 for label in labels], 15 * figure.get_figwidth()
    columns = len(lengths) if sum(lengths) <= room else max(1, int(room // max(lengths)))
    figure.set_figheight(figure.get_figheight() + 0.19 * np.ceil(len(lengths) / columns))
    figure.legend(entries.values(), labels, loc="outside lower center", ncols=columns)


def label_rows(axes: Axes, labels: Iterable[object], most: int = 44) -> None:
    """Name the rows drawn at y = 0, 1, ..., from the top down."""
    names = [two_lines(short(label, most)) for label in labels]
    axes.set_yticks(range(len(names)), names, linespacing=1)
    axes.set(ylim=(len(names) - 0.5, -0.5), ylabel="")


def log_axis(axes: Axes, which: Literal["x", "y"]) -> None:
    """A logarithmic axis with plain numbers. matplotlib's own labels need mathematical text."""
    axes.set(**{f"{which}scale": "log"})
    axis = axes.xaxis if which == "x" else axes.yaxis
    low, high = sorted(axis.get_view_interval())
    decades = LogLocator(subs=(1, 2, 5) if high < 100 * low else (1,))
    axis.set_major_locator(MaxNLocator(3) if high < 6 * low else decades)
    axis.set_major_formatter(StrMethodFormatter("{x:,g}"))
    axis.set_minor_locator(NullLocator())
