"""A tree's accuracy against its depth limit, or against pruning."""

import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from drivebench.page.curves import accuracy_lines
from drivebench.page.style import legend_below, log_axis


def pruning(rows: pd.DataFrame, setting: str) -> Figure:
    figure, axes = accuracy_lines(rows, "value")
    if setting == "max_depth":
        axes.xaxis.set_major_locator(MaxNLocator(6, integer=True))
        axes.set_xlabel("Depth limit (max_depth)")
    else:
        log_axis(axes, "x")
        axes.set_xlabel("Pruning (ccp_alpha)")
    leaves = rows.groupby("value")["leaves"].mean()
    shown = leaves.iloc[:: -(-len(leaves) // 5)]
    above = axes.secondary_xaxis("top")
    above.set_ticks(shown.index, [f"{count:,.0f}" for count in shown])
    above.minorticks_off()
    above.set_xlabel("Leaves")
    legend_below(figure)
    return figure
