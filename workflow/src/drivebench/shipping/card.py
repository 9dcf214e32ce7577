"""`model.json`: all that a model file says about its pipeline."""

from typing import Any, Literal

from pydantic import BaseModel

FORMAT_VERSION = 1


class Column(BaseModel):
    name: str
    kind: Literal["numeric", "categorical"]
    used: bool = True
    """False if the selector dropped it. New tables then need not have it."""
    low: float | None = None
    high: float | None = None
    """The training range of a numeric column."""


class Card(BaseModel):
    format_version: int = FORMAT_VERSION
    created: str
    dataset: str
    origin: str
    rows: int
    """The rows that it was trained on."""
    sampled_from: int | None
    protocol: str
    scaler: str
    selector: str
    classifier: str
    hyperparameters: dict[str, Any]
    """The classifier's, after any tuning."""
    seed: int
    converged: bool
    metric: str
    score: float
    """The mean of `metric` over the folds of `protocol`."""
    score_std: float | None
    label: str
    labels: list[str]
    """The pipeline predicts positions in this list."""
    columns: list[Column]
    missing: list[str]
    """Further words that meant an empty cell in the training table."""
    versions: dict[str, str]
