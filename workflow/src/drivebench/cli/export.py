"""Refit the best cell on all training rows, and save it as a model.

The cell options narrow the choice: the best cell that matches them is taken. A name that ends in
.pyz gives a program that needs only NumPy, SciPy and onnxruntime, and one that ends in .onnx gives
the classifier alone.
"""

from __future__ import annotations

import argparse
import shlex
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from drivebench.cli.notices import plain_warnings

if TYPE_CHECKING:
    from drivebench.shipping.export import Exported

_PARTS = ["classifier", "scaler", "selector", "protocol"]


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("model", type=Path, metavar="MODEL", help="such as pump.model, pump.pyz or pump.onnx")
    add("--from", dest="root", type=Path, default=Path(), metavar="DIR", help="default: here")
    add("--dataset", metavar="NAME", help="needed if the folder holds several")
    add = parser.add_argument_group("cell options").add_argument
    for part in _PARTS:
        default = "the one that decides the ranking" if part == "protocol" else "the best"
        add(f"--{part}", metavar="NAME", help=f"default: {default}")


def execute(args: argparse.Namespace) -> int:
    from drivebench.records.results import StudyResults, find_results
    from drivebench.shipping.export import choose, export
    from drivebench.tracking.models import log_model
    from drivebench.tracking.store import NotLogged, Store

    results = StudyResults(find_results(args.root, args.dataset))
    cell = choose(results, {part: name for part in _PARTS if (name := getattr(args, part))})
    with plain_warnings():
        exported = export(results, cell, args.model)
        print(*_summary(exported), sep="\n", flush=True)
    tracking = results.run.config.tracking
    if tracking.enabled and not exported.converted:
        store = Store.find(args.root, tracking.uri)
        try:
            print(f"MLflow: {log_model(store, results, cell, exported)} in {store}")
        except NotLogged as cause:
            print(f"Warning: it was not logged to MLflow at {store}: {cause}.", file=sys.stderr)
    return 0


def _summary(exported: Exported) -> Iterator[str]:
    card = exported.model.card
    rows = f"{card.rows:,} rows of {card.dataset}"
    if card.origin == "synthetic":
        rows += " (synthetic data)"
    if card.sampled_from:
        rows += f" (a sample of {card.sampled_from:,})"
    yield (
        f"Saved {exported.file}: {card.classifier}, scaler {card.scaler}, selector {card.selector},"
        f" refitted on {rows}."
    )
    yield from exported.measured
    if (sets := exported.model.safeguards.sets) and sets.measured:
        yield sets.as_measured(0.9, card.protocol)
    if exported.converted:
        yield from exported.converted
        return
    if card.healthy is None:
        yield "To have a healthy answer withheld when in doubt, run the study with --healthy LABEL."
    command = ["drivebench", "predict", str(exported.file), "RECORDING" if card.signal else "TABLE"]
    command += exported.options
    if exported.foreign:
        command += ["--trust", ",".join(exported.foreign)]
    yield f"Use it: {shlex.join(command)}"
