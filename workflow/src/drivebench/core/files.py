"""Writing files whole or not at all, and reading them back."""

from __future__ import annotations

import hashlib
import json
import os
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar
from uuid import uuid4

if TYPE_CHECKING:
    import pandas as pd

Record = TypeVar("Record")
Reader = Callable[..., Record]
_HEADER_KEY = b"drivebench"
_FORMULA = re.compile(r"\s*[=+\-@]|[\t\r]")
_NUMBER = re.compile(r"[+-]?\d+(\.\d+)?")


@contextmanager
def atomic(path: Path) -> Iterator[Path]:
    """Give a scratch path, which takes the place of `path` if the block ends without error."""
    path.parent.mkdir(parents=True, exist_ok=True)
    scratch = path.with_name(f".{uuid4().hex}.part")
    try:
        yield scratch
        with scratch.open("rb+") as written:
            os.fsync(written.fileno())
        scratch.replace(path)
    finally:
        scratch.unlink(missing_ok=True)


def index_beside(table: Path) -> Path:
    """Where `drivebench.run` keeps the index of a DataFrame that it saved as `table`."""
    return table.with_name(f"{table.name}.index")


def write_bytes(path: Path, content: bytes) -> None:
    with atomic(path) as scratch:
        scratch.write_bytes(content)


def write_text(path: Path, text: str) -> None:
    write_bytes(path, text.encode())


def stamp(path: str | Path) -> tuple[int, ...]:
    """Changes when the file is written, also if it is swapped for an older one. Empty if absent."""
    try:
        state = Path(path).stat()
    except OSError:
        return ()
    return state.st_size, state.st_mtime_ns, state.st_ctime_ns


def cached_until_written(most: int | None) -> Callable[[Reader[Record]], Reader[Record]]:
    """Keeps `most` results of a function whose first argument is the file that it reads."""

    def decorate(read: Reader[Record]) -> Reader[Record]:
        cached = lru_cache(most)(lambda _stamp, *args: read(*args))
        return lambda path, *args: cached(stamp(path), path.absolute(), *args)

    return decorate


@cached_until_written(None)
def checksum(path: Path) -> str:
    """SHA-256. Empty if the file cannot be read."""
    with suppress(OSError):  # reading it for its content names the cause
        if path.is_file():
            with path.open("rb") as file:
                return hashlib.file_digest(file, "sha256").hexdigest()
    return ""


def read_record(kind: type[Record], path: Path) -> Record:
    """A JSON file as its model. It is parsed again only when the file has been replaced."""
    return _record(path, kind, path.stat().st_ino)


@cached_until_written(1000)
def _record(path: Path, kind: Any, _inode: int) -> Any:
    return kind.model_validate_json(path.read_bytes())


def write_parquet(path: Path, frame: pd.DataFrame, header: Any = None) -> None:
    """Store a table, with a JSON header in the file's metadata so that the two cannot part."""
    import pyarrow as pa
    import pyarrow.parquet as pq

    table = pa.Table.from_pandas(frame, preserve_index=False, nthreads=1)
    metadata = {**table.schema.metadata, _HEADER_KEY: json.dumps(header)}
    with atomic(path) as scratch:
        pq.write_table(table.replace_schema_metadata(metadata), scratch)


def read_parquet(path: Path) -> pd.DataFrame:
    import pyarrow.parquet as pq

    with pq.ParquetFile(path) as file:
        return file.read(use_threads=False).to_pandas(use_threads=False)


def read_header(path: Path) -> Any:
    import pyarrow.parquet as pq

    return json.loads(pq.read_schema(path).metadata[_HEADER_KEY])


def write_csv(path: Path, frame: pd.DataFrame) -> None:
    write_text(path, csv_text(frame))


def csv_text(frame: pd.DataFrame) -> str:
    """CSV for a spreadsheet: text that it would run as a formula gets a leading quote."""
    return frame.rename(columns=spreadsheet_safe).map(spreadsheet_safe).to_csv(index=False)


def spreadsheet_safe(value: Any) -> Any:
    if isinstance(value, str) and _FORMULA.match(value) and not _NUMBER.fullmatch(value):
        return f"'{value}"
    return value
