"""The cells and analyses that failed or ran out of time."""

from collections.abc import Iterator

import pandas as pd

from drivebench.core import words
from drivebench.records.results import StudyResults
from drivebench.report.parts.analysed import failures
from drivebench.report.parts.blocks import Block, Paragraph, Preformatted, Table
from drivebench.report.parts.columns import Columns, cell_columns
from drivebench.scoring.names import Names

TITLE = "What did not finish"
ORDER = 105


def blocks(results: StudyResults) -> Iterator[Block]:
    if not results.has_failures():
        return
    names = Names(results.run.study)
    if len(cells := results.leaderboard.query("status != 'ok'")):
        done = [f"{row.folds_ok} of {row.folds}" for row in cells.itertuples()]
        caption = (
            "A cell is one model under one protocol. It has no score unless every fold finished, "
            "as the mean of the other folds could flatter it."
        )
        yield Table("failed-cells", _columns(cells, names, {"Folds finished": done}), caption)
    if len(jobs := failures(results)):
        columns = _columns(jobs, names, {"Analysis": jobs["analysis"]})
        yield Table("failed-analyses", columns, "Analyses without a result.")
    yield Paragraph("To try just these again, run this in the folder that holds the results:")
    yield Preformatted("drivebench retry")


def _columns(rows: pd.DataFrame, names: Names, more: Columns) -> Columns:
    status = rows["status"].map(words.STATUS)
    return cell_columns(rows, names) | more | {"Status": status, "Cause": rows["cause"]}
