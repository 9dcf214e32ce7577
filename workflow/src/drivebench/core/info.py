"""What is known about a dataset, apart from its values."""

from typing import Literal, Self

from pydantic import BaseModel

from drivebench.core.errors import Unusable
from drivebench.core.signal import FileFacts, Signal

WINDOW_KEYS = ("recording", "start")
"""The first columns of the table that `drivebench features` writes."""


class Notice(BaseModel):
    """Something about the data that the user should know. Codes are stable: see docs/checks.md."""

    code: str
    columns: list[str] = []
    message: str

    @classmethod
    def of(cls, problem: Unusable) -> Self:
        return cls(code=problem.code, message=str(problem))


class Feature(BaseModel):
    name: str
    kind: Literal["numeric", "categorical"] = "numeric"
    missing: int = 0
    """Cells that were empty or infinite."""


class DatasetInfo(BaseModel):
    name: str
    """Names the dataset's folder and report."""
    title: str
    origin: Literal["study", "synthetic", "table"]
    source: str
    """An address, a generator, or a file's name without its folder."""
    licence: str = ""
    citation: str = ""
    checksum: str = ""
    """SHA-256 of the source file."""
    rows: int
    sampled_from: int | None = None
    """The number of rows before sampling, if this is a sample."""
    features: list[Feature]
    classes: dict[str, int]
    """Rows per label, in the user's spelling."""
    label: str
    healthy: str | None = None
    """The normal class, if the source names one."""
    reference: dict[str, dict[str, float]] = {}
    """By group, the features' medians in the healthy samples that were set aside."""
    group: str | None = None
    group_note: str = ""
    """How the groups were found, if they are not simply a column."""
    levels: list[str] = []
    """The columns of further group levels."""
    recording: str | None = None
    """What names each sample's recording."""
    time: str | None = None
    signal: Signal | None = None
    files: list[FileFacts] = []
    """Each recording's file, also those that were left out."""
    left_out: dict[str, str] = {}
    """Columns that are not features, each with the reason."""
    unlabelled_rows: int = 0
    bayes_accuracy: float | None = None
    """The best accuracy possible, if the generator knows it."""
    warnings: list[Notice] = []
