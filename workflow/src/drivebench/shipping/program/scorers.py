"""What stands in for a fitted pipeline in an exported program."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import onnxruntime

from drivebench.core.errors import InputError
from drivebench.core.names import ONLY_MACHINE
from drivebench.core.words import listed, quoted
from drivebench.decide.gaps import Columns
from drivebench.decide.rule import Kind
from drivebench.models.detectors.strangeness import Baseline, score_by_machine
from drivebench.shipping.onnx.session import session

Scores = tuple[np.ndarray, Kind, np.ndarray | None]


@dataclass
class Network:
    """An ONNX graph, which is loaded when it is first run."""

    content: bytes

    @cached_property
    def session(self) -> onnxruntime.InferenceSession:
        return session(self.content)


@dataclass
class ConvertedDetector(Network):
    """One of scikit-learn's detectors, whose graph gives its scores less `offset`."""

    offset: float

    def score_samples(self, X: np.ndarray) -> np.ndarray:
        (entry,) = self.session.get_inputs()
        kind = np.float32 if entry.type == "tensor(float)" else np.float64
        return self.session.run(None, {entry.name: X.astype(kind)})[1].ravel() + self.offset


@dataclass
class Scorer(Network):
    """A classifier. Its graph gives each row's class, and then any values for all classes."""

    numeric: list[str]
    texts: dict[str, str]
    """The graph's input for each categorical column."""
    kind: Kind

    def machines(self, named: Any, rows: int) -> np.ndarray:
        if named is not None:
            raise InputError("This model is the same for every machine, so it takes no name.")
        return np.full(rows, None)

    def score(
        self, columns: Columns, machines: np.ndarray, rows: np.ndarray, changes: Columns
    ) -> Scores:
        chosen, *values = self._run(columns, rows, changes)
        return chosen, self.kind, next(iter(values), None)

    def _run(self, columns: Columns, rows: np.ndarray, changes: Columns) -> list[np.ndarray]:
        def column(name: str, unused: Any) -> np.ndarray:
            if name in changes:
                return changes[name]
            return columns[name][rows] if name in columns else np.full(len(rows), unused)

        inputs = {
            entry: np.array([[text or ""] for text in column(name, "")], dtype=object)
            for name, entry in self.texts.items()
        }
        if self.numeric:
            inputs["features"] = np.column_stack([column(name, np.nan) for name in self.numeric])
        return self.session.run(None, inputs)


@dataclass
class Detectors(Scorer):
    """The graph only prepares the columns, and each machine's baseline scores them."""

    baselines: dict[str, Baseline]
    classes: list[int]
    """The positions of the healthy label and of the alarm."""

    def machines(self, named: Any, rows: int) -> np.ndarray:
        names = np.full(rows, ONLY_MACHINE if named is None else named, dtype=object)
        if self.baselines.keys().isdisjoint(names):
            if ONLY_MACHINE in self.baselines:
                return super().machines(named, rows)
            known = listed(map(quoted, self.baselines), 20)
            raise InputError(f"The model has baselines for {known}. Name one with --machine.")
        return names

    def score(
        self, columns: Columns, machines: np.ndarray, rows: np.ndarray, changes: Columns
    ) -> Scores:
        (X,) = self._run(columns, rows, changes)
        scores = score_by_machine(self.baselines, X, machines[rows])
        values = np.zeros((len(rows), max(self.classes) + 1))
        values[:, self.classes[1]] = scores
        return np.where(scores <= 1, *self.classes), self.kind, values
