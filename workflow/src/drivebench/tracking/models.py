"""An exported model as an MLflow model, attached to its cell's run."""

from __future__ import annotations

import hashlib
import re
import shutil
import warnings
from collections.abc import Iterator
from math import isnan
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

from drivebench.core.recipe import Cell
from drivebench.records.results import StudyResults
from drivebench.tracking.experiments import open_experiment
from drivebench.tracking.records import FINGERPRINT, as_text, data_tags
from drivebench.tracking.runs import log_study
from drivebench.tracking.scores import DERIVED, SCORES
from drivebench.tracking.store import Store, attempt
from drivebench.tracking.view import NOTE
from drivebench.tracking.wheel import wheel_name, write_wheel

if TYPE_CHECKING:
    from mlflow import MlflowClient
    from mlflow.entities import Run

    from drivebench.shipping.export import Exported

UPLOAD_RATE = 100_000
"""Bytes a second that a server is expected to take at the least."""
_KEY = "drivebench.model"


def log_model(store: Store, results: StudyResults, cell: Cell, exported: Exported) -> str:
    """The model's `models:/` address. Exporting the same again gives the same address."""
    current = f"tags.`{FINGERPRINT}` = '{results.run.study.cell_job(cell).fingerprint}'"

    def steps(client: MlflowClient) -> Iterator[str | None]:
        experiment = open_experiment(client, store, results)
        yield from log_study(client, experiment, results)  # the store may have lost the cell's run
        runs = client.search_runs([experiment.experiment_id], current)
        (run,) = (run for run in runs if run.data.tags["cell"] == str(cell))
        yield _log(client, run, as_text(data_tags(results.run)), cell, exported)

    return f"models:/{attempt(store, steps, exported.file.stat().st_size / UPLOAD_RATE)[-1]}"


def _log(
    client: MlflowClient, run: Run, tags: dict[str, str], cell: Cell, exported: Exported
) -> str:
    from mlflow.entities import LoggedModelOutput, Metric

    card, source = exported.model.card, run.info
    name = re.sub(r"[/:.%\"']", "_", exported.file.stem)  # MLflow refuses these signs
    content = source.run_id + name + card.model_dump_json(exclude={"created", "results"})
    key = hashlib.sha256(content.encode()).hexdigest()[:16]
    for earlier in client.search_logged_models([source.experiment_id], f"tags.`{_KEY}` = '{key}'"):
        if earlier.status == "READY" and client.list_logged_model_artifacts(earlier.model_id):
            return earlier.model_id
        client.delete_logged_model(earlier.model_id)
    own = {f"version.{library}": number for library, number in card.versions.items()}
    own |= {_KEY: key, "cell": str(cell), "file": exported.file.name}
    if exported.warnings:
        own |= dict.fromkeys(["warnings", NOTE], " ".join(exported.warnings))
    settings = {f"classifier.{setting}": value for setting, value in card.hyperparameters.items()}
    model = client.create_logged_model(
        source.experiment_id,
        name=name,
        source_run_id=source.run_id,
        tags=tags | as_text(own),
        params=as_text(cell._asdict() | settings | {"metric": card.metric, "score": card.score}),
    ).model_id
    with TemporaryDirectory() as scratch, warnings.catch_warnings():
        # MLflow asks for an example, which would copy the user's rows into the store.
        warnings.filterwarnings("ignore", ".*input example")
        client.log_model_artifacts(model, str(_save(exported, Path(scratch))))
    scores = [
        Metric(score, value, source.start_time, 0, model_id=model)
        for score, value in run.data.metrics.items()
        if score in SCORES or (DERIVED.fullmatch(score) and not isnan(value))
    ]
    client.log_batch(source.run_id, scores)
    client.log_outputs(source.run_id, [LoggedModelOutput(model, step=0)])
    client.finalize_logged_model(model, "READY")
    return model


def _save(exported: Exported, scratch: Path) -> Path:
    """MLflow's folder round the model file. It names a loader, and so needs no pickle."""
    import mlflow.pyfunc
    from mlflow.models import ModelSignature
    from mlflow.types.schema import AnyType, ColSpec, ParamSchema, ParamSpec, Schema

    card, folder, wheel = exported.model.card, scratch / "model", f"wheels/{wheel_name()}"
    # The model converts values as `predict` does. MLflow would refuse whole numbers in a column of
    # type double, and numbered categories in one of type string.
    columns = Schema([ColSpec(AnyType(), name) for name in card.used])
    params = [ParamSpec("probabilities", "boolean", False)]
    if exported.model.machine_column:
        params.append(ParamSpec("machine", "string", ""))
    if card.signal:
        params += [ParamSpec(name, "double", 0.0) for name in ("rate", "rpm")]
        params += [ParamSpec(name, "string", "") for name in ("orders", "bearing", "channels")]
        params += [ParamSpec("windows", "boolean", False)]
    mlflow.pyfunc.save_model(
        folder,
        loader_module="drivebench.shipping.pyfunc",
        data_path=str(shutil.copyfile(exported.file, scratch / "model.drivebench")),
        signature=ModelSignature(
            inputs=columns if exported.model.takes_only_columns else None,  # MLflow drops others
            outputs=Schema([ColSpec("string", "prediction")]),
            params=ParamSchema(params),
        ),
        model_config={"trust": list(exported.foreign)},
        metadata={"columns": card.used},
        pip_requirements=[wheel, *_pins(card.versions)],
    )
    write_wheel(folder / wheel)
    return folder


def _pins(versions: dict[str, str]) -> Iterator[str]:
    for name in sorted(versions.keys() - {"python", "drivebench", "xgboost"}):
        yield f"{name}=={versions[name]}"
    # The build that drivebench requires: the two would overwrite each other's files.
    yield f"xgboost-cpu=={versions['xgboost']}; sys_platform != 'darwin'"
    yield f"xgboost=={versions['xgboost']}; sys_platform == 'darwin'"
