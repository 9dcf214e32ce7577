"""Score exported models on new labelled data, beside what they promised.

With several models it says whether to keep the first or to replace it.
"""

import argparse
import json
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from drivebench.cli.notices import plain_warnings
from drivebench.cli.predict import add_reading, reading_of
from drivebench.core.words import alarms, counted, listed, plural, quoted

_KEYS = {
    "label": "the column of true labels",
    "group": "the column of machines, which the intervals rest on",
    "recording": "the column of recordings, which then get one verdict each",
}
_PROMISES = {
    "kept": "and keeps that",
    "broken": "and fails that",
    "undecided": "which may still hold",
}


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("models", nargs="+", metavar="MODEL", help="the one in service, and then any rivals")
    add("--data", required=True, help="a table, or a manifest or folder of recordings")
    for key, about in _KEYS.items():
        add(f"--{key}", metavar="COL", help=f"{about}; default: as in training")
    add("--json", action="store_true", help="print JSON, for programs")
    add_reading(parser)


def execute(args: argparse.Namespace) -> int:
    from drivebench.shipping.evaluation import evaluate
    from drivebench.shipping.model import load_model
    from drivebench.tracking.evaluations import log_evaluation
    from drivebench.tracking.store import NotLogged

    keys = {key: getattr(args, key) for key in (*_KEYS, "reference", "machine", "trust")}
    with plain_warnings():
        table = evaluate(args.models, args.data, **keys, **reading_of(args))
        cards = [load_model(name, args.trust).card for name in args.models]
    rows = table.astype(object).where(table.notna(), None).to_dict("records")
    group = args.group or next(iter(cards[0].groups), "group")
    print(json.dumps(rows, indent=2) if args.json else "\n".join(_text(rows, group)), flush=True)
    for card, row in zip(cards, rows, strict=True):
        try:
            if store := log_evaluation(card, Path(args.data).name, row):
                print(f"MLflow: logged to the run of {row['model']} in {store}", file=sys.stderr)
        except NotLogged as cause:
            print(f"Warning: it was not logged to MLflow: {cause}.", file=sys.stderr)
    return 0


def _text(rows: list[dict[Any, Any]], group: str) -> Iterator[str]:
    first = rows[0]
    scope = f"from {first['groups']} {plural(group)}" if first["groups"] else "taken as independent"
    yield f"Scores on {counted(first['samples'], first['unit'])} {scope}, with 95% intervals."
    for row in rows:
        yield f"\n{row['model']}"
        metric = row["promised_metric"]
        for name in dict.fromkeys(["accuracy", "balanced_accuracy", row["metric"], metric]):
            yield f"  {name.replace('_', ' '):18}{_interval(row, name, name)}"
        if row["promised"] is not None:
            promised, title = _interval(row, "promised", metric), metric.replace("_", " ")
            yield f"  It promised {title} {promised}, {_PROMISES[row['promise']]}."
        if said := alarms(row, f"{row['unit']}s"):
            yield f"  {said.replace('In the tests it', 'It')}"
        if row["withheld_share"]:
            yield f"  It withheld {row['withheld_share']:.1%} of its answers, which count as wrong."
        if moved := [f"{quoted(name)} ({size:+.1f})" for name, size in row["drifted"].items()]:
            yield f"  Drifted, in standard deviations: {listed(moved)}."
    if better := [row for row in rows[1:] if row["verdict"] == "replace"]:
        best = (min if "cost" in first["metric"] else max)(better, key=lambda r: r[r["metric"]])
        yield f"\nReplace {first['model']} with {best['model']}, which is better on these samples."
    elif rows[1:] and first["verdict"] == "keep":
        yield f"\nKeep {first['model']}: no other model is better."
    elif rows[1:]:
        yield "\nUndecided: these samples cannot tell the models apart."


def _interval(row: dict[str, Any], name: str, metric: str) -> str:
    digits = 1 if "cost" in metric else 3
    score, low, high = (row[name + end] for end in ("", "_low", "_high"))
    if score is None:
        return "not measured"
    ends = "" if low is None else f" ({low:.{digits}f} to {high:.{digits}f})"
    return f"{score:.{digits}f}{ends}"
