"""Small synthetic recordings, saved in the ways that users save theirs."""

import numpy as np
import pandas as pd

RATE, LENGTH = 4000, 2048
LABELS = ["healthy", "worn"] * 3


def trace(number, rate=RATE, length=LENGTH, channels=2):
    """Shaped (samples, channels). Odd numbers hum at 900 Hz, and even ones at 300 Hz."""
    time = np.arange(length)[:, None] / rate
    noise = np.random.default_rng(number).normal(0, 0.05, (length, channels))
    return 0.3 * np.sin(2 * np.pi * (300 + 600 * (number % 2)) * time + np.arange(channels)) + noise


def save_npz(path, values, rate=RATE):
    np.savez(path, x=values[:, 0], y=values[:, 1], fs=rate)


def manifest(folder, save=save_npz, suffix=".npz", labels=LABELS, **columns):
    """Writes `r10`, `r11`, ... and their manifest. Gives the entry's keys."""
    folder.mkdir(exist_ok=True)
    files = [f"r{10 + number}{suffix}" for number in range(len(labels))]
    for number, file in enumerate(files):
        save(folder / file, trace(number))
    pd.DataFrame({"file": files, "fault": labels, **columns}).to_csv(folder / "m.csv", index=False)
    entry = {"path": str(folder / "m.csv"), "label": "fault", "signal": "file"}
    return entry | {"window": 256, "features": ["time"]}


def read(entry, **changes):
    from drivebench.core.config.recordings import RecordingsEntry
    from drivebench.sources.windows.dataset import read_recordings

    return read_recordings(RecordingsEntry(**entry | changes))


def contents(file):
    from drivebench.core.config.datasets import Reading
    from drivebench.core.survey import Source
    from drivebench.sources.recordings.contents import contents_of

    return contents_of(Source(name=file.name, path=str(file)), Reading())


def said(data, code):
    return " ".join(notice.message for notice in data.info.warnings if notice.code == code)


def highest(windows):
    """A user's own family of features."""
    return {"highest": windows.values.max(axis=-1), "speed": np.full(len(windows.values), 7.0)}


def misshapen(windows):
    return {"all": windows.values}


def built_in(name, config, *, count: int = 6):
    """A built-in dataset of recordings."""
    from pathlib import Path

    from drivebench.core.config.recordings import RecordingsEntry

    entry = manifest(Path(name), labels=LABELS[:count])
    return RecordingsEntry(**entry), {"origin": "synthetic", "title": "Hums"}
