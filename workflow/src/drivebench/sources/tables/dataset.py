"""From a config entry to a dataset: every column gets its role."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from drivebench.core.config.base import column_names, join_names
from drivebench.core.config.datasets import Reading, TableEntry
from drivebench.core.errors import InputError
from drivebench.core.files import checksum
from drivebench.core.info import WINDOW_KEYS, DatasetInfo
from drivebench.core.words import listed, quoted
from drivebench.records.dataset import Dataset
from drivebench.sources.tables.counters import holds_windows, window_keys
from drivebench.sources.tables.features import choose_features, describe
from drivebench.sources.tables.files import read_sheet
from drivebench.sources.tables.keys import Keys
from drivebench.sources.tables.labels import canonical, count_classes, label_columns, read_labels
from drivebench.sources.tables.matching import blind_classes, match
from drivebench.sources.tables.sheet import Sheet, is_position


def read_dataset(entry: TableEntry) -> Dataset:
    path = Path(entry.path)
    keyed = [name for name in (entry.label, *entry.group, entry.recording, entry.time) if name]
    expected = [name for name in (*keyed, *column_names(entry.label)) if not is_position(name)]
    sheet = read_sheet(path, entry, expected, spelled=[*keyed, *entry.categorical])
    if sheet.values.shape[1] == 1 and entry.label:
        raise InputError(
            f"{sheet.source} is no table: it has a single column. If it should have more, say "
            "what stands between the values with --separator."
        )
    label = join_names(flags) if len(flags := label_columns(sheet, entry.label)) > 1 else flags[0]
    use = {sheet.find(name, "used") for name in entry.use}
    ignored = [sheet.find(name, "ignored") for name in entry.ignore]
    keys = Keys.find(sheet, entry)
    of_windows = holds_windows(sheet)
    if of_windows and not keys.recording and WINDOW_KEYS[0] not in {*use, *ignored, *flags}:
        keys = replace(keys, recording=WINDOW_KEYS[0])
    categorical = {sheet.find(name, "categorical") for name in entry.categorical}
    # Within a group, each class may well be one recording.
    within = keys.groups and label not in keys.crossed
    for name in {*keys.groups, keys.time, *ignored, None if within else keys.recording} & {*flags}:
        raise InputError(
            f"{sheet.source}: {quoted(name)} is the label, so it cannot also be the group, the "
            "recording, the time or ignored."
        )

    literal = label in categorical | sheet.categorical
    labels = read_labels(sheet, label, literal)
    classes = count_classes(sheet, label, labels, literal, entry.detect)
    sheet = sheet.keep(labels.notna().to_numpy())
    roles = dict.fromkeys(ignored, "ignored, as asked") | keys.roles()
    roles.pop(label, None)
    names = [name for name in sheet.values if name not in flags and name not in roles]
    for name in use.difference(names):
        role = roles.get(name, "the label")
        raise InputError(f"{sheet.source}: --use names {quoted(name)}, which is {role}.")
    if of_windows:
        roles |= _leave_out_window_keys(sheet, names, use | categorical)
        names = [name for name in names if name not in roles]
    X, unfit = choose_features(sheet, names, categorical, use)
    left_out = {name: why for name in sheet.values if (why := roles.get(name) or unfit.get(name))}
    if X.empty:
        reasons = listed(f"{quoted(name)} ({why})" for name, why in left_out.items())
        raise InputError(f"{sheet.source} has no column to learn from. Left out: {reasons}.")

    places = keys.read(sheet)
    info = DatasetInfo(
        name=entry.name,
        title=entry.name,
        origin="table",
        source=path.name,
        checksum=checksum(path),
        rows=len(X),
        features=describe(sheet, X),
        classes=classes,
        label=label,
        **keys.info(),
        left_out=left_out,
        unlabelled_rows=len(labels) - len(X),
        warnings=sheet.notices,
    )
    return Dataset(info, X, _codes(labels, list(classes)), **places)


def _leave_out_window_keys(sheet: Sheet, names: list[str], kept: set[str]) -> dict[str, str]:
    reason = "it says where a window comes from"
    if found := [name for name in window_keys(sheet, names) if name not in kept]:
        message = (
            f"Left out {listed(map(quoted, found))}: in this table of windows, {reason}. Name a "
            "machine's column with --group, or keep one as a feature with --use."
        )
        sheet.note("index-column", found, message)
    return dict.fromkeys(found, reason)


def read_like(path: Path, entry: TableEntry, info: DatasetInfo) -> Dataset:
    """A second file with the first one's features. Classes new to it follow the known ones."""
    reading = Reading(**{key: getattr(entry, key) for key in Reading.model_fields})
    if path.suffix.lower() != Path(entry.path).suffix.lower():
        reading = Reading(missing=entry.missing, header=entry.header)
    sheet = read_sheet(path, reading, [info.label, *(feature.name for feature in info.features)])
    label = sheet.named(info.label) or info.label
    labels = read_labels(
        sheet, label, info.label in entry.categorical or label in sheet.categorical
    )
    known = pd.Series(list(info.classes), dtype="str")
    spellings = dict(zip(canonical(known), known, strict=True))
    labels = canonical(labels).map(spellings).fillna(labels)
    if not labels.isin(known).any():
        raise InputError(
            f"{sheet.source}: no row has one of the labels of {info.source} "
            f"({listed(map(quoted, known))})."
        )
    classes = blind_classes(sheet, label, labels, info)
    sheet = sheet.keep(labels.notna().to_numpy())
    as_it_is = {sheet.named(name) for name in entry.use}
    by_own_values = {each.name: () for each in info.features if each.name not in as_it_is}
    X = match(sheet, info.features, by_own_values)
    changes = {
        "source": path.name,
        "checksum": checksum(path),
        "classes": dict.fromkeys(classes, 0),
        **Keys([], None, None, []).info(),
        "unlabelled_rows": len(labels) - len(X),
        "warnings": sheet.notices,
    }
    blind = Dataset(info.model_copy(update=changes), X, _codes(labels, classes))
    return blind.take(np.arange(len(X)))  # counts the rows, classes and gaps anew


def _codes(labels: pd.Series, classes: list[str]) -> np.ndarray:
    places, names = labels.dropna().factorize()
    return pd.Index(classes).get_indexer(names).astype(np.int64)[places]
