"""Turning figures and tables into files beside a page, and into what the page embeds."""

import base64
import gzip
import io
import re
import warnings
from numbers import Real
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from PIL import Image

from drivebench.core import files
from drivebench.report.parts.blocks import Figure, Link, Table
from drivebench.report.parts.fonts import draw_with_fonts
from drivebench.report.parts.style import legend_below

DPI = 180
PIXELS_PER_INCH = 120
"""How large the page shows a figure."""
PLAIN_BYTES = 30_000
"""A larger CSV file is embedded compressed, and the page's script unpacks it."""


class Picture(NamedTuple):
    uri: str
    width: int
    height: int
    stem: str
    unwritten: str
    """The letters that the PNG file lacks."""


class Entry(NamedTuple):
    text: str
    key: float | None
    href: str | None


class ShownTable(NamedTuple):
    numeric: dict[str, bool]
    rows: list[tuple[Entry, ...]]
    file: str
    uri: str
    named_by: int
    """The column that names the rows: the first, unless that only numbers them."""


class Assets:
    """What a page embeds. If a folder is given, each figure and table is also written there."""

    def __init__(self, folder: Path | None) -> None:
        self.folder = folder
        self._names: set[str] = set()

    def picture(self, block: Figure) -> Picture:
        figure = block.figure
        legend_below(figure)
        figure.set_dpi(DPI)
        # One pass lays the figure out and paints it; the SVG then reuses that layout.
        unwritten = draw_with_fonts(figure)
        figure.set_layout_engine(None)
        png, svg = self._name(block.name, "png"), self._name(block.name, "svg")
        if self.folder:
            pixels = np.asarray(figure.canvas.buffer_rgba())  # type: ignore[attr-defined]
            with files.atomic(self.folder / png) as scratch:
                image = Image.fromarray(pixels).convert("RGB")
                image.save(scratch, "png", dpi=(DPI, DPI), compress_level=3)
        drawing = io.BytesIO()
        with warnings.catch_warnings(action="ignore", category=UserWarning):  # of those letters
            figure.savefig(drawing, format="svg", metadata={"Date": None})
        if self.folder:
            files.write_bytes(self.folder / svg, drawing.getvalue())
        uri = _uri("image/svg+xml", drawing.getvalue())
        width, height = (round(inches * PIXELS_PER_INCH) for inches in figure.get_size_inches())
        return Picture(uri, width, height, Path(svg).stem, unwritten if self.folder else "")

    def grid(self, block: Table) -> ShownTable:
        file, whole = self._name(block.name, "csv"), block.frame if block.csv is None else block.csv
        content = files.csv_text(whole).encode()
        if self.folder:
            files.write_bytes(self.folder / file, content)
        frame = block.frame[list(block.shown)].head(block.most)
        columns = (map(_entry, frame[name], each.texts) for name, each in block.shown.items())
        rows = list(zip(*columns, strict=True))
        numeric = {name: pd.api.types.is_numeric_dtype(values) for name, values in frame.items()}
        named_by = int(list(numeric.values())[:2] == [True, False])
        if len(content) <= PLAIN_BYTES:
            return ShownTable(numeric, rows, file, _uri("text/csv", content), named_by)
        packed = _uri("application/gzip", gzip.compress(content, 6, mtime=0))
        return ShownTable(numeric, rows, f"{file}.gz", packed, named_by)

    def remove_stale(self) -> None:
        """Delete the figures and tables of an earlier page that this one does not have."""
        if not self.folder:
            return
        record = self.folder / ".written"
        earlier = record.read_text(encoding="utf-8").split() if record.exists() else []
        for path in self.folder.glob("*"):
            if path.name in earlier and path.name not in self._names:
                path.unlink()
        files.write_text(record, "\n".join(sorted(self._names)))

    def _name(self, name: str, suffix: str) -> str:
        stem = re.sub(r"[^a-z0-9_]+", "-", name.lower()).strip("-")[:100] or "item"
        file, copy = f"{stem}.{suffix}", 1
        while file in self._names:
            copy += 1
            file = f"{stem}-{copy}.{suffix}"
        self._names.add(file)
        return file


def _uri(kind: str, content: bytes) -> str:
    return f"data:{kind};base64,{base64.b64encode(content).decode()}"


def _entry(value: Any, text: str) -> Entry:
    key = float(value) if isinstance(value, Real) and pd.notna(value) else None
    return Entry(text, key, value.href if isinstance(value, Link) else None)
