"""Dates and times: recognised so as to leave them out, and read to put rows in order."""

import re
import warnings

import numpy as np
import pandas as pd
from pandas.tseries.api import guess_datetime_format

from drivebench.core.errors import InputError
from drivebench.core.words import quoted
from drivebench.sources.tables import numbers
from drivebench.sources.tables.sheet import Sheet

_MONTH = r"(?i:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_CLOCK = r"[0-9]{1,2}:[0-9]{2}"
_DURATION = r"(?:[0-9]+ days?,? |-?)[0-9]+:[0-9]{2}"
_DATE = "|".join(
    [
        r"[0-9]{4}[-/.][0-9]{1,2}[-/.][0-9]{1,2}",
        r"(?:19|20)[0-9]{2}-[01][0-9]$",
        r"[0-9]{1,2}[-/.][0-9]{1,2}[-/.](?:[0-9]{4}|[0-9]{2})(?:$|[ T,])",
        rf"[0-9]{{1,2}}\.?[ -]{_MONTH}[ -][0-9]{{2}}",
        rf"{_MONTH} [0-9]{{1,2}},? [0-9]{{4}}",
        _CLOCK,
        rf"{_DURATION}:[0-9]{{2}}",
    ]
)


def are_dates(values: pd.Series) -> bool:
    return bool(values.dropna().str.match(f"(?:{_DATE})").mean() > 0.8)


def read_times(sheet: Sheet, name: str) -> np.ndarray:
    """A number for each row that grows with time."""
    text = sheet.text(name)
    times = _seconds(sheet, name, text) if are_dates(text) else numbers.parse(sheet, name).values
    if (unread := ~np.isfinite(times)).any():
        value = text[row := unread.idxmax()]
        problem = "the time is missing" if pd.isna(value) else f"{quoted(value)} is not a time"
        raise InputError(
            f"{sheet.where(row, name)}: {problem}. Every row needs a number, or a date spelled "
            "like the others."
        )
    return times.to_numpy(dtype=float)


def _seconds(sheet: Sheet, name: str, text: pd.Series) -> pd.Series:
    text = text.str.replace(r"(:[0-9]{2}),([0-9])", r"\1.\2", regex=True)
    # Spreadsheets leave out the time at midnight.
    if (timed := text.str.contains(_CLOCK)).any() and not timed.all():
        clock = re.search(r"[ T]?[0-9]{1,2}:[0-9]{2}[0-9:.]*", text[timed].iloc[0])
        text = text.where(timed, text + re.sub("[0-9]", "0", clock[0] if clock else ""))
    first = text.dropna().iloc[0]
    if re.match(_DURATION, first) and not re.search("[ap]m", first, re.IGNORECASE):
        spans = text.str.replace(f"^({_DURATION})$", r"\1:00", regex=True)
        return pd.to_timedelta(spans, errors="coerce").dt.total_seconds()
    readings = [
        (
            pd.to_datetime(text, format=form, errors="coerce", utc=True) - pd.Timestamp(0, tz="UTC")
        ).dt.total_seconds()
        for form in _formats(first)
    ]
    best = max(readings, key=lambda times: times.count())
    for other in readings:
        if other.count() == len(text) and not other.rank().equals(best.rank()):
            row = (other != best).idxmax()
            raise InputError(
                f"{sheet.where(row, name)}: {quoted(text[row])} may give the day or the month "
                "first, and the order of the rows depends on it. Write dates as 2024-01-31."
            )
    return best


def _formats(example: str) -> list[str]:
    """Day first and month first, wherever both are in use."""
    if re.match("[0-9]{4}", example):
        return ["ISO8601"]
    short = re.match(r"([0-9]{1,2}[-/.][0-9]{1,2}[-/.])([0-9]{2})\b(.*)", example)
    example = f"{short[1]}20{short[2]}{short[3]}" if short else example
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # pandas remarks on dates that only fit the other order
        orders = [True] if re.match(r"[0-9]+\.", example) else [True, False]
        forms = [guess_datetime_format(example, dayfirst=order) for order in orders]
    return [form.replace("%Y", "%y") if short else form for form in forms if form] or ["mixed"]
