"""One MLflow run per cell. Logging asks the store what it holds, and adds only what it lacks."""

from __future__ import annotations

import gc
import json
import shutil
import time
from collections import defaultdict
from collections.abc import Iterator
from itertools import chain
from math import nan
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

from drivebench.core.files import write_csv
from drivebench.records.results import StudyResults
from drivebench.tracking import view
from drivebench.tracking.experiments import open_experiment, user
from drivebench.tracking.receipt import write_receipt
from drivebench.tracking.records import FILES, FINGERPRINT, OUTCOME, Record, records
from drivebench.tracking.scores import DERIVED
from drivebench.tracking.store import NotLogged, Store, attempt

if TYPE_CHECKING:
    from mlflow import MlflowClient
    from mlflow.entities import Experiment, Metric, Run


def log_studies(studies: list[StudyResults], root: Path, receipt: Path) -> None:
    """Log every cell, and say in the receipt whether that worked. A store's fault is no error."""
    store = Store.find(root, studies[0].run.config.tracking.uri)

    def steps(client: MlflowClient) -> Iterator[None]:
        for results in studies:
            yield from log_study(client, open_experiment(client, store, results), results)

    gc.disable()  # MLflow makes few cycles, and looking for them costs a tenth of this job
    try:
        attempt(store, steps)
        count = sum(len(results.run.study.cells) for results in studies)
        write_receipt(receipt, store, True, f"MLflow at {store} holds the {count} runs.")
    except NotLogged as cause:
        message = (
            f"The runs were not logged to MLflow at {store}: {cause}. "
            "The results and the report are complete, and the same command tries MLflow again."
        )
        write_receipt(receipt, store, False, message)
    finally:
        gc.enable()


def log_study(client: MlflowClient, home: Experiment, results: StudyResults) -> Iterator[None]:
    """Yields whenever the store has answered."""
    experiment, earlier, token = home.experiment_id, defaultdict(list), None
    while True:
        yield
        page = client.search_runs([experiment], f"tags.`{FINGERPRINT}` != ''", page_token=token)
        for run in page:
            earlier[run.data.tags["cell"]].append(run)
        if not (token := page.token):
            break
    link, report = "", {}
    for record in records(results):
        run = _reconcile(client, record, earlier.pop(record.name, []))
        if run is None:
            tags = record.tags | {"latest": "true", "mlflow.user": user()}
            run = client.create_run(experiment, tags=tags, run_name=record.name)
        if view.REPORT in record.files:
            link = view.report_link(experiment, run.info.run_id)
            report = {"report": f"runs:/{run.info.run_id}/{view.REPORT}"}
        described = {view.NOTE: view.note(run.data.tags, f"{link} {record.description}")}
        _complete(client, run, record, report | described)
        yield
    for run in chain(*earlier.values()):  # of cells that this study no longer has
        if run.data.tags.get("latest") == "true":
            client.set_tag(run.info.run_id, "latest", "false")
            yield
    ranking = f"[See the runs, best first]({view.ranked_page(client, home, results)})."
    protocol = view.protocol_words(results.run, results.run.study.protocol)
    if (words := view.note(home.tags, f"{ranking} {link} {protocol}")) != home.tags.get(view.NOTE):
        client.set_experiment_tag(experiment, view.NOTE, words)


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


def _complete(client: MlflowClient, run: Run, record: Record, more_tags: dict[str, str]) -> None:
    """Bring a run up to date, whether it is new, was cut off, or has lost its files."""
    from mlflow.entities import Param, RunTag

    identity, held = run.info.run_id, run.data
    tags = record.tags | more_tags | {FILES: record.files_digest()}
    if record.files and (held.tags.get(FILES) != tags[FILES] or _lacks_files(client, run, record)):
        with TemporaryDirectory() as folder:  # first, as MLflow reads the whole run to place them
            for name, content in record.files.items():
                if isinstance(content, Path):
                    shutil.copyfile(content, Path(folder, name))
                else:
                    write_csv(Path(folder, name), content)
            client.log_artifacts(identity, folder)
    client.log_batch(  # which sends nothing if there is nothing to send
        identity,
        list(_new_metrics(run, record)),
        [Param(*pair) for pair in record.params.items() if pair[0] not in held.params],
        [RunTag(key, value) for key, value in tags.items() if held.tags.get(key) != value],
    )
    if run.info.status == "RUNNING":
        client.set_terminated(identity, "FINISHED" if record.tags["status"] == "ok" else "FAILED")


def _lacks_files(client: MlflowClient, run: Run, record: Record) -> bool:
    return bool(
        record.files.keys() - {file.path for file in client.list_artifacts(run.info.run_id)}
    )


def _new_metrics(run: Run, record: Record) -> Iterator[Metric]:
    """MLflow deletes no metric, so one that no longer applies becomes NaN.

    It ignores a value that it has with the same time stamp, and shows the latest of the last step.
    """
    from mlflow.entities import Metric

    held, now = run.data.metrics, time.time_ns() // 1_000_000
    withdrawn = {name: {0: nan} for name in held if DERIVED.fullmatch(name)}
    for name, steps in (withdrawn | record.metrics).items():
        changed = name in held and str(held[name]) != str(steps[max(steps)])
        changed &= not name.endswith("_seconds")  # training the same again is no new result
        if changed or name not in held or run.info.status == "RUNNING":
            stamp = now if changed and len(steps) == 1 else run.info.start_time
            yield from (Metric(name, value, stamp, step) for step, value in steps.items())
