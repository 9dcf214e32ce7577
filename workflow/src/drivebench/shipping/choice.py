"""Which cell to export."""

from collections.abc import Mapping

from drivebench.core.errors import InputError, suggest
from drivebench.core.names import BASELINE
from drivebench.core.recipe import Cell
from drivebench.records.results import CELL, StudyResults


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
