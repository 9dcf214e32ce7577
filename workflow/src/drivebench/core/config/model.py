"""The config's model: the source of its validation, its JSON schema and its reference."""

from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, field_serializer, model_validator

from drivebench.core.config.base import Flag, Settings, Value
from drivebench.core.config.datasets import TableEntry
from drivebench.core.config.decisions import Decisions
from drivebench.core.config.entries import DatasetEntry
from drivebench.core.names import STUDY_CLASSIFIERS
from drivebench.core.secrets import stored_address


def _listed(value: Any) -> Any:
    return [value] if isinstance(value, str) else value


Names = Annotated[list[str], BeforeValidator(_listed)]
Choice = Annotated[Names, Field(min_length=1)]
OwnName = Annotated[str, Field(pattern=r"^[A-Za-z][A-Za-z0-9_]*$", max_length=40)]
Metric = Literal["accuracy", "balanced_accuracy", "f1_macro", "mcc"]


class MoreCells(Settings):
    """More cells: the product of four lists. A list left out is the top-level one."""

    protocols: Choice | None = None
    scalers: Choice | None = None
    selectors: Choice | None = None
    classifiers: Choice | None = None


class Splits(Settings):
    """How the protocols cut the rows."""

    folds: Annotated[int, Flag("K")] = Field(default=5, ge=2, le=100)
    """Folds of `shuffled`, `grouped`, `contiguous` and `forward`."""
    repeats: Annotated[int, Flag("N")] = Field(default=1, ge=1, le=100)
    """Repeats of `shuffled` and `holdout`, each with another shuffle."""
    leave_one_group_out: Annotated[bool, Flag()] = False
    """Make each group a fold of `grouped`."""
    gap: Annotated[int, Flag("ROWS")] = Field(default=0, ge=0)
    """Rows next to the test rows that `contiguous` and `forward` do not train on."""
    test_share: float = Field(default=0.2, gt=0, lt=1)
    """The share of rows that `holdout` tests."""


class Tuning(Settings):
    """Nested tuning. Each cell of a listed classifier gets a twin named `<classifier>_tuned`."""

    classifiers: Names = []
    """The classifiers to tune."""
    candidates: int = Field(default=8, ge=1)
    """Settings tried per fold, drawn from the space."""
    folds: int = Field(default=3, ge=2)
    """Inner folds of the outer protocol. `holdout` and your own splitter keep their number."""
    spaces: dict[str, dict[str, list[Value]]] = {}
    """Values to try, by classifier and hyperparameter. Replaces the classifier's default space."""


class Ranking(Settings):
    """What decides the leaderboard and the export."""

    protocol: str | None = None
    """One of `protocols`. By default it is the first that runs of `grouped`, `by_recording`,
    `by_<column>`, `forward`, `contiguous` and `shuffled`."""
    metric: Annotated[Metric | None, Flag("NAME")] = None
    """`accuracy`, `balanced_accuracy`, `f1_macro` or `mcc`. By default the first, or the second if
    the classes are heavily imbalanced."""
    rope: float = Field(default=0.01, gt=0, lt=1)
    """Scores that differ by less than this are practically equivalent."""


class Custom(Settings):
    """Your own names. Each maps to an import path, or to a built-in name that it is a copy of."""

    classifiers: dict[OwnName, str] = {}
    """scikit-learn-compatible classifiers."""
    scalers: dict[OwnName, str] = {}
    """Transformers."""
    selectors: dict[OwnName, str] = {}
    """Transformers that run after the scaler."""
    protocols: dict[OwnName, str] = {}
    """scikit-learn splitters (import paths only)."""


class Tracking(Settings):
    """MLflow."""

    enabled: bool = True
    """Whether runs are logged."""
    uri: str | None = None
    """The store. `MLFLOW_TRACKING_URI` goes before it; the default is `results/mlflow.db`."""

    @field_serializer("uri", when_used="json-unless-none")
    def _stored(self, uri: str) -> str:
        return stored_address(uri)


