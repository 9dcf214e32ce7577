"""The samples to predict, from a table or from raw recordings."""

from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from itertools import takewhile
from os import PathLike
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from drivebench.core.config.datasets import Reading
from drivebench.core.errors import InputError, suggest
from drivebench.core.info import Feature
from drivebench.core.survey import Source
from drivebench.core.words import listed, quoted
from drivebench.decide.doubt import is_another_rig, levels_of, levels_on_another_rig
from drivebench.models.needs import ROWS, lacking
from drivebench.shipping.card import Card
from drivebench.sources.recordings.folder import fields_of
from drivebench.sources.tables import Keys, Sheet, match, read_rows
from drivebench.sources.tables.features import categories
from drivebench.sources.tables.sheet import named_sheet
from drivebench.sources.tables.times import read_times

File = str | PathLike[str]
Data: TypeAlias = File | Sequence[File] | Source | pd.DataFrame | np.ndarray
RAW_OPTIONS = ("rate", "rpm", "orders", "bearing", "channels", "signal")


@dataclass
class Samples:
    X: pd.DataFrame
    """All the card's columns. Those that the model does not use are empty."""
    kept: pd.DataFrame
    """What to copy into the output, for each sample."""
    notices: list[str]
    sheet: Sheet
    """The table, or what the manifests and the paths say of each raw file."""
    lines: np.ndarray
    """Each sample's position in `sheet`."""
    recordings: np.ndarray | None = None
    starts: np.ndarray | None = None
    given: dict[str, Any] = field(default_factory=dict)
    """What a model may ask for besides the features. Arrays have an entry for each sample."""
    levels: dict[str, np.ndarray] = field(default_factory=dict)
    """By channel, each window's standard deviation."""
    listed: pd.DataFrame | None = None
    """For raw files: what to copy, by recording. It includes those that have no windows."""
    unusable: dict[str, str] = field(default_factory=dict)
    """Why those have none."""
    lacks_speed: bool = False
    """Whether the features that need the speed were left out, as the classifier takes none."""
    measured: pd.DataFrame | None = None
    """`X` as it was read, if a healthy reference has since been subtracted."""

    def files(self) -> list[np.ndarray]:
        """The positions of each recording's samples, or else of them all."""
        if self.recordings is None:
            return [np.arange(len(self.X))]
        codes, names = pd.factorize(self.recordings)
        ends = np.cumsum(np.bincount(codes))
        return np.split(np.argsort(codes, kind="stable"), ends)[: len(names)]

    def text(self, column: str | None) -> np.ndarray | None:
        """Each sample's text in a column of its table or manifest, if there is that column."""
        if not (name := column and self.sheet.named(column)):
            return None
        return categories(self.sheet, name).fillna("").to_numpy(dtype=object)[self.lines]

    def times(self, column: str | None) -> np.ndarray | None:
        name = column and self.sheet.named(column)
        return read_times(self.sheet, name)[self.lines] if name else None


def with_keys(card: Card, samples: Samples) -> Samples:
    """With the keys that the model asks for, from the columns that held them in training."""
    sources: dict[str, tuple[str | None, Callable[[str], Any]]] = {
        "groups": (next(iter(card.groups), None), samples.text),
        "recordings": (card.recording, partial(recordings_of, card, samples.sheet)),
        "time": (card.time, samples.times),
    }
    for key in (key for key in card.keys if samples.given.get(key) is None):
        needed = f"{card.classifier} asks for `{key}`, as in training"
        if key not in sources:
            raise InputError(f"{needed}. Give it raw recordings.")
        column, read = sources[key]
        if not (column and samples.sheet.named(column)):
            raise InputError(f"{needed}. Give a table or manifest with {quoted(column)}.")
        samples.given[key] = read(column)
    return samples


