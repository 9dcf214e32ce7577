"""Finding and opening the MLflow store, wherever its folder has been moved to."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from queue import Empty, SimpleQueue
from threading import Thread
from typing import TYPE_CHECKING, Any, TypeVar
from urllib.parse import quote

from drivebench.core.files import atomic

if TYPE_CHECKING:
    from mlflow import MlflowClient

T = TypeVar("T")
PATIENCE = 20
"""Seconds that a server may take over one step, whatever its client library would wait."""
BESIDE = "drivebench.artifacts"
"""Tags an experiment whose artifacts lie beside the database. The value is their folder's name."""
SETTINGS = {
    "MLFLOW_DISABLE_TELEMETRY": "true",
    "MLFLOW_HTTP_REQUEST_MAX_RETRIES": "2",
    "MLFLOW_HTTP_REQUEST_BACKOFF_FACTOR": "0",
    "MLFLOW_SUPPRESS_PRINTING_URL_TO_STDOUT": "true",
    "MLFLOW_LOGGING_LEVEL": "WARNING",
}
"""Defaults that must be in the environment before MLflow is imported."""


class NotLogged(Exception):
    """The store could not be used. The message is the cause, without any secret."""


@dataclass(frozen=True)
class Store:
    given: str
    file: Path | None = None
    """The database, if it is a SQLite file."""

    @classmethod
    def find(cls, root: Path, configured: str | None) -> Store:
        """The store of an output folder. A relative SQLite path counts from that folder."""
        uri = os.environ.get("MLFLOW_TRACKING_URI") or configured or "sqlite:///results/mlflow.db"
        if not uri.startswith("sqlite:///") or "uri=true" in uri:
            return cls(uri)
        file = (root / uri.removeprefix("sqlite:///").partition("?")[0]).resolve()
        return cls(uri, file)

    @property
    def uri(self) -> str:
        return _sqlite_uri(self.file) if self.file else self.given

    def __str__(self) -> str:
        return str(self.file) if self.file else self.redact(self.uri)

    @property
    def artifacts(self) -> str:
        assert self.file
        return self.file.with_name("mlartifacts").as_uri()

    def redact(self, text: str) -> str:
        """The text without the parts of the store's address that may hold a secret."""
        login = self.given.partition("://")[2].rpartition("@")[0]
        query = self.given.partition("?")[2]
        for secret in [] if self.file else [login, login.partition(":")[2], query]:
            text = text.replace(secret, "***") if secret else text
        return text

    @contextmanager
    def client(self) -> Iterator[MlflowClient]:
        """A new SQLite store appears only when the block ends: MLflow cannot open half of one."""
        from mlflow import MlflowClient

        if not self.file:
            yield MlflowClient(self.uri)
        elif self.file.exists():
            from drivebench.tracking.moves import follow

            self.file.open("rb").close()  # MLflow would try an unreadable file for minutes
            follow(client := MlflowClient(self.uri), self.artifacts, BESIDE)
            yield client
        else:
            from mlflow.store.tracking.sqlalchemy_store import SqlAlchemyStore

            with atomic(self.file) as scratch, _unsynced():
                engine = SqlAlchemyStore(_sqlite_uri(scratch), self.artifacts).engine
                yield MlflowClient(_sqlite_uri(scratch))
                engine.dispose()

    def experiment(self, client: MlflowClient, dataset: str) -> str:
        """The ID of the dataset's experiment."""
        if experiment := client.get_experiment_by_name(dataset):
            if experiment.lifecycle_stage == "deleted":  # it would hold on to the name
                client.restore_experiment(experiment.experiment_id)
            return experiment.experiment_id
        tags = {"mlflow.experimentKind": "custom_model_development"}  # or the UI shows GenAI traces
        tags |= {BESIDE: quote(dataset, safe="")} if self.file else {}
        location = f"{self.artifacts}/{tags[BESIDE]}" if self.file else None
        return client.create_experiment(dataset, location, tags)


def attempt(store: Store, steps: Callable[[MlflowClient], Iterator[T]], more: float = 0) -> list[T]:
    """What the steps yield. A remote store gets `PATIENCE` and `more` seconds for each."""
    os.environ.update(SETTINGS | os.environ)
    import mlflow  # noqa: F401  # loading it is not the server's delay

    news: SimpleQueue[Any] = SimpleQueue()

    def work() -> None:
        try:
            with store.client() as client:
                for step in steps(client):
                    news.put(step)
            news.put(...)
        except Exception as problem:
            news.put(problem)

    if store.file:
        work()
    else:
        Thread(target=work, daemon=True).start()
    try:
        done = []
        for step in iter(lambda: news.get(timeout=PATIENCE + more), ...):
            if isinstance(step, Exception):
                raise NotLogged(_cause(store, step))
            done.append(step)
    except Empty:
        raise NotLogged(f"no answer in {PATIENCE + more:.0f} seconds") from None
    return done


def _cause(store: Store, problem: BaseException) -> str:
    """The system's own words, such as `Connection refused`, say more than their many wrappers."""
    inner: BaseException | None = problem
    while inner and not (isinstance(inner, OSError) and inner.errno):
        inner = inner.__cause__ or inner.__context__
    return " ".join(store.redact(str(inner or problem)).split())[:300].rstrip(".")


@contextmanager
def _unsynced() -> Iterator[None]:
    """Spare a scratch database the wait for the disk after each of its hundreds of commits."""
    from sqlalchemy import Engine, event

    def hurry(database: Any, _: Any) -> None:
        database.executescript("PRAGMA synchronous = OFF; PRAGMA journal_mode = MEMORY")

    event.listen(Engine, "connect", hurry)
    try:
        yield
    finally:
        event.remove(Engine, "connect", hurry)


def _sqlite_uri(file: Path) -> str:
    """SQLAlchemy ends a plain path at `?`, so an odd one goes in SQLite's own encoded form."""
    from sqlalchemy import URL

    if not {"?", "%", "#"} & set(str(file)):
        return URL.create("sqlite", database=str(file)).render_as_string()
    encoded = f"file:{quote(str(file), safe='')}"
    return URL.create("sqlite", database=encoded, query={"uri": "true"}).render_as_string()
