"""One job, as a rule hands it over."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from drivebench.core.plan import Job, Plan, Study

J = TypeVar("J", bound=Job)


@dataclass(frozen=True)
class Task:
    plan: Plan
    output: Path
    last_attempt: bool

    @property
    def study(self) -> Study:
        """The study of an output under `results/<dataset>/`."""
        return self.plan.studies[self.output.parts[1]]

    def among(self, jobs: Iterable[J]) -> J:
        return next(job for job in jobs if Path(job.file) == self.output)
