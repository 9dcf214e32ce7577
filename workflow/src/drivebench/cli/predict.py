"""Predict a table's labels with an exported model, as CSV on standard output.

Columns are matched by name, and each row of the table gives one row. Warnings go to standard error.
"""

import argparse
import sys
from pathlib import Path

from drivebench.cli.notices import plain_warnings
from drivebench.cli.table_options import TABLE_HELP, add_reading_options, column_names, reading_from


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("model", type=Path, metavar="MODEL", help="a file from `drivebench export`")
    add("table", type=Path, metavar="TABLE", help=TABLE_HELP)
    add(
        "--trust",
        type=column_names,
        action="extend",
        default=[],
        metavar="PATH,...",
        help="import paths of your own classes and functions in the model",
    )
    add(
        "--spreadsheet",
        action="store_true",
        help="put ' before a label that a spreadsheet would run as a formula, such as =1+1",
    )
    add_reading_options(parser)


def execute(args: argparse.Namespace) -> int:
    from drivebench.core.files import inert
    from drivebench.core.words import quoted
    from drivebench.shipping.model import load_model

    if args.trust:
        sys.path.append(str(Path.cwd()))
    with plain_warnings():
        model = load_model(args.model, args.trust)
        answers = model.predict(args.table, **reading_from(args).model_dump())
    formulas = {label: inert(label) for label in model.labels if inert(label) != label}
    if args.spreadsheet:
        answers["prediction"] = answers["prediction"].replace(formulas)
    elif formulas:
        print(
            f"Warning: a spreadsheet would run the label {quoted(next(iter(formulas)))} as a "
            "formula. If the output is for one, add --spreadsheet.",
            file=sys.stderr,
        )
    answers.to_csv(sys.stdout.buffer, index=False, encoding="utf-8")
    return 0
