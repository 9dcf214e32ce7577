"""One row per cell: its scores, how sure they are, and how it stands against the leader."""

from typing import Any

import numpy as np
import pandas as pd

from drivebench.compare.folds import Difference, compare, holm, interval, verdict
from drivebench.compare.metrics import METRICS
from drivebench.compare.probabilities import PROBABILITY_METRICS
from drivebench.records.results import CELL

TIMES = ["fit_seconds", "predict_seconds", "select_seconds", "tune_seconds"]
_AVERAGED = ["train_accuracy", "n_features", *TIMES, "model_bytes", *PROBABILITY_METRICS]


def leaderboard(metrics: pd.DataFrame, deciding: str, metric: str, rope: float) -> pd.DataFrame:
    protocols = sorted(metrics["protocol"].unique(), key=lambda protocol: protocol != deciding)
    boards = [_ranked(metrics[metrics["protocol"] == name], metric, rope) for name in protocols]
    return pd.concat(boards, ignore_index=True)


def _ranked(metrics: pd.DataFrame, metric: str, rope: float) -> pd.DataFrame:
    cells = [folds for _, folds in metrics.groupby(CELL, sort=False)]
    ratio = metrics["n_test"].mean() / metrics["n_train"].mean()
    # Repeats test the same rows again.
    rows = min(cells[0]["n_test"].sum(), (cells[0]["n_train"] + cells[0]["n_test"]).max())
    board = pd.DataFrame([_describe(folds, ratio, rows) for folds in cells])
    board = board.sort_values(metric, ascending=False, kind="stable", key=lambda s: s.round(12))
    board = board.assign(rank=pd.NA, verdict=None, **dict.fromkeys(Difference._fields, np.nan))
    board["p_holm"] = np.nan
    ranked = board.index[board["status"] == "ok"]
    board.loc[ranked, "rank"] = range(1, len(ranked) + 1)
    board.loc[ranked[:1], "verdict"] = "leader"
    if len(ranked) > 1:
        leader, *others = (cells[position][metric].to_numpy() for position in ranked)
        differences = [compare(other, leader, ratio, rope, rows) for other in others]
        tests = pd.DataFrame(differences, ranked[1:])
        tests["p_holm"] = holm(tests["p_value"].to_numpy())
        tests["verdict"] = list(map(verdict, tests["p_holm"], tests["p_equivalent"]))
        board.loc[tests.index, tests.columns] = tests
    board = board[[*board.columns.drop(PROBABILITY_METRICS), *PROBABILITY_METRICS]]
    return board.astype({"rank": "Int64", "verdict": "str", "cause": "str"})


def _describe(folds: pd.DataFrame, ratio: float, rows: int) -> dict[str, Any]:
    """A cell with a failed fold has no score: a mean of the others would flatter it."""
    failed = folds[folds["status"] != "ok"]
    row = (failed if len(failed) else folds).iloc[0][[*CELL, "status", "cause"]].to_dict()
    row |= {"folds": len(folds), "folds_ok": len(folds) - len(failed)}
    row["folds_unconverged"] = int((~folds["converged"]).sum())
    row["pooled"] = bool(folds["pooled"].any())
    for name in METRICS:
        values = folds[name].to_numpy()
        low, high = (np.nan, np.nan)
        if not len(failed):
            low, high = interval(values, ratio, rows, -1 if name == "mcc" else 0)
        row |= {name: values.mean(), f"{name}_std": folds[name].std(skipna=False)}
        row |= {f"{name}_low": low, f"{name}_high": high}
    row |= folds[_AVERAGED].astype(float).mean(skipna=False).to_dict()
    return row | {"engine": "+".join(sorted(folds["engine"].dropna().unique()))}
