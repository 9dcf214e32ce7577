"""NumPy's files. Pickled objects in them are refused, since loading one would run code."""

from pathlib import Path

import numpy as np

from drivebench.core.config.datasets import Reading
from drivebench.sources.recordings.formats import Found
from drivebench.sources.tables import limits


def read(path: Path, reading: Reading) -> Found:
    with path.open("rb") as file:
        stored = np.load(file, allow_pickle=False)
        if isinstance(stored, np.ndarray):
            yield "", stored
        else:
            limits.check_bytes(path.name, sum(part.file_size for part in stored.zip.infolist()))
            yield from stored.items()
