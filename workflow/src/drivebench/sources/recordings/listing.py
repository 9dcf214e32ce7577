"""The list of recordings: a manifest, or the paths in a folder as a table."""

import os
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd

from drivebench.core.config.datasets import Reading
from drivebench.core.config.entries import WHOLE_FOLDER
from drivebench.core.config.recordings import HERTZ, RPM, RecordingsEntry
from drivebench.core.errors import InputError
from drivebench.core.survey import Series, Source
from drivebench.core.words import counted, listed, quoted
from drivebench.sources.recordings.folder import files_in, fitting_files
from drivebench.sources.recordings.formats import SUFFIXES, kind_of
from drivebench.sources.recordings.formats.series import archive_in
from drivebench.sources.recordings.orders import given_orders
from drivebench.sources.tables import Keys, Sheet, numbers, read_sheet
from drivebench.sources.tables.labels import read_labels
from drivebench.sources.tables.sheet import is_position, named_sheet

PATHS = "recording"
"""The column of paths that a folder's table gets."""
_QUANTITIES = {
    "rate": (["rate", "sample rate", "sampling rate", "fs"], HERTZ, "conflicting-rates", 0.001),
    "rpm": (["rpm"], RPM, "conflicting-speeds", 0.02),
}
"""By option: the usual columns, the units, and the notice for values that differ by this share."""


@dataclass(frozen=True)
class Listing:
    """The rows of a manifest or folder that have a label."""

    sheet: Sheet
    label: str
    labels: list[str]
    keys: Keys
    paths: str
    sources: list[Source]

    @classmethod
    def read(cls, path: Path, entry: RecordingsEntry) -> "Listing":
        sheet, paths = _table(path, entry)
        label = sheet.find(entry.label, "label") if entry.label else ""
        # A time column that the manifest lacks is one in the files.
        time = entry.time if entry.time and sheet.named(entry.time) else None
        keys = Keys.find(sheet, entry.model_copy(update={"time": time}))
        if entry.holds_series():  # only now, so that -1 was the user's last column
            paths = f"{PATHS} (2)" if PATHS in sheet.values else PATHS
            sheet = replace(sheet, values=sheet.values.assign(**{paths: series_names(sheet)}))
        keys = replace(keys, recording=keys.recording or paths)
        if label in (*keys.groups, keys.time, paths):
            raise InputError(
                f"{sheet.source}: {quoted(label)} is the label, so it cannot also be the group, "
                "the time or the file."
            )
        labels = read_labels(sheet, label, literal=entry.label in entry.categorical)
        sheet = sheet.keep(labels.notna().to_numpy())
        folder = path if entry.pattern else path.parent
        sources = list_sources(sheet, paths, folder, entry.rate, entry.rpm)
        if entry.holds_series():
            for source, row in zip(sources, sheet.values.index, strict=True):
                source.path, source.series = str(path), Series(number=row, keys=row_keys(entry))
        for source, orders in zip(sources, given_orders(entry, sheet), strict=True):
            source.orders = orders
        return cls(sheet, label, list(labels.dropna()), keys, paths, sources)


def _table(path: Path, entry: RecordingsEntry) -> tuple[Sheet, str]:
    """The table with one row for each recording, and its column of paths."""
    if entry.pattern:
        sheet = _folder(path, entry.pattern)
        return sheet, sheet.names[-1]
    if not entry.signal:
        sheet = archive_in(path, entry, row_keys(entry)).sheet
        for name in entry.ignore:
            sheet.find(name, "ignored")
        return sheet, ""
    if path.is_dir():
        raise InputError(f"{path} is a folder, which takes --pattern. --signal is for a manifest.")
    sheet = read_manifest(path, entry, [entry.signal, entry.label, *entry.group])
    return sheet, sheet.find(entry.signal, "signal")


def series_names(sheet: Sheet) -> list[str]:
    """Such as `train.ts#1`."""
    return [f"{sheet.source}#{row + 1}" for row in sheet.values.index]


def row_keys(entry: RecordingsEntry) -> list[str]:
    """In a table of series, the columns that the user gave another role."""
    named = [entry.label, *entry.group, entry.recording, entry.time, entry.rate, entry.rpm]
    return [name for name in (*named, *entry.ignore) if name and isinstance(name, str)]


def read_manifest(path: Path, reading: Reading, names: Sequence[str]) -> Sheet:
    """The other options of reading are for the recordings, which are often saved unlike it."""
    own = Reading(sheet=reading.sheet, encoding=reading.encoding, missing=reading.missing)
    return read_sheet(path, own, [name for name in names if name and not is_position(name)])


