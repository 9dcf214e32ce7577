"""Writing a config and handing it to Snakemake, for the command and the Python API."""

import os
import signal
import subprocess
import sys
from collections.abc import Mapping
from itertools import count
from pathlib import Path
from typing import Any

import yaml

from drivebench.core.config.parse import parse
from drivebench.core.errors import InputError, WorkflowError
from drivebench.core.files import write_text
from drivebench.plan.cache import anchored, load_plan
from drivebench.plan.project import project_folder
from drivebench.plan.state import COMMAND_VARIABLE, CRASH, REFUSAL, folder_lock

_MARK = "# Written by `drivebench run`, and again by each run of this table into this folder.\n"


def run_table(
    table: Mapping[str, Any],
    settings: Mapping[str, Any],
    out: Path,
    cores: int | None,
    command: str,
) -> None:
    """Bad input is refused before anything is written."""
    config = anchored(parse({**settings, "datasets": [table]}), Path.cwd())
    asked = config.model_dump(mode="json", exclude_unset=True)
    if out.exists() and not out.is_dir():
        raise InputError(f"{out} is a file. The output needs a folder.")
    load_plan(asked, Path.cwd(), out)
    file = _config_file(out / "config", config.datasets[0].name)
    with folder_lock(out):
        write_text(file, _MARK + yaml.safe_dump(asked, sort_keys=False, allow_unicode=True))
    snakemake(file, out, cores, command)


def snakemake(config: Path, out: Path, cores: int | None, command: str) -> None:
    project = project_folder()
    options = {
        "snakefile": project / "workflow" / "Snakefile",
        "workflow-profile": project / "profiles" / "default",
        "configfile": config.resolve(),
        "directory": out.resolve(),
        "cores": cores or "all",
        "quiet": "all",
    }
    arguments = [f"--{name}={value}" for name, value in options.items()]
    with subprocess.Popen(
        [sys.executable, "-P", "-m", "snakemake", *arguments],
        env=os.environ | {COMMAND_VARIABLE: command},
        stdout=subprocess.PIPE,  # passed on through `print`, which a notebook shows
        encoding="utf-8",
        errors="replace",
    ) as process:
        assert process.stdout
        try:
            for line in process.stdout:
                print(line, end="", flush=True)
        except BaseException:
            process.send_signal(signal.SIGINT)
            raise
    if not process.returncode:
        return
    if (out / REFUSAL).exists():
        raise InputError((out / REFUSAL).read_text(encoding="utf-8"))
    cause = "A job may have been killed, or the disk is full."
    if (out / CRASH).exists():
        cause = (out / CRASH).read_text(encoding="utf-8")
    raise WorkflowError(
        f"The workflow stopped. {cause}\nThe jobs' logs are under {out / 'results'}. "
        "Finished work is kept, and the same command resumes."
    )


def _config_file(folder: Path, name: str) -> Path:
    """`<name>.yaml`, unless that is a file which someone else wrote."""
    files = (folder / f"{name}{f'-{number}' * (number > 1)}.yaml" for number in count(1))
    return next(f for f in files if not f.exists() or f.read_bytes().startswith(_MARK.encode()))
