"""profiles/slurm on a real SLURM node, which these tests start on loopback: `pytest -m slurm`."""

import socket
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest

from drivebench.records.results import CELL, StudyResults
from support import ROOT, alone, call, snakemake, study

pytestmark = pytest.mark.slurm

NODE = ROOT / "tools" / "slurm-node.sh"
OPTIONS = [
    "--profile=profiles/slurm",
    "--slurm-no-account",
    "--slurm-status-command=squeue",
    "--slurm-init-seconds-before-status-checks=2",
]
HUNGRY = """
import time
import numpy as np
from sklearn.dummy import DummyClassifier

class Hungry(DummyClassifier):
    def fit(self, X, y):
        held = np.ones(700 * 2**20, dtype=np.uint8)
        time.sleep(4)  # SLURM polls a job's memory
        return super().fit(X, y)
"""


@pytest.fixture
def cluster():
    """The environment of a shell that uses the node."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        env = alone(SLURM_NODE_PORT=str(free.getsockname()[1]))
    with TemporaryDirectory() as folder:  # pytest's own paths are too long for a socket
        call([NODE, "start", folder], ROOT, env=env)
        yield env | {"SLURM_CONF": f"{folder}/slurm.conf", "PATH": f"{folder}/bin:{env['PATH']}"}
        call([NODE, "stop", folder], ROOT)


def submitted(cluster):
    """The state and the MB of each job, in the order of submission."""
    command = ["squeue", "--noheader", "--states=all", "--sort=i", "--format=%T %m"]
    rows = map(str.split, call(command, ROOT, env=cluster).splitlines())
    return [(state, int(memory.removesuffix("M"))) for state, memory in rows]


def test_grouped_jobs_predict_as_a_local_run_does(cluster, tmp_path):
    config = {"classifiers": ["logreg"], "selectors": ["all", "top2"], "analyses": ["importance"]}
    folder = tmp_path / "on the cluster's disk"
    snakemake(folder, config, *OPTIONS, env=cluster)
    remote, local = StudyResults(folder / "results/synthetic"), study(tmp_path, **config)

    assert len(local.leaderboard) == 3
    for cell in local.leaderboard[CELL].itertuples(index=False):
        assert remote.predictions(*cell).equals(local.predictions(*cell))
    assert (folder / "reports/synthetic.html").exists() and (folder / "results/mlflow.db").exists()
    assert remote.table("importance").equals(local.table("importance"))
    submissions = ["table", "folds", "ranking", "cells", "analyses", "results"]
    assert [state for state, _ in submitted(cluster)] == ["COMPLETED"] * len(submissions)


def test_a_job_killed_for_memory_is_submitted_again_with_more(cluster, tmp_path):
    Path(tmp_path, "hungry.py").write_text(HUNGRY)
    config = {
        "custom": {"classifiers": {"hungry": "hungry.Hungry"}},
        "python_path": [str(tmp_path)],
        "classifiers": ["hungry"],
        "splits": {"folds": 2},
    }
    one_by_one = ["results/synthetic/run.json", "--group-components", "short-cells=1"]
    snakemake(tmp_path, config, *one_by_one, *OPTIONS, env=cluster)

    assert set(StudyResults(tmp_path / "results/synthetic").metrics["status"]) == {"ok"}
    jobs = submitted(cluster)
    (killed,) = [memory for state, memory in jobs if state != "COMPLETED"]
    assert ("COMPLETED", 2 * killed) in jobs
