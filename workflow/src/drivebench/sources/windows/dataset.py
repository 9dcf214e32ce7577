"""The windows of all recordings as one dataset, with their labels and keys."""

import hashlib
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

from drivebench.core.config.recordings import RecordingsEntry
from drivebench.core.errors import InputError
from drivebench.core.info import DatasetInfo, Feature
from drivebench.core.signal import FileFacts
from drivebench.core.survey import Survey
from drivebench.core.words import listed, quoted
from drivebench.records.dataset import Dataset
from drivebench.sources.recordings.listing import Listing
from drivebench.sources.recordings.survey import survey
from drivebench.sources.tables.labels import count_classes
from drivebench.sources.tables.matching import blind_classes
from drivebench.sources.windows import cache
from drivebench.sources.windows.log import Log
from drivebench.sources.windows.recording import Windowed, represent


def read_recordings(entry: RecordingsEntry) -> Dataset:
    """All of the work in this process."""
    return assemble(survey(entry), {})


def assemble(found: Survey, cached: dict[str, str], known: DatasetInfo | None = None) -> Dataset:
    """`cached` has the files of the workflow's jobs, by `Source.key`.

    With `known`, it is the blind set of that dataset. Classes new to it follow the known ones.
    The windows' samples pass through a scratch file, so they are never all in memory.
    """
    entry, signal, log = found.entry, found.signal, Log()
    path = Path(entry.blind.path if known and entry.blind and entry.blind.path else entry.path)
    listing, sources = Listing.read(path, entry), found.blind if known else found.sources
    surveyed = {source.name: source for source in sources}
    if [source.name for source in listing.sources] != [source.name for source in sources]:
        # The manifest or the folder has changed since the survey.
        sources = [surveyed.get(source.name, source) for source in listing.sources]
    tables, starts, files = [], [], []
    with tempfile.TemporaryFile() as scratch:
        for source, label in zip(sources, listing.labels, strict=True):
            if source.name not in surveyed:
                windowed = Windowed([cache.CHANGED])
            elif file := cached.get(source.key()):
                windowed = cache.stored(source, signal, Path(file))
            else:
                windowed = represent(source, signal)
            facts: dict[str, object] = {
                "name": source.name,
                "label": label,
                "orders": source.orders,
                "offered": found.offered.get(source.path, []),
            }
            if log.add(source.name, windowed):
                scratch.write(windowed.signals.data)
                tables.append(windowed.X)
                starts.append(windowed.starts)
            else:
                facts["windows"] = 0
            files.append(windowed.facts.model_copy(update=facts))
        classes = _classes(listing, files, log, known, entry.detect)
        X = pd.concat(tables, ignore_index=True)
        scratch.flush()
        shape = (len(X), len(signal.channels), signal.window)
        signals = np.memmap(scratch, np.float32, "r", shape=shape)
    counts = np.array([each.windows for each in files])
    used = np.repeat(np.arange(np.count_nonzero(counts)), counts[counts > 0])
    keys = listing.keys.read(listing.sheet.keep(counts > 0))
    levels = {name: values[used] for name, values in keys.pop("levels").items()}
    keys = {name: values[used] for name, values in keys.items() if values is not None}
    y = pd.Index(classes).get_indexer(listing.labels).repeat(counts).astype(np.int64)
    described = {
        "name": entry.name,
        "title": entry.name,
        "origin": "table",
        "source": path.resolve().name,
        "checksum": hashlib.sha256("".join(s.checksum for s in sources).encode()).hexdigest(),
        "rows": len(X),
        "features": [Feature(name=name, missing=n) for name, n in X.isna().sum().items()],
        "classes": dict(zip(classes, np.bincount(y, minlength=len(classes)).tolist(), strict=True)),
        "label": listing.label,
        "signal": signal,
        "files": files,
        "warnings": [*log.notices(), *([] if known else found.notices), *listing.sheet.notices],
    }
    info = DatasetInfo.model_validate(described | listing.keys.info() | found.about)
    return Dataset(
        info, X, y, **keys, levels=levels, signals=signals, starts=np.concatenate(starts)
    )


def _classes(
    listing: Listing, files: list[FileFacts], log: Log, known: DatasetInfo | None, detect: bool
) -> list[str]:
    labels = pd.Series([file.label for file in files if file.windows], dtype="str")
    if lost := sorted(set(listing.labels).difference(labels)):
        said = f"No recording of {listed(map(quoted, lost))} can be used."
        if labels.nunique() < (1 if known or detect else 2):
            reasons = [notice.message for notice in log.notices()]
            raise InputError("\n".join([f"{listing.sheet.source}: {said}", *reasons]))
        listing.sheet.note("lost-class", [listing.label], f"{said} No model will predict it.")
    if known:
        return blind_classes(listing.sheet, listing.label, labels, known)
    return list(count_classes(listing.sheet, listing.label, labels, literal=True, detect=detect))
