"""From a path to a sheet, whatever the kind of file."""

import bz2
import gzip
import io
import lzma
import zipfile
import zlib
from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import IO, Any

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from drivebench.core.config.datasets import Reading
from drivebench.core.errors import InputError
from drivebench.core.words import listed, quoted
from drivebench.sources.tables import arff, bulk, delimited, limits, workbook
from drivebench.sources.tables.layout import find_table
from drivebench.sources.tables.sheet import Sheet, named_sheet
from drivebench.sources.tables.text import as_utf8

_PACKED: dict[bytes | tuple[bytes, ...], Callable[[IO[bytes]], Any]] = {
    b"\x1f\x8b": gzip.open,
    tuple(b"BZh%d" % level for level in range(1, 10)): bz2.open,
    b"\xfd7zXZ\0": lzma.open,
    b"\x28\xb5\x2f\xfd": lambda file: pa.CompressedInputStream(file, "zstd"),
}
_ZIP, PARQUET = b"PK\x03\x04", b"PAR1\x15"
WORKBOOK = (_ZIP, b"\xd0\xcf\x11\xe0")
_DAMAGED = (OSError, EOFError, RuntimeError, lzma.LZMAError, zlib.error, zipfile.BadZipFile)


def read_sheet(
    path: Path,
    reading: Reading,
    expected: Sequence[str] = (),
    empty_rows: bool = False,
    spelled: Collection[str] | None = None,
) -> Sheet:
    """Any table as named columns. `expected` are names that help to find the header.

    In text and workbooks, rows without any value are passed over unless `empty_rows` is set.
    `spelled` lists all the columns whose spelling matters, so that others may come as numbers.
    """
    if reading.layout in ("long", "rows"):
        raise InputError(
            f"--layout {reading.layout} is for recordings. Give their folder with --pattern, or a "
            "manifest with --signal. One table of labelled signals takes --layout rows and --rate."
        )
    source, content = path.name, unpacked(path, reading)
    if content.startswith(WORKBOOK):
        grid = workbook.read(source, content, reading, expected)
        grid = replace(grid, values=grid.values.loc[(reading.skip_lines or 0) + 1 :])
        sheet = find_table(grid, reading, expected, empty_rows)
    elif reading.sheet:
        raise InputError(f"{source} is not an Excel workbook, so it has no sheets (--sheet).")
    elif content.startswith(PARQUET):
        if reading.skip_lines:
            raise InputError(f"{source} is a Parquet file, so it has no lines (--skip-lines).")
        sheet = _parquet(source, content)
    else:
        content = as_utf8(source, content, reading.encoding)
        if skip := reading.skip_lines:  # they stay as empty lines, so the others keep their numbers
            content = b"\n" * skip + b"".join(content.split(b"\n", skip)[skip:])
        if arff.START.match(content):
            sheet = arff.read(source, content)
        elif spelled is not None and (
            large := bulk.read(source, content, reading, expected, spelled)
        ):
            sheet = large
        else:
            grid = delimited.read(source, content, reading)
            sheet = find_table(grid, reading, expected, empty_rows)
    if sheet.values.empty:
        raise InputError(f"{source} has column names but no rows of data.")
    return sheet.read_as(reading)


def unpacked(path: Path, reading: Reading) -> bytes:
    """The file's bytes, unpacked. Its first bytes say what it is, since names often mislead."""
    if not path.is_file():
        problem = "is a folder or a stream, not a file" if path.exists() else "does not exist"
        advice = " For a folder of recordings, give --pattern." if path.is_dir() else ""
        raise InputError(f"{path} {problem}.{advice}")
    limits.check_bytes(path.name, path.stat().st_size)
    try:
        with path.open("rb") as file:
            stream = _stream(path.name, file)
            if not _begins(stream, (*WORKBOOK, PARQUET)):
                delimited.check_size(path.name, stream, reading)
            stream.seek(0)
            return stream.read()
    except _DAMAGED as error:
        if isinstance(error, OSError) and error.strerror:
            raise InputError(f"{path} cannot be read: {error.strerror}.") from None
        raise InputError(
            f"{path.name} is damaged or locked, and cannot be unpacked: {error}"
        ) from None


def _begins(stream: IO[bytes], start: bytes | tuple[bytes, ...]) -> bool:
    stream.seek(0)
    first = stream.read(8)
    stream.seek(0)
    return first.startswith(start)


def _stream(source: str, file: IO[bytes]) -> IO[bytes]:
    for start, unpack in _PACKED.items():
        if _begins(file, start):
            return _bounded(source, unpack(file))
    if not _begins(file, _ZIP):
        return file
    with zipfile.ZipFile(file) as archive:
        limits.check_bytes(source, sum(member.file_size for member in archive.infolist()))
        names = archive.namelist()
        if "[Content_Types].xml" in names or "content.xml" in names:
            return file  # a workbook is an archive too
        names = [n for n in names if not (n.endswith(("/", ".DS_Store")) or "__MACOSX/" in n)]
        if len(names) != 1:
            held = listed(map(quoted, names)) or "no file"
            raise InputError(f"{source} holds {held}. Unpack it and name one table.")
        return _bounded(source, archive.open(names[0]))


def _bounded(source: str, stream: IO[bytes]) -> IO[bytes]:
    content = io.BytesIO()
    with stream:
        while piece := stream.read(1 << 24):
            content.write(piece)
            limits.check_bytes(source, content.tell())
    return content


def _parquet(source: str, content: bytes) -> Sheet:
    try:
        file = pq.ParquetFile(pa.BufferReader(content))
        meta = file.metadata
        limits.check_shape(source, meta.num_rows, meta.num_columns)
        groups = map(meta.row_group, range(meta.num_row_groups))
        limits.check_bytes(source, sum(group.total_byte_size for group in groups))
        table = file.read(use_threads=False)
        columns = [_plain(column) for column in table.columns]
    except (pa.ArrowException, OSError) as error:
        problem = str(error).partition("\n")[0]
        raise InputError(f"{source} cannot be read as Parquet: {problem}") from None
    return named_sheet(
        source, pd.DataFrame(dict(enumerate(columns)), copy=False), table.column_names
    )


def _plain(column: pa.ChunkedArray) -> pd.Series:
    """Numbers stay as they are. The rest becomes text, as it would be in a CSV file."""
    kind = column.type
    if pa.types.is_floating(kind) or (pa.types.is_integer(kind) and not column.null_count):
        return column.to_pandas()
    if not (pa.types.is_boolean(kind) or isinstance(kind, pa.BaseExtensionType)):
        with suppress(pa.ArrowInvalid, pa.ArrowNotImplementedError):
            return pd.Series(column.cast(pa.large_string()), dtype="str")
    spelled = (value.hex() if isinstance(value, bytes) else value for value in column.to_pylist())
    return pd.Series(spelled, dtype=object).map(str, na_action="ignore").astype("str")
