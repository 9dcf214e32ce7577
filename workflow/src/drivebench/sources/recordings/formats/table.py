"""CSV, text, Excel and Parquet files with one row for each sample, through the table reader."""

from pathlib import Path

import numpy as np
import pandas as pd

from drivebench.core.config.datasets import Reading
from drivebench.sources.recordings.formats import Found
from drivebench.sources.tables import Sheet, numbers, read_sheet
from drivebench.sources.tables.times import are_dates, read_times


def read(path: Path, reading: Reading) -> Found:
    sheet = read_sheet(path, reading)
    for place, (name, written) in enumerate(zip(sheet.values, sheet.written, strict=True), 1):
        own = name if written else f"channel {place}"
        if are_dates(sheet.values[name].head(100).astype("str")):
            seconds = read_times(sheet, name)
            yield own, pd.to_timedelta(seconds - seconds[0], "s").to_numpy()
        elif (column := numbers.parse(sheet, name)).values.count() > len(column.words):
            yield own, _with_blank_lines(sheet, column.values.to_numpy())
    yield from sheet.notices


def _with_blank_lines(sheet: Sheet, values: np.ndarray) -> np.ndarray:
    """In a single column, a missing sample is a blank line, which the table reader passes over."""
    if sheet.lines is None or len(sheet.written) > 1 or len(values) < 2:
        return values
    if np.median(np.diff(sheet.lines)) > 1:  # every line is followed by a blank one
        return values
    whole = np.full(sheet.lines[-1] - sheet.lines[0] + 1, np.nan)
    whole[sheet.lines - sheet.lines[0]] = values
    return whole
