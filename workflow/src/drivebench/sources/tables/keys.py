"""The columns that place a row, and that no model sees: its groups, recording and time."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd

from drivebench.core.config.datasets import TableEntry
from drivebench.core.errors import InputError
from drivebench.core.words import quoted
from drivebench.sources.tables.features import categories
from drivebench.sources.tables.labels import note_lookalikes
from drivebench.sources.tables.sheet import Sheet
from drivebench.sources.tables.times import read_times


@dataclass(frozen=True)
class Keys:
    """The columns' names, as the sheet spells them."""

    groups: list[str]
    recording: str | None
    time: str | None
    crossed: list[str]

    @classmethod
    def find(cls, sheet: Sheet, entry: TableEntry) -> Self:
        keys = cls(
            list(dict.fromkeys(sheet.find(name, "group") for name in entry.group)),
            sheet.find(entry.recording, "recording") if entry.recording else None,
            sheet.find(entry.time, "time") if entry.time else None,
            [sheet.find(name, "crossed") for name in entry.crossed],
        )
        for name in keys.crossed:
            if name not in (*keys.groups, keys.recording):
                raise InputError(f"--crossed names {quoted(name)}, which is no group or recording.")
        return keys

    def roles(self) -> dict[str, str]:
        """Why each of them is no feature."""
        roles = {self.time: "the time", self.recording: "the recording"}
        roles |= dict.fromkeys(self.groups, "the group" if len(self.groups) == 1 else "a group")
        return {name: role for name, role in roles.items() if name}

    def info(self) -> dict[str, Any]:
        """Fields of a `DatasetInfo`."""
        first, levels = next(iter(self.groups), None), self.groups[1:]
        return {"group": first, "levels": levels, "recording": self.recording, "time": self.time}

    def read(self, sheet: Sheet) -> dict[str, Any]:
        """Fields of a `Dataset`."""
        names = [*self.groups, *filter(None, [self.recording])]
        columns = {name: _filled(sheet, name, self.roles()[name]) for name in dict.fromkeys(names)}
        levels = nested([columns[name] for name in names], self.crossed)
        return {
            "groups": levels[0] if self.groups else None,
            "levels": dict(zip(self.groups[1:], levels[1:], strict=False)),
            "recordings": levels[-1] if self.recording else None,
            "time": read_times(sheet, self.time) if self.time else None,
        }


def nested(columns: Sequence[pd.Series], crossed: Collection[str] = ()) -> list[np.ndarray]:
    """Each row's name at each level, where a level lies within those before it.

    Run 1 of the machines A and B becomes `A/1` and `B/1`. A column keeps its own names if they
    tell its members apart already, or if it is named in `crossed`.
    """
    levels, path = [], None
    for column in columns:
        own = column.str.replace("\\", "\\\\").str.replace("/", "\\/")
        path = own if path is None else path + "/" + own
        plain = column.name in crossed or path.nunique() == column.nunique()
        levels.append((column if plain else path).to_numpy(dtype=object))
    return levels


def _filled(sheet: Sheet, name: str, role: str) -> pd.Series:
    values = categories(sheet, name)
    if values.isna().any():
        raise InputError(
            f"{sheet.where(values.isna().idxmax(), name)}: {role} is missing. "
            "Every row needs one, also where Excel shows merged cells."
        )
    note_lookalikes(sheet, name, values, "similar-values")
    return values.rename(name)
