"""Open the MLflow UI for a folder's runs, on this machine only. Ctrl-C ends it."""

import argparse
import os
import socket
import sqlite3
import sys
from pathlib import Path

from drivebench.errors import InputError

HOST, USUAL_PORT = "127.0.0.1", 5000


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--from", dest="root", type=Path, default=Path(), metavar="DIR", help="default: here")
    add("--port", type=int, metavar="N", help=f"default: {USUAL_PORT}, or a free one")


def execute(args: argparse.Namespace) -> int:
    from drivebench.formats.results import StudyResults, result_folders
    from drivebench.tracking.store import Store

    runs = [StudyResults(folder).run for folder in result_folders(args.root).values()]
    store = Store.find(args.root, max(runs, key=lambda run: run.created).config["tracking"]["uri"])
    if store.uri.startswith(("http", "databricks")):
        print(f"The runs are on a tracking server, which has its own UI: {store}")
        return 0
    if store.file and not store.file.exists():
        raise InputError(f"There is no {store}. Run the study again with tracking on to make it.")
    port = _free_port(args.port)
    try:
        store.relocate()
    except sqlite3.Error as error:
        raise InputError(f"{store} cannot be opened: {error}.") from None
    print(f"MLflow UI for {store}: http://{HOST}:{port} (ready in a few seconds)", flush=True)
    command = [sys.executable, "-P", "-m", "mlflow", "server", f"--host={HOST}", f"--port={port}"]
    command += ["--workers=1", "--uvicorn-opts=--log-level warning"]
    settings = {
        "MLFLOW_BACKEND_STORE_URI": store.uri,  # not an argument, where others see its password
        "MLFLOW_SERVER_ENABLE_JOB_EXECUTION": "false",  # nine more processes, for GenAI only
    }
    if store.file:
        command += ["--no-serve-artifacts", f"--default-artifact-root={store.artifacts}"]
    return os.execve(sys.executable, command, os.environ | settings)


def _free_port(wanted: int | None) -> int:
    try:
        with socket.create_server((HOST, USUAL_PORT if wanted is None else wanted)) as probe:
            return int(probe.getsockname()[1])
    except (OSError, OverflowError):
        if wanted is None:
            return _free_port(0)
        raise InputError(f"Port {wanted} is taken or not allowed. Choose another.") from None
