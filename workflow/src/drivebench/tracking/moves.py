"""Telling a SQLite store that its folder has been moved or copied.

MLflow stores absolute artifact paths, and its client has no call that changes one. Logging all
again would give new IDs, and so break every `models:/` address that a user has noted. This is
therefore the one place that goes beneath the client, to MLflow's own mapped classes.
"""

from mlflow import MlflowClient
from mlflow.entities import ViewType
from mlflow.store.model_registry.dbmodels.models import SqlModelVersion
from mlflow.store.tracking.dbmodels.models import SqlExperiment, SqlLoggedModel, SqlRun
from sqlalchemy import NullPool, create_engine, select
from sqlalchemy.orm import Session

_PATHS = [
    SqlExperiment.artifact_location,
    SqlRun.artifact_uri,
    SqlLoggedModel.artifact_location,
    SqlModelVersion.source,
    SqlModelVersion.storage_location,
]


def follow(client: MlflowClient, artifacts: str, tag: str) -> None:
    """Point the experiments that have `tag` at the folder that it names within `artifacts`."""
    moves = {
        each.artifact_location: new
        for each in client.search_experiments(ViewType.ALL, filter_string=f"tags.`{tag}` != ''")
        if each.artifact_location != (new := f"{artifacts}/{each.tags[tag]}")
    }
    if not moves:
        return
    engine = create_engine(client.tracking_uri, poolclass=NullPool, connect_args={"timeout": 20})
    with Session(engine) as session, session.begin():
        for field in _PATHS:
            for record in session.scalars(select(field.class_)):
                path = getattr(record, field.key) or ""
                for old, new in moves.items():
                    if f"{path}/".startswith(f"{old}/"):
                        setattr(record, field.key, new + path.removeprefix(old))
