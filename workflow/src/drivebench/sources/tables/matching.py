"""New rows, brought to the columns that a model was trained on."""

from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from drivebench.core.config.datasets import Reading
from drivebench.core.errors import InputError
from drivebench.core.info import Feature, Notice
from drivebench.core.words import counted, listed, quoted
from drivebench.sources.tables import numbers
from drivebench.sources.tables.features import categories, describe, finite
from drivebench.sources.tables.files import read_sheet
from drivebench.sources.tables.sheet import Sheet, named_sheet


def read_rows(table: Path | pd.DataFrame, features: Sequence[Feature], reading: Reading) -> Sheet:
    """Rows to predict, from a file or a DataFrame. `match` then gives their features."""
    if isinstance(table, pd.DataFrame):
        sheet = named_sheet("the table", table, map(str, table.columns))
        return sheet.read_as(Reading(missing=reading.missing))
    return read_sheet(Path(table), reading, [feature.name for feature in features], empty_rows=True)


def read_features(
    path: Path, features: Sequence[Feature], reading: Reading | None = None
) -> tuple[pd.DataFrame, list[Notice]]:
    """A file's rows in their order, with just these columns."""
    sheet = read_rows(path, features, reading or Reading())
    return match(sheet, features), sheet.notices


def conform(
    frame: pd.DataFrame, features: Sequence[Feature], missing: Sequence[str] = ()
) -> tuple[pd.DataFrame, list[Notice]]:
    """A DataFrame's rows with their index, with just these columns."""
    sheet = read_rows(frame, features, Reading(missing=list(missing)))
    return match(sheet, features).set_axis(frame.index), sheet.notices


def read_numbers(sheet: Sheet, name: str) -> pd.Series:
    """A column as floats, NaN where a value is missing or infinite. A word is an error."""
    parsed = numbers.parse(sheet, name)
    if len(parsed.words):
        raise numbers.stray_word(sheet, name, parsed.words)
    return finite(sheet, name, parsed)


def match(sheet: Sheet, features: Sequence[Feature]) -> pd.DataFrame:
    columns = _columns(sheet, [feature.name for feature in features])
    readers = {"categorical": categories, "numeric": read_numbers}
    values = {each.name: readers[each.kind](sheet, columns[each.name]) for each in features}
    X = pd.DataFrame(values, sheet.values.index)
    describe(sheet, X)
    return X


def _columns(sheet: Sheet, wanted: list[str]) -> dict[str, str]:
    """The sheet's column for each name. None may stand in for two."""
    exact, columns = set(wanted).intersection(sheet.values), {}
    for name in wanted:
        if (found := sheet.named(name)) and (found == name or found not in exact):
            columns[name] = found
    if absent := [name for name in wanted if name not in columns]:
        hint = "" if any(sheet.written) else " It seems to have no header."
        raise InputError(
            f"{sheet.source} lacks {counted(len(absent), 'column')} that the model needs: "
            f"{listed(map(quoted, absent), most=20)}.{hint}"
        )
    return columns
