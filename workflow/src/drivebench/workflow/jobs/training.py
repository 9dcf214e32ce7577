"""The jobs that cut folds and train."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

import pandas as pd

from drivebench.analyses.subject import Subject
from drivebench.core.files import write_parquet
from drivebench.core.imports import import_path
from drivebench.core.names import DEFAULT_CLASSIFIERS, STUDY_CLASSIFIERS
from drivebench.core.plan import CellJob, DatasetJobs
from drivebench.core.recipe import Cell
from drivebench.decide.calibration import fit_rule
from drivebench.decide.held_out import HeldOut
from drivebench.models.build import build
from drivebench.models.classifiers import CLASSIFIERS
from drivebench.models.contract import as_needed
from drivebench.models.reference import seen_by
from drivebench.records.dataset import Dataset
from drivebench.records.folds import Fold, load_folds, save_folds
from drivebench.records.outcome import (
    AnalysisOutcome,
    CellResult,
    FeatureRanking,
    Outcome,
    load_rankings,
    save_rankings,
)
from drivebench.scoring.contest import Contest
from drivebench.scoring.measures import mean_score
from drivebench.training.cross_validation import cross_validate as test_folds
from drivebench.training.cross_validation import rank_folds
from drivebench.training.guard import Guard
from drivebench.training.splits import make_folds
from drivebench.workflow.jobs.task import Task

# Not used here: a warm process loads the default classifiers once, for all its jobs.
for _name in (*DEFAULT_CLASSIFIERS, *STUDY_CLASSIFIERS):
    import_path(CLASSIFIERS[_name].fast or CLASSIFIERS[_name].path)


def folds(task: Task) -> None:
    job, data = task.among(task.study.splits.values()), _data(task.study)
    save_folds(task.output, make_folds(job.protocol, data, task.plan.config.seed), data.info.rows)


def rank_features(task: Task) -> None:
    study, seed = task.study, task.plan.config.seed
    job = task.among(study.rankings)
    splits = _folds(study, job.protocol)
    save_rankings(task.output, rank_folds(job.ranker, _data(study), splits, seed, _guard(task)))


def cross_validate(task: Task) -> None:
    study = task.study
    job = task.among(study.cells)
    build(job.recipe.classifier, seed=0)  # imports its library, which is no part of the time limit
    data, splits = _data(study, job.recipe.needs), _folds(study, job.cell.protocol)
    result = test_folds(job.recipe, data, splits, _rankings(job, splits), _guard(task))
    result.save(task.output)
    if failure := result.failure:
        news = f"{failure.status}. {failure.cause}"
    elif task.plan.config.detect:
        news = "finished"
    else:
        news = f"{study.metric} {mean_score(result, study.metric):.3f}"
    done = sum(Path(each.file).exists() for each in study.cells)
    _say(f"[{done}/{len(study.cells)}] {study.name} {job.cell}: {news}")


def analyse(task: Task) -> None:
    study = task.study
    job = task.among(study.analyses)
    results = {cell: CellResult.load(Path(study.cell_job(cell).file)) for cell in job.candidates}
    cells = _best_first(task, results)
    best = study.cell_job(cells[0])
    done: pd.DataFrame | Outcome
    if failure := results[best.cell].failure:
        done = failure.passed_on("The model itself")
    else:
        data, blind = _data(study, best.recipe.needs), None
        if study.blind and study.blind.file in job.inputs:
            blind = Dataset.load(Path(study.blind.file), data.signals is not None)
        subjects = (_subject(study, cell, results[cell], data, blind, job.costs) for cell in cells)
        given = [each for each in subjects if not each.result.failure] if job.together else None
        compute = partial(job.analysis.load(), given or next(subjects), **job.analysis.params)
        (done,) = _guard(task).run([compute])
    table, outcome = (pd.DataFrame(), done) if isinstance(done, Outcome) else (done, Outcome())
    header = AnalysisOutcome(cell=best.cell, **outcome.model_dump())
    write_parquet(task.output, table, header.model_dump())
    about = "" if job.together else f" of {best.cell}"
    _say(f"{study.name} {job.analysis.name}{about}: {outcome.status}")


def _say(line: str) -> None:
    """In one write, so that jobs which end together do not mix their lines."""
    print(f"{line}\n", end="")


def _subject(
    study: DatasetJobs,
    cell: Cell,
    result: CellResult,
    data: Dataset,
    blind: Dataset | None,
    costs: list[list[float]] | None,
) -> Subject:
    job, splits = study.cell_job(cell), _folds(study, cell.protocol)
    rankings, protocol = _rankings(job, splits), study.splits[cell.protocol].protocol
    rule = None
    if costs:
        rule = fit_rule(HeldOut.of(result, len(costs), protocol).without_repeats(), costs)
    seen = seen_by(job.recipe, data, data.X)
    blind = blind and seen_by(job.recipe, blind, data.X)
    return Subject(
        cell, job.recipe, seen, splits, rankings, result, study.metric, blind, rule, measured=data
    )


def _best_first(task: Task, results: dict[Cell, CellResult]) -> list[Cell]:
    """Cells that failed come last."""
    cells = [cell for cell, result in results.items() if not result.failure]
    if len(cells) > 1:
        protocol = cells[0].protocol
        contest = Contest(task.plan, protocol, _data(task.study), _folds(task.study, protocol))
        for cell in cells:
            contest.add(cell, results[cell])
        cells = contest.best_first() or cells
    return list(dict.fromkeys([*cells, *results]))


def _data(study: DatasetJobs, needs: Sequence[str] = ()) -> Dataset:
    return as_needed(Dataset.load(Path(study.table.file), signals=True), needs)


def _folds(study: DatasetJobs, protocol: str) -> list[Fold]:
    return load_folds(Path(study.splits[protocol].file))


def _rankings(job: CellJob, splits: list[Fold]) -> Sequence[FeatureRanking | None]:
    return load_rankings(Path(job.ranking)) if job.ranking else [None] * len(splits)


def _guard(task: Task) -> Guard:
    return Guard(task.plan.config.time_limit, last_attempt=task.left <= 0)
