"""Benchmark a table: cross-validate, log to MLflow and write the report.

The four lists give their full product. Exit status: 0 if a model succeeded, 1 if none did,
2 for bad input, 3 if the workflow itself stopped.
"""

import argparse
import shlex
import sys
from pathlib import Path
from typing import Any

from drivebench.cli.options import add_running_options, names
from drivebench.cli.table_options import add_table_options, table_from
from drivebench.core.errors import InputError
from drivebench.core.words import listed, quoted

_LISTS = {
    "classifiers": "default: mlp,svm,knn,logreg,xgboost",
    "scalers": "default: raw,minmax,standard",
    "selectors": "default: all",
    "protocols": "default: shuffled, and what --group, --time or ordered rows call for",
    "analyses": "such as robustness,learning_curve,importance",
}
_KEYS = {
    **{option: (option,) for option in (*_LISTS, "sample", "seed", "engine", "time_limit")},
    "folds": ("splits", "folds"),
    "repeats": ("splits", "repeats"),
    "gap": ("splits", "gap"),
    "leave_one_group_out": ("splits", "leave_one_group_out"),
    "metric": ("ranking", "metric"),
    "tune": ("tuning", "classifiers"),
}
"""Where in the config each option goes."""


def configure(parser: argparse.ArgumentParser) -> None:
    add_table_options(parser)
    parser.add_argument("--out", type=Path, default=Path(), metavar="DIR", help="default: here")
    parser.add_argument("--name", help="of the results and the report; default: the file's")
    add_running_options(parser)

    add = parser.add_argument_group("what to run (`drivebench list` shows the names)").add_argument
    for name, default in _LISTS.items():
        add(f"--{name}", type=names, metavar="A,B", help=default)
    add("--tune", type=names, metavar="A,B", help="classifiers that also run with nested tuning")
    add("--sample", type=int, metavar="ROWS", help="use a stratified sample")
    add("--seed", type=int, metavar="N", help="default: 0")
    add("--engine", choices=["fast", "library"], help="library: only scikit-learn's own estimators")
    add("--configfile", type=Path, metavar="YAML", help="any other settings; options go before it")

    add = parser.add_argument_group("how to test").add_argument
    add("--metric", help="accuracy, balanced_accuracy, f1_macro or mcc decides the ranking")
    add("--folds", type=int, metavar="K", help="default: 5")
    add("--repeats", type=int, metavar="N", help="of shuffled and holdout")
    add(
        "--gap",
        type=int,
        metavar="ROWS",
        help="left out beside the test rows (contiguous, forward)",
    )
    add("--leave-one-group-out", action="store_true", default=None, help="a fold for each group")
    add = parser.add_argument_group("blind test set").add_mutually_exclusive_group().add_argument
    add("--blind-share", type=float, metavar="SHARE", help="set this share aside, such as 0.2")
    add("--blind-groups", type=names, metavar="A,B", help="set these groups aside")
    add("--blind-file", metavar="TABLE", help="a second table with the same columns")


def execute(args: argparse.Namespace) -> int:
    from drivebench.core.config.parse import parse
    from drivebench.plan.launch import locked, table_config
    from drivebench.summary.terminal import announce

    stored = _read(args.configfile) if args.configfile else {}
    entry = _stored_entry(args, stored)
    entry |= table_from(args).model_dump(exclude_unset=True)
    entry |= {"name": args.name} if args.name else {}
    blind = {"share": args.blind_share, "groups": args.blind_groups, "path": args.blind_file}
    if blind := {way: value for way, value in blind.items() if value is not None}:
        entry["blind"] = blind

    config = parse(stored | {"datasets": [entry]})
    settings = config.model_dump(exclude_unset=True)
    for option, (*section, key) in _KEYS.items():
        if (value := getattr(args, option)) is not None:
            (settings.setdefault(section[0], {}) if section else settings)[key] = value
    config = table_config(entry, settings)
    with locked(args.out) as folder:
        folder.run_table(config, args.cores, shlex.join(["drivebench", *sys.argv[1:]]))
        return 0 if announce(args.out, [config.datasets[0].name]) else 1


def _read(file: Path) -> dict[str, Any]:
    import yaml

    try:
        stored = yaml.safe_load(file.read_bytes()) or {}
    except yaml.YAMLError as error:
        raise InputError(f"{file} is not YAML: {' '.join(str(error).split())}") from None
    if not isinstance(stored, dict):
        raise InputError(f"{file} must hold lines of the form `key: value`.")
    return stored


def _stored_entry(args: argparse.Namespace, stored: dict[str, Any]) -> dict[str, Any]:
    """What the config file says about this table."""
    from drivebench.core.config.datasets import TableEntry
    from drivebench.core.config.parse import parse

    entries = parse(stored).datasets if "datasets" in stored else []
    tables = [entry for entry in entries if isinstance(entry, TableEntry)]
    wanted = Path(args.table).resolve()
    same = [table for table in tables if Path(table.path).expanduser().resolve() == wanted]
    if tables and not same:
        raise InputError(
            f"{args.configfile} describes other tables than {args.table}. List this one under "
            "`datasets`, or remove that key."
        )
    # One file may be listed twice, under two names or for two labels.
    same.sort(key=lambda table: (table.name != args.name, table.label != args.label))
    if others := [quoted(entry.name) for entry in entries if not same or entry is not same[0]]:
        print(
            f"Warning: this command runs one table, so it leaves out {listed(others)} of "
            f"{args.configfile}. To run all its datasets, make a project with `drivebench init` "
            "and give the file to `snakemake --configfile`.",
            file=sys.stderr,
        )
    return same[0].model_dump(exclude_defaults=True) if same else {}
