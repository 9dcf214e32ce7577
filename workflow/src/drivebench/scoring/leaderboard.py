"""One row per cell: its scores, how sure they are, and how it stands against the leader."""

from typing import Any

import numpy as np
import pandas as pd

from drivebench.core.recipe import Cell
from drivebench.records.outcome import CellResult
from drivebench.records.results import CELL
from drivebench.scoring.contest import TESTS, Contest
from drivebench.scoring.detection import DetectorContest
from drivebench.scoring.measures import METRICS, is_pooled
from drivebench.scoring.probabilities import PROBABILITY_METRICS, pooled_auc

TIMES = ["fit_seconds", "predict_seconds", "select_seconds", "tune_seconds"]
_MEANS = ["train_accuracy", "n_features", *TIMES, "model_bytes"]
_COLUMNS = [
    *CELL,
    *("status", "cause", "folds", "folds_ok", "folds_unconverged", "pooled"),
    *(name + part for name in METRICS for part in ("", "_std", "_low", "_high")),
    *_MEANS,
    *("engine", "rank", "verdict"),
    *TESTS,
    *PROBABILITY_METRICS,
]


def describe(
    cell: Cell, result: CellResult, folds: list[dict[str, Any]], counts: np.ndarray | None
) -> dict[str, Any]:
    """A cell with a failed fold has no score: a mean of the others would flatter it."""
    outcome = result.failure or result.folds[0]
    row: dict[str, Any] = cell._asdict() | {
        "status": outcome.status,
        "cause": outcome.cause,
        "folds": len(folds),
        "folds_ok": sum(fold.status == "ok" for fold in result.folds),
        "folds_unconverged": sum(fold.converged is False for fold in result.folds),
        "pooled": not result.failure and counts is not None and is_pooled(counts),
        "engine": "+".join(sorted({fold.engine for fold in result.folds if fold.engine})),
    }
    for name in (*_MEANS, *PROBABILITY_METRICS):
        row[name] = np.array([fold.get(name) for fold in folds], float).mean()
    if result.failure or counts is None:
        return row
    if row["pooled"]:
        row["roc_auc"] = pooled_auc(result)
    for name in METRICS:
        values = np.array([fold[name] for fold in folds])
        row[f"{name}_std"] = values.std(ddof=1) if len(values) > 1 else np.nan
    return row


def leaderboard(
    rows: dict[Cell, dict[str, Any]], contests: dict[str, Contest | DetectorContest]
) -> pd.DataFrame:
    """Protocol by protocol: the cells with a rank, then those that failed."""
    ordered = []
    for protocol, contest in contests.items():
        standings = contest.standings()
        ordered += [rows[cell] | standing for cell, standing in standings.items()]
        ordered += [rows[c] for c in rows if c.protocol == protocol and c not in standings]
    board = pd.DataFrame(ordered)
    board = board.reindex(columns=list(dict.fromkeys([*_COLUMNS, *board])))
    picks = [cell for contest in contests.values() for cell in contest.best_first()[:1]]
    board["recommended"] = [Cell(*cell) in picks for cell in board[CELL].to_numpy()]
    return board.astype({"rank": "Int64", "verdict": "str", "cause": "str"})
