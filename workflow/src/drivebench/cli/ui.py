"""Open the MLflow UI for a folder's runs, on this machine only. Ctrl-C ends it."""

from __future__ import annotations

import argparse
import os
import socket
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING
from urllib.parse import urlencode

from drivebench.core.errors import InputError

if TYPE_CHECKING:
    from mlflow import MlflowClient

    from drivebench.records.results import Run
    from drivebench.tracking.store import Store

HOST, USUAL_PORT = "127.0.0.1", 5000
LATEST = "tags.latest = 'true'"


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--from", dest="root", type=Path, default=Path(), metavar="DIR", help="default: here")
    add("--port", type=int, metavar="N", help=f"default: {USUAL_PORT}, or a free one")


def execute(args: argparse.Namespace) -> int:
    from drivebench.records.results import StudyResults, result_folders
    from drivebench.tracking.store import Store

    runs = [StudyResults(folder).run for folder in result_folders(args.root).values()]
    store = Store.find(args.root, max(runs, key=lambda run: run.created).config.tracking.uri)
    if store.uri.startswith(("http", "databricks")):
        print(f"The runs are on a tracking server, which has its own UI: {store}")
        return 0
    if store.file and not store.file.exists():
        raise InputError(f"There is no {store}. Run the study again with tracking on to make it.")
    port = _free_port(args.port)
    pages = _pages(store, runs)
    print(f"MLflow UI for {store}: http://{HOST}:{port} (ready in a few seconds)", flush=True)
    for dataset, page in pages.items():
        print(f"Runs of {dataset}, best first: http://{HOST}:{port}/{page}", flush=True)
    command = [sys.executable, "-P", "-m", "mlflow", "server", f"--host={HOST}", f"--port={port}"]
    command += ["--workers=1", "--uvicorn-opts=--log-level warning"]
    settings = {
        "MLFLOW_BACKEND_STORE_URI": store.uri,  # not an argument, where others see its password
        "MLFLOW_SERVER_ENABLE_JOB_EXECUTION": "false",  # nine more processes, for GenAI only
        "MLFLOW_MODEL_CATALOG_URI": "",  # or it may fetch the prices of language models
    }
    if store.file:
        command += ["--no-serve-artifacts", f"--default-artifact-root={store.artifacts}"]
    return os.execve(sys.executable, command, os.environ | settings)


def _pages(store: Store, runs: list[Run]) -> dict[str, str]:
    """Each dataset's table of runs. From its home page, the UI would lead to GenAI traces."""
    from drivebench.tracking.store import NotLogged, attempt

    def steps(client: MlflowClient) -> Iterator[tuple[str, str]]:
        for run in runs:
            if found := client.get_experiment_by_name(run.info.name):
                view = {
                    "workflowType": "machine_learning",
                    "searchFilter": f"params.protocol = '{run.study.protocol}' and {LATEST}",
                    "orderByKey": f"metrics.`{run.study.metric}`",
                    "orderByAsc": "false",
                }
                yield found.name, f"#/experiments/{found.experiment_id}/runs?{urlencode(view)}"

    try:
        return dict(attempt(store, steps))
    except NotLogged as cause:
        raise InputError(f"{store} cannot be opened: {cause}.") from None


def _free_port(wanted: int | None) -> int:
    try:
        with socket.create_server((HOST, USUAL_PORT if wanted is None else wanted)) as probe:
            return int(probe.getsockname()[1])
    except (OSError, OverflowError):
        if wanted is None:
            return _free_port(0)
        raise InputError(f"Port {wanted} is taken or not allowed. Choose another.") from None
