"""All that a model file says about its pipeline: `model.json` and `safeguards.json`."""

from typing import Any, Literal, Self

from pydantic import BaseModel, model_validator

from drivebench.core.info import Feature, Signal
from drivebench.decide.doubt import Checks
from drivebench.decide.novelty import Detector
from drivebench.decide.plausible import Sets
from drivebench.decide.pooling import Pooling
from drivebench.decide.rule import Rule
from drivebench.models.needs import channels_read

FORMAT_VERSION = 3
"""What is written, and the newest that can be read."""
QUANTILES = (0, 0.01, 0.1, 0.3, 0.5, 0.7, 0.9, 0.99, 1)
TYPICAL = 16


class Column(BaseModel):
    name: str
    kind: Literal["numeric", "categorical"]
    used: bool = True
    """False if the selector dropped it. New tables then need not have it."""
    low: float | None = None
    high: float | None = None
    """The training range of a numeric column."""
    quantiles: list[float] = []
    """Its training values at `QUANTILES`."""
    typical: list[float | str | None] = []
    """Its training values at `TYPICAL` evenly spaced ranks."""
    healthy_low: float | None = None
    healthy_median: float | None = None
    healthy_high: float | None = None
    """The middle 95% of the healthy training rows lie from low to high."""
    healthy_values: list[str] = []
    """The commonest categories among them."""
    class_medians: list[float | None] = []
    spread: float | None = None
    """Its median in each class, and the standard deviation of the training values about those."""

    @property
    def feature(self) -> Feature:
        return Feature(name=self.name, kind=self.kind)


class Expected(BaseModel):
    """What to expect of the leader, allowing for its being the best of `models`."""

    metric: str
    score: float
    low: float | None
    high: float | None
    models: int
    withheld: str | None
    """Why there is no 95% interval."""

    def sentence(self) -> str:
        digits, title = 1 if "cost" in self.metric else 3, self.metric.replace("_", " ")
        interval = f". {self.withheld or ''}"
        if self.low is not None:
            interval = f" (95% interval {self.low:.{digits}f} to {self.high:.{digits}f})."
        choice = f", allowing for the choice among {self.models} models" if self.models > 1 else ""
        return f"Expected {title}{choice}: {self.score:.{digits}f}{interval}"


class Card(BaseModel):
    format_version: int = 1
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
    expected: list[Expected] = []
    """Empty unless this cell led its protocol."""
    label: str
    labels: list[str]
    """The pipeline predicts positions in this list."""
    columns: list[Column]
    missing: list[str]
    """Further words that meant an empty cell in the training table."""
    versions: dict[str, str]
    groups: list[str] = []
    crossed: list[str] = []
    """The training table's group columns, and the keys whose names did not depend on them."""
    signal: Signal | None = None
    """How raw recordings become windows and features."""
    on_signals: bool = False
    """Whether `needs` holds the signals. Files of formats 1 and 2 say only this."""
    needs: list[str] = []
    """What the pipeline asks for, by the names of `models.contract`."""
    keys: list[str] = []
    """Of those, the ones that it asks of new samples too, such as `groups`."""
    healthy: str | None = None
    false_alarms: float | None = None
    """For a detector, the share of healthy samples that its thresholds let raise an alarm."""
    referenced: bool = False
    """Whether it takes features from which their machine's healthy median was subtracted."""
    amounts: dict[str, float] = {}
    """Of these, that was done to the logarithm, after adding this number."""
    readings: dict[str, list[float]] = {}
    """And each one's values at `QUANTILES` as they were measured."""
    time: str | None = None
    recording: str | None = None
    pattern: str | None = None
    """What gave the time and the recording in training, and how paths became columns."""
    rule: Rule | None = None
    recording_rule: Rule | None = None
    """If there are costs, these set the prediction for a row and the verdict on a recording."""
    pooling: Pooling = Pooling()
    """How the rows of a recording give its verdict."""
    results: str | None = None
    fingerprint: str | None = None
    """The study's results folder and the cell's fingerprint, which lead to its MLflow run."""
    decisions: dict[str, float | None] = {}
    """The cell's row of the table `decisions`."""

    @model_validator(mode="after")
    def _needs_of_earlier_formats(self) -> Self:
        self.needs = self.needs or ["signals" if self.on_signals else "features"]
        self.on_signals = "signals" in self.needs
        return self

    @property
    def used(self) -> list[str]:
        """The names of the columns that a table must have."""
        return [column.name for column in self.columns if column.used]

    @property
    def used_channels(self) -> list[str]:
        return channels_read(self.needs, self.used, self.signal.channels if self.signal else [])


class Safeguards(BaseModel):
    """What a model knows about its own limits."""

    sets: Sets | None = None
    recording_sets: Sets | None = None
    recording_rows: tuple[int, int] | None = None
    """The fewest and the most samples in a recording on which verdicts were calibrated."""
    detector: Detector | None = None
    checks: Checks | None = None
    """None in files of formats 1 and 2."""
    seen: str = ""
    """Checksums of the training rows."""
