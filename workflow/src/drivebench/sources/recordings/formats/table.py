"""CSV, text, Excel and Parquet files."""

import io
import re
from contextlib import suppress
from dataclasses import replace
from itertools import chain, islice
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from drivebench.core.config.datasets import Reading
from drivebench.core.errors import InputError
from drivebench.core.info import Notice
from drivebench.core.words import counted, quoted
from drivebench.sources.recordings import preamble, units
from drivebench.sources.recordings.formats import Found
from drivebench.sources.recordings.layouts import Table
from drivebench.sources.recordings.preamble import Head, Row
from drivebench.sources.tables import Sheet, arff, delimited, files, numbers, workbook
from drivebench.sources.tables.grid import Grid
from drivebench.sources.tables.layout import COMMENT
from drivebench.sources.tables.sheet import named_sheet, unique_names
from drivebench.sources.tables.text import as_utf8
from drivebench.sources.tables.times import are_dates, read_times

_MOST_PREAMBLE = 2000
"""Lines, beyond those that --skip-lines names."""
_NO_THOUSANDS = re.compile(rb"(?<![\d.,])(0|\d{4,})[.,]|[.,](\d\d?|\d{4,})\b|^[^.,]*$")
"""Finds a point or comma that can only be a decimal mark, or that there is none."""


def read(path: Path, reading: Reading) -> Found:
    content, found = files.unpacked(path, reading), None
    if content.startswith(files.WORKBOOK):
        found = _workbook(workbook.read(path.name, content, reading, ()), reading)
    elif content.startswith(files.PARQUET):
        for field in pq.read_schema(pa.BufferReader(content)):
            if pa.types.is_duration(field.type):
                yield f"{field.name}.unit", field.type.unit
    elif not reading.sheet and not arff.START.match(content):
        found = _text(path.name, as_utf8(path.name, content, reading.encoding), reading)
    if found is None:  # no rows of numbers are plain to see
        as_table = reading.model_copy(update={"layout": None})
        sheet = files.read_sheet(path, as_table)
        if len(sheet.names) == 1 and pd.Series(sheet.lines, dtype=float).diff().median() == 1:
            sheet = files.read_sheet(path, as_table, empty_rows=True)  # blank lines are gaps
        found = _parsed(sheet)
    yield from found


def _text(source: str, content: bytes, reading: Reading) -> Found | None:
    last = content[-2_000_000:].decode(errors="ignore").rsplit("\n", 24)[1:]
    separator, decimal = preamble.marks(last, content[:5000].decode(errors="ignore"))
    if reading.separator or reading.decimal == separator == ",":
        separator = delimited.named_separator(reading.separator or "tab")
    decimal, skip = reading.decimal or decimal, reading.skip_lines or 0

    def split(line: str) -> Row:
        cells = preamble.cells(line, separator) or [""]
        return ["nan" if cell in reading.missing else cell for cell in cells]

    rows = (split(line.decode()) for line in islice(io.BytesIO(content), skip + _MOST_PREAMBLE))
    if not (head := preamble.find_head(rows, [*map(split, last)], decimal, skip, reading.header)):
        return None
    body = content.split(b"\n", head.start)[-1].rstrip(b"\n\x1a\0") + b"\n"
    if not reading.missing and (matrix := _plain(body, separator, decimal)) is not None:
        names = unique_names([*head.names, *[""] * len(matrix)], "channel")
        return chain(_about(head), [("", dict(zip(names, matrix, strict=False)))])
    # Copies of the first row stand in for the lines above it, so that each line keeps its number.
    body = body[: body.index(b"\n") + 1] * head.start + body
    grid = delimited.read(source, body, reading.model_copy(update={"separator": separator}))
    return chain(_about(head), _untidy(grid, head, reading))


def _plain(body: bytes, separator: str, decimal: str) -> np.ndarray | None:
    """The columns, if NumPy reads every line as it stands. That is many times quicker."""
    has_empty_row = f"\n{separator}\n".encode() in body
    if (decimal == "," and b"." in body) or has_empty_row or not body.strip():
        return None
    if separator != "," and not _NO_THOUSANDS.search(body[:5000]):
        return None
    if separator != " ":
        body = body.replace(separator.encode() + b"\n", b"\n")
    body = body.replace(b",", b".") if decimal == "," and separator != "," else body
    with suppress(ValueError):
        delimiter = separator.strip(" ") or None
        matrix = np.loadtxt(io.BytesIO(body), delimiter=delimiter, comments=None, ndmin=2)
        if matrix.shape[1] > 1 or len(matrix) == body.count(b"\n"):
            return np.ascontiguousarray(matrix.T)
    return None


