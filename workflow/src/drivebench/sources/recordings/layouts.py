"""How a table or an array holds its signals: in columns, under tags, or one in each row."""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from drivebench.core.config.recordings import SHORTEST_WINDOW
from drivebench.core.errors import InputError
from drivebench.core.info import Notice
from drivebench.core.words import listed, quoted
from drivebench.sources.recordings import units
from drivebench.sources.recordings.clock import is_time, read_clock

Table = dict[str, np.ndarray]
"""Columns by name. Text has the type `object`."""
Named = Iterator[tuple[str, Any] | Notice]
MOST_CHANNELS = 64
_USUAL_CHANNELS = 4
"""So many long rows are the usual way to store channels in an array."""
_LEAST_SAMPLES = 1000
"""With fewer rows and no clock, many columns may as well be short signals as channels."""
_TAG = re.compile(r"(?i)(tag|channel|sensor|signal|variable|metric|axis|name|id)[ _]?(name|id)?")
_NAMELESS = re.compile(r"channel \d|.*\.\d")
_VALUE = re.compile(r"(?i)_?(value|val|reading|(mess)?wert)s?")


def arrange(
    name: str,
    stored: Table | np.ndarray,
    layout: str | None,
    is_main: bool,
    unit_of: Callable[[str], str],
) -> Named:
    """Each signal as a vector, or under the layout `rows` as a matrix with one run in each row.

    Only the file's largest table or array (`is_main`) is refused if its layout is in doubt.
    """
    if layout == "rows":
        yield from _rows(name, stored)
        return
    if not layout and is_main:
        _check_not_rows(name, stored)
    if isinstance(stored, dict) and len(stored) > MOST_CHANNELS >= len(next(iter(stored.values()))):
        stored = np.column_stack(list(_numbered(stored).values()))  # a line for each channel
    columns = stored if isinstance(stored, dict) else _columns(name, stored, is_main)
    if layout == "long" and is_main:
        yield from _long(columns, unit_of)
        return
    if not layout and is_main and (tag := _tag_in_use(columns)):
        raise InputError(
            f"The column {quoted(tag)} seems to say which signal each row belongs to. If so, give "
            "--layout long. If each column is a channel, give --layout wide."
        )
    prefix = f"{name}." if name and isinstance(stored, dict) else ""
    yield from ((prefix + own, values) for own, values in columns.items())


def _columns(name: str, matrix: np.ndarray, is_main: bool) -> Table:
    """Time runs along the longer side."""
    if matrix.ndim == 1:
        return {name or "channel 1": matrix}
    if matrix.ndim > 2 or min(matrix.shape) > MOST_CHANNELS:
        if not is_main:
            return {}
        raise InputError(
            f"{_shaped(name, matrix.shape)}, but a recording has at most {MOST_CHANNELS} channels, "
            "side by side. If each row is a whole signal, give --layout rows."
        )
    rows = enumerate(matrix.T if len(matrix) > len(matrix.T) else matrix, 1)
    return {f"{name}.{place}" if name else f"channel {place}": row for place, row in rows}


def _check_not_rows(name: str, stored: Table | np.ndarray) -> None:
    if isinstance(stored, dict):
        columns = list(_numbered(stored).values())
        if len(columns) < SHORTEST_WINDOW:
            return
        shape, top = (len(columns[0]), len(columns)), np.column_stack([c[:500] for c in columns])
        is_short = shape[0] < _LEAST_SAMPLES and not _time_column(stored)
        doubt = is_short or shape[1] >= min(shape[0], MOST_CHANNELS + 1) or _runs_along_rows(top)
    elif stored.ndim == 2 and (shape := stored.shape)[1] >= SHORTEST_WINDOW:
        if shape[1] >= shape[0]:
            doubt = shape[0] > _USUAL_CHANNELS
        else:
            doubt = shape[0] < _LEAST_SAMPLES or _runs_along_rows(stored[:500])
    else:
        return
    if doubt:
        raise InputError(
            f"{_shaped(name, shape)}. If each row is a whole signal, give --layout rows. If they "
            f"are the channels of one recording, of which {MOST_CHANNELS} can be used, give "
            "--layout wide."
        )


def _runs_along_rows(matrix: np.ndarray) -> bool:
    """Whether a value says more of the next in its row than of the next in its column."""
    values = np.nan_to_num(matrix.astype(float), posinf=0, neginf=0)
    values -= values.mean(axis=0)
    across, down = (
        max(abs(np.mean(some[lag:] * some[:-lag])) for lag in (1, 2)) for some in (values.T, values)
    )
    return bool(across > 2 * max(down, 0.1 * values.var()))


def _shaped(name: str, shape: tuple[int, ...]) -> str:
    size = " × ".join(f"{length:,}" for length in shape)
    return f"{quoted(name) if name else 'It'} holds {size} values"


def _numbered(table: Table) -> Table:
    """The numeric columns whose names differ only in a number, as those of samples do."""
    forms = {
        name: re.sub(r"-?\d[\d.]*", "", name)
        for name, values in table.items()
        if values.dtype.kind in "iuf"
    }
    usual = max(counts := Counter(forms.values()), key=counts.__getitem__, default="")
    return {name: table[name] for name, form in forms.items() if form == usual}


