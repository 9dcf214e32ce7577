"""The look that all figures share. Draw and save inside `theme()`."""

import textwrap
import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any, Literal

import matplotlib as mpl
import seaborn as sns
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.font_manager import fontManager
from matplotlib.rcsetup import cycler
from matplotlib.ticker import LogLocator, MaxNLocator, NullFormatter, StrMethodFormatter

WIDTH = 7.6
"""Inches. A figure this wide fills the page's column."""
BLUE, ORANGE, GREEN, RED, PURPLE, SKY, YELLOW = PALETTE = [
    "#0072b2",
    "#e69f00",
    "#009e73",
    "#d55e00",
    "#cc79a7",
    "#56b4e9",
    "#f0e442",
]
"""Okabe and Ito's colours, which stay apart under the common kinds of colour blindness."""
INK, GREY = "#1f2933", "#7b8794"
SEQUENTIAL = "Blues"
MARKERS = ["o", "s", "^", "D", "v", "P", "X", "*", "<", ">", "p"]

_WIDE_FONTS = [
    "Noto Sans CJK JP",
    "Noto Sans CJK SC",
    "Arial Unicode MS",
    "Microsoft YaHei",
    "Noto Sans Devanagari",
    "Noto Sans Thai",
]


@contextmanager
def theme() -> Iterator[None]:
    """Text is never read as mathematics, and stays text in SVG, where any script can be shown."""
    installed = set(fontManager.get_font_names())
    settings = {
        **sns.axes_style("whitegrid"),
        **sns.plotting_context("paper", font_scale=1.1),
        "font.family": ["DejaVu Sans", *filter(installed.__contains__, _WIDE_FONTS), "sans-serif"],
        "font.sans-serif": ["DejaVu Sans", "Verdana"],
        "text.parse_math": False,
        "text.color": INK,
        "svg.fonttype": "none",
        "svg.hashsalt": "drivebench",
        "axes.prop_cycle": cycler(color=PALETTE),
        "axes.spines.top": False,
        "axes.spines.right": False,
        "axes.axisbelow": True,
        "grid.color": "#e4e7eb",
        "legend.frameon": False,
    }
    with mpl.rc_context(settings), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from font")
        yield


def new_figure(
    rows: int = 1, columns: int = 1, *, height: float = 3.6, width: float = WIDTH, **options: Any
) -> tuple[Figure, list[Axes]]:
    """A figure that pyplot does not hold on to, and its panels row by row."""
    figure = Figure(figsize=(width, height), layout="constrained")
    FigureCanvasAgg(figure)
    return figure, list(figure.subplots(rows, columns, squeeze=False, **options).flat)


def colours(count: int) -> list[Any]:
    """Beyond seven, colours differ in lightness only: tell them apart by marker or label too."""
    return PALETTE[:count] if count <= len(PALETTE) else list(sns.color_palette("viridis", count))


def markers(count: int) -> list[str]:
    return [MARKERS[number % len(MARKERS)] for number in range(count)]


def short(text: object, most: int = 28) -> str:
    """A user's text, made fit for a tick or a legend. The end is kept, as names differ there."""
    line = "".join(letter if letter.isprintable() else " " for letter in str(text))
    if len(line) > most:
        line = f"{line[: most - most // 3 - 1]}…{line[-(most // 3) :]}"
    # A legend leaves out labels that start with an underscore.
    return f" {line}" if line.startswith("_") else line


def wrapped(text: str, width: int) -> str:
    return textwrap.fill(text, width, break_long_words=False, break_on_hyphens=False)


def label_rows(axes: Axes, labels: Iterable[object], most: int = 44) -> None:
    """Name the rows drawn at y = 0, 1, ..., from the top down."""
    names = [short(label, most) for label in labels]
    axes.set_yticks(range(len(names)), names)
    axes.set(ylim=(len(names) - 0.5, -0.5), ylabel="")


def log_axis(axes: Axes, which: Literal["x", "y"]) -> None:
    """A logarithmic axis with plain numbers. matplotlib's own labels need mathematical text."""
    axes.set(**{f"{which}scale": "log"})
    axis = axes.xaxis if which == "x" else axes.yaxis
    low, high = sorted(axis.get_view_interval())
    decades = LogLocator(subs=(1, 2, 5) if high < 100 * low else (1,))
    axis.set_major_locator(MaxNLocator(3) if high < 6 * low else decades)
    axis.set_major_formatter(StrMethodFormatter("{x:,g}"))
    axis.set_minor_formatter(NullFormatter())
