"""One module for each kind of file.

Its `read(path, reading)` yields every array and number in the file under a name with dots, and a
`Notice` for whatever was amiss. Attributes are named like members: `group.channel.rate`.
"""

from collections.abc import Iterator
from importlib import import_module
from pathlib import Path
from typing import Any

from drivebench.core.config.datasets import Reading
from drivebench.core.info import Notice

Found = Iterator[tuple[str, Any] | Notice]

FORMATS = {
    "matlab": [".mat"],
    "hdf5": [".h5", ".hdf5", ".hdf", ".he5"],
    "sound": [".wav", ".flac"],
    "tdms": [".tdms"],
    "arrays": [".npy", ".npz"],
    "table": [".csv", ".tsv", ".txt", ".dat", ".parquet", ".xlsx", ".xls"],
}
TRUNCATED = Notice(code="truncated", message="It ends before its header says. The rest is used.")


def kind_of(path: Path) -> str:
    """A file with any other suffix is tried as a table."""
    return next((kind for kind, ends in FORMATS.items() if path.suffix.lower() in ends), "table")


def read(path: Path, reading: Reading) -> Found:
    return import_module(f"{__name__}.{kind_of(path)}").read(path, reading)
