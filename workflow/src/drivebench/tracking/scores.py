"""The numbers of each cell's run."""

import re
from collections import defaultdict
from typing import Any

import pandas as pd

from drivebench.core.plan import CellJob
from drivebench.core.recipe import Cell
from drivebench.records.results import CELL, StudyResults
from drivebench.scoring.measures import METRICS
from drivebench.scoring.probabilities import PROBABILITY_METRICS

SCORES = [*METRICS, *PROBABILITY_METRICS]
_ALARMS = "(missed|found|false_alarm)_share|(false_alarms|cost)_per_1000"
DERIVED = re.compile(
    rf"(expected_|blind_|recording_)+({'|'.join(SCORES)}|rows|{_ALARMS})(_low|_high)?"
    rf"|{_ALARMS}|rank"
)
"""Scores that a cell can gain and lose without being trained again. Other names are the user's."""
_OF_CELL = [
    *SCORES,
    *(f"{name}_{part}" for name in METRICS for part in ("std", "low", "high")),
    *("train_accuracy", "n_features", "model_bytes", "folds_ok", "folds_unconverged"),
    *("fit_seconds", "predict_seconds", "select_seconds", "tune_seconds"),
]
_PREFIXES = {"blind_scores": "blind_", "decisions": "", "recording_decisions": "recording_"}
Steps = dict[int, float]
"""A metric's value at each step. MLflow's tables show the last."""


def by_cell(results: StudyResults, table: str) -> dict[Any, pd.DataFrame]:
    return dict(iter(results.table(table).groupby(CELL))) if table in results.tables else {}


def derived_scores(results: StudyResults) -> dict[Cell, dict[str, Any]]:
    """Each cell's scores from the tables beside the leaderboard."""
    scores: dict[Cell, dict[str, Any]] = defaultdict(dict)
    for table, prefix in _PREFIXES.items():
        for cell, rows in by_cell(results, table).items():
            scores[cell] |= rows.select_dtypes("number").iloc[0].add_prefix(prefix).to_dict()
    for cell, rows in by_cell(results, "recordings").items():
        scores[cell]["recording_accuracy"] = (rows["truth"] == rows["prediction"]).mean()
    for cell, rows in by_cell(results, "choice").items():
        for row in rows.to_dict("records"):
            name = f"expected_{row['metric']}"
            scores[cell] |= {name: row["score"], f"{name}_low": row["low"]}
            scores[cell] |= {f"{name}_high": row["high"]}
    return scores


def metrics(row: dict[Any, Any], folds: list[dict[Any, Any]]) -> dict[str, Steps]:
    """From a cell's row of the leaderboard, with its derived scores, and from its folds."""
    names = [*_OF_CELL, *filter(DERIVED.fullmatch, row)]
    found = {name: {0: float(row[name])} for name in names if _is_number(row.get(name))}
    for name in [*SCORES, "fit_seconds"]:
        if steps := {int(f["fold"]): float(f[name]) for f in folds if _is_number(f.get(name))}:
            found[f"fold_{name}"] = steps
    return found


def loss_curves(results: StudyResults, job: CellJob) -> dict[str, Steps]:
    return {
        f"{kind}_loss/fold_{number}": dict(enumerate(curve, start=1))
        for number, fold in enumerate(results.outcomes(job.cell))
        for kind, curve in fold.losses.items()
        if curve
    }


def _is_number(value: Any) -> bool:
    return isinstance(value, int | float) and bool(pd.notna(value))
