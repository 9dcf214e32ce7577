"""Pictures of one decision tree, from its table of nodes."""

import textwrap

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from drivebench.page.style import BLUE, GREY, INK, RED, log_axis, new_figure, short
from drivebench.report.figures.fit_curves import accuracy_lines

MOST_BOXES = 10
"""The drawing shows a fourth level of questions if it then has no more rows than this."""


def top_depth(nodes: pd.DataFrame) -> int:
    """The depth down to which the drawing goes."""
    top = nodes[nodes["depth"] <= 4]
    ends = (~top["node"].isin(top["parent"])).sum()
    return int(min(4 if ends <= MOST_BOXES else 3, nodes["depth"].max()))


def top_levels(nodes: pd.DataFrame) -> Figure:
    """From left to right, where long names have room."""
    depth = top_depth(nodes)
    top = _placed(nodes[nodes["depth"] <= depth])
    leaves = _leaves_below(nodes)
    figure, (axes,) = new_figure(height=0.3 + 0.72 * (top["across"].max() + 1))
    axes.set(xlim=(-0.5, depth + 0.5), ylim=(top["across"].max() + 0.5, -0.5))
    axes.set_axis_off()
    letters = 19 if depth == 4 else 26
    for node in top.itertuples():
        is_leaf = pd.isna(node.question)
        goes_on = node.depth == depth and not is_leaf
        rows = f"{node.rows:,} row{'s' * (node.rows != 1)}"
        if is_leaf:
            lines = [f"→ {short(node.prediction, letters - 2)}", f"{rows}, {node.share:.0%} right"]
        elif goes_on:
            lines = [f"… {leaves[node.Index]:,} more leaves", rows]
        else:
            question = _question(node.question, letters)
            lines = [*question, f"{rows}, {node.criterion} {node.impurity:.3f}"]
        face = "#d9f0e8" if is_leaf else "white" if goes_on else "#e1eff8"
        box = {"boxstyle": "round,pad=0.4", "facecolor": face, "edgecolor": GREY}
        text, size = "\n".join(lines), 7 if depth == 4 else 8
        axes.text(node.depth, node.across, text, ha="center", va="center", size=size, bbox=box)
        if node.depth:
            _branch(axes, node.depth, top["across"][node.parent], node.across, node.branch)
    return figure


def _question(text: str, letters: int) -> list[str]:
    """A long name is shortened, and a threshold never."""
    name, sign, threshold = text.rpartition(" <= ")
    if not sign:
        return textwrap.wrap(short(f"{text}?", 3 * letters - 10), letters)
    ending = f"≤ {threshold}?".replace(" ", "\N{NO-BREAK SPACE}")
    return textwrap.wrap(f"{short(name, 2 * letters - 4)} {ending}", max(letters, len(ending)))


def _branch(axes: Axes, depth: int, start: float, end: float, answer: str) -> None:
    axes.plot([depth - 1, depth - 1, depth], [start, end, end], color=GREY, lw=1, zorder=1)
    axes.annotate(
        answer,
        (depth - 1, end),
        xytext=(-4, 0),
        textcoords="offset points",
        ha="right",
        va="center",
        fontsize=8,
    )


def whole_tree(nodes: pd.DataFrame) -> Figure:
    """Every branch, with no room for a word."""
    placed = _placed(nodes)
    below = placed[placed["depth"] > 0]
    start = placed["across"].loc[below["parent"]].to_numpy()
    corners = [(start, below["depth"] - 1), (below["across"], below["depth"] - 1)]
    lines = np.transpose([*corners, (below["across"], below["depth"])], (2, 0, 1))
    drawn = (below["depth"] <= top_depth(nodes)).to_numpy()
    figure, (axes,) = new_figure(height=3.4)
    for part, colour, width, label in (
        (drawn, RED, 1.4, "drawn above"),
        (~drawn, BLUE, 0.5, "the rest"),
    ):
        style = {"colors": colour, "linewidths": width, "rasterized": part.sum() > 3000}
        axes.add_collection(LineCollection(list(lines[part]), label=label, **style))
    axes.autoscale()
    axes.invert_yaxis()
    axes.yaxis.set_major_locator(MaxNLocator(integer=True))
    axes.set(xlabel="Leaves, side by side", ylabel="Depth")
    axes.grid(False)
    figure.legend(loc="outside upper center", ncols=2)
    return figure


def pruning(table: pd.DataFrame) -> Figure:
    figure, (by_depth, by_alpha) = new_figure(1, 2, height=3.3, sharey=True)
    accuracy_lines(by_depth, table[table["setting"] == "max_depth"], "value")
    by_depth.xaxis.set_major_locator(MaxNLocator(integer=True))
    by_depth.set(xlabel="Depth limit (max_depth)", ylabel="Accuracy")
    pruned = table[table["setting"] == "ccp_alpha"]
    accuracy_lines(by_alpha, pruned, "value")
    log_axis(by_alpha, "x")
    by_alpha.set(xlabel="Pruning (ccp_alpha)")
    for axes, rows in ((by_depth, table[table["setting"] == "max_depth"]), (by_alpha, pruned)):
        leaves = rows.groupby("value")["leaves"].mean()
        shown = leaves.iloc[:: -(-len(leaves) // 6)]
        above = axes.secondary_xaxis("top")
        above.set_ticks(shown.index, [f"{count:,.0f}" for count in shown], color=INK)
        above.minorticks_off()
        above.set_xlabel("Leaves")
    figure.legend(*by_depth.get_legend_handles_labels(), loc="outside lower center", ncols=2)
    return figure


def _placed(nodes: pd.DataFrame) -> pd.DataFrame:
    """With `across`: the last nodes stand side by side, and each parent between its children."""
    nodes = nodes.set_index("node")
    last = ~nodes.index.isin(nodes["parent"])
    across = pd.Series(np.where(last, last.cumsum() - 1, np.nan), nodes.index)
    for depth in range(nodes["depth"].max(), 0, -1):
        level = nodes["depth"] == depth
        across.update(across[level].groupby(nodes["parent"][level]).mean())
    return nodes.assign(across=across)


def _leaves_below(nodes: pd.DataFrame) -> dict[int, int]:
    leaves = dict(zip(nodes["node"], nodes["question"].isna().astype(int), strict=True))
    for node, parent in nodes[["node", "parent"]].to_numpy()[:0:-1]:
        leaves[parent] += leaves[node]
    return leaves
