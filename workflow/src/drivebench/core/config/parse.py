"""From a mapping to a `Config`, or to a message that says what is wrong and where."""

from collections.abc import Mapping
from typing import Any

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from drivebench.core.config.base import Settings
from drivebench.core.config.datasets import Blind, TableEntry
from drivebench.core.config.model import (
    Config,
    Custom,
    MoreCells,
    Ranking,
    Splits,
    Tracking,
    Tuning,
)
from drivebench.core.config.recordings import RecordingsEntry
from drivebench.core.errors import InputError, suggest

_SECTIONS: dict[str, type[Settings]] = {
    "TableEntry": TableEntry,
    "RecordingsEntry": RecordingsEntry,
    "blind": Blind,
    "custom": Custom,
    "extra_cells": MoreCells,
    "ranking": Ranking,
    "splits": Splits,
    "tracking": Tracking,
    "tuning": Tuning,
}
"""By the step that leads to each, in the place of an error."""


def parse(settings: Mapping[str, Any]) -> Config:
    try:
        return Config.model_validate(settings)
    except ValidationError as invalid:
        raise InputError("\n".join(map(_explain, invalid.errors()))) from None


def refusal(place: str, problem: str) -> InputError:
    return InputError(f"In the config at {place}: {problem}")


def _explain(error: ErrorDetails) -> str:
    steps = error["loc"]
    place = "".join(
        f"[{step}]" if isinstance(step, int) else f".{step}"
        for step in steps
        if step not in ("TableEntry", "RecordingsEntry", "BuiltIn", "[key]")
    ).lstrip(".")
    if error["type"] == "extra_forbidden":
        parents = [_SECTIONS[step] for step in steps[:-1] if step in _SECTIONS]
        section = parents[-1] if parents else Config
        problem = f"unknown key. {suggest(str(steps[-1]), section.model_fields, most=30)}"
    elif error["type"] == "missing":
        problem = "this key is required."
    else:
        problem = f"{error['msg'].removeprefix('Value error, ')} (got {error['input']!r})."
    return str(refusal(place or "the top", problem))
