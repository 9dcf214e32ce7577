"""A table's columns, and how those that many tables share are written."""

from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import pandas as pd

from drivebench.core.words import MISSING, STATUS, span, spread
from drivebench.scoring.names import Names

UNCONVERGED = "†"


def _plain(value: Any) -> str:
    if isinstance(value, float):
        return f"{value:z.3f}"
    return f"{value:,}" if isinstance(value, int) else str(value)


@dataclass(frozen=True)
class Shown:
    """A table's column, and how the page shows it. The values still decide the sorting."""

    values: Collection[Any]
    form: str | Callable[[Any], str] | Collection[str] = _plain
    """A template such as `{:.1%}`, a function of each value, or else the text of each row."""

    @cached_property
    def texts(self) -> pd.Series:
        form = self.form.format if isinstance(self.form, str) else self.form
        if callable(form):
            form = pd.Series(self.values).astype(object).map(form, "ignore")
        return pd.Series(list(form), dtype="str").fillna(MISSING)


Columns = dict[str, Collection[Any] | Shown]
"""By header, all in one order. Floats that are not `Shown` get three decimals."""


def score_texts(board: pd.DataFrame, texts: Iterable[str]) -> pd.Series:
    """A text for each row of a leaderboard, marked if unconverged. A failure says so instead."""
    shown = pd.Series(list(texts), board.index, dtype="str")
    shown = shown.mask(board["folds_unconverged"] > 0, shown + f" {UNCONVERGED}")
    return shown.where(board["status"] == "ok", board["status"].map(STATUS))


def spread_texts(board: pd.DataFrame, metric: str) -> pd.Series:
    return score_texts(board, map(spread, board[metric], board[f"{metric}_std"]))


def cell_columns(table: pd.DataFrame, names: Names) -> Columns:
    return {"Model": names.models(table), "Protocol": table["protocol"].map(names.protocols)}


def intervals(table: pd.DataFrame, column: str) -> Shown:
    low, high = table[f"{column}_low"], table[f"{column}_high"]
    return Shown(low, list(map(span, low, high)))


def footnote(board: pd.DataFrame) -> str:
    """What the mark of `score_texts` means, to append to a caption."""
    marked = board["folds_unconverged"].any()
    return f" {UNCONVERGED} Did not converge in at least one fold." if marked else ""
