"""A detector as the last step of a cell's pipeline."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from sklearn.base import clone

from drivebench.core.names import ANOMALY
from drivebench.models.build import Relabelled
from drivebench.models.contract import NOTHING, Given, call


class Alarms(Relabelled):
    """Trains on healthy samples alone, and predicts their class or that of an alarm."""

    def __init__(self, estimator: Any, labels: Sequence[str] = (), healthy: str = "") -> None:
        super().__init__(estimator, labels)
        self.healthy = healthy

    def fit(self, X: np.ndarray, y: np.ndarray, given: Given = NOTHING) -> Self:
        self.classes_ = np.array([self.labels.index(name) for name in (self.healthy, ANOMALY)])
        if (y != self.classes_[0]).any():
            raise ValueError("A detector must not be trained on faulty samples.")
        self.estimator_ = call(clone(self.estimator), "fit", X, given)
        return self

    def recorded(self, kind: str, values: np.ndarray | None, classes: int) -> dict[str, Any]:
        assert values is not None
        return {"score": values[:, self.classes_[1]]}