def read_samples(
    card: Card,
    data: Data,
    trust: Collection[str],
    options: dict[str, Any],
    keep: Sequence[str] = (),
    recording: str | None = None,
) -> Samples:
    """Each of the `options` takes effect, or is refused."""
    known = [*RAW_OPTIONS, *Reading.model_fields]
    if unknown := [name for name in options if name not in known]:
        raise InputError(f"There is no option {unknown[0]!r}. {suggest(unknown[0], known)}")
    options = {name: value for name, value in options.items() if _is_given(value)}
    source = _source(data)
    is_raw = _is_raw(card, source)
    if not isinstance(source, list):
        takes = set(RAW_OPTIONS) - {"signal"} if is_raw else (*RAW_OPTIONS, "missing")
        if isinstance(source, np.ndarray) and "channels" in options:
            raise InputError("An array's channels have no names. Put them in training's order.")
        if unused := [name for name in options if name not in takes]:
            raise InputError(f"{unused[0]}= says how a file is read, and this is no file.")
    if is_raw:
        if recording:
            raise InputError("--recording is for tables: each raw file is one recording.")
        return _from_recordings(card, source, keep, trust, options)
    if absent := lacking(card.needs, ROWS):
        raise InputError(f"{card.classifier} takes {absent}, and not their features.")
    if unused := [name for name in options if name in RAW_OPTIONS]:
        raise InputError(f"--{unused[0]} is for raw recordings, and this is a table.")
    if isinstance(source, np.ndarray):
        raise InputError("This model takes a table with named columns, and not an array.")
    if isinstance(source, list) and len(source) != 1:
        raise InputError(f"This model takes one table at a time, and not {len(source)}.")
    table = _path(source[0]) if isinstance(source, list) else source
    return _from_table(card, table, Reading(**options), keep, recording)


def _is_given(value: Any) -> bool:
    return bool(value) if isinstance(value, list | dict) else value is not None


def _source(data: Any) -> list[Any] | pd.DataFrame | np.ndarray:
    """Files as a list of paths, and numbers in any container as an array."""
    if isinstance(data, pd.DataFrame):
        return data
    if isinstance(data, Source):
        return [data]
    items = [data] if isinstance(data, str | PathLike) else data
    items = items if hasattr(items, "__len__") else list(items)
    if all(isinstance(each, str | PathLike) for each in items):
        return list(map(Path, items))
    try:
        return np.asarray(items)
    except ValueError:
        raise InputError("An array's rows must be of one length.") from None


def _path(file: Path | Source) -> Path:
    return Path(file.path) if isinstance(file, Source) else file


def _is_raw(card: Card, source: list[Any] | pd.DataFrame | np.ndarray) -> bool:
    if not card.signal or isinstance(source, np.ndarray):
        return bool(card.signal)
    names = [column.name for column in card.columns]
    if isinstance(source, pd.DataFrame):
        return not {str(name).casefold() for name in source} & set(map(str.casefold, names))
    from drivebench.shipping.raw_files import is_feature_table

    return bool(source) and not is_feature_table(_path(source[0]), names)


def _from_table(
    card: Card,
    table: Path | pd.DataFrame,
    reading: Reading,
    keep: Sequence[str],
    recording: str | None,
) -> Samples:
    reading = reading.model_copy(update={"missing": [*reading.missing, *card.missing]})
    sheet, X = _matched(card, table, reading)
    names = [sheet.find(name, "kept") for name in keep]
    if isinstance(table, pd.DataFrame):
        kept = table.set_axis(list(sheet.values), axis="columns")[names]
        X = X.set_axis(table.index)
    else:
        kept = pd.DataFrame({name: sheet.verbatim(name) for name in names}, X.index)
    recordings = None if recording is None else recordings_of(card, sheet, recording)
    notices = [each.message for each in sheet.notices]
    lines, given = np.arange(len(X)), {"recordings": recordings}
    X, channels = _whole(card, X), card.signal.channels if card.signal else []
    levels = {name: X[f"{name}_std"].to_numpy() for name in channels if f"{name}_std" in X}
    return Samples(X, kept, notices, sheet, lines, recordings, given=given, levels=levels)


