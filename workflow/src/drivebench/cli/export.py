"""Refit the best cell on all training rows, and save it as a model.

The cell options narrow the choice: the best cell that matches them is taken.
"""

from __future__ import annotations

import argparse
import shlex
import sys
from pathlib import Path
from typing import TYPE_CHECKING

from drivebench.cli.notices import plain_warnings

if TYPE_CHECKING:
    from drivebench.shipping.export import Exported

_PARTS = ["classifier", "scaler", "selector", "protocol"]


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("model", type=Path, metavar="MODEL", help="the file to write, such as faults.model")
    add("--from", dest="root", type=Path, default=Path(), metavar="DIR", help="default: here")
    add("--dataset", metavar="NAME", help="needed if the folder holds several")
    add = parser.add_argument_group("cell options").add_argument
    for part in _PARTS:
        default = "the one that decides the ranking" if part == "protocol" else "the best"
        add(f"--{part}", metavar="NAME", help=f"default: {default}")


def execute(args: argparse.Namespace) -> int:
    from drivebench.records.results import StudyResults, find_results
    from drivebench.shipping.export import choose, export
    from drivebench.tracking.models import NotLogged, log_model
    from drivebench.tracking.store import Store

    results = StudyResults(find_results(args.root, args.dataset))
    cell = choose(results, {part: name for part in _PARTS if (name := getattr(args, part))})
    with plain_warnings():
        exported = export(results, cell, args.model)
        print(*_summary(exported), sep="\n", flush=True)
    tracking = results.run.config.tracking
    if tracking.enabled:
        store = Store.find(args.root, tracking.uri)
        try:
            print(f"MLflow: {log_model(store, results, cell, exported)} in {store}")
        except NotLogged as cause:
            print(f"Warning: it was not logged to MLflow at {store}: {cause}.", file=sys.stderr)
    return 0


def _summary(exported: Exported) -> list[str]:
    card = exported.card
    rows = f"{card.rows:,} rows of {card.dataset}"
    rows += " (synthetic data)" * (card.origin == "synthetic")
    rows += f" (a sample of {card.sampled_from:,})" if card.sampled_from else ""
    spread = "" if card.score_std is None else f" ± {card.score_std:.3f}"
    trust = ["--trust", ",".join(exported.foreign)] * bool(exported.foreign)
    return [
        f"Saved {exported.file}: {card.classifier}, scaler {card.scaler}, selector {card.selector},"
        f" refitted on {rows}.",
        f"Measured {card.metric.replace('_', ' ')}: {card.score:.3f}{spread} ({card.protocol}).",
        f"Use it: {shlex.join(['drivebench', 'predict', str(exported.file), 'TABLE', *trust])}",
    ]
