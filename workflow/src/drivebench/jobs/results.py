"""The jobs that follow training. Each imports only its own libraries."""

import os
from pathlib import Path

from drivebench.jobs.task import Task
from drivebench.plan.state import COMMAND_VARIABLE
from drivebench.records.results import StudyResults


def summarise(task: Task) -> None:
    from drivebench.summary import collect

    command = os.environ.get(COMMAND_VARIABLE, "snakemake")
    collect.summarise(task.plan, task.study, task.output.parent, command)


def track(task: Task) -> None:
    from drivebench.tracking.runs import log_studies

    log_studies(_all_results(task), Path.cwd(), task.output)


def report(task: Task) -> None:
    from drivebench.report.pages import write_report

    write_report(StudyResults(Path("results", task.output.stem)), task.output)


def index(task: Task) -> None:
    from drivebench.report.pages import write_index

    write_index(_all_results(task), task.output)


def _all_results(task: Task) -> list[StudyResults]:
    return [StudyResults(Path("results", name)) for name in task.plan.studies]
