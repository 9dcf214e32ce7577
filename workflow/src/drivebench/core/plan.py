"""The jobs of a run. Paths are relative to the working directory.

A job's file name holds the fingerprint of all that decides its content, so a file that exists is
up to date, and nothing else is.
"""

from pathlib import Path

from pydantic import BaseModel

from drivebench.core.config.model import Config
from drivebench.core.recipe import Cell, Method, Recipe


class Job(BaseModel):
    file: str
    inputs: list[str] = []
    seconds: float
    """Estimated CPU time."""
    mem_mb: int
    """Estimated peak memory."""

    @property
    def fingerprint(self) -> str:
        return Path(self.file).stem.rpartition(".")[2]


class SplitJob(Job):
    protocol: Method


class RankJob(Job):
    protocol: str
    family: str
    ranker: Method


class CellJob(Job):
    cell: Cell
    recipe: Recipe
    ranking: str | None = None
    """The file of column rankings, for a selector that uses them."""


class AnalysisJob(Job):
    analysis: Method
    candidates: list[Cell]
    """The analysis looks at the best of these."""


class Study(BaseModel):
    """All the jobs for one dataset."""

    name: str
    protocol: str
    """The protocol that decides the ranking."""
    metric: str
    """The metric that decides the ranking."""
    table: Job
    blind: Job | None = None
    index: str | None = None
    """The file that holds the index of the DataFrame that was run."""
    digest: str | None = None
    """What the table must hold, if it was read for planning."""
    splits: dict[str, SplitJob]
    rankings: list[RankJob]
    cells: list[CellJob]
    analyses: list[AnalysisJob]

    def jobs(self) -> list[Job]:
        tables = [self.table, self.blind] if self.blind else [self.table]
        return [*tables, *self.splits.values(), *self.rankings, *self.cells, *self.analyses]

    def cell_job(self, cell: Cell) -> CellJob:
        return next(job for job in self.cells if job.cell == cell)


class Plan(BaseModel):
    config: Config
    """The validated config, with its defaults filled in and its paths made absolute."""
    versions: dict[str, str]
    studies: dict[str, Study]
    stage_code: dict[str, str]
    """Checksums of the code of the stages that follow training."""
    watched: dict[str, tuple[int, int]]
    """Size and time stamp of each file that this plan was made from."""

    @classmethod
    def load(cls, path: Path) -> "Plan":
        return cls.model_validate_json(path.read_bytes())
