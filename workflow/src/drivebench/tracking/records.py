"""What MLflow is told about each cell."""

import hashlib
import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from drivebench.core.plan import CellJob
from drivebench.core.recipe import Cell, Method
from drivebench.records.results import CELL, Run, StudyResults
from drivebench.scoring.measures import METRICS
from drivebench.scoring.paper import without_withheld
from drivebench.tracking import scores, view

FINGERPRINT, OUTCOME, FILES = "drivebench.fingerprint", "drivebench.outcome", "drivebench.files"
CHANGING = ("cause", "verdict", "recommended", "warning", "engine", "converged")
"""Tags of ours that a run can lose."""
LONGEST_VALUE = 5000


@dataclass(frozen=True)
class Record:
    name: str
    description: str
    params: dict[str, str]
    tags: dict[str, str]
    metrics: dict[str, scores.Steps]
    files: dict[str, pd.DataFrame | Path]

    def files_digest(self) -> str:
        digest = hashlib.sha256()
        for each in self.files.values():
            digest.update(each.read_bytes() if isinstance(each, Path) else each.to_csv().encode())
        return digest.hexdigest()[:16]


def records(results: StudyResults) -> Iterator[Record]:
    """In the leaderboard's order. The first holds the report, to which the others link."""
    run, derived = results.run, scores.derived_scores(results)
    jobs = {job.cell: job for job in run.study.cells}
    tables = ["metrics", "confusion", "recordings", "tuning"]
    folds, counts, verdicts, tuning = (scores.by_cell(results, name) for name in tables)
    shared = {"dataset_digest": run.study.digest or results.dataset().digest(), **data_tags(run)}
    for place, row in enumerate(without_withheld(results, results.leaderboard).to_dict("records")):
        cell = Cell(*(row[key] for key in CELL))
        rows, params = folds[cell].to_dict("records"), cell_params(run, jobs[cell])
        tags = shared | {
            "cell": str(cell),
            FINGERPRINT: jobs[cell].fingerprint,
            OUTCOME: _outcome(rows),
            "status": row["status"],
            "cause": row["cause"],
            "verdict": row["verdict"],
            "recommended": row.get("recommended") or None,
            "warning": view.leak_warning(results, cell.protocol),
            "engine": row["engine"],
            "converged": not row["folds_unconverged"] if row["folds_ok"] else None,
        }
        files: dict[str, pd.DataFrame | Path] = {}
        if cell in counts:
            files["confusion_matrix.csv"] = _matrix(counts[cell], list(run.info.classes))
        if cell in verdicts:
            files["recordings.csv"] = verdicts[cell].drop(columns=CELL).reset_index(drop=True)
        if cell in tuning:
            for name, chosen in tuning[cell].groupby("parameter")["value"]:
                params[f"tuned.{name}"] = ", ".join(chosen if chosen.nunique() > 1 else chosen[:1])
        if place == 0 and report_file(results).exists():
            files[view.REPORT] = report_file(results)
        yield Record(
            str(cell),
            view.protocol_words(results, cell.protocol),
            as_text(params),
            as_text({key: value for key, value in tags.items() if pd.notna(value) and value != ""}),
            scores.metrics(row | derived[cell], rows) | scores.loss_curves(results, jobs[cell]),
            files,
        )


def report_file(results: StudyResults) -> Path:
    return results.folder.parent.with_name("reports") / f"{results.folder.name}.html"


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
