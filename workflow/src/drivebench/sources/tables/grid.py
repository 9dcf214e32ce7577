"""The values of a text file or a worksheet, before it is known where the table lies."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import islice

import numpy as np
import pandas as pd
import pyarrow as pa

from drivebench.core.errors import InputError
from drivebench.core.info import Notice
from drivebench.sources.tables import limits


@dataclass(frozen=True)
class Grid:
    source: str
    values: pd.DataFrame
    """The rows that hold something, as text. The index is their line in the file, from 1."""
    widths: pd.Series
    """How many values each row had before it was padded."""
    separator: str | None = None
    """A worksheet has none."""
    decimal: str | None = None
    """The mark to assume in a column whose own values allow both."""
    notices: list[Notice] = field(default_factory=list)


def collect(source: str, rows: Iterable[tuple[int, list[str]]], separator: str | None) -> Grid:
    """Store numbered rows in Arrow arrays, which take a fraction of the room of Python's text."""
    filled = ((line, row) for line, row in rows if any(map(str.strip, row)))
    lines: list[int] = []
    widths: list[int] = []
    chunks, widest = [], 1
    # The first row comes alone, so that a table with too many columns is refused at once.
    while batch := list(islice(filled, 1 + 200_000 // widest if lines else 1)):
        lines += [line for line, _ in batch]
        widths += (sizes := [len(row) for _, row in batch])
        widest = max(widest, *sizes)
        limits.check_shape(source, len(lines), widest)
        chunks.append(pa.array([row for _, row in batch], pa.list_(pa.large_string())).flatten())
    if not lines:
        raise InputError(f"{source} is empty.")
    flat, counts = pa.concat_arrays(chunks), np.array(widths)
    starts = np.cumsum(counts) - counts
    columns = {
        place: pd.array(
            flat.take(pa.array(starts + place, mask=counts <= place)).fill_null(""), "str"
        )
        for place in range(widest)
    }
    return Grid(source, pd.DataFrame(columns, lines), pd.Series(counts, lines), separator)
