"""The finished results of one dataset: the folder `results/<dataset>`."""

import json
from functools import cached_property
from pathlib import Path

import pandas as pd
from pydantic import BaseModel

from drivebench.core.config.model import Config
from drivebench.core.errors import InputError, suggest
from drivebench.core.files import read_parquet
from drivebench.core.info import DatasetInfo
from drivebench.core.names import BASELINE
from drivebench.core.plan import DatasetJobs
from drivebench.core.recipe import Cell
from drivebench.records.dataset import Dataset
from drivebench.records.folds import Fold, load_folds
from drivebench.records.outcome import CellResult, FoldOutcome, load_outcomes

FORMAT_VERSION = 1
CELL = list(Cell._fields)
"""The columns that name a cell in every table."""
_ADDED_COLUMNS = {
    **{name: ["log_loss", "brier", "roc_auc"] for name in ("metrics", "leaderboard")},
    **{name: ["false_alarm_share"] for name in ("decisions", "recording_decisions", "trade_off")},
}
"""Results of earlier releases may lack these, and show them as empty."""


class Run(BaseModel):
    """`run.json`: what was run, on what, and with what."""

    format_version: int = FORMAT_VERSION
    created: str
    command: str
    config: Config
    versions: dict[str, str]
    info: DatasetInfo
    """Its `warnings` hold the notices from reading and from the checks."""
    study: DatasetJobs
    tables: list[str]


class Results:
    """The results of one dataset, as DataFrames. The columns are listed in docs/results.md."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        stored = json.loads((folder / "run.json").read_bytes())
        if stored["format_version"] > FORMAT_VERSION:
            raise InputError(f"{folder} was written by a newer drivebench. Upgrade to open it.")
        self._run = Run.model_validate(stored)

    def __repr__(self) -> str:
        return f"<Results of {self.folder.name!r}: {', '.join(self.tables)}>"

    @property
    def tables(self) -> list[str]:
        """The names that `table` accepts."""
        return self._run.tables

    def table(self, name: str) -> pd.DataFrame:
        if name not in self.tables:
            raise InputError(f"There is no table {name!r}. {suggest(name, self.tables, most=40)}")
        table = read_parquet(self.folder / "tables" / f"{name}.parquet")
        added = _ADDED_COLUMNS.get(name, [])
        return table.assign(**{column: float("nan") for column in added if column not in table})

    @cached_property
    def metrics(self) -> pd.DataFrame:
        """One row per cell and fold."""
        return self.table("metrics")

    @cached_property
    def leaderboard(self) -> pd.DataFrame:
        """One row per cell: the deciding protocol first, and within each protocol the best."""
        return self.table("leaderboard")

    def predictions(
        self, protocol: str, scaler: str, selector: str, classifier: str
    ) -> pd.DataFrame:
        """A cell's out-of-fold predictions, with each class's probability and the samples' keys.

        Labels are spelt as the table spells them. The index is that of the DataFrame that was run.
        """
        cell = Cell(protocol, scaler, selector, classifier)
        files = {job.cell: job.file for job in self._run.study.cells}
        if cell not in files:
            raise InputError(f"There is no cell {cell}. {suggest(str(cell), map(str, files))}")
        frame = CellResult.load(self._path(files[cell])).predictions
        labels = pd.Index(self._run.info.classes)
        frame = frame.assign(truth=labels[frame["truth"]], prediction=labels[frame["prediction"]])
        named = {
            f"{kind}_{place}": f"{kind}_{label}"
            for kind in ("probability", "decision")
            for place, label in enumerate(labels)
        }
        frame = frame.rename(columns=named).join(self._keys, on="row")
        if stored := self._run.study.index:
            frame.index = pd.read_parquet(self._path(stored)).index[frame["row"]]
        return frame

    @cached_property
    def _keys(self) -> pd.DataFrame:
        return Dataset.load(self._path(self._run.study.table.file)).keys()

    def _path(self, file: str) -> Path:
        return self.folder.joinpath(*Path(file).parts[2:])


class StudyResults(Results):
    """`Results` with the record of the run, for drivebench's own later stages."""

    @property
    def run(self) -> Run:
        return self._run

    def dataset(self, signals: bool = False) -> Dataset:
        """The rows that cross-validation used, so without a blind test set."""
        return Dataset.load(self._path(self.run.study.table.file), signals)

    def folds(self, protocol: str) -> list[Fold]:
        return load_folds(self._path(self.run.study.splits[protocol].file))

    def record(self, cell: Cell) -> CellResult:
        """A cell's predictions as they are stored, with classes as positions."""
        return CellResult.load(self._path(self.run.study.cell_job(cell).file))

    def outcomes(self, cell: Cell) -> list[FoldOutcome]:
        """How each of a cell's folds went, without reading its predictions."""
        return load_outcomes(self._path(self.run.study.cell_job(cell).file))

    def has_failures(self) -> bool:
        """Whether a cell or an analysis failed or timed out."""
        names = {"leaderboard", "analyses"}.intersection(self.tables)
        return any((self.table(name)["status"] != "ok").any() for name in names)

    def ranked(self, protocol: str | None = None) -> pd.DataFrame:
        """The models with a score, without the baseline: the best cell, and then all by rank."""
        board = self.leaderboard.query("status == 'ok'")
        board = board[board["protocol"] == (protocol or self.run.study.protocol)]
        if "recommended" in board:
            board = board.sort_values("recommended", ascending=False, kind="stable")
        return board[board["classifier"] != BASELINE]

    def best(self, protocol: str | None = None) -> Cell | None:
        """The cell that `Contest.best_first` chose, by default under the deciding protocol."""
        board = self.ranked(protocol)
        return Cell(*board.iloc[0][CELL]) if len(board) else None


def result_folders(root: Path) -> dict[str, Path]:
    """The results folders under an output folder, by dataset."""
    found = {path.parent.name: path.parent for path in sorted(root.glob("results/*/run.json"))}
    if not found:
        raise InputError(f"{root} holds no results. Name the folder that has results/ in it.")
    return found


def find_results(root: Path, dataset: str | None = None) -> Path:
    """The results folder of a dataset under an output folder. One dataset needs no name."""
    found = result_folders(root)
    if dataset is None and len(found) > 1:
        raise InputError(f"{root} holds several datasets. Name one of {', '.join(found)}.")
    if dataset is not None and dataset not in found:
        raise InputError(f"{root} holds no results for {dataset!r}. {suggest(dataset, found)}")
    return found[dataset or next(iter(found))]
