"""Reasons to doubt a table's predictions, as sentences."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from drivebench.core.words import counted, listed, quoted
from drivebench.decide.sensors import Sensors
from drivebench.shipping.card import Column

FAR = 0.5
"""A value is far outside if it passes the training range by this share of the range's width."""
MOST_ROWS = 20
MOST_FALSE_ALARMS = 0.25
"""A sensor check that named a column in a larger share of sound files is weak evidence."""
OTHER_LENGTH = 2
"""A recording is of another length if it passes the range of training by this factor."""


def far_outside(
    X: pd.DataFrame, columns: Sequence[Column], files: np.ndarray | None = None
) -> Iterator[str]:
    """`files` names the raw file of each row, whose number would tell the user nothing."""
    far, examples = np.zeros(len(X), dtype=bool), []
    for column in columns:
        if column.low is None or column.high is None:
            continue
        values, margin = X[column.name].to_numpy(), FAR * (column.high - column.low)
        if (outside := (values < column.low - margin) | (values > column.high + margin)).any():
            far |= outside
            first = outside.argmax()
            place = f"data row {first + 1}" if files is None else quoted(files[first], 200)
            examples.append(
                f"{quoted(column.name)} ({values[first]:.4g} in {place}; trained on "
                f"{column.low:.4g} to {column.high:.4g})"
            )
    if examples:
        rows = counted(len(X), "row")
        if files is not None:
            shares = pd.Series(far).groupby(files, sort=False).mean()
            named = (
                f"{share:.0%} of {quoted(name, 200)}" for name, share in shares.items() if share
            )
            rows = f"{counted(len(X), 'window')} ({listed(named, MOST_ROWS)})"
        yield (
            f"Values lie far outside the training range in {far.sum():,} of "
            f"{rows}, so those predictions are doubtful: {listed(examples, 3)}."
        )


def new_categories(X: pd.DataFrame, categories: Mapping[str, Sequence[Any]]) -> Iterator[str]:
    for name, known in categories.items():
        if len(new := X[name][X[name].notna() & ~X[name].isin(known)]):
            yield (
                f"{quoted(name)} has values that training never saw, in "
                f"{counted(len(new), 'row')}: {listed(map(quoted, new.unique()))}."
            )


def broken_sensors(X: pd.DataFrame, prediction: np.ndarray, sensors: Sensors) -> Iterator[str]:
    if not (complaints := list(sensors.complaints(X, prediction))):
        return
    if sensors.false_alarms > MOST_FALSE_ALARMS * sensors.files:
        yield (
            f"{sensors.as_measured()} So this is weak evidence of a broken sensor, and other "
            f"operating conditions may explain it: {listed(complaints, 3)}."
        )
    else:
        rate = f" {sensors.as_measured()}" * bool(sensors.files)
        yield (
            f"{listed(complaints, 8)}. Check the sensor and its unit: a broken one can silence "
            f"alarms.{rate}"
        )


def filled_in(X: pd.DataFrame, hangs: np.ndarray) -> Iterator[str]:
    if hangs.any():
        rows, gaps = np.flatnonzero(hangs) + 1, X[hangs].isna().any()
        yield (
            f"{counted(len(rows), 'prediction hangs', 'predictions hang')} on a missing value of "
            f"{listed(map(quoted, gaps.index[gaps]))}: data row{'s' * (len(rows) > 1)} "
            f"{listed(rows, MOST_ROWS)}. Another value within the training range would change "
            "the answer. --novelty marks such rows as unfamiliar."
        )


def other_lengths(windows: pd.Series, trained: tuple[int, int] | None) -> Iterator[str]:
    """A mean over few rows scatters more than the calibration allows for. One over many rows
    may bury a fault."""
    if trained is None:
        return
    low, high = trained
    if len(odd := windows[~windows.between(low / OTHER_LENGTH, high * OTHER_LENGTH)]):
        usual = f"{low:,} to " * (low < high) + counted(high, "row")
        named = (f"{quoted(name)} ({count:,})" for name, count in odd.items())
        yield (
            f"Verdicts were calibrated on recordings of {usual}. They are doubtful for those "
            f"that are much shorter or longer: {listed(named)}."
        )


def trials(columns: Sequence[Column], categories: Mapping[str, Sequence[Any]]) -> dict[str, Any]:
    """What each column's gaps might have held. A gap that training saw as a category is a value."""
    found = {name: known for name, known in categories.items() if not pd.isna(known).any()}
    for column in columns:
        if column.low is not None and column.high is not None:
            found[column.name] = column.quantiles or list(np.linspace(column.low, column.high, 9))
    return found
