"""Whether a class that training never saw is noticed as unfamiliar."""

from collections.abc import Iterator

import pandas as pd

from drivebench.core.words import counted
from drivebench.records.results import StudyResults
from drivebench.report.parts import plots, style
from drivebench.report.parts.analysed import absences, analysed
from drivebench.report.parts.blocks import Block, Figure, Paragraph, Table
from drivebench.report.parts.columns import Shown
from drivebench.scoring import caveats
from drivebench.scoring.names import Names

TITLE = "Faults that training never saw"
ORDER = 118


def blocks(results: StudyResults) -> Iterator[Block]:
    yield from absences(results, "novelty", "features, and a class that the folds test")
    if (table := analysed(results, "novelty")) is None:
        return
    under = Names(results.run.study).under(results.run.study.protocol)
    yield Paragraph(
        "A classifier gives a known label even to a fault that it has never seen. "
        "“drivebench predict --novelty” marks samples that lie far from all training rows. To "
        f"test it, each class was left out of training in turn, {under}."
    )
    for unit, rows in table.groupby("unit", sort=False):
        worst = rows.loc[rows["auroc"].idxmin()]
        text = (
            f"Over {counted(len(rows), 'class', 'classes')}, the mean area under the ROC curve is "
            f"{rows['auroc'].mean():.2f}, where guessing gives 0.50. The hardest to notice is "
            f"“{worst['label']}”, at {worst['auroc']:.2f}."
        )
        if rows["detected"].notna().all():
            text += (
                f" The threshold marks {rows['detected'].mean():.0%} of a new class's {unit}s on "
                f"average, and {rows['false_share'].mean():.1%} of the known ones."
            )
        yield Paragraph(text, f"By {unit}.")
    caption = "How well the novelty score tells each class, when left out, from the known ones."
    columns = {
        "Class left out": table["label"],
        "Judged by": table["unit"],
        "Samples": table["samples"],
        "ROC area": table["auroc"],
        "Called unfamiliar": Shown(table["detected"], "{:.1%}"),
        "Known ones called unfamiliar": Shown(table["false_share"], "{:.1%}"),
    }
    same = Table("novelty", columns, caption)
    yield Figure("novelty", _figure(results, table), caption, caption, same)


def _figure(results: StudyResults, table: pd.DataFrame) -> style.Drawing:
    areas = table.pivot_table("auroc", "label", "unit", sort=False).sort_values("row")
    figure, axes = plots.dots(areas.add_prefix("by "))
    axes.axvline(0.5, color=style.GREY, linewidth=0.8, label="guessing")
    axes.set(xlabel="Area under the ROC curve", ylabel="Class left out")
    axes.set_xlim(min(0.45, areas.min(axis=None) - 0.03), 1.02)
    figure.suptitle(caveats.marked(results, "Noticing a new class"))
    return figure
