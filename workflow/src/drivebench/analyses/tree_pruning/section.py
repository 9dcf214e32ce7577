"""What a decision tree loses when it is made smaller."""

from collections.abc import Iterator

import pandas as pd

from drivebench.core import words
from drivebench.records.results import StudyResults
from drivebench.report.parts.analysed import absences, by_model
from drivebench.report.parts.blocks import Block, Figure, Gallery, Paragraph
from drivebench.report.parts.plots import bands, training_and_test
from drivebench.report.parts.style import Drawing, log_axis
from drivebench.scoring.names import Names, capital

TITLE = "Depth and pruning of the tree"
ORDER = 625


def blocks(results: StudyResults) -> Iterator[Block]:
    names = Names(results.run.study)
    yield from absences(results, "tree_pruning", "the classifier tree, without multiclass")
    for cell, table in by_model(results, "tree_pruning"):
        yield Paragraph(_summary(table, results.run.study.metric), f"{names.model(cell)}.")
        caption = f"{capital(names.metric)} of smaller trees, {names.under(cell.protocol)}."
        caption += bands(results)
        figures = []
        for name, rows in table.groupby("setting", sort=False):
            figure, alt = pruning(results, rows, name), f"Training and test scores against {name}."
            figures.append(Figure(f"tree-{name}-{cell.classifier}", figure, alt, caption))
        yield Gallery(figures)


def _summary(table: pd.DataFrame, metric: str) -> str:
    means = table.groupby(["setting", "value"])[["leaves", "test_score"]].mean()
    means = means.reset_index().sort_values("leaves", kind="stable")
    full = means.iloc[-1]
    small = means[means["test_score"] >= full["test_score"] - 0.01].iloc[0]
    text = f"The full tree has {full['leaves']:,.0f} leaves in an average fold and scores "
    text += f"{words.score(full['test_score'], metric)}."
    if small["leaves"] < full["leaves"]:
        text += (
            f" The smallest tree that loses at most {words.margin(0.01, metric)} has "
            f"{small['leaves']:,.0f} ({small['setting']} {small['value']:g}) and scores "
            f"{words.score(small['test_score'], metric)}. That choice looked at the test rows, so "
            "its score is optimistic; nested tuning gives a fair one."
        )
    return text


def pruning(results: StudyResults, rows: pd.DataFrame, setting: str) -> Drawing:
    figure, axes = training_and_test(results, rows, "value")
    if setting == "max_depth":
        axes.locator_params("x", nbins=6, integer=True)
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
    return figure
