"""The entries of the config's `datasets` list."""

import codecs
import os
import re
from pathlib import PurePath
from typing import Annotated, Any, Literal, Self

from pydantic import ConfigDict, Field, field_validator
from pydantic import model_validator as validator

from drivebench.core.config.base import Flag, OneOrMore, Settings, Value, join_names
from drivebench.core.config.decisions import Decisions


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

    sheet: Annotated[str | None, Flag("NAME")] = None
    """The Excel sheet, by name or by position from 1."""
    header: Annotated[bool | None, Flag()] = None
    """Whether the table has a row of column names."""
    encoding: Annotated[str | None, Flag("NAME")] = None
    """The text's encoding, such as `cp1252` or `gbk`."""
    separator: Annotated[str | None, Flag("MARK")] = None
    """What stands between the values: one character, `tab` or `space`."""
    decimal: Annotated[Literal[".", ","] | None, Flag("MARK")] = None
    """The decimal mark: a point or a comma."""
    missing: Annotated[list[str], Flag("WORD,...")] = []
    """Further words or numbers that mean a missing value."""
    skip_lines: Annotated[int | None, Field(ge=0, le=100_000), Flag("N")] = None
    """How many lines stand above the table, such as an instrument's settings."""
    layout: Annotated[Literal["wide", "long", "rows"] | None, Flag("wide|long|rows")] = None
    """How a recording holds its samples: a column for each channel (`wide`), a row for each time,
    tag and value (`long`), or one whole signal in each row (`rows`)."""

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


class TableEntry(Decisions, Reading):
    """The columns of the user's own table, by name or by position from 1 (-1 is the last)."""

    path: str
    """The file. A relative path starts at the folder that holds the Snakefile."""
    label: Annotated[str, Flag("COL")] = ""
    """The column to predict. If each class has a column of 0 and 1, name them all: `A,B,C`.
    Only `detect` can do without it."""
    detect: Annotated[bool, Flag()] = False
    """Learn from healthy samples alone. Without a `label`, all samples count as healthy."""
    name: str = ""
    """Names the results and the report. By default, the file's stem."""
    group: Annotated[OneOrMore, Flag("COL", repeated=True)] = []
    """The column that says which machine or run a row comes from. Give several for several
    levels, the outermost first: that one decides the ranking."""
    recording: Annotated[str | None, Flag("COL")] = None
    """The column that says which rows get one verdict together."""
    crossed: Annotated[list[str], Flag("COL,...")] = []
    """Later group or recording columns whose names mean the same in every group, such as an
    operator. Otherwise run 1 of one machine and run 1 of another are different runs."""
    time: Annotated[str | None, Flag("COL")] = None
    """The column that orders the rows in time."""
    ignore: Annotated[list[str], Flag("COL,...")] = []
    """Columns that are not features."""
    use: Annotated[list[str], Flag("COL,...")] = []
    """Columns to keep as they are, although they look like counters or identifiers, or hold a
    marker such as -9999. In recordings, signals that would be left out."""
    categorical: Annotated[list[str], Flag("COL,...")] = []
    """Columns to treat as categories, although they hold numbers."""
    blind: Blind | None = None
    """A blind test set."""

    @field_validator("label", mode="before", json_schema_input_type=str | list[str])
    @classmethod
    def _one_text(cls, label: Any) -> Any:
        if isinstance(label, list):
            return join_names(list(map(str, label))) if len(label) != 1 else label[0]
        return "" if label is None else label

    def files(self) -> list[str]:
        """The paths that reading needs."""
        return [self.path, *([self.blind.path] if self.blind and self.blind.path else [])]

    @validator(mode="after")
    def _name_after_file(self) -> Self:
        file = PurePath(os.path.abspath(self.path)).name  # noqa: PTH100 (`.` is named, a link kept)
        file = re.sub(r"\.(gz|bz2|xz|zip|zst)$", "", file, flags=re.IGNORECASE)
        # The name becomes a folder, a page and part of Snakemake's file patterns.
        given = set(self.model_fields_set)
        self.name = re.sub(r"[^\w .+()-]", "_", self.name or PurePath(file).stem).strip(". ")
        if self.name.casefold() in ("", "index", "mlflow.db", "mlflow.json", "mlartifacts"):
            self.name += "_table"
        self.model_fields_set.intersection_update(given)
        return self


class BuiltIn(Decisions):
    """The study's data, or a generated dataset. Further keys are the generator's settings."""

    model_config = ConfigDict(extra="allow")
    __pydantic_extra__: dict[str, Value]

    name: str
    """`sensorless`, `synthetic`, or another name that `drivebench list` shows."""
    blind: Blind | None = None
    """A blind test set."""

    def files(self) -> list[str]:
        """It needs none of the user's files."""
        return []

    @validator(mode="before")
    @classmethod
    def _from_name(cls, entry: Any) -> Any:
        return {"name": entry} if isinstance(entry, str) else entry
