"""The files that a program reads: WAV, NumPy and plain CSV."""

import csv
import struct
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from drivebench.core.errors import InputError
from drivebench.core.words import quoted

BLOCK = 1 << 16
_GAPS = {"", "na", "n/a", "nan", "null", "none", "?", "-", "#n/a"}
_PCM, _FLOAT, _EXTENSIBLE = 1, 3, 0xFFFE


def read_file(path: Path) -> dict[str, Any]:
    """A recording's signals and single numbers by name. Long signals are read when sliced."""
    with path.open("rb") as file:
        start = file.read(12)
    try:
        if start.startswith(b"RIFF"):
            return _read_wav(path)
        if start.startswith((b"\x93NUMPY", b"PK")):
            stored = np.load(path, mmap_mode="r")
            named = {"": stored} if isinstance(stored, np.ndarray) else stored
            return dict(each for name in named for each in _signals(name, named[name]))
    except (ValueError, KeyError, EOFError, struct.error) as error:
        raise InputError(f"It is damaged, or not plain samples ({error}).") from None
    return {name: numbers(name, texts) for name, texts in read_csv(path, "channel").items()}


def read_csv(path: Path, unnamed: str = "column") -> dict[str, list[str]]:
    """UTF-8 text with commas. A first row of numbers is data, and any other names the columns."""
    try:
        with path.open(encoding="utf-8-sig", newline="") as file:
            lines = list(csv.reader(file, strict=True))
    except (UnicodeDecodeError, csv.Error):
        raise InputError("It is no WAV file, NumPy file or UTF-8 text with commas.") from None
    if not (filled := [place for place, row in enumerate(lines) if row]):
        raise InputError("It is empty.")
    rows, lines = [lines[place] for place in filled], lines[filled[0] : filled[-1] + 1]
    if len(rows[0]) == 1 and len(lines) < 1.5 * len(rows):  # a blank line is a missing value
        rows = [row or [""] for row in lines]
    for number, row in enumerate(rows, 1):
        if len(row) != len(rows[0]):
            raise InputError(
                f"Its row {number} has {len(row)} values, and the first {len(rows[0])}."
            )
    try:
        names = [f"{unnamed} {place}" for place, _ in enumerate(map(float, rows[0]), 1)]
    except ValueError:
        names = [name.strip() for name in rows.pop(0)]
    return {name: [row[place] for row in rows] for place, name in enumerate(names)}


def numbers(name: str, cells: Any, missing: tuple[str, ...] = ()) -> np.ndarray:
    """NaN stands for a gap."""
    values = np.full(len(cells), np.nan)
    for row, cell in enumerate(cells):
        text = str(cell).strip()
        if text.lower() not in _GAPS and text not in missing:
            try:
                values[row] = float({"true": 1, "false": 0}.get(text.lower(), text))
            except ValueError:
                raise InputError(
                    f"Data row {row + 1} of {quoted(name)} holds {quoted(text)}, which is no plain "
                    "number. This program reads commas between values and points in numbers."
                ) from None
    return np.where(np.isfinite(values), values, np.nan)


def _signals(name: str, array: np.ndarray) -> Iterator[tuple[str, Any]]:
    if array.dtype.kind not in "iuf":
        return
    array = array.squeeze()
    if array.ndim > 2:
        raise ValueError(f"an array has the shape {array.shape}")
    if array.ndim < 2:
        yield name or "channel 1", array
        return
    for place, values in enumerate(array if len(array) < array.shape[1] else array.T, 1):
        yield f"{name}.{place}" if name else f"channel {place}", values


@dataclass(frozen=True)
class _WavChannel:
    """Whole numbers are scaled to lie between -1 and 1, as in training."""

    path: Path
    offset: int
    frames: int
    channels: int
    width: int
    is_float: bool
    place: int

    def __len__(self) -> int:
        return self.frames

    def __getitem__(self, part: slice) -> np.ndarray:
        first, end, _ = part.indices(self.frames)
        size = self.channels * self.width
        raw = np.fromfile(self.path, np.uint8, (end - first) * size, "", self.offset + first * size)
        raw = raw.reshape(-1, self.channels, self.width)[:, self.place]
        if self.is_float:
            return raw.copy().view(f"<f{self.width}")[:, 0]
        if self.width == 1:
            return raw[:, 0] / 128 - 1
        return np.pad(raw, [(0, 0), (4 - self.width, 0)]).view("<i4")[:, 0] / 2**31


def _read_wav(path: Path) -> dict[str, Any]:
    """SciPy's reader would hold a whole 24-bit file in memory, and takes long to import."""
    with path.open("rb") as file:
        file.seek(12)
        chunks = {}
        while (header := struct.unpack("<4sI", file.read(8)))[0] != b"data":
            chunks[header[0]] = file.read(header[1] + header[1] % 2)
        offset, left = file.tell(), path.stat().st_size - file.tell()
    form = chunks[b"fmt "]
    kind, channels, rate, _, size, _ = struct.unpack("<HHIIHH", form[:16])
    kind = struct.unpack("<H", form[24:26])[0] if kind == _EXTENSIBLE else kind
    if kind not in (_PCM, _FLOAT) or not 0 < channels <= size:
        raise ValueError("its samples are compressed")
    frames = min(header[1] or left, left) // size  # a recorder may never have written the length
    layout = path, offset, frames, channels, size // channels, kind == _FLOAT
    found = {f"channel {place + 1}": _WavChannel(*layout, place) for place in range(channels)}
    return found | {"sample_rate": np.array(rate)}
