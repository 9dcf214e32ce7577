"""What `mlflow.pyfunc.load_model` imports. Logged models name this module, so it must not move."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from drivebench.shipping.model import Model, load_model


class _Pyfunc:
    def __init__(self, model: Model) -> None:
        self.model = model

    def predict(
        self, table: Any, params: dict[str, Any] | None = None
    ) -> np.ndarray | pd.DataFrame:
        answers = self.model.predict(pd.DataFrame(table))
        return answers if (params or {}).get("probabilities") else answers["prediction"].to_numpy()

    def get_raw_model(self) -> Model:
        return self.model


def _load_pyfunc(path: str, model_config: dict[str, Any] | None = None) -> _Pyfunc:
    return _Pyfunc(load_model(Path(path), (model_config or {}).get("trust", ())))
