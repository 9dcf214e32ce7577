"""One recording's windows and features. They depend on no other recording, and on no label."""

import hashlib
import io
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from drivebench.core.errors import Unusable
from drivebench.core.info import Notice
from drivebench.core.signal import FileFacts, Signal
from drivebench.core.survey import Source
from drivebench.signals.extract import extract
from drivebench.sources.recordings.source import Recording, read_recording
from drivebench.sources.windows import flaws


@dataclass(frozen=True)
class Windowed:
    """A recording that cannot be used has no windows, and its last notice says why."""

    notices: list[Notice]
    """They speak of the file without naming it."""
    facts: FileFacts = field(default_factory=FileFacts)
    digest: str = ""
    """A checksum of the windows' samples, whatever the file's format."""
    X: pd.DataFrame = field(default_factory=pd.DataFrame)
    starts: np.ndarray = field(default_factory=lambda: np.zeros(0, np.int64))
    """In the file's own samples."""
    signals: np.ndarray = field(default_factory=lambda: np.zeros((0, 0, 0), np.float32))
    """float32, shaped (windows, channels, samples)."""


def represent(source: Source, signal: Signal) -> Windowed:
    try:
        return windowed(read_recording(source, signal), signal)
    except Unusable as problem:
        return Windowed([Notice.of(problem)])


def windowed(recording: Recording, signal: Signal, keep_flat: bool = False) -> Windowed:
    """The same for samples that are already in memory."""
    rate, notices = recording.rates[0], list(recording.notices)
    seconds = len(recording.values[0]) / rate
    facts = FileFacts(variables=recording.variables, rate=rate, seconds=seconds, rpm=recording.rpm)
    facts.stored = recording.stored
    try:
        notices += flaws.uneven(recording)
        notices += [*flaws.resampled(recording, signal.rate), *flaws.broken(recording)]
    except Unusable as problem:
        return Windowed([*notices, Notice.of(problem)], facts)
    rpm = recording.rpm if signal.rpm_from else None
    samples, flat, starts, tables, names = io.BytesIO(), [], [], [], list[str]()
    blocks, jumps = [recording.values], np.union1d(recording.jumps, recording.breaks)
    for batch in extract(blocks, recording.rates, signal, rpm, recording.orders, jumps, keep_flat):
        flat.append(batch.flat)
        if len(batch.starts):
            samples.write(np.ascontiguousarray(batch.values, np.float32).data)
            starts.append(batch.starts)
            tables.append(batch.features)
            names = batch.names
    if not flat:
        return Windowed([*notices, flaws.too_short(recording, signal)], facts)
    still = np.concatenate(flat)
    notices += flaws.clipped(recording)
    notices += flaws.flat(recording.variables, still) if still.any() else flaws.stuck(recording)
    notices = list({notice.message: notice for notice in notices}.values())
    if not tables:
        return Windowed(notices, facts)
    X = pd.DataFrame(np.concatenate(tables), columns=names, copy=False)
    signals = np.frombuffer(samples.getbuffer(), np.float32).reshape(len(X), -1, signal.window)
    digest, facts.windows = hashlib.sha256(signals.data).hexdigest(), len(X)
    return Windowed(notices, facts, digest, X, np.concatenate(starts), signals)
