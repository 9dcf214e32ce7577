"""The recall of each class in each group, and each group's score."""

from collections.abc import Iterator

import pandas as pd

from drivebench.core import words
from drivebench.core.recipe import Cell
from drivebench.records.results import StudyResults
from drivebench.report.by_group import ByGroup, levels
from drivebench.report.parts import plots, style
from drivebench.report.parts.blocks import Block, Figure, Heading, Paragraph, Table
from drivebench.report.parts.columns import Shown
from drivebench.scoring import caveats, lookup
from drivebench.scoring.names import Names, capital

TITLE = "Where the mistakes are"
ORDER = 102
MOST_GROUPS, MOST_MODELS, MOST_CLASSES = 24, 6, 16
MOST_WITH_COUNTS = 5
"""With more classes than this, the figure has no room for counts, and only the table has them."""


def blocks(results: StudyResults) -> Iterator[Block]:
    study = results.run.study
    for number, level in enumerate(levels(results)):
        own = "grouped" if level == results.run.info.group else f"by_{level}"
        best = lookup.champions(results, own if own in study.splits else study.protocol)
        cells = [lookup.cell_of(row) for _, row in best.head(MOST_MODELS).iterrows()]
        if cells:
            name = f"groups-{number + 1}" if number else "groups"
            yield Heading(f"In each {level}")
            yield from _recall(results, cells[0], level, f"{name}-recall")
            yield from _scores(results, cells, level, name)


def _recall(results: StudyResults, cell: Cell, level: str, name: str) -> Iterator[Block]:
    names, info, counted = Names(results.run.study), results.run.info, ByGroup(results, cell, level)
    table, summary = counted.recall(), counted.most_missed()
    under = names.under(cell.protocol)
    if "decisions_without_rule" in results.tables:
        under += " and without the cost rule"
    yield Paragraph(f"This counts the answers of {names.phrase(cell)}, {under}. {summary}")

    missed = table.groupby("group", sort=False)["missed"].sum()
    groups = missed.sort_values(ascending=False, kind="stable").index[:MOST_GROUPS]
    worst = table.loc[table["group"].isin(groups), "truth"].unique()[:MOST_CLASSES]
    classes = [label for label in info.classes if label in worst]
    if len(classes) <= MOST_WITH_COUNTS:
        texts = table["recognised"].astype(str) + " of " + table["rows"].astype(str)
        title = "Rows recognised"
        caption = f"How many rows of each class were recognised in each {level}."
    else:
        texts = table["recall"].map(words.whole_percent)
        title = "Recall (%)"
        caption = f"The percentage of each class that was recognised in each {level}."
    grid = table.assign(text=texts).pivot(index="group", columns="truth")
    recall, texts = (grid[part].loc[groups, classes] for part in ("recall", "text"))
    figure, axes = plots.heatmap(1 - recall.astype(float), texts, vmin=0, vmax=1, cmap="Oranges")
    axes.set(xlabel="True class", ylabel=style.short(level))
    figure.suptitle(caveats.marked(results, title))
    caption += " The darker a cell, the larger the share that was not."
    if recall.isna().any(axis=None):
        caption += " A dash means that the class was not tested there."
    if recall.count().sum() < len(table):
        caption += " The figure shows only the worst, and the table has all."
    missing = "Missed, of the weakest class" if counted.healthy is None else "Called healthy"
    headers = [capital(level), "True class", "Rows tested", "Recognised", "Recall", missing]
    note = f"The recall of each class in each {level}, with its counts."
    columns = dict(table.set_axis(headers, axis="columns"))
    same = Table(name, columns | {"Recall": Shown(table["recall"], words.score)}, note)
    yield Figure(name, figure, f"{note} {summary}", caption, same)


def _scores(results: StudyResults, cells: list[Cell], level: str, name: str) -> Iterator[Figure]:
    names, metric = Names(results.run.study), results.run.study.metric
    parts = {names.model(cell): ByGroup(results, cell, level).scores() for cell in cells}
    scores = pd.DataFrame(parts).sort_values(next(iter(parts)), kind="stable")
    if len(scores) < 2:
        return
    caption = (
        f"{capital(names.metric)} of each classifier's best model in each {level}, "
        f"{names.under(cells[0].protocol)}. The first model's lowest scores come first."
    )
    if metric != "accuracy":
        caption += f" Any {level} that holds a single class has no such score, and is left out."
    drawn = scores.head(MOST_GROUPS)
    which = f" These are {MOST_GROUPS} of {len(scores):,}." if len(drawn) < len(scores) else ""
    figure, axes = plots.heatmap(drawn, drawn.map(lambda score: words.score(score, metric)))
    axes.set_ylabel(style.short(level))
    figure.suptitle(caveats.marked(results, capital(names.metric)))
    table = Table(name, scores.reset_index(names=capital(level)), caption, most=60)
    yield Figure(name, figure, caption, caption + which, table)
