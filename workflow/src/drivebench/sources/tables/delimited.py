"""Text whose values are parted by commas, semicolons, tabs, bars or spaces."""

import csv
import io
import logging
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace

from bs4 import UnicodeDammit

from drivebench.core.config.datasets import Reading
from drivebench.core.errors import InputError
from drivebench.core.info import Notice
from drivebench.core.words import listed
from drivebench.sources.tables.grid import Grid, collect
from drivebench.sources.tables.numbers import is_number, table_mark

logging.getLogger("bs4.dammit").addHandler(logging.NullHandler())  # the refusal says it better

_KINDS = "drivebench reads CSV, TSV, space-separated text, Excel and Parquet."
_OTHER_FORMATS = {
    r"%PDF": "a PDF document",
    r"<[!?]|<(html|table|svg)\b": "HTML or XML",
    r'\[?\s*\{\s*"|\[\s*\[': "JSON",
    r"version https://git-lfs": "a Git LFS pointer",
    r"(%.*\s+)*@relation\b": "ARFF",
}
_BINARY = re.compile(r"[\0-\x08\x0e-\x19]")
_SAMPLE_LINES, _SAMPLE_CHARACTERS = 200, 500_000


def read(source: str, content: bytes, reading: Reading) -> Grid:
    encodings = [reading.encoding] if reading.encoding else ["utf-8", "cp1252"]
    decoded = UnicodeDammit(content, user_encodings=encodings)
    text, encoding = decoded.unicode_markup or "", decoded.original_encoding or "utf-8"
    if text and (decoded.contains_replacement_characters or _is_binary(text[:2000])):
        raise InputError(f"{source} is no table, or its text needs --encoding. {_KINDS}")
    for pattern, kind in _OTHER_FORMATS.items():
        if re.match(pattern, text[:2000].lstrip(), re.IGNORECASE):
            raise InputError(f"{source} is no table: it looks like {kind}. {_KINDS}")

    sample = io.StringIO(text[:_SAMPLE_CHARACTERS], newline=None).readlines()[:_SAMPLE_LINES]
    declared = re.match(r'"?sep=(.)"?[\r\n]', text)
    given = {"tab": "\t", "space": " "}.get(reading.separator or "", reading.separator)
    separator = given or (declared[1] if declared else _separator(sample))
    lines = io.TextIOWrapper(io.BytesIO(text.encode()), "utf-8")
    padded = any(f'{separator} "' in line for line in sample)
    joined: list[int] = []
    rows = _rows(source, lines, separator, padded, joined)
    if declared:
        next(rows)
    grid = collect(source, rows, separator)
    if joined:
        message = (
            f"A quoted value that starts in line {listed(map(str, joined))} takes in the lines "
            "after it. If those are rows of their own, remove the stray quotes."
        )
        grid.notices.append(Notice(code="joined-lines", message=message))
    if not encoding.startswith("utf") and encoding != reading.encoding and not text.isascii():
        message = f"The text was read as {encoding}. If names look wrong, give --encoding."
        grid.notices.append(Notice(code="encoding", message=message))
    return replace(grid, decimal=table_mark(grid.values) or _assumed_mark(grid))


def _assumed_mark(grid: Grid) -> str | None:
    """Semicolons go with decimal commas, so there 1.234 proves nothing. Nor does it beside 987."""
    if grid.separator == ",":
        return "."
    forms = (r"-?[1-9][0-9]{0,2}", r"-?[1-9][0-9]{0,2}\.[0-9]{3}")
    mixed = (all(grid.values[p].str.fullmatch(form).any() for form in forms) for p in grid.values)
    return None if grid.separator == ";" or any(mixed) else "."


def _is_binary(text: str) -> bool:
    return len(_BINARY.findall(text)) > len(text) / 20


def _reader(
    lines: Iterable[str], separator: str, padded: bool, strict: bool
) -> Iterator[list[str]]:
    if separator == " ":
        lines = (line.replace("\t", " ").strip() for line in lines)
    skip = padded or separator == " "
    return csv.reader(lines, delimiter=separator, skipinitialspace=skip, strict=strict)


def _rows(
    source: str, lines: Iterable[str], separator: str, padded: bool, joined: list[int]
) -> Iterator[tuple[int, list[str]]]:
    """Strictly, because a quote that is never closed would swallow the rows after it.

    Two stray quotes close each other. `joined` gets the lines where that may have happened.
    """
    reader, line = _reader(lines, separator, padded, strict=True), 1
    try:
        for row in reader:
            yield line, row
            last = reader.line_num  # type: ignore[attr-defined]
            if last > line and any(
                "\n" in value and value.count(separator) >= len(row) - 1 > 0 for value in row
            ):
                joined.append(line)
            line = last + 1
    except csv.Error as error:
        raise InputError(
            f"{source}, line {line}: a value's quotes do not pair up, or it is too long ({error})."
        ) from None


def _separator(sample: list[str]) -> str:
    """The mark that cuts the lines most evenly, and into the most numbers."""
    fits = {mark: _fit(sample, mark) for mark in "\t;|, "}
    even, numeric = fits.pop(" ")
    best = max(fits, key=lambda mark: fits[mark][0] * (1 + fits[mark][1]))
    if not fits[best][0]:
        return " " if even else ","
    # Spaces also part words, so they win only by yielding more numbers, as with decimal commas.
    needed = fits[best][1] if even > fits[best][0] else max(0.5, fits[best][1])
    return " " if even >= fits[best][0] and numeric > needed else best


def _fit(sample: list[str], mark: str) -> tuple[float, float]:
    """The share of rows with the usual number of values, and the share of numbers in those."""
    lines = [line for line in sample if line.strip()]
    lines = [line for line in lines if not line.startswith("#")] or lines
    try:
        rows = list(_reader(lines, mark, padded=True, strict=False))
    except csv.Error:
        return 0, 0
    counts = Counter(len(row) for row in rows if len(row) > 1)
    if counts.total() < len(rows) / 3 or not counts:
        return 0, 0
    width, count = counts.most_common(1)[0]
    values = [
        value for row in rows[-20:] if len(row) == width for value in row[:200] if value.strip()
    ]
    # Cut at its commas, `0,38 407,5` would yield the number 38 407.
    numbers = sum(
        is_number(value) and not (mark == "," and " " in value.strip()) for value in values
    )
    return count / len(rows), numbers / max(1, len(values))
