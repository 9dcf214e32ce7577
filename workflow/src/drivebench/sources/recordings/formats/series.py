"""Files with one labelled series in each line: the `.ts` of the UCR archive, and tables."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import zip_longest
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from drivebench.core.config.datasets import Reading
from drivebench.core.config.recordings import SHORTEST_WINDOW, is_series
from drivebench.core.errors import InputError
from drivebench.core.files import cached_until_written
from drivebench.core.survey import Series
from drivebench.sources.recordings import layouts
from drivebench.sources.recordings.formats import Found, check_samples
from drivebench.sources.tables import Sheet, files, numbers
from drivebench.sources.tables.sheet import is_position, named_sheet
from drivebench.sources.tables.text import as_utf8


class Archive(NamedTuple):
    sheet: Sheet
    """One row for each series."""
    about: list[str]
    """Its columns that hold no samples."""
    series: list[list[np.ndarray]]
    """The channels of each."""


def read(path: Path, reading: Reading) -> Found:
    """All series as the rows of one recording."""
    for place, rows in enumerate(zip(*archive_in(path, reading).series, strict=True), 1):
        yield f"channel {place}", np.array(list(zip_longest(*rows, fillvalue=np.nan))).T


def read_one(path: Path, reading: Reading, series: Series) -> Found:
    for place, values in enumerate(archive_in(path, reading, series.keys).series[series.number], 1):
        yield f"channel {place}", values


def archive_in(path: Path, reading: Reading, keys: Sequence[str] = ()) -> Archive:
    """`keys` are the columns of a table that were said to hold no samples."""
    options = reading.model_dump_json(include=Reading.model_fields.keys() - {"layout"})
    sheet, about, series = _parsed(path, options, tuple(keys))
    return Archive(replace(sheet, notices=list(sheet.notices)), about, series)


@cached_until_written(1)
def _parsed(path: Path, options: str, keys: tuple[str, ...]) -> Archive:
    """Kept, since each of the file's series is asked for in turn."""
    reading = Reading.model_validate_json(options)
    return _ts_file(path, reading) if is_series(path) else _table(path, reading, keys)


def _ts_file(path: Path, reading: Reading) -> Archive:
    """Colons part a line's channels, and its label."""
    text = as_utf8(path.name, files.unpacked(path, reading), reading.encoding).decode()
    check_samples(text.count(","))
    if not (data := re.search(r"(?im)^\s*@data\b.*\n", text)):
        raise InputError(f"{path.name} has no line `@data`, as a .ts file of series has.")
    head = text[: data.end()]
    if re.search(r"(?im)^\s*@timestamps\s+true", head):
        raise InputError(f"{path.name} has time stamps. Save its series evenly spaced, without.")
    labelled = re.search(r"(?im)^\s*@(class|target)label\s+true", head)
    labels, series = [], []
    for number, line in enumerate(text[data.end() :].split("\n"), head.count("\n") + 1):
        if line.strip() and not line.startswith(("#", "%")):
            samples, _, label = line.rpartition(":") if labelled else (line, "", "")
            labels.append(label.strip())
            try:
                channels = samples.replace("?", "nan").split(":")
                series.append([np.array(each.split(","), float) for each in channels])
            except ValueError as error:
                raise InputError(f"{path.name}, line {number}: {error}.") from None
    if not series:
        raise InputError(f"{path.name} holds no series.")
    sheet = named_sheet(path.name, pd.DataFrame(labels, dtype="str"), ["label"])
    return Archive(sheet, sheet.names, series)


def _table(path: Path, reading: Reading, keys: Sequence[str]) -> Archive:
    sheet = files.read_sheet(path, reading, [name for name in keys if not is_position(name)])
    named = set()
    for name in keys:
        with suppress(InputError):  # rows to predict need no label
            named.add(sheet.find(name, "key"))
    parsed = {name: numbers.parse(sheet, name) for name in sheet.names if name not in named}
    columns = layouts.sample_columns(
        {name: own.values.to_numpy() for name, own in parsed.items() if own.values.count()}
    )
    if len(columns) < SHORTEST_WINDOW:
        raise InputError(
            f"{path.name} has no {SHORTEST_WINDOW} columns of samples, whose names differ only in "
            "a number. If it lists files, name their column with --signal."
        )
    about = [name for name in sheet.names if name not in columns]
    sheet.notices.extend(layouts.no_samples([name for name in about if name not in named]))
    rows = np.column_stack(list(columns.values()))
    ends = layouts.row_lengths(rows)
    return Archive(sheet, about, [[row[:end]] for row, end in zip(rows, ends, strict=True)])
