"""An exported model as an MLflow model, attached to its cell's run."""

from __future__ import annotations

import hashlib
import shutil
import warnings
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

from drivebench.core.recipe import Cell
from drivebench.records.results import Run, StudyResults
from drivebench.tracking.records import FINGERPRINT, as_text, data_tags
from drivebench.tracking.store import NotLogged as NotLogged
from drivebench.tracking.store import Store, attempt

if TYPE_CHECKING:
    from mlflow import MlflowClient

    from drivebench.shipping.export import Exported

UPLOAD_RATE = 100_000
"""Bytes a second that a server is expected to take at the least."""
_KEY = "drivebench.model"


def log_model(store: Store, results: StudyResults, cell: Cell, exported: Exported) -> str:
    """The model's `models:/` address. Exporting the same cell again gives the same address."""

    def steps(client: MlflowClient) -> Iterator[str]:
        yield (experiment := store.experiment(client, exported.card.dataset))
        yield _log(client, experiment, results.run, cell, exported)

    return f"models:/{attempt(store, steps, exported.file.stat().st_size / UPLOAD_RATE)[-1]}"


def _log(client: MlflowClient, experiment: str, record: Run, cell: Cell, exported: Exported) -> str:
    from mlflow.entities import LoggedModelOutput

    card, fingerprint = exported.card, record.study.cell_job(cell).fingerprint
    key = hashlib.sha256(card.model_dump_json(exclude={"created"}).encode()).hexdigest()[:16]
    key = f"{fingerprint}.{key}"
    for earlier in client.search_logged_models([experiment], f"tags.`{_KEY}` = '{key}'"):
        if earlier.status == "READY" and client.list_logged_model_artifacts(earlier.model_id):
            return earlier.model_id
        client.delete_logged_model(earlier.model_id)
    runs = client.search_runs([experiment], f"tags.`{FINGERPRINT}` = '{fingerprint}'")
    run = next((run.info.run_id for run in runs if run.data.tags["cell"] == str(cell)), None)
    versions = {f"version.{name}": number for name, number in card.versions.items()}
    model = client.create_logged_model(
        experiment,
        name="model",
        source_run_id=run,
        tags=as_text(data_tags(record) | versions | {_KEY: key, "cell": str(cell)}),
        params=as_text(cell._asdict() | {"metric": card.metric, "score": card.score}),
    )
    with TemporaryDirectory() as scratch, warnings.catch_warnings():
        # MLflow asks for an example, which would copy the user's rows into the store.
        warnings.filterwarnings("ignore", ".*input example")
        client.log_model_artifacts(model.model_id, str(_save(exported, Path(scratch))))
    client.finalize_logged_model(model.model_id, "READY")
    if run:
        client.log_outputs(run, [LoggedModelOutput(model.model_id, step=0)])
    return model.model_id


def _save(exported: Exported, scratch: Path) -> Path:
    """MLflow's folder round the model file. It names a loader, and so needs no pickle."""
    import mlflow.pyfunc
    from mlflow.models import ModelSignature
    from mlflow.types import ColSpec, ParamSchema, ParamSpec, Schema

    libraries = ["numpy", "pandas", "scikit-learn", "scipy", "skops"]
    mlflow.pyfunc.save_model(
        scratch / "model",
        loader_module="drivebench.shipping.pyfunc",
        data_path=str(shutil.copyfile(exported.file, scratch / "model.drivebench")),
        # With an input schema, MLflow would refuse whole numbers in a column of floats.
        signature=ModelSignature(
            outputs=Schema([ColSpec("string", "prediction")]),
            params=ParamSchema([ParamSpec("probabilities", "boolean", False)]),
        ),
        model_config={"trust": exported.foreign},
        metadata={"columns": [column.name for column in exported.card.columns if column.used]},
        pip_requirements=[f"{name}=={exported.card.versions[name]}" for name in libraries],
    )
    return scratch / "model"
