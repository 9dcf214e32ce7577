"""The job that gets the rows."""

from pathlib import Path

from drivebench.core.errors import InputError
from drivebench.jobs.task import Task
from drivebench.plan.load import load


def table(task: Task) -> None:
    config, study = task.plan.config, task.study
    data, blind = load(next(entry for entry in config.datasets if entry.name == study.name), config)
    if study.digest not in (None, data.digest()):
        raise InputError(f"{data.info.source} changed after the run began. Start it again.")
    wanted = data if task.output == Path(study.table.file) else blind
    assert wanted
    wanted.save(task.output)
