"""What `mlflow.pyfunc.load_model` imports. Logged models name this module, so it must not move."""

import sys
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from drivebench.core.errors import InputError
from drivebench.shipping.model import Model, load_model

_SERVER = "mlflow.pyfunc.scoring_server"


class _Pyfunc:
    def __init__(self, model: Model) -> None:
        self.model = model

    def predict(
        self, table: Any, params: dict[str, Any] | None = None
    ) -> np.ndarray | pd.DataFrame:
        try:
            answers = self.model.predict(pd.DataFrame(table))
        except InputError as problem:
            if _SERVER in sys.modules:  # which would answer with a traceback
                raise _bad_request(problem) from None
            raise
        return answers if (params or {}).get("probabilities") else answers["prediction"].to_numpy()

    def get_raw_model(self) -> Model:
        return self.model


def _load_pyfunc(path: str, model_config: dict[str, Any] | None = None) -> _Pyfunc:
    model = load_model(Path(path), (model_config or {}).get("trust", ()))
    if server := sys.modules.get(_SERVER):
        _keep_csv_as_text(server, model.columns)
    return _Pyfunc(model)


def _keep_csv_as_text(server: Any, columns: list[str]) -> None:
    """Have MLflow's server hand this model a CSV request's values as they were written.

    Whatever the schema says, its own reader takes the category `None` for a gap, and it offers
    no setting for that.
    """
    usual = server.parse_csv_input

    def parse_csv_input(csv_input: Any, schema: Any = None) -> pd.DataFrame:
        if schema is not None and schema.input_names() != columns:
            return usual(csv_input, schema)
        try:
            return pd.read_csv(
                csv_input, dtype=str, na_filter=False, skip_blank_lines=len(columns) > 1
            )
        except ValueError as problem:
            raise _bad_request(problem) from None

    server.parse_csv_input = parse_csv_input


def _bad_request(problem: Exception) -> Exception:
    from mlflow import MlflowException

    return MlflowException.invalid_parameter_value(str(problem))
