"""What the planned jobs will take, as told to a cluster and to the user."""

import math
from collections.abc import Callable
from pathlib import Path
from typing import Any

from drivebench.core.plan import Job, Plan

RETRIES, SLOW_SECONDS = 2, 300
UNPLANNED = Job(file="", seconds=60, mem_mb=2000)


def of_job(job: Callable[[Any], Job], time_limit: float) -> dict[str, Callable[..., int]]:
    """Each further attempt asks for twice as much."""

    def minutes(wildcards: Any, attempt: int) -> int:
        """The last attempt outlasts the time limit, so that a timeout is recorded as one."""
        guess = 4 * job(wildcards).seconds * 2 ** (attempt - 1)
        return 10 + math.ceil((time_limit if attempt > RETRIES else min(time_limit, guess)) / 60)

    return {
        "mem_mb": lambda wildcards, attempt: job(wildcards).mem_mb * 2 ** (attempt - 1),
        "runtime": minutes,
        "attempts_left": lambda wildcards, attempt: RETRIES + 1 - attempt,
    }


def slow_jobs(plan: Plan, root: Path) -> str:
    """Lines that name the slow jobs before a long run, or none before a short one."""
    waiting = [job for file, job in plan.jobs.items() if not (root / file).exists()]
    total = sum(job.seconds for job in waiting)
    if total <= SLOW_SECONDS:
        return ""
    text = f"About {total / 60:,.0f} CPU minutes of work, by a rough estimate. The slowest:\n"
    by_time = sorted(waiting, key=lambda job: -job.seconds)
    for job in by_time[: max(3, sum(job.seconds > SLOW_SECONDS for job in waiting))]:
        name = Path(job.file).stem.rpartition(".")[0]
        over = " (over the time limit)" if job.seconds > plan.config.time_limit else ""
        text += f"  {plan.name} {name}: {job.seconds / 60:,.1f} min{over}\n"
    return text
