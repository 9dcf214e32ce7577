"""The page of `predict --report`: each machine's scores over time, against its threshold."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pandas as pd

from drivebench.core import words
from drivebench.core.names import ONLY_MACHINE
from drivebench.decide.alarms import LASTING, first_lasting
from drivebench.report.pages import write_page
from drivebench.report.parts.blocks import Block, Gallery, Note, Paragraph, Table
from drivebench.report.parts.columns import Shown
from drivebench.report.parts.timelines import timeline
from drivebench.scoring.names import capital
from drivebench.shipping.card import Card

MOST_DRAWN = 40


def write_monitoring(path: Path, card: Card, history: pd.DataFrame) -> None:
    """`history` is in the order of time, and has `machine`, `when`, `score` and `doubt`."""
    machines = {str(name): own for name, own in history.dropna(subset="score").groupby("machine")}
    starts = {name: first_lasting(own["score"].to_numpy()) for name, own in machines.items()}
    order = sorted(
        machines, key=lambda name: (starts[name] is None, -machines[name]["score"].max())
    )
    facts = [words.counted(len(history), "score"), f"{card.classifier}, trained on {card.dataset}"]
    if card.origin == "synthetic":
        facts.append("trained on synthetic data")
    blocks = _blocks(card, history, {name: machines[name] for name in order}, starts)
    write_page(path, "Scores over time", facts, {"The finding": blocks})


def _blocks(
    card: Card,
    history: pd.DataFrame,
    machines: dict[str, pd.DataFrame],
    starts: dict[str, int | None],
) -> Iterator[Block]:
    since = {name: machines[name].iloc[at] for name, at in starts.items() if at is not None}
    of = {name: "" if name == ONLY_MACHINE else f" for “{name}”" for name in machines}
    told = [f"{of[name]} from {since[name]['when']}".strip() for name in machines if name in since]
    lead = f"The score stayed above the threshold {words.listed(told)}."
    if not told:
        lead = "The score has not stayed above the threshold."
    latest = [name for name, own in machines.items() if own["score"].iloc[-1] > 1]
    if rising := [of[name].strip() for name in latest if name not in since]:
        lead += f" The latest score is an alarm {words.listed(rising)}".rstrip() + "."
    yield Paragraph(
        f"To stay above means {LASTING} alarms in a row. Single alarms "
        f"are expected: the threshold was set for {(card.false_alarms or 0) * 100:g}% of false "
        "alarms.",
        lead,
    )
    if len(doubts := history[history["doubt"] != ""]):
        text = f"The commonest reason: {doubts['doubt'].mode()[0].rstrip('.')}."
        lead = f"In doubt or without a score: {len(doubts):,} of {len(history):,}"
        yield Note(text, "warning", f"{lead}, of {words.listed(doubts['machine'].unique())}.")
    across, drawn = history.index.name, list(machines)[:MOST_DRAWN]
    marks: dict[str, Any] = {name: row.name for name, row in since.items()}
    yield Gallery([timeline(name, machines[name], str(across), marks.get(name)) for name in drawn])
    if len(machines) > 1:
        scores = [own["score"] for own in machines.values()]
        columns = {
            capital(card.groups[0]) if card.groups else "Machine": list(machines),
            "Stayed above from": [since[n]["when"] if n in since else "never" for n in machines],
            "Alarms": Shown([(own > 1).mean() for own in scores], "{:.1%}"),
            "Last score": Shown([own.iloc[-1] for own in scores], "{:.2f}"),
            "Scores": [len(own) for own in scores],
        }
        caption = "Those that stayed above the threshold come first."
        if len(drawn) < len(machines):
            caption += f" The first {len(drawn)} are drawn."
        yield Table("machines", columns, caption)
