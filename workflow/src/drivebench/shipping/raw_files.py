"""New raw recordings, read and cut into windows just as a model's training files were."""

import warnings
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from drivebench.core.bearing import written
from drivebench.core.config.datasets import Reading
from drivebench.core.config.recordings import RecordingsEntry
from drivebench.core.errors import InputError, Unusable
from drivebench.core.info import Notice
from drivebench.core.names import FAMILIES
from drivebench.core.signal import Signal
from drivebench.core.survey import Series, Source
from drivebench.core.words import counted, listed, quoted
from drivebench.models.needs import columns_read
from drivebench.shipping.arrays import as_recording
from drivebench.shipping.card import Card
from drivebench.signals.families import feature_table
from drivebench.signals.windows import Windows
from drivebench.sources.recordings.folder import files_in
from drivebench.sources.recordings.formats import SUFFIXES, kind_of
from drivebench.sources.recordings.formats.series import archive_in
from drivebench.sources.recordings.listing import list_sources, read_manifest, series_names
from drivebench.sources.recordings.orders import given_orders
from drivebench.sources.recordings.source import overrule_headers, read_recording
from drivebench.sources.tables import Sheet
from drivebench.sources.windows.recording import Windowed, windowed

Raw: TypeAlias = Sequence[Path | Source] | np.ndarray | pd.DataFrame
"""Files, folders or manifests; or one recording's samples. A `Source` is never a manifest."""
ARRAY = "array"
"""The name of a recording that is no file."""


@dataclass(frozen=True)
class NewRecording:
    name: str
    row: dict[str, str]
    """Its row of the manifest."""
    windows: Windowed
    """One that cannot be used has no windows, and its last notice says why."""
    orders: dict[str, float]


def read_windows(
    signal: Signal, raw: Raw, trust: Collection[str] = (), **options: Any
) -> Iterator[NewRecording]:
    """`options` replace those given in training. Its rate and speed are never assumed."""
    if foreign := [name for name in signal.features if name not in (*FAMILIES, *trust)]:
        raise InputError(
            f"The model's features come from code that is not drivebench's: {listed(foreign)}. "
            f"If it is yours, add --trust {','.join(foreign)}."
        )
    now, given = _overridden(signal, options)
    samples = raw if isinstance(raw, np.ndarray | pd.DataFrame) else None
    if samples is not None:
        found = list(_with_orders([Source(name=ARRAY, path="")], None, now, given))
    else:
        listings = (_listed(path, now, given) for path in raw)
        found = [each for listing in listings for each in _with_orders(*listing, now, given)]
        overrule_headers([source for source, _ in found], now.rate_from, now.reading)
    for source, row in found:
        try:
            if samples is None:
                recording = read_recording(source, now)
            else:
                recording = replace(as_recording(samples, now), orders=source.orders)
            windows = windowed(recording, now, keep_flat=True)
        except Unusable as problem:
            if problem.code in ("no-rate", "no-speed"):
                raise _not_stated(problem, source, signal, given) from None
            windows = Windowed([Notice.of(problem)])
        yield NewRecording(source.name, row, windows, source.orders)


def needed_signal(card: Card, has_speed: bool = False) -> Signal:
    """The card's signal, but without the shaft's speed if no answer depends on that.

    The doubt and the novelty watch even the features that no answer depends on. If the user
    `has_speed`, it is kept for their sake.
    """
    signal = card.signal
    assert signal
    if "speed" in card.needs or not set(signal.features) <= set(FAMILIES):
        return signal
    families = [name for name in signal.features if name != "defects"]
    silence = np.zeros((1, len(signal.channels), signal.window))
    names, _ = feature_table(Windows(silence, signal.rate, signal.channels), families)
    if not set(card.used if has_speed else columns_read(card.needs, card.used)) <= set(names):
        return signal
    return signal.model_copy(update={"rpm_from": None, "features": families})


def is_feature_table(path: Path, columns: Sequence[str]) -> bool:
    """Whether the file has features for columns, as the output of `drivebench features` does."""
    sheet = _table(path, Reading(), columns)
    return bool(sheet and any(map(sheet.named, columns)))


def _not_stated(
    problem: Unusable, source: Source, trained: Signal, given: RecordingsEntry
) -> InputError:
    """The reader's message, with the flags that would say what held in training."""
    flags = []
    if problem.code == "no-rate":
        flags.append(f"--rate {trained.rate:.10g}")
    if isinstance(trained.rpm_from, float | int) and not (given.rpm or source.rpm):
        flags.append(f"--rpm {trained.rpm_from:g}")
    said = f"{quoted(source.name, 200)}: {problem}"
    if problem.code == "no-speed":
        said = f"{quoted(source.name, 200)} does not state the shaft's speed. Give it with --rpm."
    if flags:
        said += f" If it was recorded as in training, add: {' '.join(flags)}"
    return InputError(said)


