"""Giving failed jobs another go. A failure is a finished result until its file is removed."""

from collections.abc import Callable, Iterator
from pathlib import Path

from drivebench.formats.outcome import Outcome, failures
from drivebench.formats.plan import Study


def failed_files(
    study: Study, workdir: Path, wanted: Callable[[Outcome], bool] = lambda _: True
) -> Iterator[Path]:
    for job in (*study.rankings, *study.cells, *study.analyses):
        file = workdir / job.file
        if file.exists() and any(map(wanted, failures(file))):
            yield file


def outgrown_timeouts(study: Study, workdir: Path, limit: float) -> Iterator[Path]:
    """The files of jobs that were stopped at a lower time limit than this one."""
    return failed_files(study, workdir, lambda failure: (failure.time_limit or limit) < limit)
