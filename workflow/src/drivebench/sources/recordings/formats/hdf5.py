"""HDF5 files, MATLAB's version 7.3 among them."""

from pathlib import Path

import h5py

from drivebench.core.config.datasets import Reading
from drivebench.sources.recordings.formats import Found
from drivebench.sources.tables import limits


def read(path: Path, reading: Reading) -> Found:
    with h5py.File(path, locking=False) as file:
        nodes = {"": file}
        file.visititems(nodes.__setitem__)
        limits.check_bytes(path.name, sum(getattr(node, "nbytes", 0) for node in nodes.values()))
        for name, node in nodes.items():
            if not name.startswith("#"):  # MATLAB's store for what cells refer to
                yield from _members(name.replace("/", "."), node)


def _members(name: str, node: h5py.HLObject) -> Found:
    for key, value in node.attrs.items():
        if not key.startswith("MATLAB_"):
            yield f"{name}.{key}".removeprefix("."), value
    if not isinstance(node, h5py.Dataset) or node.attrs.get("MATLAB_class") == b"char":
        return
    if h5py.check_ref_dtype(node.dtype):
        for place, reference in enumerate(node[...].flat, 1):
            yield from _members(f"{name}.{place}", node.file[reference])
    else:
        yield name, node[()]
