"""The config's model: the source of its validation, its JSON schema and its reference."""

from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field, field_serializer

from drivebench.core.config.datasets import DatasetEntry, Settings, Value
from drivebench.core.names import DEFAULT_CLASSIFIERS
from drivebench.core.secrets import without_secrets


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

    folds: int = Field(default=5, ge=2, le=100)
    """Folds of `shuffled`, `grouped`, `contiguous` and `forward`."""
    repeats: int = Field(default=1, ge=1, le=100)
    """Repeats of `shuffled` and `holdout`, each with another shuffle."""
    leave_one_group_out: bool = False
    """Make each group a fold of `grouped`."""
    gap: int = Field(default=0, ge=0)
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
    """Of `protocols`, by default the first of `grouped`, `forward`, `contiguous`, `shuffled`."""
    metric: Metric | None = None
    """By default `accuracy`, or `balanced_accuracy` if the classes are heavily imbalanced."""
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
        return without_secrets(uri)


class Config(Settings):
    """The top level of a config file."""

    datasets: Annotated[list[DatasetEntry], BeforeValidator(_listed), Field(min_length=1)]
    """Built-in names, or entries as below. Each gets results and a report."""
    sample: int | None = Field(None, ge=20)
    """Use a stratified sample of this many rows. The report says that it is a sample."""
    seed: int = Field(default=0, ge=0, lt=2**31)
    """Seeds the samples, the folds and the models."""
    protocols: Choice | None = None
    """By default `shuffled`, and the protocols that a group, a time or ordered rows call for."""
    scalers: Choice = ["raw", "minmax", "standard"]
    """The scalers."""
    selectors: Choice = ["all"]
    """The feature selectors."""
    classifiers: Choice = DEFAULT_CLASSIFIERS
    """The classifiers. `majority` always runs. Recordings add those on signals to the default."""
    extra_cells: list[MoreCells] = []
    """Cells beyond the product of the four lists above."""
    analyses: Names = []
    """The analyses to run."""
    hyperparameters: dict[str, dict[str, Value]] = {}
    """Settings by the name of a classifier, scaler, selector family, own protocol or analysis."""
    engine: Literal["fast", "library"] = "fast"
    """`library` trains with scikit-learn's own estimators where drivebench has faster ones."""
    time_limit: float = Field(default=7200, gt=0, allow_inf_nan=False)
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