def list_sources(
    sheet: Sheet, column: str, folder: Path, rate: float | str | None, rpm: float | str | None
) -> list[Source]:
    """A column called `rate` or `rpm` counts without being named, unless a number is given."""
    names = sheet.text(column)
    if names.isna().any():
        raise InputError(f"{sheet.where(names.isna().idxmax(), column)}: the file is not named.")
    rates = _quantities(sheet, "rate", rate)
    speeds = _quantities(sheet, "rpm", rpm)
    return [
        Source(name=name, path=str(_find(folder, name)), rate=own_rate, rpm=speed)
        for name, own_rate, speed in zip(names, rates, speeds, strict=True)
    ]


def _folder(folder: Path, pattern: str) -> Sheet:
    if not folder.is_dir():
        problem = "is a file, which takes --signal" if folder.exists() else "does not exist"
        raise InputError(f"--pattern needs a folder, and {folder} {problem}.")
    fits, others = fitting_files(folder, pattern)
    if pattern == WHOLE_FOLDER:
        fits, others = {file: {} for file in _recordings_among(list(fits))}, []
    if not fits:
        held = listed(map(quoted, files_in(folder)), 3) or "no file"
        raise InputError(
            f"No file in {folder} fits the pattern {quoted(pattern)}. It holds {held}."
        )
    rows = pd.DataFrame([[*fields.values(), file] for file, fields in fits.items()], dtype="str")
    sheet = named_sheet(f"The pattern {quoted(pattern)}", rows, [*next(iter(fits.values())), PATHS])
    sheet.notices.clear()  # a field may be called as the column of paths is
    if pattern == WHOLE_FOLDER and len(parents := {Path(file).parent for file in fits}) > 1:
        message = (
            f"The files of {listed(map(quoted, sorted(parents)), 3)} are all treated alike. If "
            "the folders name machines or faults, read their names with --pattern."
        )
        sheet.note("subfolders", [], message)
    if others:
        message = (
            f"Left out {counted(len(others), 'file')} that the pattern does not fit: "
            f"{listed(map(quoted, others))}."
        )
        sheet.note("unmatched-files", [], message)
    return sheet


def _recordings_among(files: list[str]) -> list[str]:
    """Beside files of another format, text and tables are taken for notes."""
    files = [file for file in files if file.lower().endswith(SUFFIXES)]
    return [file for file in files if kind_of(Path(file)) != "table"] or files


def _find(folder: Path, name: str) -> Path:
    """A manifest that was written on Windows parts its folders with backslashes."""
    return folder / (name if os.path.isfile(folder / name) else name.replace("\\", "/"))  # noqa: PTH113


def _quantities(sheet: Sheet, option: str, given: float | str | None) -> list[float | None]:
    usual, units, code, margin = _QUANTITIES[option]
    name = next(filter(None, map(sheet.named, [given] if isinstance(given, str) else usual)), None)
    unknown: list[float | None] = [None] * len(sheet.values)
    if name is None:
        return unknown
    if isinstance(given, float | int):
        with suppress(InputError):  # the number is the way round a column that cannot be read
            if (other := (_in_units(sheet, name, units) / given - 1).abs() > margin).any():
                said = f"{_entry(sheet, name, other)} differs from --{option} {given:g}, which was"
                sheet.note(code, [name], f"{said} taken. To use the column, give it to --{option}.")
        return unknown
    values, text = _in_units(sheet, name, units), sheet.text(name).str.lower()
    wrong = text.notna() & ~text.isin(numbers.GAP_WORDS) & ~values.between(0, np.inf, "neither")
    if given and wrong.any():
        raise InputError(
            f"{_entry(sheet, name, wrong)} is not a number above 0, "
            f"bare or in {' or '.join(filter(None, units))}."
        )
    return [float(value) if value > 0 else None for value in values.mask(wrong)]


def _in_units(sheet: Sheet, name: str, units: dict[str, float]) -> pd.Series:
    """The unit stands after the values, or else at the end of the name, as in `rate (kHz)`."""
    try:
        parsed = numbers.parse(sheet, name)
    except InputError as doubt:  # its advice is --decimal, which is for the recordings
        cause = str(doubt).partition(" Say which")[0]
        raise InputError(f"{cause} Write thousands without a separator.") from None
    last = ["", *re.findall(r"[a-z]+", name.lower())][-1]
    unit = parsed.unit.lower() or (last if last in units else "")
    return parsed.values * units.get(unit, np.nan)


def _entry(sheet: Sheet, name: str, rows: pd.Series) -> str:
    return f"{sheet.where(rows.idxmax(), name)}: {quoted(sheet.text(name)[rows.idxmax()])}"
