"""Writing `results/<dataset>`: the tables, and last the `run.json` that lists them."""

from collections import defaultdict
from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import pandas as pd

from drivebench.compare.metrics import METRICS, fold_scores, pooled_scores
from drivebench.compare.probabilities import PROBABILITY_METRICS, pooled_auc, probability_scores
from drivebench.core import files
from drivebench.core.info import Notice
from drivebench.core.plan import Plan, Study
from drivebench.core.recipe import Cell
from drivebench.records.dataset import Dataset
from drivebench.records.folds import Fold, load_folds
from drivebench.records.outcome import AnalysisOutcome, CellResult
from drivebench.records.results import CELL, Run
from drivebench.summary.details import blind_scores, cell_details, profile
from drivebench.summary.leaderboard import TIMES, leaderboard

_METRICS_COLUMNS = {
    **dict.fromkeys(CELL, "str"),
    "fold": "int64",
    "status": "str",
    **dict.fromkeys(["n_train", "n_test", "n_features"], "Int64"),
    **dict.fromkeys([*METRICS, *TIMES, "train_accuracy"], "float64"),
    "converged": "boolean",
    "model_bytes": "Int64",
    **dict.fromkeys(["engine", "origin", "cause"], "str"),
    **dict.fromkeys(PROBABILITY_METRICS, "float64"),
}


def summarise(plan: Plan, folder: Path, command: str) -> None:
    study = plan.study
    assert study
    data = Dataset.load(Path(study.table.file))
    folds = {protocol: load_folds(Path(job.file)) for protocol, job in study.splits.items()}
    parts = defaultdict(list)
    rows: list[dict[str, Any]] = []
    compared: list[dict[str, Any]] = []
    for job in study.cells:
        result = CellResult.load(Path(job.file))
        own = list(_fold_rows(job.cell, result, folds[job.cell.protocol]))
        pooled = pooled_scores(result)
        rows += own
        whole = {"pooled": True, "roc_auc": pooled_auc(result)} if pooled else {"pooled": False}
        compared += [row | pooled.get(row["fold"], {}) | whole for row in own]
        for name, table in cell_details(job, result, data):
            parts[name].append(_of_cell(job.cell, table))
    for name, table in _analyses(study):
        parts[name].append(table)

    metrics = _typed(rows, _METRICS_COLUMNS).assign(origin=data.info.origin)
    scores = _typed(compared, _METRICS_COLUMNS | {"pooled": "bool"})
    board = leaderboard(scores, study.protocol, study.metric, plan.config.ranking.rope)
    tables = {"metrics": metrics, "leaderboard": board, "profile": profile(data)}
    tables |= {name: pd.concat(frames, ignore_index=True) for name, frames in parts.items()}
    for name, table in tables.items():
        files.write_parquet(folder / "tables" / f"{name}.parquet", table)
    for outdated in (folder / "tables").glob("*.parquet"):
        if outdated.stem not in tables:
            outdated.unlink()
    files.write_csv(folder / "metrics.csv", metrics)
    files.write_csv(folder / "leaderboard.csv", board)
    files.write_parquet(folder / "folds.parquet", _test_folds(folds, data))

    notices = plan.notices + _short_of_features(study, board)
    run = Run(
        created=datetime.now(UTC).isoformat(timespec="seconds"),
        command=command,
        config=plan.config,
        versions=plan.versions,
        info=data.info.model_copy(update={"warnings": data.info.warnings + notices}),
        study=study,
        tables=list(tables),
    )
    files.write_text(folder / "run.json", run.model_dump_json(indent=1))


def _typed(rows: list[dict[str, Any]], columns: dict[str, str]) -> pd.DataFrame:
    return pd.DataFrame(rows, columns=list(columns)).astype(columns)


def _fold_rows(cell: Cell, result: CellResult, folds: list[Fold]) -> Iterator[dict[str, Any]]:
    scores, more = fold_scores(result), probability_scores(result)
    for number, (outcome, fold) in enumerate(zip(result.folds, folds, strict=True)):
        sizes = {"fold": number, "n_train": len(fold.train), "n_test": len(fold.test)}
        measured = scores.get(number, {}) | more.get(number, {})
        yield cell._asdict() | sizes | outcome.model_dump() | measured


def _analyses(study: Study) -> Iterator[tuple[str, pd.DataFrame]]:
    for job in study.analyses:
        name, path = job.analysis.name, Path(job.file)
        outcome = AnalysisOutcome(**files.read_header(path))
        state = {"analysis": name, "status": outcome.status, "cause": outcome.cause}
        yield "analyses", _of_cell(outcome.cell, pd.DataFrame([state], dtype="str"))
        if outcome.status == "ok":
            table = files.read_parquet(path)
            yield name, _of_cell(outcome.cell, table)
            if name == "blind":
                yield "blind_scores", _of_cell(outcome.cell, blind_scores(table))


def _of_cell(cell: Cell, table: pd.DataFrame) -> pd.DataFrame:
    """A table that names its own cells keeps them."""
    named = {key: value for key, value in cell._asdict().items() if key not in table}
    return table.assign(**named)[[*CELL, *table.columns.drop(CELL, errors="ignore")]]


def _test_folds(folds: dict[str, list[Fold]], data: Dataset) -> pd.DataFrame:
    tables = [
        pd.DataFrame({"protocol": protocol, "row": data.X.index[fold.test], "fold": number})
        for protocol in folds
        for number, fold in enumerate(folds[protocol])
    ]
    return pd.concat(tables).sort_values(["protocol", "row", "fold"])


def _short_of_features(study: Study, board: pd.DataFrame) -> list[Notice]:
    most = board.groupby("selector")["n_features"].max()
    asked = {job.cell.selector: job.recipe.keep for job in study.cells if job.recipe.keep}
    short = [selector for selector, keep in asked.items() if most[selector] < keep]
    message = f"The table has fewer features than {', '.join(short)} would keep, so all were kept."
    return [Notice(code="few-features", message=message)] if short else []
