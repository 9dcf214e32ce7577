"""Planning once. An unchanged run then starts without importing a single numerical library."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from drivebench.core.config.datasets import TableEntry
from drivebench.core.config.model import Config
from drivebench.core.config.parse import parse
from drivebench.core.files import write_text
from drivebench.core.plan import Plan
from drivebench.plan.fingerprint import PACKAGE, fingerprint, stamps, versions
from drivebench.plan.state import STATE


def load_plan(settings: Mapping[str, Any], project: Path, workdir: Path) -> tuple[Plan, Path]:
    """The plan, and a file of it under `workdir` that will not change while jobs read it."""
    config = anchored(parse(settings), project)
    latest = workdir / STATE / f"{fingerprint(config, versions(), PACKAGE)}.latest"
    if latest.exists():
        file = STATE / latest.read_text()
        plan = Plan.load(workdir / file)
        if stamps(plan.watched) == plan.watched:
            return plan, file

    from drivebench.plan.build import build_plan

    plan = build_plan(config)
    file = STATE / f"{fingerprint(plan)}.json"
    write_text(workdir / file, plan.model_dump_json())
    write_text(latest, file.name)
    return plan, file


def anchored(config: Config, project: Path) -> Config:
    """The config with its relative paths made to start at `project`."""

    def absolute(path: str) -> str:
        return str((project / Path(path).expanduser()).resolve())

    config.python_path = list(map(absolute, config.python_path))
    for entry in config.datasets:
        if isinstance(entry, TableEntry):
            entry.path = absolute(entry.path)
        if entry.blind and entry.blind.path:
            entry.blind.path = absolute(entry.blind.path)
    return config
