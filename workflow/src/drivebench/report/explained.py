"""What the sections that explain models share."""

from collections.abc import Iterator

import pandas as pd

from drivebench.core.recipe import Cell
from drivebench.page.blocks import Figure, Note
from drivebench.page.lookup import ranked, standing
from drivebench.page.names import Names
from drivebench.records.results import CELL, StudyResults
from drivebench.report.analysed import failures
from drivebench.report.figures.regions import Panel, against_limit

OVERLAPPING = 0.99
"""A higher limit is too close to a perfect score to be worth a figure."""


def by_model(results: StudyResults, analysis: str) -> Iterator[tuple[Cell, pd.DataFrame]]:
    """Each model's rows of an analysis, if it ran."""
    if analysis in results.tables:
        for cell, rows in results.table(analysis).groupby(CELL, sort=False):
            yield Cell(*cell), rows


def nothing_to_show(results: StudyResults, analysis: str, needs: str) -> Iterator[Note]:
    """Why an analysis that was asked for is absent. A failure has a section of its own."""
    asked = analysis in results.run.config.analyses
    if asked and not any(by_model(results, analysis)) and failures(results, analysis).empty:
        yield Note(f"The analysis {analysis} has nothing to show: it needs {needs}.")


def region_panels(results: StudyResults) -> dict[Cell, Panel]:
    return {
        cell: (grid, row["accuracy"])
        for cell, grid in by_model(results, "decision_regions")
        if (row := standing(results, cell)) is not None
    }


def limit_figure(results: StudyResults) -> Iterator[Figure]:
    """Each model's error beside the Bayes error, if the classes overlap by a known amount."""
    info, board = results.run.info, ranked(results)
    if info.bayes_accuracy is None or info.bayes_accuracy > OVERLAPPING or board.empty:
        return
    board = board.assign(name=Names(results.run.study).models(board))
    yield Figure(
        f"bayes-limit-{info.name}",
        against_limit(board.sort_values("accuracy", ascending=False), info.bayes_accuracy),
        "Each model's error rate, beside a line at the Bayes error.",
        f"{info.title}: the classes overlap, so in the long run no classifier errs on fewer than "
        f"{1 - info.bayes_accuracy:.1%} of the rows. On a sample of {info.rows:,} rows a model can "
        "land on either side of that limit by chance. Lines are 95% intervals.",
    )
