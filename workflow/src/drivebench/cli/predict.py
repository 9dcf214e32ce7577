"""Predict with an exported model, as CSV on standard output.

Columns are matched by name, and each row of a table gives one row. Raw recordings give one row
each. The last column, `doubt`, says why an answer may be wrong, and a healthy answer in doubt is
withheld. Warnings go to standard error.
"""

import argparse
import codecs
import sys
from pathlib import Path
from typing import Any

from drivebench.cli.notices import plain_warnings
from drivebench.cli.table_options import TABLE_HELP, add_options, settings_from
from drivebench.core.config.base import column_names
from drivebench.core.config.datasets import Reading
from drivebench.core.errors import InputError
from drivebench.core.imports import search_in

_NAMES: dict[str, Any] = {"type": column_names, "action": "extend", "default": []}


def configure(parser: argparse.ArgumentParser) -> None:
    add_inputs(parser)
    add = parser.add_argument_group("what to write").add_argument
    about = "add the set of labels that holds the truth this often, such as 0.9"
    add("--plausible", type=float, metavar="SHARE", help=about)
    add("--novelty", action="store_true", help="add how unfamiliar each sample is")
    add("--recording", metavar="COL", help="give one verdict for the rows of each recording")
    add("--windows", action="store_true", help="give a row for each window of a recording")
    add("--keep", **_NAMES, metavar="COL,...", help="copy these columns, such as an id or a time")
    add_spreadsheet_option(parser)
    about = "for a detector: also draw each machine's scores over time"
    add("--report", type=Path, metavar="PAGE.html", help=about)
    add("--time", metavar="COL", help="orders that page; default: the column of training")


def add_inputs(parser: argparse.ArgumentParser) -> None:
    """The model and the samples, which `explain` takes too."""
    add = parser.add_argument
    add("model", type=Path, metavar="MODEL", help="a file from `drivebench export`")
    about = f"{TABLE_HELP}; for a model of raw recordings, a manifest, a folder or files"
    add("table", type=Path, nargs="+", metavar="TABLE", help=about)
    add_reading(parser)


def add_reading(parser: argparse.ArgumentParser) -> None:
    """What loading a model and reading its input may need, which `evaluate` takes too."""
    add = parser.add_argument
    about = "import paths of your own classes and functions in the model"
    add("--trust", **_NAMES, metavar="PATH,...", help=about)
    about = "healthy data of the same machines, for a detector or a model that asks for it"
    add("--reference", type=Path, nargs="+", metavar="DATA", help=about)
    add("--machine", metavar="NAME", help="which machine this is, if the input does not say")

    add = parser.add_argument_group("raw recordings").add_argument
    add("--signal", metavar="COL", help="the manifest's column of files")
    add("--channels", **_NAMES, metavar="A,B", help="their names, in the order of training")
    add("--rate", metavar="HZ|COL", help="samples a second, unless the files state it")
    add("--rpm", metavar="RPM|COL", help="the shaft's speed, unless the files state it")
    add("--orders", metavar="NAME=X,...", help="the defects' orders, if not those of training")
    add("--bearing", metavar="balls=N,ball=D,pitch=D", help="or the geometry that gives them")
    add_options(parser, Reading)


def reading_of(args: argparse.Namespace) -> dict[str, Any]:
    """The keywords that say how the samples are read."""
    from drivebench.shipping.samples import RAW_OPTIONS

    if args.trust:
        search_in([Path.cwd()])
    raw = {name: getattr(args, name) for name in RAW_OPTIONS}
    return raw | settings_from(args, Reading).model_dump(exclude_unset=True)


def execute(args: argparse.Namespace) -> int:
    from drivebench.shipping.printing import write_csv
    from drivebench.shipping.quick import load_quickly

    with plain_warnings():
        reading, model = reading_of(args), load_quickly(args.model, args.trust)
        _check_report(args)
        about = args.reference, args.machine, args.keep, args.recording
        model, samples = model.open(args.table, reading, *about)
        answers = model.answers(samples, args.plausible, args.novelty, args.windows)
        if args.report:
            from drivebench.report.monitoring import write_monitoring

            time = samples.sheet.find(args.time, "time") if args.time else model.card.time
            write_monitoring(args.report, model.card, model.history(samples, answers, time))
            print(f"Report: {args.report}", file=sys.stderr)
    if args.plausible:
        guards = model.safeguards
        by_recording = "windows" in answers and not args.windows
        sets = guards.recording_sets if by_recording else guards.sets
        if sets and (measured := sets.as_measured(args.plausible, model.card.protocol)):
            print(measured, file=sys.stderr)
    cells = answers.astype(object).where(answers.notna(), None)
    write_csv(cells.to_dict("list"), codecs.getwriter("utf-8")(sys.stdout.buffer), args.spreadsheet)
    return 0


def _check_report(args: argparse.Namespace) -> None:
    if args.time and not args.report:
        raise InputError("--time orders the page of --report, which was not asked for.")
    if args.report and args.report.suffix.lower() not in (".html", ".htm"):
        raise InputError(f"--report needs a name that ends in .html, and not {args.report}.")


def add_spreadsheet_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--spreadsheet",
        action=argparse.BooleanOptionalAction,
        default=True,
        help="put ' before text that a spreadsheet would run as a formula, such as =1+1 (the "
        "default), or write all text exactly",
    )
