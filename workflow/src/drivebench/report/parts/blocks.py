"""What a section is made of. All text is plain text: the page escapes it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import matplotlib.figure
import pandas as pd

from drivebench.core.words import MISSING
from drivebench.report.parts.columns import Columns, Shown


class Block:
    """`templates/page.html` shows each kind by the name of its class."""


@dataclass(frozen=True)
class Paragraph(Block):
    text: str
    lead: str = ""
    """Bold words before the text."""


@dataclass(frozen=True)
class Heading(Block):
    text: str


@dataclass(frozen=True)
class Note(Block):
    text: str
    kind: Literal["info", "warning", "error"] = "info"
    lead: str = ""


@dataclass(frozen=True)
class Items(Block):
    texts: Sequence[str]


@dataclass(frozen=True)
class Facts(Block):
    """Terms and their values. Empty values are left out."""

    values: Mapping[str, str]


@dataclass(frozen=True)
class Link:
    """Shown as a table's cell."""

    text: str
    href: str

    def __str__(self) -> str:
        return self.text


@dataclass(frozen=True)
class Table(Block):
    """A sortable table, also written to `<name>.csv` with its numbers unrounded."""

    name: str
    columns: Columns | pd.DataFrame
    caption: str
    csv: pd.DataFrame | None = None
    """What the file holds, if that is more than the frame."""
    most: int = 120
    """Rows on the page. The file has them all."""
    cards: bool = False
    """Whether a phone shows each row as a card, in place of scrolling sideways."""

    @cached_property
    def shown(self) -> dict[str, Shown]:
        """The page's columns, without any that would hold nothing but dashes."""
        return {key: each for key, each in self._every.items() if set(each.texts) != {MISSING}}

    @cached_property
    def frame(self) -> pd.DataFrame:
        """With all columns, as a script expects them in the file."""
        return pd.DataFrame({key: pd.Series(c.values).array for key, c in self._every.items()})

    @property
    def _every(self) -> dict[str, Shown]:
        return {key: c if isinstance(c, Shown) else Shown(c) for key, c in self.columns.items()}


@dataclass(frozen=True)
class Figure(Block):
    """Also written to `<name>.svg` and `<name>.png`."""

    name: str
    figure: matplotlib.figure.Figure
    alt: str
    """What the figure shows, for a reader who cannot see it."""
    caption: str
    table: Table | None = None
    """The same numbers, folded away below the figure."""


@dataclass(frozen=True)
class Gallery(Block):
    """Small figures side by side, or below each other on a narrow screen."""

    figures: Sequence[Figure]


@dataclass(frozen=True)
class Preformatted(Block):
    text: str


@dataclass(frozen=True)
class Collapsible(Block):
    summary: str
    blocks: Sequence[Block]


@dataclass(frozen=True)
class Reproduction:
    """What a study says of a figure of the report that redraws one of its own."""

    label: str
    """Such as `Figure 1`. It is added to the caption and to the title of the section."""
    comparison: Sequence[Block] = ()
    """Stands right below the figure."""
