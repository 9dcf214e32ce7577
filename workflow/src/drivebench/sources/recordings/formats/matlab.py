"""MATLAB files, with nested structs and cells. Version 7.3 is HDF5."""

from pathlib import Path
from typing import Any

import numpy as np
from scipy.io import matlab

from drivebench.core.config.datasets import Reading
from drivebench.sources.recordings.formats import Found, hdf5


def read(path: Path, reading: Reading) -> Found:
    if matlab.matfile_version(path)[0] == 2:
        yield from hdf5.read(path, reading)
        return
    for name, value in matlab.loadmat(path, simplify_cells=True).items():
        if not name.startswith("__"):
            yield from _members(name, value)


def _members(name: str, value: Any) -> Found:
    if isinstance(value, matlab.mat_struct):
        value = {field: getattr(value, field) for field in value._fieldnames}
    if isinstance(value, dict):
        for field, member in value.items():
            yield from _members(f"{name}.{field}", member)
    elif isinstance(value, list) or (isinstance(value, np.ndarray) and value.dtype == object):
        for place, item in enumerate(value if isinstance(value, list) else value.flat, 1):
            # Loggers store one struct for each channel, with the channel's name in a field.
            own = item.get("Name", item.get("name")) if isinstance(item, dict) else None
            yield from _members(f"{name}.{own if isinstance(own, str) else place}", item)
    else:
        yield name, value
