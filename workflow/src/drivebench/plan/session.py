"""What the Snakefile asks of the plan. It is imported on every start, so it stays light."""

import json
import math
import os
import shlex
import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

from drivebench.core.errors import InputError
from drivebench.core.plan import Job
from drivebench.plan.cache import load_plan
from drivebench.plan.fingerprint import fingerprint
from drivebench.plan.state import COMMAND_VARIABLE, CRASH, LAST_PLAN, REFUSAL, folder_lock

RETRIES = 2
SHORT_SECONDS, SLOW_SECONDS = 60, 300
RECEIPT = Path("results", "mlflow.json")
"""What the tracking job leaves: `{"logged": bool, "message": str}`."""


@contextmanager
def refusing() -> Iterator[None]:
    """End with the message and exit status 2, where Snakemake would print a traceback."""
    try:
        yield
    except InputError as error:
        print(f"Error: {error}", file=sys.stderr, flush=True)
        os._exit(2)


class Session:
    def __init__(self, settings: Mapping[str, Any], project: Path) -> None:
        self.plan, file = load_plan(settings, project, Path.cwd())
        self._plan_name = file.name
        self.studies = self.plan.studies
        self.jobs = {job.file: job for study in self.studies.values() for job in study.jobs()}
        self.command = shlex.join([sys.executable, "-P", "-m", "drivebench.jobs", str(file)])
        self.tracked = self.plan.config.tracking.enabled
        self._held = ExitStack()
        self._is_own_command = COMMAND_VARIABLE not in os.environ
        """Otherwise `drivebench` started Snakemake, and has the last word itself."""

    def job(self, stage: str, wildcards: Any) -> Job:
        return self.jobs[f"results/{wildcards.dataset}/{stage}/{wildcards.name}.parquet"]

    def inputs(self, stage: str) -> Callable[[Any], list[str]]:
        return lambda wildcards: self.job(stage, wildcards).inputs

    def priority(self, stage: str) -> Callable[[Any], float]:
        """The longest chain of work that waits on a job, so that long ones start first."""
        return lambda wildcards: self._chain(self.job(stage, wildcards))

    def group(self, stage: str) -> Callable[[Any], str | None]:
        """On a cluster, the short jobs of a stage are submitted together."""
        return lambda wildcards: (
            f"short-{stage}" if self.job(stage, wildcards).seconds < SHORT_SECONDS else None
        )

    def resources(self, stage: str | None = None) -> dict[str, Callable[..., int]]:
        """A stage's requests, or those of a job that goes through whole tables.

        Each further attempt asks for twice as much.
        """

        def estimate(wildcards: Any) -> Job:
            if stage:
                return self.job(stage, wildcards)
            return max((study.table for study in self.studies.values()), key=lambda job: job.mem_mb)

        return {
            "mem_mb": lambda wildcards, attempt: estimate(wildcards).mem_mb * 2 ** (attempt - 1),
            "runtime": lambda wildcards, attempt: self._minutes(estimate(wildcards), attempt),
            "attempts_left": lambda wildcards, attempt: RETRIES + 1 - attempt,
        }

    def summary_key(self, dataset: str) -> str:
        parts = self.studies[dataset], self.plan.config, self.plan.versions
        return fingerprint(*parts, self.plan.stage_code["summary"])

    def tracking_key(self) -> str:
        """Includes the folder, because MLflow's store must learn of a move."""
        store = os.environ.get("MLFLOW_TRACKING_URI")
        return fingerprint(store, Path.cwd(), self.plan.stage_code["track"])

    def forget_outdated(self) -> None:
        """Remove what Snakemake would take for finished, although it must be made again."""
        if not LAST_PLAN.exists() or LAST_PLAN.read_text() != self._plan_name:
            from drivebench.plan.retry import forget_timeouts

            with folder_lock(Path.cwd()):
                forget_timeouts(self.plan, Path.cwd())
                LAST_PLAN.write_text(self._plan_name)
        for run in (Path("results", name, "run.json") for name in self.studies):
            tables = json.loads(run.read_bytes())["tables"] if run.exists() else []
            if not all((run.parent / "tables" / f"{name}.parquet").exists() for name in tables):
                run.unlink()
        remote = os.environ.get("MLFLOW_TRACKING_URI") or self.plan.config.tracking.uri
        if not remote and not Path("results", "mlflow.db").exists():
            RECEIPT.unlink(missing_ok=True)

    def start(self) -> None:
        self._held.enter_context(folder_lock(Path.cwd()))
        REFUSAL.unlink(missing_ok=True)
        CRASH.unlink(missing_ok=True)
        os.environ.setdefault(COMMAND_VARIABLE, shlex.join(["snakemake", *sys.argv[1:]]))
        self.announce()

    def finish(self) -> None:
        if self.tracked and RECEIPT.exists() and not json.loads(RECEIPT.read_bytes())["logged"]:
            print(json.loads(RECEIPT.read_bytes())["message"], flush=True)
            RECEIPT.unlink()  # so that the next run tries again
        outputs = [*self.jobs, *(f"reports/{name}.html" for name in self.studies)]
        if self._is_own_command and all(Path(file).exists() for file in outputs):
            from drivebench.summary.terminal import announce

            if not announce(Path.cwd(), list(self.studies)):
                os._exit(1)

    def fail(self) -> None:
        if self._is_own_command and REFUSAL.exists():
            raise InputError(REFUSAL.read_text(encoding="utf-8"))

    def announce(self) -> None:
        """Before a long run, say which jobs will be slow."""
        waiting = [job for job in self.jobs.values() if not Path(job.file).exists()]
        total = sum(job.seconds for job in waiting)
        if total > SLOW_SECONDS:
            print(f"About {total / 60:,.0f} CPU minutes of work, by a rough estimate. The slowest:")
            by_time = sorted(waiting, key=lambda job: -job.seconds)
            for job in by_time[: max(3, sum(job.seconds > SLOW_SECONDS for job in waiting))]:
                _, dataset, _, name = Path(job.file).with_suffix("").with_suffix("").parts
                over = " (over the time limit)" * (job.seconds > self.plan.config.time_limit)
                print(f"  {dataset} {name}: {job.seconds / 60:,.1f} min{over}", flush=True)

    def _chain(self, job: Job) -> float:
        later = [self._chain(other) for other in self.jobs.values() if job.file in other.inputs]
        return round(job.seconds + max(later, default=0), 1)

    def _minutes(self, job: Job, attempt: int) -> int:
        """The last attempt outlasts the time limit, so that a timeout is recorded as one."""
        limit = self.plan.config.time_limit
        seconds = limit if attempt > RETRIES else min(limit, 4 * job.seconds * 2 ** (attempt - 1))
        return 10 + math.ceil(seconds / 60)
