"""The jobs that check the config and get the samples."""

from pathlib import Path

from drivebench.core.errors import InputError
from drivebench.core.files import write_text
from drivebench.core.plan import Plan
from drivebench.core.secrets import without_secrets
from drivebench.workflow import prepare as preparing
from drivebench.workflow.jobs.task import Task
from drivebench.workflow.resources import slow_jobs
from drivebench.workflow.validate import validate


def configure(task: Task) -> None:
    """Earlier settings are removed, so that going back to them is a change too."""
    validate(task.config)
    for earlier in task.output.parent.glob("*"):
        if earlier.stem != task.output.stem:
            earlier.unlink()
    write_text(task.output, task.settings)


def prepare(task: Task) -> None:
    """Among several datasets, one that cannot be used is a result like a failed model."""
    config, name = task.config, task.output.parent.name
    entry = next(entry for entry in config.datasets if entry.name == name)
    try:
        plan = preparing.prepare(config, entry)
        print(preparing.replacement(entry), slow_jobs(plan, Path()), sep="", end="")
    except InputError as problem:
        if len(config.datasets) == 1:
            raise
        plan = Plan(name=name, config=config, problem=without_secrets(str(problem)))
        print(f"{name} cannot be used, and the other datasets go on: {problem}")
    plan.settings = task.input.name
    write_text(task.output, plan.model_dump_json(indent=1))
