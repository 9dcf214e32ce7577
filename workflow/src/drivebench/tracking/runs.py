"""One MLflow run per cell. Logging the same results again changes nothing."""

from __future__ import annotations

import gc
import json
from collections import defaultdict
from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

from drivebench.core.files import write_csv
from drivebench.records.results import StudyResults
from drivebench.tracking.receipt import write_receipt
from drivebench.tracking.records import FINGERPRINT, OUTCOME, Record, records
from drivebench.tracking.store import NotLogged, Store, attempt

if TYPE_CHECKING:
    from mlflow import MlflowClient
    from mlflow.entities import Run


def log_studies(studies: list[StudyResults], root: Path, receipt: Path) -> None:
    """Log every cell, and say in the receipt whether that worked. A store's fault is no error."""
    store = Store.find(root, studies[0].run.config.tracking.uri)
    wanted = {results.run.info.name: list(records(results)) for results in studies}

    def steps(client: MlflowClient) -> Iterator[None]:
        for dataset in wanted:
            yield from _log_study(client, store.experiment(client, dataset), wanted[dataset])

    gc.disable()  # MLflow makes few cycles, and looking for them costs a tenth of this job
    try:
        attempt(store, steps)
        count = sum(map(len, wanted.values()))
        write_receipt(receipt, store, True, f"MLflow at {store} holds the {count} runs.")
    except NotLogged as cause:
        message = (
            f"The runs were not logged to MLflow at {store}: {cause}. "
            "The results and the report are complete, and the same command tries MLflow again."
        )
        write_receipt(receipt, store, False, message)
    finally:
        gc.enable()


def _log_study(client: MlflowClient, experiment: str, wanted: list[Record]) -> Iterator[None]:
    earlier, token = defaultdict(list), None
    while True:
        yield
        page = client.search_runs([experiment], f"tags.`{FINGERPRINT}` != ''", page_token=token)
        for run in page:
            earlier[run.data.tags["cell"]].append(run)
        if not (token := page.token):
            break
    for record in wanted:
        run = _reconcile(client, record, earlier.pop(record.name, []))
        if run is None:
            tags = record.tags | {"cell": record.name, "latest": "true"}
            run = client.create_run(experiment, tags=tags, run_name=record.name)
        if run.info.status == "RUNNING":
            _fill(client, run, record)
        yield
    for run in chain(*earlier.values()):  # of cells that this study no longer has
        if run.data.tags.get("latest") == "true":
            client.set_tag(run.info.run_id, "latest", "false")
            yield


def _reconcile(client: MlflowClient, record: Record, earlier: list[Run]) -> Run | None:
    """The cell's run, if it has one. Runs with other settings stay; a retried one is deleted."""
    found = None
    for run in earlier:
        tags, same = run.data.tags, run.data.tags[FINGERPRINT] == record.tags[FINGERPRINT]
        if same and (found or tags.get(OUTCOME) != record.tags[OUTCOME]):
            client.delete_run(run.info.run_id)
            continue
        if tags.get("latest") != json.dumps(same):
            client.set_tag(run.info.run_id, "latest", json.dumps(same))
        found = run if same else found
    return found


def _fill(client: MlflowClient, run: Run, record: Record) -> None:
    """Safe to repeat after a crash: MLflow ignores a value that it has with the same time stamp."""
    from mlflow.entities import Metric, Param

    identity, time = run.info.run_id, run.info.start_time
    if record.confusion is not None:  # first, as MLflow reads the whole run back to place it
        with TemporaryDirectory() as folder:
            write_csv(Path(folder, "confusion_matrix.csv"), record.confusion)
            client.log_artifacts(identity, folder)
    client.log_batch(
        identity,
        [Metric(name, value, time, step) for name, value, step in record.metrics],
        [Param(*pair) for pair in record.params.items() if pair[0] not in run.data.params],
    )
    client.set_terminated(identity, "FINISHED" if record.tags["status"] == "ok" else "FAILED")
