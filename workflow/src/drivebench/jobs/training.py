"""The jobs that cut folds and train."""

import math
from collections.abc import Sequence
from functools import partial
from pathlib import Path

import pandas as pd

from drivebench.analyses.subject import Subject
from drivebench.compare.metrics import mean_score
from drivebench.core.files import write_parquet
from drivebench.core.plan import CellJob, Study
from drivebench.evaluate.folds import cross_validate, rank_folds
from drivebench.evaluate.guard import Guard
from drivebench.jobs.task import Task
from drivebench.models.build import build
from drivebench.protocols.splits import make_folds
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


def folds(task: Task) -> None:
    job, data = task.among(task.study.splits.values()), _data(task.study)
    made = make_folds(job.protocol, data, task.plan.config.seed)
    save_folds(task.output, made, data.info.rows)


def rank(task: Task) -> None:
    study, seed = task.study, task.plan.config.seed
    job = task.among(study.rankings)
    splits = _folds(study, job.protocol)
    save_rankings(task.output, rank_folds(job.ranker, _data(study), splits, seed, _guard(task)))


def cell(task: Task) -> None:
    study = task.study
    job = task.among(study.cells)
    build(job.recipe.classifier, seed=0)  # imports its library, which is no part of the time limit
    splits = _folds(study, job.cell.protocol)
    result = cross_validate(job.recipe, _data(study), splits, _rankings(job, splits), _guard(task))
    result.save(task.output)
    failure, score = result.failure, mean_score(result, study.metric)
    news = f"{failure.status}. {failure.cause}" if failure else f"{study.metric} {score:.3f}"
    done = sum(Path(each.file).exists() for each in study.cells)
    print(f"[{done}/{len(study.cells)}] {study.name} {job.cell}: {news}")


def analyse(task: Task) -> None:
    study = task.study
    job = task.among(study.analyses)
    best = max(map(study.cell_job, job.candidates), key=partial(_standing, study.metric))
    result = CellResult.load(Path(best.file))
    done: pd.DataFrame | Outcome
    if failure := result.failure:
        done = failure.passed_on("The model itself")
    else:
        splits = _folds(study, best.cell.protocol)
        blind = study.blind if study.blind and study.blind.file in job.inputs else None
        subject = Subject(
            best.cell,
            best.recipe,
            _data(study),
            splits,
            _rankings(best, splits),
            result,
            study.metric,
            Dataset.load(Path(blind.file)) if blind else None,
        )
        (done,) = _guard(task).run([partial(job.analysis.load(), subject, **job.analysis.params)])
    table, outcome = (pd.DataFrame(), done) if isinstance(done, Outcome) else (done, Outcome())
    header = AnalysisOutcome(cell=best.cell, **outcome.model_dump())
    write_parquet(task.output, table, header.model_dump())
    print(f"{study.name} {job.analysis.name} of {best.cell}: {outcome.status}")


def _standing(metric: str, job: CellJob) -> float:
    score = mean_score(CellResult.load(Path(job.file)), metric)
    return -math.inf if math.isnan(score) else score


def _data(study: Study) -> Dataset:
    return Dataset.load(Path(study.table.file))


def _folds(study: Study, protocol: str) -> list[Fold]:
    return load_folds(Path(study.splits[protocol].file))


def _rankings(job: CellJob, splits: list[Fold]) -> Sequence[FeatureRanking | None]:
    return load_rankings(Path(job.ranking)) if job.ranking else [None] * len(splits)


def _guard(task: Task) -> Guard:
    return Guard(task.plan.config.time_limit, task.last_attempt)
