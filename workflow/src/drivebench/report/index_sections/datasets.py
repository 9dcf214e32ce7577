"""A row for each dataset, with a link to its report."""

from collections.abc import Iterator
from math import nan
from typing import Any
from urllib.parse import quote

import pandas as pd

from drivebench.core import words
from drivebench.records.results import StudyResults
from drivebench.report.parts.blocks import Block, Link, Table
from drivebench.report.parts.columns import Shown
from drivebench.scoring import caveats, lookup
from drivebench.scoring.expectation import expectations, title
from drivebench.scoring.names import Names

TITLE = "The best model for each dataset"
ORDER = 0


def blocks(studies: list[StudyResults]) -> Iterator[Block]:
    frame = pd.DataFrame(map(_row, studies))
    columns = {
        **frame[["Dataset", "Score"]],
        "95% interval": Shown(frame["low"], list(map(words.span, frame["low"], frame["high"]))),
        **frame[["Best model", "Scored by", "Rows"]],
    }
    if frame["Notes"].any():
        columns["Notes"] = frame["Notes"]
    caption = "Each name leads to the dataset's report. The score is what to expect of its pick."
    csv = frame.assign(Dataset=frame["Dataset"].map(str))
    yield Table("datasets", columns, caption, csv, most=len(frame), cards=True)


def _row(results: StudyResults) -> dict[str, Any]:
    study, info, names = results.run.study, results.run.info, Names(results.run.study)
    models = results.ranked()
    best = models.iloc[0] if len(models) else pd.Series()
    notes = caveats.nature(info)
    if failed := (results.leaderboard["status"] != "ok").sum():
        notes.append(f"{words.counted(failed, 'cell')} did not finish")
    found = expectations(results)[:1]  # detectors have none
    expected = found[0].row if found else {"score": best.get(study.metric), "metric": study.metric}
    notes += ["shuffled windows leak" for each in found if each.leaks]
    notes += ["not clearly better than guessing" for each in found if not each.beats_guessing]
    notes += dict.fromkeys(each.code for each in info.warnings if each.code in caveats.LEAKS)
    return {
        "Dataset": Link(study.name, quote(f"{study.name}.html")),
        "Score": expected["score"] if len(best) else nan,
        "Best model": names.model(lookup.cell_of(best)) if len(best) else "none succeeded",
        "Scored by": f"{title(expected['metric'])}, {names.protocols[study.protocol]}",
        "Rows": info.rows,
        "Notes": ", ".join(notes),
        "low": expected.get("low", nan),
        "high": expected.get("high", nan),
    }
