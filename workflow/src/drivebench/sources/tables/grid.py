"""The values of a text file or a worksheet, before it is known where the table lies."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import zip_longest
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa

from drivebench.core.info import Notice
from drivebench.sources.tables import limits
from drivebench.sources.tables.sheet import rows_like, some_rows


@dataclass(frozen=True)
class Grid:
    source: str
    values: pd.DataFrame
    """The rows that hold something, as text. The index is their line in the file, from 1."""
    widths: pd.Series
    """How many values each line had before it was padded. It lists the empty lines too."""
    separator: str | None = None
    """A worksheet has none."""
    decimal: str | None = None
    """The mark to assume in a column whose own values allow both."""
    notices: list[Notice] = field(default_factory=list)


class Block(NamedTuple):
    """Rows that follow each other, in columns of text that are named by their position."""

    table: pa.Table
    lines: np.ndarray
    widths: np.ndarray


def block_of(source: str, rows: Sequence[Sequence[str]], lines: Iterable[int]) -> Block:
    widths = np.array([len(row) for row in rows], int)
    limits.check_shape(source, len(rows), widths.max(initial=0))
    columns = list(zip_longest(*rows, fillvalue="")) or [("",) * len(rows)]
    table = {str(place): pa.array(texts, pa.large_string()) for place, texts in enumerate(columns)}
    return Block(pa.table(table), np.fromiter(lines, int), widths)


def collect(source: str, blocks: Iterable[Block], separator: str | None) -> Grid:
    """Join the blocks without copying them."""
    held, rows, widest = [block_of(source, [], [])], 0, 0
    for block in blocks:
        rows += int(np.count_nonzero(block.widths))
        widest = max(widest, block.table.num_columns)
        limits.check_shape(source, rows, widest)
        held.append(block)
    tables, lines, widths = zip(*held, strict=True)
    joined = pa.concat_tables(tables, promote_options="default")
    padded = (column.fill_null("") if column.null_count else column for column in joined.columns)
    columns = {place: pd.array(column, "str") for place, column in enumerate(padded)}
    values = pd.DataFrame(columns, np.concatenate(lines), copy=False)
    filled = some_rows(values, ~values.index.isin(rows_like(values, [""] * len(columns))))
    return Grid(source, filled, pd.Series(np.concatenate(widths), values.index), separator)
