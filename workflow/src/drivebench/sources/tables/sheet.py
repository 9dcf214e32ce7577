"""A table's named columns, before any of them has a role or a type."""

import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np
import pandas as pd
import pyarrow as pa

from drivebench.core.config.datasets import Reading
from drivebench.core.errors import InputError, suggest
from drivebench.core.info import Notice
from drivebench.core.words import listed, quoted

BLANKS = " \t\r\n\0\u00a0\u200b\u202f\u3000\ufeff"
REMARKS = re.compile(r"(?i)(comment|note|remark|annotation|marker|event)s?|kommentar|bemerkung")
"""Names of a column in which loggers and people write on a few rows."""


@dataclass(frozen=True)
class Sheet:
    source: str
    values: pd.DataFrame
    """Text, or numbers where the source stores them so. The index counts data rows from 0."""
    written: list[str]
    """Each column's name as the header gives it: it may be empty or repeated."""
    lines: np.ndarray | None = None
    """Where each data row stands in the file, counted from 1."""
    line_word: str = "line"
    decimal: str | None = "."
    """The mark to assume in a column whose own values allow both."""
    decimal_given: bool = False
    decimal_shown: bool = False
    """Whether columns that are numbers by now showed that mark."""
    missing: tuple[str, ...] = ()
    categorical: frozenset[str] = frozenset()
    """Columns that the file itself declares to be categories."""
    notices: list[Notice] = field(default_factory=list)

    @property
    def names(self) -> list[str]:
        return list(self.values)

    def note(self, code: str, columns: Iterable[str], message: str) -> None:
        self.notices.append(Notice(code=code, columns=list(columns), message=message))

    def read_as(self, reading: Reading) -> Self:
        """With what the user said about the values."""
        mark, given = reading.decimal or self.decimal, bool(reading.decimal)
        return replace(self, decimal=mark, decimal_given=given, missing=tuple(reading.missing))

    def keep(self, rows: np.ndarray) -> Self:
        return replace(self, values=some_rows(self.values, rows))

    def text(self, name: str) -> pd.Series:
        """A column's values without the spaces round them; NaN where empty or declared missing."""
        values = trimmed(as_text(self.values[name]))
        return values.mask(values.isin(["", *self.missing]))

    def verbatim(self, name: str) -> pd.Series:
        """A column's values as the file spells them, to be copied into an output."""
        return trimmed(as_text(self.values[name])).fillna("")

    def where(self, row: int, name: str | None = None) -> str:
        line = "" if self.lines is None else f" ({self.line_word} {self.lines[row]})"
        column = f", column {quoted(name)}" if name else ""
        return f"{self.source}, data row {row + 1}{line}{column}"

    def named(self, wanted: str) -> str | None:
        """The column of that name, or else the only one that differs just in case and spacing."""
        if wanted in self.values:
            return wanted
        matches = [name for name in self.values if folded(name) == folded(wanted)]
        if len(matches) > 1:
            raise InputError(
                f"{self.source}: {quoted(wanted)} could be {listed(map(quoted, matches))}. "
                "Spell it exactly."
            )
        return matches[0] if matches else None

    def find(self, wanted: str, role: str) -> str:
        """A column by its name, or else by its position from 1."""
        names = list(self.values)
        if name := self.named(wanted):
            places = [str(place) for place, other in enumerate(self.written, 1) if other == name]
            if len(places) > 1 and role in ("label", "group", "recording", "time"):
                raise InputError(
                    f"{self.source}: columns {listed(places)} are all named {quoted(name)}. "
                    f"Give the {role} column by its position."
                )
            return name
        if is_position(wanted):
            if 0 < abs(place := int(wanted)) <= len(names):
                return names[place - (place > 0)]
            hint = f"Positions run from 1 to {len(names)}, and -1 is the last."
        elif any(self.written):
            hint = suggest(wanted, (name[:60] for name in names))
        else:
            hint = f"It has no header: give a position from 1 to {len(names)}, or -1 for the last."
        raise InputError(f"{self.source} has no {role} column {quoted(wanted)}. {hint}")


def is_position(wanted: str) -> bool:
    return bool(re.fullmatch(r"-?[0-9]{1,9}", wanted.strip()))


def folded(name: str) -> str:
    """What is left of a name without its letter case and spacing."""
    return re.sub(r"[\s_]+", " ", unicodedata.normalize("NFKC", name)).strip().casefold()


def trimmed(values: pd.Series) -> pd.Series:
    return values.str.strip(BLANKS)


def some_rows(frame: pd.DataFrame, wanted: np.ndarray) -> pd.DataFrame:
    """A few stretches of rows are sliced out, since a mask would copy all of the text."""
    stretches = np.flatnonzero(np.diff(wanted, prepend=False, append=False)).reshape(-1, 2)
    if len(stretches) > 1 + len(frame) // 5000:
        return frame[wanted]
    return pd.concat([frame.iloc[start:end] for start, end in stretches] or [frame.iloc[:0]])


def rows_like(frame: pd.DataFrame, texts: Iterable[str]) -> pd.Index:
    """The rows that hold just these texts."""
    for place, text in enumerate(texts):
        if (frame := some_rows(frame, (trimmed(frame[place]) == text).to_numpy())).empty:
            break
    return frame.index


def as_text(column: pd.Series) -> pd.Series:
    """Stored numbers are spelled as a person would: 3, not 3.0."""
    if column.dtype.kind == "f":
        spelled = pa.array(column, from_pandas=True).cast(pa.string())
        return pd.Series(spelled, column.index, dtype="str")
    return column.astype("str")


def unique_names(written: list[str], nameless: str) -> list[str]:
    """A second `T` becomes `T (2)`, and an empty name becomes `nameless` with its position."""
    reserved, names, repeats = set(written), dict[str, None](), dict[str, int]()
    for place, given in enumerate(written, 1):
        name = stem = given.replace("drivebench:", "drivebench ") or f"{nameless} {place}"
        while name in names or (name != given and name in reserved):
            repeats[stem] = repeats.get(stem, 1) + 1
            name = f"{stem} ({repeats[stem]})"
        names[name] = None
    return list(names)


def named_sheet(source: str, values: pd.DataFrame, header: Iterable[str]) -> Sheet:
    """Give every column a name of its own, as near to the written one as can be."""
    written = [re.sub(r"\s*[\r\n]\s*", " ", name.strip(BLANKS)) for name in header]
    names = unique_names(written, "column")
    sheet = Sheet(source, values.set_axis(names, axis=1).reset_index(drop=True), written)
    if renamed := [name for name, own in zip(names, written, strict=True) if own and name != own]:
        message = f"Columns that repeat a name are kept as {listed(map(quoted, renamed))}."
        sheet.note("repeated-name", renamed, message)
    return sheet
