"""Choosing a cell, and writing its refitted model as a model file, a program or ONNX."""

import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.pipeline import Pipeline

from drivebench.core.errors import InputError, suggest
from drivebench.core.names import BASELINE
from drivebench.core.recipe import Cell
from drivebench.models.pipeline import predict
from drivebench.records.dataset import Dataset
from drivebench.records.results import CELL, StudyResults
from drivebench.scoring.measures import COST
from drivebench.shipping import archive
from drivebench.shipping.card import Card
from drivebench.shipping.model import Model
from drivebench.shipping.onnx import export_onnx, require_onnx
from drivebench.shipping.quick import quick_parts
from drivebench.shipping.refit import in_words, refit_of
from drivebench.shipping.stale import refuse_stale

CHECKED_ROWS = 200


@dataclass(frozen=True)
class Exported:
    file: Path
    model: Model
    warnings: list[str]
    measured: list[str]
    """Its scores in the study, in sentences."""
    options: Sequence[str] = ()
    """What `predict` cannot do without."""
    foreign: Sequence[str] = ()
    """The user's own classes and functions, which loading must be told to trust."""
    converted: Sequence[str] = ()
    """For an ONNX file or a program: its check, its size and its use, in words."""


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
    ranked = results.ranked(board["protocol"].iloc[0])
    best = pd.concat([ranked[ranked.index.isin(board.index)], board]).iloc[0]
    cell = Cell(*best[CELL])
    if best["status"] != "ok":
        raise InputError(
            f"No cell{so_far} succeeded under {cell.protocol}. "
            f"{cell}: {best['status']}. {best['cause']}"
        )
    return cell


def export(results: StudyResults, cell: Cell, file: Path) -> Exported:
    refuse_stale(results)
    form, refit = file.suffix.lower(), refit_of(results, cell)
    if form in refit.refusals:
        raise InputError(f"{file.name} cannot hold {cell.classifier}. {refit.refusals[form]}")
    if form in (".onnx", ".pyz"):
        require_onnx(file)
    elif file.is_dir() or (file.exists() and file.stat().st_size and not archive.is_model(file)):
        raise InputError(f"{file} exists and is not a drivebench model. Choose another name.")
    model, data = refit.model(), refit.data
    card, cautions = model.card, _cautions(results, model.card)
    for caution in cautions:
        warnings.warn(caution, stacklevel=2)
    exported = Exported(file, model, cautions, list(refit.measured(card)), refit.options)
    if form == ".onnx":
        return replace(exported, converted=export_onnx(model, data.X, file))
    safeguards = refit.safeguards(model)
    guarded = type(model)(card, model.pipeline, safeguards)
    if form == ".pyz":
        from drivebench.shipping.program.build import export_program

        return replace(exported, converted=export_program(guarded, data, file))
    try:
        packed, foreign = pack_checked(model.pipeline, data)
    except Exception as error:
        raise InputError(
            f"{cell} cannot be stored without pickle, which runs code on loading: {in_words(error)}"
        ) from None
    has_graph = not foreign and ".onnx" not in refit.refusals
    parts = quick_parts(model, data.X, len(packed)) if has_graph else {}
    archive.write(file, card, safeguards, {archive.PIPELINE: packed, **parts})
    foreign += [name for name in (card.signal.features if card.signal else []) if "." in name]
    return replace(exported, model=guarded, foreign=foreign)


def pack_checked(pipeline: Pipeline, data: Dataset) -> tuple[bytes, list[str]]:
    """The stored pipeline and its foreign names, once it has been read back and has agreed."""
    packed = archive.pack(pipeline)
    foreign = archive.foreign_names(packed)
    rows = data.take(np.arange(0, len(data.y), max(1, len(data.y) // CHECKED_ROWS)))
    if not np.array_equal(predict(archive.unpack(packed, foreign), rows), predict(pipeline, rows)):
        raise ValueError("the stored copy predicts differently")
    return packed, foreign


def _cautions(results: StudyResults, card: Card) -> list[str]:
    board, deciding = results.leaderboard, results.run.study.protocol
    baseline = board[(board["protocol"] == card.protocol) & (board["classifier"] == BASELINE)]
    changed = archive.changed_libraries(results.run.versions)
    cautions = {
        "The model did not converge.": not card.converged,
        "It scored no better than always predicting the commonest label.": (
            card.classifier != BASELINE
            and not card.rule
            and card.score <= baseline[card.metric].max()
        ),
        "It cost no less than always giving the same answer.": (
            card.classifier != BASELINE
            and card.rule
            and (card.decisions.get(COST) or 0) >= baseline[COST].min()
        ),
        f"Its score is from {card.protocol}, but {deciding} decides the ranking.": (
            card.protocol != deciding
        ),
        f"Its score was measured with {changed}. Run the study again to renew it.": changed,
    }
    return [caution for caution, holds in cautions.items() if holds]
