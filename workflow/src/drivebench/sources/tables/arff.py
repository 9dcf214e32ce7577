"""ARFF, the format of Weka, OpenML and the UCR archive.

SciPy's reader refuses strings, sparse rows and text beyond ASCII.
"""

import io
import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice, takewhile

from drivebench.core.errors import InputError
from drivebench.core.words import counted
from drivebench.sources.tables.grid import Block, block_of, collect
from drivebench.sources.tables.sheet import Sheet, named_sheet

START = re.compile(rb"(?:\s|%[^\n]*+)*+@relation\b", re.IGNORECASE)
_WORD = re.compile(r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+"|%.*|[{}]|[^\s,{}]+""")


def read(source: str, content: bytes) -> Sheet:
    lines = _lines(content)
    names, defaults, nominal = [], [], []
    for line, (keyword, *words) in takewhile(lambda each: each[1][0].lower() != "@data", lines):
        if keyword.lower() == "@attribute":
            if len(words) < 2 or words[1].lower() == "relational":
                raise InputError(f"{source}, line {line}: only attributes of one value are read.")
            names.append(_unquoted(words[0]))
            nominal.append(words[1] == "{" and len(words) > 2)
            defaults.append(words[2] if nominal[-1] else "0")

    def blocks() -> Iterator[Block]:
        while batch := dict(islice(lines, 1 + 200_000 // (1 + len(names)))):
            rows = [_row(f"{source}, line {n}", words, defaults) for n, words in batch.items()]
            yield block_of(source, rows, batch)

    grid = collect(source, blocks(), ",")
    values = grid.values.reindex(grid.widths.index, columns=range(len(names)), fill_value="")
    sheet = named_sheet(source, values, names)
    declared = {name for name, is_nominal in zip(sheet.names, nominal, strict=True) if is_nominal}
    return replace(sheet, lines=values.index.to_numpy(), categorical=frozenset(declared))


def _lines(content: bytes) -> Iterator[tuple[int, list[str]]]:
    for line, text in enumerate(map(bytes.decode, io.BytesIO(content)), 1):
        if words := [word for word in _WORD.findall(text) if word[0] != "%"]:
            yield line, words


def _row(place: str, words: list[str], defaults: list[str]) -> list[str]:
    """A sparse row, `{0 1.5, 3 ok}`, gives the positions and values that are not the defaults."""
    if words[0] == "{":
        given = dict(zip(words[1:-1:2], words[2:-1:2], strict=False))
        words = [given.pop(str(n), default) for n, default in enumerate(defaults)] + list(given)
    if len(words) != len(defaults):
        declared = counted(len(defaults), "attribute")
        raise InputError(f"{place}: {counted(len(words), 'value')}, but the file has {declared}.")
    return ["" if word == "?" else _unquoted(word) for word in words]


def _unquoted(word: str) -> str:
    return re.sub(r"\\([^nrt])", r"\1", word[1:-1]) if word[0] == word[-1] in "'\"" else word