class Config(Decisions):
    """What to run. `drivebench list` shows the names."""

    datasets: Annotated[list[DatasetEntry], BeforeValidator(_listed), Field(min_length=1)]
    """Built-in names, or entries as below. Each gets results and a report."""
    detect: Annotated[bool, Flag()] = False
    """Learn each machine's healthy samples, and alarm on what is unlike them. `classifiers` then
    names detectors. It holds for all datasets."""
    false_alarms: Annotated[float, Flag("SHARE")] = Field(default=0.01, gt=0, le=0.5)
    """With `detect`, the share of healthy samples that may raise an alarm."""
    reference_share: Annotated[float | None, Flag("SHARE")] = Field(None, gt=0, lt=1)
    """Set aside this share of each group's first healthy samples. Each classifier then also runs
    with their median subtracted."""
    sample: Annotated[int | None, Flag("ROWS")] = Field(None, ge=20)
    """Use a stratified sample of this many rows. The report says that it is a sample."""
    seed: Annotated[int, Flag("N")] = Field(default=0, ge=0, lt=2**31)
    """Seeds the samples, the folds and the models."""
    protocols: Annotated[Choice | None, Flag("A,B")] = None
    """Of `shuffled`, `holdout`, `grouped`, `by_recording`, `by_<column>`, `contiguous` and
    `forward`. By default `shuffled`, and those that a group, a time or ordered rows call for."""
    preset: Annotated[Literal["auto", "study"] | None, Flag("NAME")] = None
    """What runs if `classifiers` is not set. `auto`, the default for your own data, runs `auto` and
    a few yardsticks. `study`, the default for built-in data, runs the case study's 15 cells."""
    scalers: Annotated[Choice, Flag("A,B")] = ["raw", "minmax", "standard"]
    """The scalers. By default `raw`, `minmax` and `standard`; in the preset `auto`, the last."""
    selectors: Annotated[Choice, Flag("A,B")] = ["all"]
    """The feature selectors, such as `pca95` or `rfe10`. By default `all`."""
    classifiers: Annotated[Choice, Flag("A,B")] = STUDY_CLASSIFIERS
    """The classifiers, in place of a preset's. `majority` always runs."""
    extra_cells: list[MoreCells] = []
    """Cells beyond the product of the four lists above."""
    analyses: Annotated[Names, Flag("A,B")] = []
    """The analyses to run, such as `robustness`, `learning_curve` or `importance`."""
    hyperparameters: dict[str, dict[str, Value]] = {}
    """Settings by the name of a classifier, scaler, selector family, own protocol or analysis."""
    engine: Annotated[Literal["fast", "library"], Flag("NAME")] = "fast"
    """`library` trains with scikit-learn's own estimators where drivebench has faster ones."""
    time_limit: Annotated[float, Flag("SECONDS")] = Field(default=7200, gt=0, allow_inf_nan=False)
    """Seconds after which a cell or an analysis is stopped and recorded as `timeout`."""
    splits: Splits = Splits()
    """How the protocols cut the rows."""
    ranking: Ranking = Ranking()
    """What decides the leaderboard."""
    tuning: Tuning = Tuning()
    """Nested tuning."""
    custom: Custom = Custom()
    """Your own names for methods."""
    python_path: Names = ["."]
    """Folders searched for your own modules, relative to the folder that holds the Snakefile."""
    sources: Choice = ["local", "uci", "pypi"]
    """Where built-in data is sought, in order: `local`, `uci` (its publisher), `pypi`, or a URL."""
    cache: str = "data"
    """The folder for downloads, relative to the working directory."""
    tracking: Tracking = Tracking()
    """MLflow."""

    @model_validator(mode="after")
    def _all_detect_or_none(self) -> Self:
        tables = [entry for entry in self.datasets if isinstance(entry, TableEntry)]
        if self.detect or any(table.detect for table in tables):
            if not self.detect and sum(table.detect for table in tables) < len(self.datasets):
                raise ValueError("`detect` holds for all datasets: give the others a config apart")
            self.detect = True
            for table in tables:
                table.detect = True
        return self

    @field_serializer("sources", when_used="json")
    def _stored(self, sources: list[str]) -> list[str]:
        return list(map(stored_address, sources))
