"""The best detector, machine by machine."""

from collections.abc import Iterator

import pandas as pd

from drivebench.core.names import ONLY_MACHINE
from drivebench.core.words import plural
from drivebench.records.results import StudyResults
from drivebench.report.parts.blocks import Block, Collapsible, Gallery, Paragraph, Table
from drivebench.report.parts.columns import Shown
from drivebench.report.parts.timelines import timeline
from drivebench.scoring.lookup import rows_of
from drivebench.scoring.names import capital

TITLE = "Where the alarms are"
ORDER = 100
MOST_DRAWN = 6


def blocks(results: StudyResults) -> Iterator[Block]:
    if not (cell := results.best()):
        return
    info = results.run.info
    noun = info.group or "machine"
    machines = rows_of(results.table("detection"), cell)
    machines = machines.sort_values("false_alarm_share", ascending=False, kind="stable")
    if len(machines) > MOST_DRAWN:
        yield Paragraph(f"These are the {MOST_DRAWN} {plural(noun)} with the most false alarms.")
    scored = results.predictions(*cell)
    scored = scored.sort_values(["time", "row"] if info.time else "row")
    scored["faulty"] = scored["truth"] != info.healthy
    own = dict(iter(scored.groupby("group"))) if info.group else {ONLY_MACHINE: scored}
    across = f"Held-out samples, in the order of {info.time or 'the data'}"
    drawn = machines["group"].head(MOST_DRAWN)
    yield Gallery([timeline(name, own[name].reset_index(drop=True), across) for name in drawn])
    if info.group:
        caption = f"Each {noun} against its own baseline."
        yield Table("detection", _columns(machines, noun), caption, most=12)
    if "found" in results.tables:
        found = rows_of(results.table("found"), cell)
        by_kind = found.assign(found_share=found["found_share"] * found["samples"])
        by_kind = by_kind.groupby("label", as_index=False).agg(
            {"samples": "sum", "found_share": "sum", "roc_auc": "mean"}
        )
        by_kind["found_share"] /= by_kind["samples"]
        caption = (
            f"Each kind of fault. The ROC area is a mean over the {plural(noun)} that have it."
        )
        yield Table("found", _columns(by_kind, noun), caption)
        if info.group:
            table = Table("found-by-machine", _columns(found, noun), "")
            yield Collapsible(f"Each kind of fault on each {noun}", [table])


def _columns(table: pd.DataFrame, noun: str) -> dict[str, pd.Series | Shown]:
    headers = {"group": capital(noun), "label": "Fault", "samples": "Samples"}
    columns = {header: table[name] for name, header in headers.items() if name in table}
    for name, header in {"false_alarm_share": "False alarms", "found_share": "Found"}.items():
        if name in table:
            columns[header] = Shown(table[name], "{:.1%}")
    return columns | {"ROC area": table["roc_auc"]}
