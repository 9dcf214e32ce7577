"""What MLflow is told about each cell."""

import hashlib
import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import pandas as pd

from drivebench.compare.metrics import METRICS
from drivebench.core.plan import CellJob
from drivebench.core.recipe import Method
from drivebench.records.results import CELL, Run, StudyResults

FINGERPRINT, OUTCOME = "drivebench.fingerprint", "drivebench.outcome"
LONGEST_VALUE = 5000
_OF_CELL = [
    *METRICS,
    *(f"{name}_std" for name in METRICS),
    *("train_accuracy", "n_features", "model_bytes", "folds_ok", "folds_unconverged"),
    *("fit_seconds", "predict_seconds", "select_seconds", "tune_seconds"),
]
_OF_FOLD = [*METRICS, "fit_seconds"]


@dataclass(frozen=True)
class Record:
    name: str
    params: dict[str, str]
    tags: dict[str, str]
    metrics: list[tuple[str, float, int]]
    """Name, value and step. The step of a `fold_` metric is the fold."""
    confusion: pd.DataFrame | None


def records(results: StudyResults) -> Iterator[Record]:
    run = results.run
    board = {tuple(row[key] for key in CELL): row for row in results.leaderboard.to_dict("records")}
    folds = dict(iter(results.metrics.groupby(CELL)))
    counts = {}
    if "confusion" in results.tables:
        counts = dict(iter(results.table("confusion").groupby(CELL)))
    shared = {"dataset_digest": run.study.digest or results.dataset().digest(), **data_tags(run)}
    for job in run.study.cells:
        row, rows = board[job.cell], folds[job.cell].to_dict("records")
        values = [(name, row[name], 0) for name in _OF_CELL]
        values += [(f"fold_{name}", each[name], each["fold"]) for each in rows for name in _OF_FOLD]
        tags = shared | {
            FINGERPRINT: job.fingerprint,
            OUTCOME: _outcome(rows),
            "status": row["status"],
            "cause": row["cause"],
            "engine": row["engine"],
            "converged": not row["folds_unconverged"] if row["folds_ok"] else None,
        }
        yield Record(
            str(job.cell),
            as_text(cell_params(run, job)),
            as_text({key: value for key, value in tags.items() if pd.notna(value) and value != ""}),
            [(name, float(value), int(step)) for name, value, step in values if pd.notna(value)],
            _matrix(counts[job.cell], list(run.info.classes)) if job.cell in counts else None,
        )


def data_tags(run: Run) -> dict[str, Any]:
    return {
        "dataset": run.info.name,
        "origin": run.info.origin,
        "synthetic": run.info.origin == "synthetic",
        "sample": run.info.sampled_from is not None,
        **{f"version.{library}": version for library, version in run.versions.items()},
    }


def cell_params(run: Run, job: CellJob) -> dict[str, Any]:
    recipe = job.recipe
    params = job.cell._asdict() | {"seed": recipe.seed, "rows": run.info.rows}
    params |= _settings("protocol", run.study.splits[job.cell.protocol].protocol)
    for step in ("scaler", "selector", "classifier"):
        params |= _settings(step, getattr(recipe, step))
    if recipe.keep is not None:
        params["selector.keep"] = recipe.keep
    if recipe.search:
        params |= {f"classifier.{key}": "tuned" for key in recipe.search.space}
        params |= {f"search.{key}": values for key, values in recipe.search.space.items()}
    return params


def as_text(values: dict[str, Any]) -> dict[str, str]:
    """Names that MLflow accepts, with their values as text that it does not cut."""
    return {
        re.sub(r"[^\w.\- ]", "_", key)[:250]: (
            value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
        )[:LONGEST_VALUE]
        for key, value in values.items()
    }


def _settings(prefix: str, method: Method) -> dict[str, Any]:
    settings = {f"{prefix}.{key}": value for key, value in method.params.items()}
    for member in method.members:
        settings |= _settings(f"{prefix}.{member.name}", member)
    return settings


def _outcome(folds: list[dict[str, Any]]) -> str:
    """Tells a retry's result from the first. Times are left out, since they never repeat."""
    facts = [[str(fold[key]) for key in ("status", "cause", *METRICS)] for fold in folds]
    return hashlib.sha256(json.dumps(facts).encode()).hexdigest()[:16]


def _matrix(counts: pd.DataFrame, labels: list[str]) -> pd.DataFrame:
    pairs = zip(counts["truth"], counts["prediction"], strict=True)
    count = dict(zip(pairs, counts["count"], strict=True))
    rows = [[truth, *(count.get((truth, guess), 0) for guess in labels)] for truth in labels]
    return pd.DataFrame(rows, columns=["true \\ predicted", *labels], dtype=object)
