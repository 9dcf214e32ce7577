"""Accuracy on each group."""

from collections.abc import Iterator

import pandas as pd

from drivebench.figures.matrices import shaded
from drivebench.figures.names import Names, capital
from drivebench.figures.style import short
from drivebench.formats.results import StudyResults
from drivebench.report import caveats, lookup, words
from drivebench.report.blocks import Block, Collapsible, Figure, Paragraph, Table

TITLE = "Accuracy per group"
ORDER = 120
MOST_GROUPS, MOST_MODELS = 24, 6


def blocks(results: StudyResults) -> Iterator[Block]:
    study, names = results.run.study, Names(results.run.study)
    protocol = "grouped" if "grouped" in study.splits else study.protocol
    best = lookup.champions(results, protocol).head(MOST_MODELS)
    if "groups" not in results.tables or best.empty:
        return
    table = results.table("groups")
    cells = [lookup.cell_of(row) for _, row in best.iterrows()]
    parts = {names.model(cell): lookup.rows_of(table, cell).set_index("group") for cell in cells}
    scores = pd.DataFrame({model: rows["accuracy"] for model, rows in parts.items()})
    leader, column = scores.iloc[:, 0], str(results.run.info.group)

    summary = f"{names.phrase(cells[0])} scores {words.score(leader.min())}"
    if leader.nunique() == 1:
        summary += " in every group."
    else:
        summary += (
            f" on {column} “{leader.idxmin()}”, its worst of {len(leader):,}, and "
            f"{words.score(leader.max())} on “{leader.idxmax()}”, its best. "
            f"The median is {words.score(leader.median())}."
        )
    yield Paragraph(summary)

    caption = f"Accuracy of each classifier's best model, under {names.protocols[protocol]}."
    drawn, which = scores, ""
    if len(scores) > MOST_GROUPS:
        drawn = scores.loc[leader.nsmallest(MOST_GROUPS).index]
        which = f" These are the {MOST_GROUPS} groups on which the first model does worst."
    figure = shaded(drawn, "{:.2f}".format, 1, caveats.marked(results, capital(short(column))))
    yield Figure("groups", figure, summary, caption + which)
    frame = scores.reset_index(names="Group")
    frame.insert(1, "Rows tested", next(iter(parts.values()))["rows"].to_numpy())
    yield Collapsible("The same as a table", [Table("groups", frame, caption, most=60)])
