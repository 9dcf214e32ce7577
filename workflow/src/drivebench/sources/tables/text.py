"""From a file's bytes to its text."""

import logging
import re
from codecs import BOM_UTF8

from drivebench.core.errors import InputError
from drivebench.core.info import Notice

logging.getLogger("bs4.dammit").addHandler(logging.NullHandler())  # the refusal says it better

_KINDS = "drivebench reads CSV, TSV, space-separated text, Excel, ARFF and Parquet."
_OTHER_FORMATS = {
    r"%PDF": "a PDF document",
    r"<[!?]|<(html|table|svg)\b": "HTML or XML",
    r'\[?\s*\{\s*"|\[\s*\[': "JSON",
    r"version https://git-lfs": "a Git LFS pointer",
}


def as_utf8(source: str, content: bytes, named: str | None) -> tuple[bytes, list[Notice]]:
    """With no byte-order mark, and with one kind of line end.

    A named encoding is binding. Without one, a notice says if the text was not Unicode.
    """
    if named:
        text, encoding, lossy = _decoded(source, content, named), named, False
    elif content.isascii():
        text, encoding, lossy = content[:2000].decode(), "utf-8", False
    else:
        from bs4 import UnicodeDammit

        guess = UnicodeDammit(content, user_encodings=["utf-8", "cp1252"])
        text, encoding = guess.unicode_markup or "", guess.original_encoding or "utf-8"
        lossy = guess.contains_replacement_characters
    start = text[:2000].lstrip("\ufeff").lstrip()
    if text and (lossy or len(re.findall(r"[\0-\x08\x0e-\x19]", start)) > len(start) / 20):
        raise InputError(f"{source} is no table, or its text needs --encoding. {_KINDS}")
    for pattern, kind in _OTHER_FORMATS.items():
        if re.match(pattern, start, re.IGNORECASE):
            raise InputError(f"{source} is no table: it looks like {kind}. {_KINDS}")
    message = f"The text was read as {encoding}. If names look wrong, give --encoding."
    certain = named or encoding.startswith("utf") or text.isascii()
    notices = [] if certain else [Notice(code="encoding", message=message)]
    content = content if encoding == "utf-8" else text.encode()
    if b"\r" in content:
        content = content.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    if b"\xef" in content:  # files that were joined have a mark each
        content = content.removeprefix(BOM_UTF8).replace(b"\n" + BOM_UTF8, b"\n")
    return content, notices


def _decoded(source: str, content: bytes, encoding: str) -> str:
    try:
        return content.decode(encoding)
    except UnicodeDecodeError as error:
        before = error.object[: error.start].decode(encoding, "replace")
        line = 1 + before.count("\n") + before.count("\r") - before.count("\r\n")
        raise InputError(
            f"{source}, line {line}: the byte 0x{error.object[error.start]:02X} is not {encoding} "
            "text. Correct it, or give the file's real --encoding."
        ) from None
