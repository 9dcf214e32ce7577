"""Choosing a cell, refitting it on all training rows, and writing the model file."""

import re
import sys
import warnings
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from sklearn.pipeline import Pipeline

from drivebench.core.config.datasets import TableEntry
from drivebench.core.errors import InputError, suggest
from drivebench.core.names import BASELINE
from drivebench.core.recipe import Cell
from drivebench.core.words import quoted
from drivebench.evaluate.fit import Fitted, fit
from drivebench.records.dataset import Dataset
from drivebench.records.results import CELL, StudyResults
from drivebench.shipping import archive
from drivebench.shipping.card import Card, Column

CHECKED_ROWS = 200


@dataclass(frozen=True)
class Exported:
    file: Path
    card: Card
    foreign: list[str]
    """The user's own classes and functions, which loading must be told to trust."""


def choose(results: StudyResults, wanted: Mapping[str, str]) -> Cell:
    """The best cell that has these parts, under the deciding protocol if it ran there."""
    board, so_far = results.leaderboard, ""
    for part, name in wanted.items():
        if name not in (names := list(board[part].unique())):
            raise InputError(f"No cell{so_far} has the {part} {name!r}. {suggest(name, names)}")
        board = board[board[part] == name]
        so_far += f" {'and' if so_far else 'with'} {part} {name}"
    if len(models := board[board["classifier"] != BASELINE]):
        board = models
    elif "classifier" not in wanted:
        raise InputError(f"Only the baseline ran{so_far}. For that, add --classifier {BASELINE}.")
    board = board[board["protocol"] == board["protocol"].iloc[0]]
    best = board.iloc[0]
    cell = Cell(*best[CELL])
    if best["status"] != "ok":
        raise InputError(
            f"No cell{so_far} succeeded under {cell.protocol}. "
            f"{cell}: {best['status']}. {best['cause']}"
        )
    return cell


def export(results: StudyResults, cell: Cell, file: Path) -> Exported:
    if file.is_dir() or (file.exists() and file.stat().st_size and not archive.is_model(file)):
        raise InputError(f"{file} exists and is not a drivebench model. Choose another name.")
    run, data = results.run, results.dataset()
    sys.path += [folder for folder in run.config.python_path if folder not in sys.path]
    try:
        fitted = fit(run.study.cell_job(cell).recipe, data)
    except Exception as error:  # a model may raise anything
        raise InputError(f"{cell} could not be refitted: {_words(error)}") from None
    try:
        packed, foreign = pack_checked(fitted.pipeline, data.X)
    except Exception as error:
        raise InputError(
            f"{cell} cannot be stored without pickle, which runs code on loading: {_words(error)}"
        ) from None
    card = _card(results, cell, data, fitted)
    archive.write(file, card, packed)
    for doubt in _doubts(results, card):
        warnings.warn(doubt, stacklevel=2)
    return Exported(file, card, foreign)


def pack_checked(pipeline: Pipeline, X: pd.DataFrame) -> tuple[bytes, list[str]]:
    """The stored pipeline and its foreign names, once it has been read back and has agreed."""
    packed = archive.pack(pipeline)
    foreign = archive.foreign_names(packed)
    rows = X.iloc[:: max(1, len(X) // CHECKED_ROWS)]
    if not np.array_equal(archive.unpack(packed, foreign).predict(rows), pipeline.predict(rows)):
        raise ValueError("the stored copy predicts differently")
    return packed, foreign


def _card(results: StudyResults, cell: Cell, data: Dataset, fitted: Fitted) -> Card:
    run, recipe = results.run, results.run.study.cell_job(cell).recipe
    row, metric = results.leaderboard.set_index(CELL).loc[cell], run.study.metric
    entry = next(each for each in run.config.datasets if each.name == run.study.name)
    return Card(
        created=datetime.now(UTC).isoformat(timespec="seconds"),
        dataset=data.info.name,
        origin=data.info.origin,
        rows=len(data.y),
        sampled_from=data.info.sampled_from,
        **cell._asdict(),
        hyperparameters=recipe.classifier.params | fitted.outcome.tuned,
        seed=recipe.seed,
        converged=bool(fitted.outcome.converged),
        metric=metric,
        score=row[metric],
        score_std=_number(row[f"{metric}_std"]),
        label=data.info.label,
        labels=list(data.info.classes),
        columns=_columns(data, fitted.pipeline),
        missing=entry.missing if isinstance(entry, TableEntry) else [],
        versions=archive.installed_versions(),
    )


def _columns(data: Dataset, pipeline: Pipeline) -> list[Column]:
    columns = [Column(name=feature.name, kind=feature.kind) for feature in data.info.features]
    numeric = [column for column in columns if column.kind == "numeric"]
    for column in numeric:
        column.low, column.high = map(_number, data.X[column.name].agg(["min", "max"]))
    # Without a header, only the full count of columns shows that none has shifted.
    has_header = not all(re.fullmatch(r"column \d+", column.name) for column in columns)
    if "keep" in pipeline.named_steps and has_header:
        # The prepared columns are the numeric ones, and then all the encoded categories.
        ((_, _, kept),) = pipeline["keep"].transformers
        for column in columns:
            column.used = max(kept) >= len(numeric)
        for position, column in enumerate(numeric):
            column.used = position in kept
    return columns


def _doubts(results: StudyResults, card: Card) -> list[str]:
    board, deciding = results.leaderboard, results.run.study.protocol
    baseline = board[(board["protocol"] == card.protocol) & (board["classifier"] == BASELINE)]
    changed = archive.changed_libraries(results.run.versions)
    doubts = {
        "The model did not converge.": not card.converged,
        "It scored no better than always predicting the commonest label.": (
            card.classifier != BASELINE and card.score <= baseline[card.metric].max()
        ),
        f"Its score is from {card.protocol}, but {deciding} decides the ranking.": (
            card.protocol != deciding
        ),
        f"Its score was measured with {changed}. Run the study again to renew it.": changed,
    }
    return [doubt for doubt, holds in doubts.items() if holds]


def _number(value: Any) -> float | None:
    return float(value) if pd.notna(value) else None


def _words(error: Exception) -> str:
    return f"{type(error).__name__} {quoted(error, 200)}."
