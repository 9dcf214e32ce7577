"""Say which measurements drove a prediction, beside their healthy range.

A contribution is a column's Shapley value: how far it moved the score of the predicted label from
that of a typical training row.
"""

from __future__ import annotations

import argparse
import json
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from drivebench.cli.notices import plain_warnings
from drivebench.cli.predict import add_inputs, reading_of
from drivebench.core.words import counted

if TYPE_CHECKING:
    import pandas as pd

_MOST_LINES = 8


def configure(parser: argparse.ArgumentParser) -> None:
    add_inputs(parser)
    add = parser.add_argument
    add("--row", type=int, metavar="N", help="the data row, counted from 1; default: every row")
    add("--json", action="store_true", help="print JSON with every column, for programs")


def execute(args: argparse.Namespace) -> int:
    from drivebench.shipping.model import load_model

    with plain_warnings():
        reading, model = reading_of(args), load_model(args.model, args.trust)
        about = {"reference": args.reference, "machine": args.machine}
        lines = model.explain(args.table, args.row, **about, **reading)
    lines = lines.astype(object).where(lines.notna(), None)
    rows = [_facts(part) for _, part in lines.groupby("row")]
    if args.json:
        print(json.dumps(rows, indent=2))
        return 0
    for row in rows:
        print(*_text(row), "", sep="\n")
    for remark in model.remarks():
        print(remark)
    return 0


def _facts(lines: pd.DataFrame) -> dict[str, Any]:
    first, columns = lines.iloc[0], lines.set_index("feature")
    ranges = columns[["healthy_low", "healthy_high"]].dropna().set_axis(["low", "high"], axis=1)
    categories = {name: known for name, known in columns["healthy_values"].items() if known}
    channels = {}
    if "channel" in lines:  # of a detector
        shares = lines.groupby("channel")["contribution"].sum().sort_values(ascending=False)
        channels = {"channels": shares.to_dict()}
    return {
        **channels,
        **first[["row", "prediction", "score", "baseline", "measure"]].to_dict(),
        "contributions": columns["contribution"].to_dict(),
        "values": columns["value"].to_dict(),
        "healthy": ranges.to_dict("index") | categories,
        "doubt": first["doubt"],
    }


def _text(row: dict[str, Any]) -> Iterator[str]:
    if row["prediction"] is None:
        yield f"Row {row['row']}: no prediction, because {row['doubt']}."
        return
    beside = f"against {row['baseline']:.3f} for a typical row"
    scale = "where above 1 is an alarm" if "channels" in row else beside
    score = f"{row['measure']} {row['score']:.3f}, {scale}"
    yield f"Row {row['row']}: {_shown(row['prediction'])} ({score})"
    if len(channels := row.get("channels", {})) > 1:
        parts = (f"{_shown(name)} {share:+z.3f}" for name, share in channels.items())
        yield f"  By channel: {', '.join(parts)}"
    if row["doubt"]:
        yield f"  In doubt: {row['doubt']}."
    shares = list(row["contributions"].items())
    table = [("Column", "Contribution", "Value", "Healthy" if row["healthy"] else "", "")]
    for name, share in shares[:_MOST_LINES]:
        value = row["values"][name]
        usual = _beside(value, row["healthy"].get(name))
        table.append((_shown(name), f"{share:+z.3f}", _shown(value), *usual))
    if rest := [share for _, share in shares[_MOST_LINES:]]:
        table.append((counted(len(rest), "other column"), f"{sum(rest):+z.3f}", "", "", ""))
    a, b, c, d, _ = (max(map(len, column)) for column in zip(*table, strict=True))
    for name, share, value, healthy, remark in table:
        yield f"  {name:<{a}}  {share:>{b}}  {value:>{c}}  {healthy:<{d}}  {remark}".rstrip()


def _beside(value: Any, healthy: dict[str, float] | list[str] | None) -> tuple[str, str]:
    """The healthy range, and on which side of it the value lies."""
    if not isinstance(healthy, dict):
        shown = [_shown(each) for each in healthy or []]
        return ", ".join(shown if len(shown) <= 3 else [*shown[:3], "..."]), ""
    low, high, side = healthy["low"], healthy["high"], ""
    if value is not None and not low <= value <= high:
        side = "too low" if value < low else "too high"
    # Enough digits to tell the ends of a narrow range apart.
    digits = next((n for n in range(4, 9) if abs(high - low) >= abs(high) * 10.0 ** (2 - n)), 6)
    return f"{low:.{digits}g} to {high:.{digits}g}", side


def _shown(value: float | str | None) -> str:
    """A name or a category may hold a terminal's control codes."""
    if isinstance(value, str):
        return value if value.isprintable() else repr(value)
    return "empty" if value is None else f"{value:.6g}"
