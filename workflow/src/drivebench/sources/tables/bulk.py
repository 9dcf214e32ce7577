"""The short cut for a large text file: PyArrow turns its middle straight into numbers.

The two ends are read as any file is. They show the header, the marks and the columns of plain
numbers. If anything in the middle departs from them, the whole file is read as text instead.
"""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow as pa

from drivebench.core.config.datasets import Reading
from drivebench.core.errors import InputError
from drivebench.sources.tables import delimited, limits, numbers
from drivebench.sources.tables.labels import label_columns
from drivebench.sources.tables.layout import find_table
from drivebench.sources.tables.sheet import Sheet

END_BYTES = 300_000


def read(
    source: str, content: bytes, reading: Reading, expected: Sequence[str], spelled: Collection[str]
) -> Sheet | None:
    """`spelled` names the columns that must stay text. None means that the short cut fails."""
    start, end = content.find(b"\n", END_BYTES) + 1, content.rfind(b"\n", 0, -END_BYTES) + 1
    if not 0 < start < end or content.count(b'"', 0, start) % 2:
        return None
    inside = sum(delimited.count(data, "\n") for data in _blocks(content, start, end))
    lines = content.count(b"\n", 0, start) + 1 + np.arange(inside)
    try:
        grid = delimited.read(source, content[:start] + content[end:], reading)
        values, widths = (
            part.set_axis(part.index + len(lines) * (part.index >= lines[0]))
            for part in (grid.values, grid.widths)
        )
        ends = find_table(replace(grid, values=values, widths=widths), reading, expected, False)
        ends = ends.read_as(reading)
        texts = {found for name in spelled for found in label_columns(ends, name)}
    except InputError:
        return None
    limits.check_shape(source, len(lines), len(ends.names))
    plain = {name: numbers.plain(ends, name) for name in ends.names if name not in texts}
    floats = {name: x for name, x in plain.items() if x is not None and x.count()}
    if not (floats and ends.decimal) or grid.notices or len(ends.names) != values.shape[1]:
        return None

    assert ends.lines is not None
    cut = int(np.searchsorted(ends.lines, lines[0]))
    every = np.insert(ends.lines, cut, lines)
    whole, place, pieces = np.empty((len(floats), len(every))), cut, []
    for column, outer in zip(whole, floats.values(), strict=True):
        column[:cut], column[cut + len(lines) :] = np.split(outer.to_numpy(), [cut])
    kinds = [pa.float64() if name in floats else pa.large_string() for name in ends.names]
    options = {"decimal_point": ends.decimal, "null_values": [*numbers.USUAL_GAPS, *ends.missing]}
    for data in _blocks(content, start, end):
        table = delimited.regular(data, str(grid.separator), kinds, **options)
        if not table or place + len(table) > cut + len(lines):
            return None
        table, part = table.rename_columns(ends.names), whole[:, place : place + len(table)]
        (batch,) = table.select(list(floats)).to_batches()
        part[:] = np.asarray(batch.to_tensor(null_to_nan=True, row_major=False)).T
        if np.isnan(part[:, np.isnan(part[0])]).all(axis=0).any():
            return None  # perhaps an empty row
        pieces.append(table.drop_columns(list(floats)))
        place += len(table)
    if place != cut + len(lines):
        return None

    inner, columns = pa.concat_tables(pieces), dict(zip(floats, whole, strict=True))
    for name in inner.column_names:
        parts = ends.values[name][:cut], inner[name].to_pandas(), ends.values[name][cut:]
        columns[name] = pd.concat(parts, ignore_index=True)
    values = pd.DataFrame({name: columns[name] for name in ends.names}, copy=False)
    return replace(
        ends, values=values, lines=every, decimal_shown=bool(numbers.table_mark(ends.values))
    )


def _blocks(content: bytes, start: int, end: int) -> Iterator[bytes]:
    while start < end:
        stop = content.find(b"\n", start + delimited.BLOCK_BYTES, end) + 1 or end
        yield content[start:stop]
        start = stop
