"""What the tests of MLflow share."""

import json
import os
import signal
import socket
import subprocess
import time
from contextlib import contextmanager

from drivebench.records.results import StudyResults, result_folders
from drivebench.tracking.receipt import RECEIPT
from drivebench.tracking.runs import log_studies
from drivebench.tracking.store import Store

KNN = "shuffled/standard/all/knn"
REPORT = "<h1>The finding</h1>"


def track(folder):
    """Log a folder's results with a stand-in for their report, and give the receipt."""
    studies = [StudyResults(each) for each in result_folders(folder).values()]
    for results in studies:
        report = folder / "reports" / f"{results.folder.name}.html"
        if not report.exists():
            report.parent.mkdir(exist_ok=True)
            report.write_text(REPORT)
    log_studies(studies, folder, folder / RECEIPT)
    return json.loads((folder / RECEIPT).read_text())


def client_of(folder):
    from mlflow import MlflowClient

    return MlflowClient(Store.find(folder, None).uri)


def runs_in(folder, experiment="synthetic"):
    client = client_of(folder)
    return client.search_runs([client.get_experiment_by_name(experiment).experiment_id])


def run_named(folder, name, experiment="synthetic"):
    (run,) = (run for run in runs_in(folder, experiment) if run.info.run_name == name)
    return run


def model_address(output):
    (address,) = {word for word in output.split() if word.startswith("models:/")}
    return address


@contextmanager
def serving(folder, *command, **settings):
    """The server's address, once it listens. Its standard output is in `folder/output`."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        address = free.getsockname()
    quiet = {"MLFLOW_SERVER_ENABLE_JOB_EXECUTION": "false", "MLFLOW_MODEL_CATALOG_URI": ""}
    env = os.environ | quiet | {"MLFLOW_DISABLE_TELEMETRY": "true"} | settings
    command = [*command, f"--port={address[1]}"]
    with (
        (folder / "output").open("w") as output,
        subprocess.Popen(
            command, cwd=folder, env=env, stdout=output, start_new_session=True
        ) as server,
    ):
        try:
            for _ in range(3000):
                assert server.poll() is None
                with socket.socket() as probe:
                    if not probe.connect_ex(address):
                        break
                time.sleep(0.1)
            yield f"http://127.0.0.1:{address[1]}"
        finally:
            os.killpg(server.pid, signal.SIGTERM)  # with the workers that it started
