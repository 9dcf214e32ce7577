"""The warning before a long run."""

from pathlib import Path

from drivebench.core.plan import Plan

SLOW_SECONDS = 300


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
