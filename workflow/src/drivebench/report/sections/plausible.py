"""How often the plausible sets hold the truth on held-out data, and how large they are."""

from collections.abc import Iterator

from drivebench.records.results import CELL, StudyResults
from drivebench.report.parts.blocks import Block, Collapsible, Paragraph, Table
from drivebench.report.parts.columns import Shown
from drivebench.scoring import caveats, lookup
from drivebench.scoring.names import Names

TITLE = "Plausible labels"
ORDER = 315
LEVEL = 0.9


def blocks(results: StudyResults) -> Iterator[Block]:
    if "plausible" not in results.tables:
        return
    names = Names(results.run.study)
    table = lookup.champions(results)[CELL].merge(results.table("plausible"))
    if table.empty:
        return
    best = table[table["level"] == LEVEL].iloc[0]
    yield Paragraph(
        f"“drivebench predict --plausible {LEVEL}” gives each row a set of labels that should hold "
        f"the truth {LEVEL:.0%} of the time. On {caveats.unseen(results, best['protocol'])}, the "
        f"sets of {names.phrase(lookup.cell_of(best))} hold it {best['coverage']:.1%} of the time, "
        f"with {best['size']:.2f} labels a set. That is an average: it is {best['worst_fold']:.1%} "
        f"in the worst fold, and {best['worst_class']:.1%} for the worst class."
    )
    columns = {
        "Model": names.models(table),
        "Asked for": Shown(table["level"], "{:.0%}"),
        "Holds the truth": Shown(table["coverage"], "{:.1%}"),
        "In the worst fold": Shown(table["worst_fold"], "{:.1%}"),
        "For the worst class": Shown(table["worst_class"], "{:.1%}"),
        "Labels a set": Shown(table["size"], "{:.2f}"),
    }
    caption = "Each classifier's best model. A fold's sets are calibrated on the other folds."
    yield Collapsible("All levels and classifiers", [Table("plausible", columns, caption)])
