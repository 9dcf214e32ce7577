"""What a run keeps in its working directory, apart from results."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from drivebench.core.errors import InputError

COMMAND_VARIABLE = "DRIVEBENCH_COMMAND"
"""Tells the jobs which command to record."""
STATE = Path(".snakemake", "drivebench")
LAST_PLAN = STATE / "last-plan.txt"
REFUSAL = STATE / "refusal.txt"
"""A job's message about bad input, kept so that it can be the run's last words."""
CRASH = STATE / "crash.txt"
"""The same for any other error that ends a job."""


@contextmanager
def folder_lock(workdir: Path) -> Iterator[None]:
    """An operating-system lock, which ends with this process however that ends."""
    try:
        held = FileLock(workdir / STATE / "run.lock").acquire(blocking=False)
    except Timeout:
        raise InputError(
            f"Another run is working in {workdir.resolve()}. Wait for it, or choose another folder."
        ) from None
    with held:
        yield
