"""Finding a cell's rows in the result tables."""

import pandas as pd

from drivebench.catalog.classifiers import BASELINE
from drivebench.formats.recipe import Cell
from drivebench.formats.results import CELL, StudyResults

MODEL = CELL[1:]
"""The columns that name a model, whatever the protocol."""


def cell_of(row: pd.Series) -> Cell:
    return Cell(*row[CELL])


def rows_of(table: pd.DataFrame, cell: Cell) -> pd.DataFrame:
    return table[(table[CELL] == list(cell)).all(axis="columns")]


def standing(results: StudyResults, cell: Cell) -> pd.Series | None:
    """A cell's row of the leaderboard, if it ran and has a score."""
    rows = rows_of(results.leaderboard, cell).query("status == 'ok'")
    return rows.iloc[0] if len(rows) else None


def ranked(results: StudyResults, protocol: str | None = None) -> pd.DataFrame:
    """The models with a score, best first, without the baseline. By default the deciding ones."""
    board = results.leaderboard
    wanted = board["protocol"] == (protocol or results.run.study.protocol)
    return board[wanted & (board["status"] == "ok") & (board["classifier"] != BASELINE)]


def baseline(results: StudyResults, protocol: str) -> pd.Series | None:
    board = results.leaderboard.query("status == 'ok'")
    rows = board[(board["protocol"] == protocol) & (board["classifier"] == BASELINE)]
    return rows.iloc[0] if len(rows) else None


def protocols(results: StudyResults) -> list[str]:
    """In the order in which they are shown side by side: shuffled first."""
    return sorted(results.run.study.splits, key=lambda name: name != "shuffled")
