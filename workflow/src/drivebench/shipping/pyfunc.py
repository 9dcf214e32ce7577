"""What `mlflow.pyfunc.load_model` imports. Logged models name this module, so it must not move."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import pandas as pd

from drivebench.core.errors import InputError
from drivebench.core.survey import Source
from drivebench.shipping.model import Model, load_model

_SERVER = "mlflow.pyfunc.scoring_server"


@dataclass(repr=False)
class _Csv:
    """The body of a request, which the reader of `predict` has yet to read."""

    content: bytes

    @contextmanager
    def saved(self) -> Iterator[Source]:
        """As a `Source`, it is never taken for a manifest that names the server's files."""
        with TemporaryDirectory() as folder:
            (path := Path(folder, "request.csv")).write_bytes(self.content)
            yield Source(name=path.name, path=str(path))


class _Pyfunc:
    def __init__(self, model: Model) -> None:
        self.model = model

    def predict(self, data: Any, params: dict[str, Any] | None = None) -> np.ndarray | pd.DataFrame:
        """MLflow fills in every parameter, so 0 and empty text stand for those not given."""
        options = {name: value for name, value in (params or {}).items() if value}
        whole = options.pop("probabilities", False)
        with _as_bad_request():
            if isinstance(data, _Csv):
                with data.saved() as source:
                    answers = self.model.predict(source, **options)
            else:
                answers = self.model.predict(_as_table(data), **options)
        # JSON has null, and no NaN.
        gaps = answers.loc[:, answers.isna().any()].astype(object)
        answers[gaps.columns] = gaps.where(gaps.notna(), None)
        return answers if whole else answers["prediction"].to_numpy()

    def get_raw_model(self) -> Model:
        return self.model


def _as_table(data: Any) -> pd.DataFrame:
    """Text in a request is a value, and never the name of a file."""
    try:
        return pd.DataFrame(data)
    except ValueError as problem:
        raise InputError(f"The input is no table and no array of samples: {problem}") from None


def _load_pyfunc(path: str, model_config: dict[str, Any] | None = None) -> _Pyfunc:
    model = load_model(Path(path), (model_config or {}).get("trust", ()))
    if server := sys.modules.get(_SERVER):
        _read_csv_as_predict_does(server, model)
    return _Pyfunc(model)


def _read_csv_as_predict_does(server: Any, model: Model) -> None:
    """MLflow's server has a CSV reader of its own, and no setting that chooses another."""
    usual = server.parse_csv_input

    def parse_csv_input(csv_input: Any, schema: Any = None) -> pd.DataFrame | _Csv:
        if schema is not None and schema.input_names() != model.columns:
            return usual(csv_input, schema)
        is_path = isinstance(csv_input, str)  # as `mlflow models predict` gives it
        body = _Csv(Path(csv_input).read_bytes() if is_path else csv_input.read().encode())
        if not model.takes_only_columns and schema is None:
            return body
        with _as_bad_request(), body.saved() as source:
            return model.features(source)[model.columns]

    server.parse_csv_input = parse_csv_input


@contextmanager
def _as_bad_request() -> Iterator[None]:
    try:
        yield
    except InputError as problem:
        if _SERVER not in sys.modules:
            raise
        from mlflow import MlflowException  # any other error gets a traceback for its answer

        raise MlflowException.invalid_parameter_value(str(problem)) from None