def _from_recordings(
    card: Card, raw: Any, keep: Sequence[str], trust: Collection[str], options: dict[str, Any]
) -> Samples:
    from drivebench.shipping.raw_files import needed_signal, read_windows

    assert card.signal
    signal = needed_signal(card, has_speed="rpm" in options)
    rows: dict[str, dict[str, str]] = {}
    said, unusable, tables, parts = [], {}, [], []
    for new in read_windows(signal, raw, trust, **options):
        if absent := [name for name in keep if name not in new.row]:
            hint = suggest(absent[0], new.row) if new.row else "--keep needs a manifest."
            raise InputError(f"{quoted(new.name, 200)} has no column {quoted(absent[0])}. {hint}")
        # Two manifests may each list a file of the same name.
        name = f"{new.name} ({len(rows) + 1})" if new.name in rows else new.name
        rows[name], windows = new.row or fields_of(new.name, card.pattern or ""), new.windows
        said += [f"{quoted(name, 200)}: {notice.message}" for notice in windows.notices]
        if not (count := len(windows.starts)):
            unusable[name] = windows.notices[-1].message
            continue
        tables.append(windows.X)
        levels = levels_of(windows.signals)
        stated = new.orders if options.keys() & {"orders", "bearing"} else {}
        if is_another_rig(signal, windows.facts.rate, stated):
            levels = levels_on_another_rig(levels, dict(windows.X.items()))
        offers = {"speed": np.full(count, windows.facts.rpm, float), "signals": windows.signals}
        asked = {need: values for need, values in offers.items() if need in card.needs}
        recordings = np.full(count, name, dtype=object)
        parts.append({"recordings": recordings, "starts": windows.starts, "levels": levels} | asked)
    if not parts:
        raise InputError("\n".join(["No recording can be used.", *said]))
    given: dict[str, Any] = {key: np.concatenate([each[key] for each in parts]) for key in parts[0]}
    starts, levels = given.pop("starts"), given.pop("levels")
    about = pd.DataFrame(list(rows.values()), list(rows), dtype="str")
    by_recording = about[list(keep)]
    return Samples(
        X=_whole(card, pd.concat(tables, ignore_index=True)),
        kept=by_recording.loc[given["recordings"]].reset_index(drop=True),
        notices=said,
        sheet=named_sheet("The list of recordings", about, about.columns),
        lines=about.index.get_indexer(given["recordings"]),
        recordings=given["recordings"],
        starts=starts,
        given=given | {"orders": new.orders, "rate": signal.rate},
        levels=dict(zip(signal.channels, levels.T, strict=True)),
        listed=by_recording,
        unusable=unusable,
        lacks_speed=not set(card.used) <= set(tables[0]),
    )


def _matched(
    card: Card, table: Path | pd.DataFrame, reading: Reading
) -> tuple[Sheet, pd.DataFrame]:
    # Markers such as -9999 are sought among an instrument's own values, not in a signal's features.
    known = {each.name: each.quantiles for each in card.columns if each.quantiles} | card.readings
    quantiles = {} if card.signal else known

    def read(features: list[Feature]) -> tuple[Sheet, pd.DataFrame]:
        sheet = read_rows(table, features, reading)
        return sheet, match(sheet, features, quantiles)

    try:
        return read([column.feature for column in card.columns if column.used])
    except InputError:
        # Only a user's table names its own columns. For other data the names are ours.
        if card.origin != "table" and isinstance(table, Path):
            with suppress(InputError):
                names = [column.name for column in card.columns]
                sheet, X = read([Feature(name=f"column {n + 1}") for n in range(len(names))])
                how = f"Its first {len(names)} columns were taken in order."
                sheet.note("no-header", [], f"{table.name} has no header. {how}")
                return sheet, X.set_axis(names, axis="columns")
        raise


def _whole(card: Card, X: pd.DataFrame) -> pd.DataFrame:
    kinds = {each.name: "float64" if each.kind == "numeric" else "str" for each in card.columns}
    used = [column.name for column in card.columns if column.used]
    X = X.reindex(columns=used).reindex(columns=list(kinds))
    return X.astype(kinds)


def recordings_of(card: Card, sheet: Sheet, wanted: str) -> np.ndarray:
    """As in training, run 1 of one machine is not run 1 of another."""
    name = sheet.find(wanted, "recording")
    groups = [found for each in card.groups if (found := sheet.named(each))]
    outer = groups[: groups.index(name)] if name in groups else groups
    crossed = [found for each in card.crossed if (found := sheet.named(each))]
    recordings = Keys(outer, name, None, crossed).read(sheet)["recordings"]
    within = takewhile(lambda each: sheet.named(each) != name, card.groups)
    if name not in crossed and (absent := [each for each in within if not sheet.named(each)]):
        runs = pd.Series(recordings, sheet.values.index)
        if (back := runs.ne(runs.shift()) & runs.duplicated()).any():
            raise InputError(
                f"{sheet.where(back.idxmax(), name)}: {quoted(runs[back].iloc[0])} comes back "
                "after another recording, so these rows may be of several machines. Add the "
                f"column {listed(map(quoted, absent))}, as in training, to tell them apart."
            )
    return recordings
