"""One module for each kind of file.

Its `read(path, reading)` yields every table, array, number and text in the file under a name with
dots, and a `Notice` for whatever was amiss. Attributes are named like members: `group.x.unit`.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import Any

from drivebench.core.config.datasets import Reading
from drivebench.core.errors import InputError
from drivebench.core.info import Notice


@dataclass(frozen=True)
class Unreadable:
    """A signal whose values would be wrong. A file is refused only if that signal is wanted."""

    name: str
    cause: str


Found = Iterator[tuple[str, Any] | Notice | Unreadable]

FORMATS = {
    "matlab": [".mat"],
    "hdf5": [".h5", ".hdf5", ".hdf", ".he5", ".nc"],
    "sound": [".wav", ".flac"],
    "tdms": [".tdms"],
    "universal": [".uff", ".unv", ".uf"],
    "mdf": [".mf4", ".mdf"],
    "series": [".ts"],
    "arrays": [".npy", ".npz"],
    "table": [".csv", ".tsv", ".txt", ".dat", ".lvm", ".parquet", ".xlsx", ".xls"],
}
SUFFIXES = tuple(suffix for suffixes in FORMATS.values() for suffix in suffixes)
_FOREIGN = {
    ".mp3 .m4a .aac .ogg .opus": ("compressed sound, which has lost detail", "WAV or FLAC"),
    ".wfm .isf .trc": ("an oscilloscope's own format", "CSV"),
    ".dxd .dxz .d7d .d7z": ("Dewesoft's own format", "MAT, UFF or MDF"),
    ".tdm .tdx": ("NI's TDM format", "TDMS"),
    ".pkl .pickle .joblib .pt": ("a pickle, which could run code if it were opened", "NPZ"),
    ".rds .rdata .rda": ("R's own format", "CSV or Parquet"),
}
MOST_SAMPLES = 100_000_000
"""In all signals of one file."""
TRUNCATED = Notice(code="truncated", message="It ends before its header says. The rest is used.")


def kind_of(path: Path) -> str:
    """A file with any other suffix is tried as a table."""
    return next((kind for kind, ends in FORMATS.items() if path.suffix.lower() in ends), "table")


def read(path: Path, reading: Reading) -> Found:
    for suffixes, (what, instead) in _FOREIGN.items():
        if path.suffix.lower() in suffixes.split():
            raise InputError(f"It is {what}. drivebench does not read that: save it as {instead}.")
    return import_module(f"{__name__}.{kind_of(path)}").read(path, reading)


def check_samples(count: int) -> None:
    """Each reader asks this before it loads the samples."""
    if count > MOST_SAMPLES:
        raise InputError(
            f"It holds {count:,} samples; the limit for one file is {MOST_SAMPLES:,}. Split it."
        )
