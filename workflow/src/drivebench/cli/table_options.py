"""The options that say how a table is read, shared by `run`, `inspect` and `predict`."""

from __future__ import annotations

from argparse import ArgumentParser, BooleanOptionalAction, Namespace
from typing import TYPE_CHECKING

from drivebench.core.errors import InputError

if TYPE_CHECKING:
    from drivebench.core.config.datasets import Reading, TableEntry


def add_reading_options(parser: ArgumentParser) -> None:
    add = parser.add_argument_group("reading, where the file alone does not say").add_argument
    add("--sheet", metavar="NAME", help="the Excel sheet, by name or by position from 1")
    add("--header", action=BooleanOptionalAction, help="whether a row names the columns")
    add("--encoding", metavar="NAME", help="the text's encoding, such as cp1252")
    add("--separator", metavar="MARK", help="what stands between cells: a character, tab or space")
    add("--decimal", choices=[".", ","], metavar="MARK", help="the decimal mark: . or ,")
    add(
        "--missing",
        type=_names,
        action="extend",
        default=[],
        metavar="WORD,...",
        help="further words or numbers that mean an empty cell",
    )


def reading_from(args: Namespace) -> Reading:
    from pydantic import ValidationError

    from drivebench.core.config.datasets import Reading

    try:
        return Reading(**{option: getattr(args, option) for option in Reading.model_fields})
    except ValidationError as invalid:
        first = invalid.errors()[0]
        problem = first["msg"].removeprefix("Value error, ")
        raise InputError(f"--{first['loc'][0]}: {problem}.") from None


def add_table_options(parser: ArgumentParser) -> None:
    parser.add_argument("table", metavar="TABLE", help="a CSV, TSV, text, Excel or Parquet file")
    add = parser.add_argument_group("columns, by name or position from 1 (-1 is last)").add_argument
    add("--label", required=True, metavar="COL", help="the column to predict")
    add("--group", metavar="COL", help="the recording or machine that each row comes from")
    add("--time", metavar="COL", help="the column that orders the rows in time")
    for option, about in [
        ("--ignore", "columns that are not features"),
        ("--categorical", "columns that are categories, although they hold numbers"),
    ]:
        add(option, type=_names, action="extend", default=[], metavar="COL,...", help=about)
    add_reading_options(parser)


def table_from(args: Namespace) -> TableEntry:
    """The config's entry for the table. Its path is as the user typed it."""
    from drivebench.core.config.datasets import TableEntry

    return TableEntry(
        path=str(args.table),
        label=args.label,
        group=args.group,
        time=args.time,
        ignore=args.ignore,
        categorical=args.categorical,
        **reading_from(args).model_dump(),
    )


def _names(text: str) -> list[str]:
    """Names between commas. One that holds a comma is put in double quotes, as in a CSV file."""
    import csv

    names = next(csv.reader([" ".join(text.splitlines())], skipinitialspace=True), [])
    return [name.strip() for name in names if name.strip()]