def _overridden(signal: Signal, options: dict[str, Any]) -> tuple[Signal, RecordingsEntry]:
    given = RecordingsEntry(path="", label="", signal=signal.path_column or "file").changed(options)
    if given.channels and len(given.channels) != len(signal.channels):
        raise InputError(
            f"The model takes {counted(len(signal.channels), 'channel')}, in this order: "
            f"{listed(map(quoted, signal.channels), 20)}. --channels names {len(given.channels)}."
        )
    for name in ("rpm", "orders", "bearing"):
        if getattr(given, name) and not signal.rpm_from:
            warnings.warn(f"--{name} has no effect: this model does not use it.", stacklevel=2)
    reading = given.model_dump(include=Reading.model_fields.keys() & options.keys())
    changes = {
        "patterns": given.channels or signal.patterns,
        # A name says where to look in any file, while a number held for the training files only.
        "rate_from": given.rate or _if_name(signal.rate_from),
        "rpm_from": signal.rpm_from and (given.rpm or _if_name(signal.rpm_from) or "rpm"),
        "reading": signal.reading.model_copy(update=reading),
    }
    return signal.model_copy(update=changes), given


def _if_name(origin: float | str | None) -> str | None:
    return origin if isinstance(origin, str) else None


def _listed(
    path: Path | Source, signal: Signal, given: RecordingsEntry
) -> tuple[list[Source], Sheet | None]:
    """The recordings that a path stands for, and their manifest if it is one."""
    column = str(given.signal)
    if isinstance(path, Source):
        return [path], None
    if path.is_dir():
        if not (files := [path / own for own in files_in(path) if own.lower().endswith(SUFFIXES)]):
            raise InputError(f"{path} holds no recording.")
        return [Source(name=str(file), path=str(file)) for file in files], None
    if kind_of(path) == "series":
        return _series(path, signal, [])
    sheet: Sheet | None
    if column != (signal.path_column or "file"):
        sheet = read_manifest(path, given, [column])
    elif (sheet := _table(path, given, [column])) and not sheet.named(column):
        if signal.row_keys is not None and signal.reading.layout == "rows":
            # Rows that are no longer than a window have no label beside their samples.
            return _series(
                path, signal, signal.row_keys if len(sheet.names) > signal.window else []
            )
        sheet = None
    if not sheet:
        return [Source(name=str(path), path=str(path))], None
    paths = sheet.find(column, "signal")
    return list_sources(sheet, paths, path.parent, signal.rate_from, signal.rpm_from), sheet


def _series(path: Path, signal: Signal, keys: list[str]) -> tuple[list[Source], Sheet]:
    """Each line of the file is a recording, and its other columns are their manifest."""
    sheet, about, _ = archive_in(path, signal.reading, keys)
    listing = replace(sheet, values=sheet.values[about].assign(series=series_names(sheet)))
    sources = list_sources(listing, "series", path.parent, signal.rate_from, signal.rpm_from)
    for number, source in enumerate(sources):
        source.path, source.series = str(path), Series(number=number, keys=keys)
    return sources, listing


def _with_orders(
    sources: list[Source], sheet: Sheet | None, signal: Signal, given: RecordingsEntry
) -> Iterator[tuple[Source, dict[str, str]]]:
    """Each recording with its orders, and its row of the manifest.

    The features are named after the defects of training, so those are the ones to give.
    """
    defects, rows = signal.defects(), [dict[str, str]()] * len(sources)
    if sheet:
        rows = pd.DataFrame({name: sheet.verbatim(name) for name in sheet.names}).to_dict("records")
    if not (given.orders or given.bearing):
        trained = signal.orders_from or signal.bearing_from
        columns = [each for each in trained.values() if isinstance(each, str)]
        if absent := [quoted(name) for name in columns if not (sheet and sheet.named(name))]:
            raise InputError(
                f"In training, the column {listed(absent)} described each recording's bearing. "
                "Give a manifest that has it, or --orders or --bearing."
            )
        as_trained = {"orders": signal.orders_from or signal.orders, "bearing": signal.bearing_from}
        given = given.model_copy(update=as_trained)
        if signal.orders and signal.rpm_from and not columns:
            geometry = f"{written(signal.bearing_from)} with " if signal.bearing_from else ""
            warnings.warn(
                f"The bearing of training was assumed: {geometry}the orders "
                f"{written(signal.orders)}. For another, give --orders or --bearing.",
                stacklevel=2,
            )
    elif not defects:
        raise InputError("This model was trained without defect orders, so it cannot use any.")
    orders = given_orders(given, sheet) if sheet else given_orders(given) * len(sources)
    for source, own, row in zip(sources, orders, rows, strict=True):
        if absent := [quoted(name) for name in defects if name not in own]:
            raise InputError(f"The model also needs the order of {listed(absent)}.")
        source.orders = {name: own[name] for name in defects}
        yield source, row
    if extra := [quoted(name) for name in given.orders if name not in defects]:
        warnings.warn(f"The model does not use the order of {listed(extra)}.", stacklevel=2)


def _table(path: Path, reading: Reading, names: Sequence[str]) -> Sheet | None:
    """None for any other file: reading it as a recording then names what is wrong."""
    try:
        return read_manifest(path, reading, names) if kind_of(path) == "table" else None
    except InputError:
        return None
