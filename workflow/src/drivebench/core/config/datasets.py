"""The entries of the config's `datasets` list."""

import codecs
import math
import re
from pathlib import PurePath
from typing import Annotated, Any, Literal, Self

from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Discriminator,
    Field,
    Tag,
    field_validator,
)
from pydantic import model_validator as validator


def _typed(value: Any) -> Any:
    """Read numbers and switches that arrive as text: YAML's `1e-3`, and all in `--config`."""
    if isinstance(value, dict):
        return {str(key): _typed(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_typed(item) for item in value]
    if isinstance(value, float) and not math.isfinite(value):
        raise ValueError(f"{value} cannot be stored. Give a large number, such as 1e12")
    if isinstance(value, str):
        if re.fullmatch(r"[+-]?\d+", value):
            return int(value)
        if re.fullmatch(r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?", value):
            return _typed(float(value))
        return {"true": True, "false": False, "null": None}.get(value, value)
    return value


Value = Annotated[Any, BeforeValidator(_typed)]


class Settings(BaseModel):
    """Part of the config. A field's docstring is its entry in the reference."""

    model_config = ConfigDict(
        extra="forbid", use_attribute_docstrings=True, coerce_numbers_to_str=True
    )


class Blind(Settings):
    """Rows set aside before anything else, and scored only for the model that CV chose."""

    share: float | None = Field(None, gt=0, lt=1)
    """This share: whole groups, or the last rows if they are in order, or else random ones."""
    groups: list[str] | None = Field(None, min_length=1)
    """These groups."""
    path: str | None = None
    """A second file with the same columns."""

    @validator(mode="after")
    def _one_way(self) -> Self:
        if sum(way is not None for way in (self.share, self.groups, self.path)) != 1:
            raise ValueError("give exactly one of share, groups and path")
        return self


class Reading(Settings):
    """How a file is read, where the file alone does not say."""

    sheet: str | None = None
    """The Excel sheet, by name or by position from 1."""
    header: bool | None = None
    """Whether the table has a row of column names."""
    encoding: str | None = None
    """The text's encoding."""
    separator: str | None = None
    """What stands between the cells: one character, `tab` or `space`."""
    decimal: Literal[".", ","] | None = None
    """The decimal mark."""
    missing: list[str] = []
    """Further words or numbers that mean an empty cell."""

    @field_validator("encoding")
    @classmethod
    def _known_encoding(cls, name: str | None) -> str | None:
        try:
            "".encode(name or "utf-8")
        except LookupError:
            raise ValueError(f"{name!r} is no encoding; try utf-8, cp1252 or utf-16") from None
        return name and codecs.lookup(name).name

    @field_validator("separator")
    @classmethod
    def _one_character(cls, mark: str | None) -> str | None:
        mark = "tab" if mark == r"\t" else mark
        if mark not in (None, "tab", "space") and (len(mark) != 1 or mark in '"\r\n'):
            raise ValueError("give one character other than a quote, or tab, or space")
        return mark


class TableEntry(Reading):
    """The user's own table."""

    path: str
    """The file. A relative path starts at the folder that holds the Snakefile."""
    label: str
    """The column to predict: its name, or its position from 1 (-1 is the last)."""
    name: str = ""
    """Names the results and the report. By default, the file's stem."""
    group: str | None = None
    """The column that says which recording or machine a row comes from."""
    time: str | None = None
    """The column that orders the rows in time."""
    ignore: list[str] = []
    """Columns that are not features."""
    categorical: list[str] = []
    """Columns to treat as categories, although they hold numbers."""
    blind: Blind | None = None
    """A blind test set."""

    @validator(mode="after")
    def _name_after_file(self) -> Self:
        file = re.sub(r"\.(gz|bz2|xz|zip|zst)$", "", PurePath(self.path).name, flags=re.IGNORECASE)
        # The name becomes a folder, a page and part of Snakemake's file patterns.
        self.name = re.sub(r"[^\w .+()-]", "_", self.name or PurePath(file).stem).strip(". ")
        if self.name.casefold() in ("", "index", "mlflow.db", "mlflow.json", "mlartifacts"):
            self.name += "_table"
        return self


class BuiltIn(Settings):
    """The study's data, or a generated dataset. Further keys are the generator's settings."""

    model_config = ConfigDict(extra="allow")
    __pydantic_extra__: dict[str, Value]

    name: str
    """`sensorless`, `synthetic`, or another name that `drivebench list` shows."""
    blind: Blind | None = None
    """A blind test set."""

    @validator(mode="before")
    @classmethod
    def _from_name(cls, entry: Any) -> Any:
        return {"name": entry} if isinstance(entry, str) else entry


def _kind(entry: Any) -> str:
    is_table = isinstance(entry, dict) and not {"path", "label"}.isdisjoint(entry)
    return "TableEntry" if is_table or isinstance(entry, TableEntry) else "BuiltIn"


DatasetEntry = Annotated[
    Annotated[TableEntry, Tag("TableEntry")] | Annotated[BuiltIn, Tag("BuiltIn")],
    Discriminator(_kind),
]
