"""What a job that trains leaves behind, whether it worked or not."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

import numpy as np
import pandas as pd
from pydantic import BaseModel

from drivebench.core.files import read_header, read_parquet, write_parquet
from drivebench.core.recipe import Cell


class Outcome(BaseModel):
    status: Literal["ok", "failed", "timeout"] = "ok"
    cause: str | None = None
    time_limit: float | None = None
    """The limit at which it was stopped, if it was."""

    def passed_on(self, source: str) -> "Outcome":
        """This failure, as that of a job which needed its result."""
        cause = f"{source}: {self.cause}"
        return Outcome(status=self.status, cause=cause, time_limit=self.time_limit)


class FeatureRanking(Outcome):
    """The columns of one training fold, ranked. Positions refer to `columns`."""

    columns: list[str] = []
    path: list[list[int]] = []
    """Ever shorter rankings, best first, each made from the survivors of the one before."""
    seconds: list[float] = []
    """CPU time spent up to and including each ranking."""

    def choose(self, keep: int) -> tuple[list[int], float]:
        """The columns to keep, in the table's order, and the time it takes to find them."""
        step = max(0, sum(len(ranking) > keep for ranking in self.path) - 1)
        return sorted(self.path[step][:keep]), self.seconds[step]


class FoldOutcome(Outcome):
    """All times are CPU seconds."""

    n_features: int | None = None
    fit_seconds: float | None = None
    predict_seconds: float | None = None
    select_seconds: float | None = None
    tune_seconds: float | None = None
    train_accuracy: float | None = None
    converged: bool | None = None
    engine: str | None = None
    model_bytes: int | None = None
    tuned: dict[str, Any] = {}
    losses: dict[str, list[float]] = {}
    """A network's `train` and `validation` loss after each epoch."""
    made_of: dict[str, float] = {}
    """The weight of each part, in a model that chose them."""


class AnalysisOutcome(Outcome):
    cell: Cell


@dataclass(frozen=True)
class CellResult:
    folds: list[FoldOutcome]
    predictions: pd.DataFrame
    """`fold, row, truth, prediction`, as class positions, and `score` if there are two classes.

    Then `probability_<position>` for every class, or else `decision_<position>`, if the model gives
    either. A class that a fold never trained on has the probability 0 and the decision value -inf.
    """

    def per_class(self, kind: Literal["probability", "decision"]) -> np.ndarray | None:
        """A row for each prediction and a column for each class, if the cell has such values."""
        columns = self.predictions.filter(regex=rf"^{kind}_\d+$")
        return columns.to_numpy(dtype=float) if columns.shape[1] else None

    @property
    def failure(self) -> Outcome | None:
        return next((fold for fold in self.folds if fold.status != "ok"), None)

    def save(self, path: Path) -> None:
        write_parquet(path, self.predictions, [fold.model_dump() for fold in self.folds])

    @classmethod
    def load(cls, path: Path) -> "CellResult":
        return cls(load_outcomes(path), read_parquet(path))


def load_outcomes(path: Path) -> list[FoldOutcome]:
    return [FoldOutcome(**fold) for fold in read_header(path)]


def save_rankings(path: Path, rankings: list[FeatureRanking]) -> None:
    """The header is the record; the table shows each fold's first ranking to a reader."""
    rows = [
        (fold, rank, ranking.columns[column])
        for fold, ranking in enumerate(rankings)
        for rank, column in enumerate(ranking.path[0] if ranking.path else [], start=1)
    ]
    table = pd.DataFrame(rows, columns=["fold", "rank", "feature"])
    write_parquet(path, table, [ranking.model_dump() for ranking in rankings])


def load_rankings(path: Path) -> list[FeatureRanking]:
    return [FeatureRanking(**ranking) for ranking in read_header(path)]


def failures(path: Path) -> list[Outcome]:
    """The parts of a stored ranking, cell or analysis that did not work."""
    header = read_header(path)
    parts = header if isinstance(header, list) else [header]
    return [Outcome.model_validate(part) for part in parts if part["status"] != "ok"]
