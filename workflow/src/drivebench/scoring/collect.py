"""Writing `results/<dataset>`: the tables, and then the `run.json` that lists them."""

from collections import defaultdict
from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from drivebench.core import files
from drivebench.core.info import Notice
from drivebench.core.plan import DatasetJobs, Plan
from drivebench.core.recipe import Cell
from drivebench.records.dataset import Dataset
from drivebench.records.folds import Fold, load_folds
from drivebench.records.outcome import AnalysisOutcome, CellResult
from drivebench.records.results import CELL, Run, StudyResults
from drivebench.scoring.choice import choice, opposed_folds
from drivebench.scoring.contest import Contest
from drivebench.scoring.details import blind_scores, cell_details, profile
from drivebench.scoring.detection import DetectorContest
from drivebench.scoring.leaderboard import TIMES, describe, leaderboard
from drivebench.scoring.measures import MEASURES, METRICS, fold_counts
from drivebench.scoring.paper import write_for_papers
from drivebench.scoring.probabilities import PROBABILITY_METRICS, probability_scores
from drivebench.scoring.signal_tables import signals_table, windows_table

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
    data = Dataset.load(Path(study.table.file), signals=True)
    folds = {protocol: load_folds(Path(job.file)) for protocol, job in study.splits.items()}
    detect, rope = plan.config.detect, plan.config.ranking.rope
    contests = {
        name: DetectorContest(data, rope) if detect else Contest(plan, name, data, folds[name])
        for name in sorted(study.splits, key=lambda name: name != study.protocol)
    }
    parts, rows, described = defaultdict(list), [], {}
    for job in study.cells:
        cell, result = job.cell, CellResult.load(Path(job.file))
        counts, contest = None if detect else fold_counts(result), contests[cell.protocol]
        own = list(_fold_rows(cell, result, counts, folds[cell.protocol]))
        rows += own
        described[cell] = describe(cell, result, own, counts)
        if result.failure:
            continue
        if isinstance(contest, DetectorContest):
            scores, details = contest.add(cell, result)
        else:
            scores, decisions = contest.add(cell, result)
            details = [*cell_details(job, result, data, contest.tally(result.predictions))]
            details += decisions.tables(study.metric, cell.protocol == study.protocol)
        described[cell] |= scores
        for name, table in details:
            parts[name].append((cell, table))
    for name, cell, table in _analyses(study):
        parts[name].append((cell, table))

    metrics = pd.DataFrame(rows, columns=list(_METRICS_COLUMNS)).astype(_METRICS_COLUMNS)
    metrics["origin"] = data.info.origin
    board = leaderboard(described, contests)
    tables = {"metrics": metrics, "leaderboard": board, "profile": profile(data)}
    tables |= {name: _joined(each) for name, each in parts.items()}
    if data.starts is not None:
        tables |= {"windows": windows_table(data), "signals": signals_table(data)}
    notices = plan.notices + _short_of_features(study, board)
    compared = {name: each for name, each in contests.items() if isinstance(each, Contest)}
    if (chosen := choice(study, data, compared, notices)) is not None:
        tables["choice"] = chosen
        if compared[study.protocol].opposed:
            notices.append(opposed_folds(study.protocol))
    for name, table in tables.items():
        files.write_parquet(folder / "tables" / f"{name}.parquet", table)
    files.write_csv(folder / "metrics.csv", metrics)
    files.write_csv(folder / "leaderboard.csv", board)
    files.write_parquet(folder / "folds.parquet", _test_folds(folds, data))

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
    write_for_papers(StudyResults(folder))


def _fold_rows(
    cell: Cell, result: CellResult, counts: np.ndarray | None, folds: list[Fold]
) -> Iterator[dict[str, Any]]:
    """A detector names no class, and so has no `counts` and none of these scores."""
    scores, more = {}, {}
    if counts is not None:
        scores = {name: measure.score(counts) for name, measure in MEASURES.items()}
        more = probability_scores(result)
    for number, (outcome, fold) in enumerate(zip(result.folds, folds, strict=True)):
        sizes = {"fold": number, "n_train": len(fold.train), "n_test": len(fold.test)}
        own = {name: values[number] for name, values in scores.items() if outcome.status == "ok"}
        yield cell._asdict() | sizes | outcome.model_dump() | own | more.get(number, {})


def _analyses(study: DatasetJobs) -> Iterator[tuple[str, Cell, pd.DataFrame]]:
    for job in study.analyses:
        name, path = job.analysis.name, Path(job.file)
        outcome = AnalysisOutcome(**files.read_header(path))
        state = {"analysis": name, "status": outcome.status, "cause": outcome.cause}
        yield "analyses", outcome.cell, pd.DataFrame([state], dtype="str")
        if outcome.status == "ok":
            table = files.read_parquet(path)
            yield name, outcome.cell, table
            if name == "blind":
                yield "blind_scores", outcome.cell, blind_scores(table)


def _joined(parts: list[tuple[Cell, pd.DataFrame]]) -> pd.DataFrame:
    """The tables of several cells as one. A table that names its own cells keeps them."""
    cells, tables = zip(*parts, strict=True)
    whole = pd.concat(tables, ignore_index=True)
    named = pd.DataFrame(cells, columns=CELL).take(
        np.repeat(range(len(cells)), list(map(len, tables)))
    )
    named = named.reset_index(drop=True).drop(columns=whole.columns, errors="ignore")
    return pd.concat([named, whole], axis=1)[[*CELL, *whole.columns.drop(CELL, errors="ignore")]]


def _test_folds(folds: dict[str, list[Fold]], data: Dataset) -> pd.DataFrame:
    tables = [
        pd.DataFrame({"protocol": protocol, "row": data.X.index[fold.test], "fold": number})
        for protocol in folds
        for number, fold in enumerate(folds[protocol])
    ]
    return pd.concat(tables).sort_values(["protocol", "row", "fold"])


def _short_of_features(study: DatasetJobs, board: pd.DataFrame) -> list[Notice]:
    most = board.groupby("selector")["n_features"].max()
    asked = {job.cell.selector: job.recipe.keep for job in study.cells if job.recipe.keep}
    short = [selector for selector, keep in asked.items() if most[selector] < keep]
    message = f"The table has fewer features than {', '.join(short)} would keep, so all were kept."
    return [Notice(code="few-features", message=message)] if short else []