def _workbook(grid: Grid, reading: Reading) -> Found | None:
    skip, values = reading.skip_lines or 0, grid.values
    top = values.reindex(range(1, min(values.index[-1], skip + _MOST_PREAMBLE) + 1), fill_value="")
    rows, last = (some.map(str.strip).to_numpy().tolist() for some in (top, values.tail(24)))
    if not (head := preamble.find_head(rows, last, grid.decimal or ".", skip, reading.header)):
        return None
    return chain(_about(head), _untidy(grid, head, reading))


def _about(head: Head) -> Found:
    yield from head.settings.items()
    names = unique_names(head.names, "channel")
    for name, written, unit in zip(names, head.names, head.units, strict=False):
        yield f"{name}.unit", unit or units.split(written)[1]
    if head.skipped:
        shown = quoted(" ".join(filter(None, head.skipped[0])), most=40)
        message = f"Skipped {counted(len(head.skipped), 'line')} above the table ({shown})."
        yield Notice(code="skipped-rows", message=message)


def _untidy(grid: Grid, head: Head, reading: Reading) -> Found:
    """A line that is no row of samples becomes a gap. A comment is passed over."""
    values = grid.values.loc[head.start + 1 :]
    values = values[~values[0].str.startswith(COMMENT)] if head.width > 1 else values
    widths, width = grid.widths[values.index], max(head.width, len(head.names))
    wrong = widths < head.needed
    if reading.layout == "rows":
        wrong, width = wrong & False, values.shape[1]
    elif values.shape[1] > width:
        wrong |= numbers.are_numbers(values[[width]].to_numpy(object))[:, 0]
    if wrong.sum() > 3 + len(wrong) / 20:
        raise InputError(
            f"Line {(line := wrong.idxmax())} has {counted(widths[line], 'value')}, but most have "
            f"{head.width}. If each line is a whole signal, give --layout rows. If the table "
            "starts further down, give --skip-lines."
        )
    values = values.iloc[:, :width].mask(wrong, "", axis=0)
    # Empty values are lost samples, as is a blank line in one column, unless they space the rows.
    if reading.layout != "rows" and pd.Series(values.index).diff().median() == 1:
        empty = grid.widths.drop(grid.values.index).loc[values.index[0] : values.index[-1]]
        lost = empty.index[(empty > 1) | (width == 1)]
        values = values.reindex(values.index.union(lost), fill_value="")
    sheet = named_sheet(grid.source, values, [*head.names, *[""] * width][: values.shape[1]])
    sheet = replace(sheet, lines=values.index.to_numpy(), decimal=grid.decimal)
    yield from chain(_parsed(sheet.read_as(reading)), grid.notices)


def _parsed(sheet: Sheet) -> Found:
    table: Table = {}
    for name, own in zip(sheet.names, unique_names(sheet.written, "channel"), strict=True):
        if are_dates(sheet.values[name].head(100).astype("str").replace("", None)):
            dated = sheet.text(name).str.contains("[0-9]:|[0-9][-/.][0-9]", na=False).to_numpy()
            seconds = np.full(len(dated), np.nan)
            seconds[dated] = read_times(sheet.keep(dated), name)
            table[own] = ((seconds - seconds[dated][0]) * 1e9).round().astype("m8[ns]")
        elif (column := numbers.parse(sheet, name)).values.count() > len(column.words):
            table[own] = column.values.to_numpy()
            yield f"{own}.unit", column.unit
        elif len(column.words):
            table[own] = sheet.text(name).fillna("").to_numpy(object)
    # A few remarks or totals below the table leave rows without a number in its first column.
    first = next((values for values in table.values() if values.dtype != object), np.zeros(1))
    below = int(np.argmax(~np.isnan(first[::-1][:20])))
    yield "", {name: values[: len(values) - below] for name, values in table.items()}
    yield from (notice for notice in sheet.notices if notice.code != "repeated-name")
