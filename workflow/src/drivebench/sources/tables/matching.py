"""New rows, brought to the columns and classes that a model was trained on."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import pandas as pd

from drivebench.core.config.datasets import Reading
from drivebench.core.errors import InputError
from drivebench.core.info import DatasetInfo, Feature
from drivebench.core.words import counted, listed, quoted
from drivebench.sources.tables import numbers
from drivebench.sources.tables.features import categories, describe, finite, without_markers
from drivebench.sources.tables.files import read_sheet
from drivebench.sources.tables.sheet import Sheet, named_sheet


def read_rows(table: Path | pd.DataFrame, features: Sequence[Feature], reading: Reading) -> Sheet:
    """Rows to predict, from a file or a DataFrame. `match` then gives their features."""
    if isinstance(table, pd.DataFrame):
        sheet = named_sheet("the table", table, map(str, table.columns))
        return sheet.read_as(Reading(missing=reading.missing))
    return read_sheet(Path(table), reading, [feature.name for feature in features], empty_rows=True)


def match(
    sheet: Sheet,
    features: Sequence[Feature],
    quantiles: Mapping[str, Sequence[float]] | None = None,
) -> pd.DataFrame:
    """In the columns that have `quantiles`, a marker far from those is read as missing."""
    columns = _columns(sheet, [feature.name for feature in features])
    readers = {"categorical": categories, "numeric": _numbers}
    values = {each.name: readers[each.kind](sheet, columns[each.name]) for each in features}
    for name, known in (quantiles or {}).items():
        if name in values and values[name].dtype.kind == "f":
            values[name] = without_markers(sheet, columns[name], values[name], known)
    X = pd.DataFrame(values, sheet.values.index, copy=False)
    describe(sheet, X)
    return X


def blind_classes(sheet: Sheet, name: str, labels: pd.Series, known: DatasetInfo) -> list[str]:
    """The classes of a blind file: those of the training data, and then any new ones."""
    if new := sorted(set(labels.dropna()).difference(known.classes)):
        message = f"No model can predict {listed(map(quoted, new))}: {known.source} has none."
        sheet.note("unseen-class", [name], message)
    return [*known.classes, *new]


def _numbers(sheet: Sheet, name: str) -> pd.Series:
    parsed = numbers.parse(sheet, name)
    if len(parsed.words):
        raise numbers.stray_word(sheet, name, parsed.words)
    return finite(sheet, name, parsed)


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