def _rows(name: str, stored: Table | np.ndarray) -> Named:
    if isinstance(stored, np.ndarray) and stored.ndim == 3:
        channels = np.moveaxis(stored, 1 if stored.shape[1] < stored.shape[2] else 2, 0)
        for place, rows in enumerate(channels, 1):
            yield f"{name}.{place}" if name else f"channel {place}", rows
        return
    if isinstance(stored, np.ndarray):
        if stored.ndim != 2:
            yield name or "channel 1", stored
            return
        stored = {f"column {place}": column for place, column in enumerate(stored.T, 1)}
    if not (numbered := _numbered(stored)):
        return
    rises = [(np.diff(row) > 0).all() for row in np.array([c[:2] for c in numbered.values()]).T]
    first = 1 if rises == [True, False] else 0  # a header of times or positions
    columns = sample_columns({own: values[first:] for own, values in numbered.items()})
    yield from no_samples([own for own in stored if own not in columns])
    yield name or "channel 1", np.column_stack(list(columns.values()))


def sample_columns(table: Table) -> Table:
    """In a table with a signal in each row, all but the columns that describe the rows."""
    columns = _numbered(table)
    names = list(columns)
    for end in (0, -1):
        while len(names) > 1 and _describes_rows(
            columns[names[end]], columns[names[len(names) // 2]]
        ):
            del names[end]
    return {name: columns[name] for name in names}


def no_samples(names: list[str]) -> Iterator[Notice]:
    if names:
        message = f"These columns hold no samples, and are not used: {listed(map(quoted, names))}."
        yield Notice(code="unused-channel", message=message)


def row_lengths(rows: np.ndarray) -> np.ndarray:
    """Shorter rows are filled up with NaN."""
    return rows.shape[1] - np.argmax(np.isfinite(rows[:, ::-1]), axis=1)


def _describes_rows(column: np.ndarray, samples: np.ndarray) -> bool:
    """Unlike a column of samples, a time rises, and a label repeats or is a whole number."""
    if len(column) >= 10 and (column[1:] > column[:-1]).all():
        return not (samples[1:] > samples[:-1]).all()
    if len(column) < 2 or not np.isfinite(column).all():
        return False
    repeats = len(np.unique(column)) <= max(1, len(np.unique(samples)) / 4)
    if repeats and len(np.unique(samples)) > max(2, len(samples) / 2):
        return True
    return bool((column % 1 == 0).all() and (samples % 1 > 0).mean() > 0.5)


def _long(table: Table, unit_of: Callable[[str], str]) -> Named:
    time, tag = _time_column(table), next(_tag_columns(table), None)
    rest = [n for n, own in table.items() if n not in (time, tag) and own.dtype.kind in "iuf"]
    measured = [name for name in rest if _VALUE.fullmatch(units.split(name)[0])] or rest
    if not (tag and measured):
        raise InputError("--layout long needs a table with a column of tags and one of values.")
    unit = next((name for name in table if name.lower() in ("unit", "units", "uom")), None)
    for each in dict.fromkeys(table[tag].tolist()):
        if not len(rows := np.flatnonzero(table[tag] == each)) or each == "":
            continue
        if time and table[time][rows[0]] > table[time][rows[-1]]:
            rows = rows[::-1]  # historians list the newest first
        own = each if isinstance(each, str) else f"channel {each:g}"
        if time:
            yield f"{own}.time", table[time][rows]
            yield f"{own}.time.unit", unit_of(time)
        for name in measured:
            signal = own if len(measured) == 1 else f"{own}.{name}"
            yield signal, table[name][rows]
            yield f"{signal}.unit", table[unit][rows[0]] if unit else unit_of(name)


def _time_column(table: Table) -> str | None:
    """Of a date and a time of day, it is the one that changes."""
    names = [
        name
        for name, values in table.items()
        if values.dtype.kind in "mM"
        or (values.dtype.kind in "iuf" and (is_time(name) or read_clock(name, values)))
    ]
    return max(names, key=lambda name: len(np.unique(table[name][:2000])), default=None)


def _tag_columns(table: Table) -> Iterator[str]:
    """Columns of a few words or whole numbers, beginning with those that are named like a tag."""
    for name in sorted(table, key=lambda n: (not _TAG.fullmatch(n), table[n].dtype.kind != "O")):
        top = table[name][:5000]
        may_be_id = top.dtype.kind in "iuf" and (_TAG.fullmatch(name) or _NAMELESS.fullmatch(name))
        is_tag = top.dtype.kind == "O" or (may_be_id and not (top % 1 > 0).any())
        if is_tag and len(set(top.tolist())) <= len(top) / 8:
            yield name


def _tag_in_use(table: Table) -> str | None:
    """A column whose tags take turns, or with each of whose tags the time starts again."""
    for name in _tag_columns(table) if len(table) > 1 else ():
        tags: Any = table[name]
        changes = np.flatnonzero(tags[1:] != tags[:-1])
        is_text = tags.dtype.kind == "O"
        if is_text and len(changes) > (0 if _TAG.fullmatch(name) else len(tags) / 4):
            return name
        if len(changes) and (time := _time_column(table)) and time != name:
            times, own = table[time], table[time][tags == tags[changes[0]]]
            repeats = np.mean(times[changes + 1] <= times[changes]) > 0.4
            if repeats and len(own) > 1 and np.mean(own[1:] > own[:-1]) > 0.99:
                return name
    return None
