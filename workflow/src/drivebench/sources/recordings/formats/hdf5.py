"""HDF5 files, with the conventions of NetCDF and of pandas."""

import pickletools
from contextlib import suppress
from pathlib import Path
from typing import Any

import h5py
import numpy as np

from drivebench.core.config.datasets import Reading
from drivebench.core.errors import InputError
from drivebench.sources.recordings.formats import Found, check_samples
from drivebench.sources.recordings.layouts import Table
from drivebench.sources.tables import limits


def read(path: Path, reading: Reading) -> Found:
    with h5py.File(path, locking=False) as file:
        nodes = checked_nodes(path, file)
        frames = tuple(f"{name}/" for name, node in nodes.items() if "pandas_type" in node.attrs)
        for place, node in nodes.items():
            if place.startswith(frames):
                continue
            name = place.replace("/", ".")
            for key in node.attrs:
                with suppress(OSError):  # h5py cannot read some of PyTables' own
                    if np.size(value := node.attrs[key]) == 1:
                        yield f"{name}.{key}".removeprefix("."), value
            if "pandas_type" in node.attrs:
                yield name, _pandas_table(node) if "table" in node else _pandas_fixed(node)
            elif isinstance(node, h5py.Dataset):
                yield name, _measured(node)


def checked_nodes(path: Path, file: h5py.File) -> dict[str, Any]:
    """Every group and dataset by its path, unless the file is too large or cannot be unpacked."""
    nodes = {"": file}
    file.visititems(nodes.__setitem__)
    datasets = [node for node in nodes.values() if isinstance(node, h5py.Dataset) and node.shape]
    check_samples(sum(node.size * len(node.dtype.names or [""]) for node in datasets))
    limits.check_bytes(path.name, sum(node.nbytes for node in datasets))
    for steps in (node.id.get_create_plist() for node in datasets):
        for code, *_, name in map(steps.get_filter, range(steps.get_nfilters())):
            if not h5py.h5z.filter_avail(code):
                raise InputError(f"It is compressed with {_text(name)}. Save it with gzip instead.")
    return nodes


def _measured(node: h5py.Dataset) -> Any:
    values, own = node[()], node.attrs
    if node.dtype.kind not in "iuf" or not node.shape:
        return values
    marks = [own[key] for key in ("_FillValue", "missing_value") if key in own]
    lost = np.isin(values, np.hstack(marks).astype(node.dtype)) if marks else None
    if "scale_factor" in own or "add_offset" in own:
        values = values * np.float64(own.get("scale_factor", 1)) + own.get("add_offset", 0)
    return np.where(lost, np.nan, values) if lost is not None and lost.any() else values


def _pandas_fixed(group: h5py.Group) -> Table:
    """What `to_hdf` writes by default: an index, and one block of columns for each type."""
    if (index := group.get("axis1", group.get("index"))) is None:
        raise InputError("Its table has a MultiIndex. Save it after `reset_index()`.")
    table = {_title(index, "index"): _typed(index[()], index.attrs.get("kind"))}
    if "values" in group:
        return table | {_title(group, "values"): group["values"][()]}
    columns: Table = {}
    for block in range(group.attrs["nblocks"]):
        values, names = group[f"block{block}_values"], group[f"block{block}_items"]
        if values.ndim == 2:  # text is pickled, and so is never opened
            typed = _typed(values[()], values.attrs.get("value_type"))
            columns |= dict(zip(map(_text, names[()]), typed.T, strict=True))
    return table | {own: columns[own] for own in map(_text, group["axis0"][()]) if own in columns}


def _pandas_table(group: h5py.Group) -> Table:
    """What `to_hdf` writes with `format="table"`."""
    rows, about = group["table"][()], group["table"].attrs
    info = [*_pickled_words(group.attrs["info"]), "index_name", "index"]
    table = {info[info.index("index_name") + 1]: _typed(rows["index"], about["index_kind"])}
    for block in rows.dtype.names[1:]:
        columns = _typed(rows[block], about[f"{block}_dtype"]).reshape(len(rows), -1).T
        table |= dict(zip(_pickled_words(about[f"{block}_kind"]), columns, strict=True))
    return table


def _pickled_words(pickle: bytes) -> list[str]:
    """They are read off, since loading a pickle could run code."""
    codes = pickletools.genops(bytes(pickle))
    return [str(word) for code, word, _ in codes if code.name in ("UNICODE", "INT", "LONG")]


def _title(node: h5py.HLObject, otherwise: str) -> str:
    return _text(node.attrs.get("name", "")).removeprefix("N.") or otherwise  # N. is None


def _typed(values: np.ndarray, kind: Any) -> np.ndarray:
    """pandas stores dates and durations as whole numbers, and names their type beside them."""
    name, _, step = _text(kind).rstrip("]").partition("[")
    if name in ("datetime64", "timedelta64"):
        return values.astype(f"{name}[{step.partition(',')[0] or 'ns'}]")
    return values


def _text(value: Any) -> str:
    return value.decode(errors="replace") if isinstance(value, bytes) else str(value)
