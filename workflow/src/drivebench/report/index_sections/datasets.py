"""A row for each dataset, with a link to its report."""

from collections.abc import Iterator
from typing import Any
from urllib.parse import quote

import pandas as pd

from drivebench.core import words
from drivebench.page import caveats, lookup
from drivebench.page.blocks import Block, Link, Table
from drivebench.page.names import Names
from drivebench.records.results import StudyResults

TITLE = "The best model for each dataset"
ORDER = 0


def blocks(studies: list[StudyResults]) -> Iterator[Block]:
    frame = pd.DataFrame(map(_row, studies))
    csv = frame.assign(Dataset=frame["Dataset"].map(str))
    low, high = frame.pop("low"), frame.pop("high")
    frame.insert(3, "95% interval", low)
    if not frame["Notes"].any():
        del frame["Notes"]
    caption = "Each name leads to the dataset's report. The score is that of its best model."
    shown = {"95% interval": list(map(words.span, low, high))}
    yield Table("datasets", frame, caption, shown=shown, csv=csv, most=len(frame))


def _row(results: StudyResults) -> dict[str, Any]:
    study, info, names = results.run.study, results.run.info, Names(results.run.study)
    models = lookup.ranked(results)
    best = models.iloc[0] if len(models) else pd.Series()
    notes = caveats.nature(info)
    if failed := (results.leaderboard["status"] != "ok").sum():
        notes.append(f"{words.counted(failed, 'cell')} did not finish")
    if len(best) and best["verdict"] != "leader":
        notes.append("no better than the baseline")
    notes += dict.fromkeys(each.code for each in info.warnings if each.code in caveats.LEAKS)
    return {
        "Dataset": Link(study.name, quote(f"{study.name}.html")),
        "Score": best.get(study.metric, float("nan")),
        "Best model": names.model(lookup.cell_of(best)) if len(best) else "none succeeded",
        "Scored by": f"{names.metric}, {names.protocols[study.protocol]}",
        "Rows": info.rows,
        "Notes": ", ".join(notes),
        "low": best.get(f"{study.metric}_low", float("nan")),
        "high": best.get(f"{study.metric}_high", float("nan")),
    }
