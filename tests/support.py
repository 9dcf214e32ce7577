"""Ways to run the product from a test."""

import json
import subprocess
import sys
from contextlib import chdir
from pathlib import Path

ROOT = Path(__file__).parents[1]
BIN = Path(sys.executable).parent
SMALL = {
    "datasets": [{"name": "synthetic", "rows": 396}],
    "scalers": ["standard"],
    "classifiers": ["knn"],
    "protocols": ["shuffled"],
    "splits": {"folds": 3},
}


def study(folder, **config):
    """The workflow's jobs up to the summary, without the seconds that each takes to start."""
    from drivebench.jobs import data, results, training
    from drivebench.jobs.task import Task
    from drivebench.plan.cache import load_plan
    from drivebench.plan.retry import forget_timeouts
    from drivebench.records.results import StudyResults

    stages = {
        "data": data.table,
        "folds": training.folds,
        "rankings": training.rank,
        "cells": training.cell,
        "analyses": training.analyse,
    }
    plan, _ = load_plan(SMALL | config, folder, folder)
    forget_timeouts(plan, folder)
    with chdir(folder):
        for name, planned in plan.studies.items():
            for file in (Path(job.file) for job in planned.jobs()):
                if not file.exists():
                    stages[file.parts[2]](Task(plan, file, last_attempt=True))
            results.summarise(Task(plan, Path("results", name, "run.json"), last_attempt=True))
    return StudyResults(folder / "results" / next(iter(plan.studies)))


def snakemake_command(folder, config, *arguments, cores=2):
    """The real command, with `config` laid over the case study's."""
    folder.mkdir(parents=True, exist_ok=True)
    file = folder / "test.json"
    file.write_text(json.dumps(SMALL | {"extra_cells": [], "analyses": []} | config))
    options = [f"--cores={cores}", f"--configfile={file}", f"--directory={folder}"]
    return [BIN / "snakemake", *arguments, *options]


def snakemake(folder, config, *arguments, cores=2, status=0, project=ROOT, env=None):
    return call(snakemake_command(folder, config, *arguments, cores=cores), project, status, env)


def drivebench(*arguments, cwd, status=0):
    return call([BIN / "drivebench", *map(str, arguments)], cwd, status)


def call(command, cwd, status=0, env=None):
    """Standard output and error together, once the exit status is the expected one."""
    done = subprocess.run(
        command, cwd=cwd, env=env, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
    )
    assert done.returncode == status, done.stdout
    assert "Traceback" not in done.stdout, done.stdout
    return done.stdout
