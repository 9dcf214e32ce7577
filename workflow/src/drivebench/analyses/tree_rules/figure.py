"""Pictures of one decision tree, from its table of nodes."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from drivebench.core.words import counted
from drivebench.report.parts.style import BLUE, GREY, RED, new_figure, short

MOST_ENDS = 10
"""The drawing shows a fourth level of questions if it then has no more ends than this."""


def top_depth(nodes: pd.DataFrame) -> int:
    """The depth down to which the drawing goes."""
    top = nodes[nodes["depth"] <= 4]
    ends = (~top["node"].isin(top["parent"])).sum()
    return int(min(4 if ends <= MOST_ENDS else 3, nodes["depth"].max()))


def top_levels(nodes: pd.DataFrame) -> Figure:
    """As an outline, with each answer indented below its question, where long names have room."""
    depth = top_depth(nodes)
    top, leaves = nodes[nodes["depth"] <= depth], _leaves_below(nodes)
    lines = {node: line for line, node in enumerate(top["node"])}
    figure, (axes,) = new_figure(height=0.1 + 0.42 * len(top))
    axes.set(xlim=(-0.2, 11), ylim=(len(top) - 0.5, -0.5))
    axes.set_axis_off()
    for line, node in enumerate(top.itertuples()):
        rows, face = counted(node.rows, "row"), "#e1eff8"
        if pd.isna(node.question):
            text = f"→ {short(node.prediction, 40)}\n{rows}, {node.share:.0%} right"
            face = "#d9f0e8"
        elif node.depth == depth:
            text, face = f"… {leaves[node.node]:,} more leaves\n{rows}", "white"
        else:
            text = f"{_question(node.question)}?\n{rows}, {node.criterion} {node.impurity:.3f}"
        box = {"boxstyle": "round,pad=0.3", "facecolor": face, "edgecolor": GREY}
        axes.text(node.depth, line, text, va="center", size=8, bbox=box)
        if node.depth:
            stem = node.depth - 0.85
            axes.plot([stem, stem, node.depth], [lines[node.parent], line, line], c=GREY, lw=1)
            axes.text(stem + 0.1, line - 0.05, node.branch, va="bottom", size=8)
    return figure


def _question(text: str) -> str:
    """A long name is shortened, and a threshold never."""
    name, sign, threshold = text.rpartition(" <= ")
    return f"{short(name, 32)} ≤ {threshold}" if sign else short(text, 48)


def whole_tree(nodes: pd.DataFrame) -> Figure:
    """Every branch, with no room for a word."""
    placed = _placed(nodes)
    below = placed[placed["depth"] > 0].join(placed["across"].rename("start"), on="parent")
    figure, (axes,) = new_figure(height=2.8)
    for is_rest, part in below.groupby(below["depth"] > top_depth(nodes)):
        colour, width, label = (BLUE, 0.5, "the rest") if is_rest else (RED, 1.4, "drawn above")
        look: dict[str, Any] = {"colors": colour, "lw": width, "rasterized": len(part) > 3000}
        axes.hlines(part["depth"] - 1, part["start"], part["across"], **look)
        axes.vlines(part["across"], part["depth"] - 1, part["depth"], label=label, **look)
    axes.invert_yaxis()
    axes.locator_params("y", integer=True)
    axes.set(xlabel="Leaves, side by side", ylabel="Depth")
    axes.grid(False)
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
