"""Which classes are confused: confusion matrices, and precision, recall and F1 per class."""

from collections.abc import Iterator

import pandas as pd

from drivebench.core import words
from drivebench.core.recipe import Cell
from drivebench.records.results import StudyResults
from drivebench.report.parts import plots, style
from drivebench.report.parts.blocks import Block, Collapsible, Figure, Gallery, Paragraph, Table
from drivebench.report.parts.columns import Shown, intervals
from drivebench.report.signoff import too_small
from drivebench.scoring import caveats, lookup
from drivebench.scoring.names import Names, capital
from drivebench.scoring.paper import without_withheld

TITLE = "Mistakes by class"
ORDER = 101
MOST_CLASSES, MOST_CLASSIFIERS = 20, 5


def blocks(results: StudyResults) -> Iterator[Block]:
    best = lookup.champions(results).head(MOST_CLASSIFIERS)
    if best.empty:
        return
    names, confusion = Names(results.run.study), results.table("confusion")
    leader, *others = (lookup.cell_of(row) for _, row in best.iterrows())
    twins = [leader._replace(protocol=name) for name in results.leaderboard["protocol"].unique()]
    twins = [cell for cell in twins if lookup.standing(results, cell) is not None]

    yield Paragraph(_summary(names, leader, lookup.rows_of(confusion, leader)))
    yield Gallery([_matrix(results, names, cell, confusion) for cell in twins])
    yield Paragraph(
        "Each row gives in percent where the rows of a true class went, over all folds."
    )
    yield _per_class(results, names, leader)
    more: list[Block] = [_confusions(names, leader, confusion)]
    if others:
        more.append(Gallery([_matrix(results, names, cell, confusion) for cell in others]))
    yield Collapsible("The counts, and other classifiers" if others else "The counts", more)


def _mistakes(counts: pd.DataFrame) -> pd.DataFrame:
    share = counts["count"] / counts.groupby("truth")["count"].transform("sum")
    wrong = counts.assign(share=share).query("truth != prediction")
    return wrong.sort_values("share", ascending=False, kind="stable")


def _summary(names: Names, cell: Cell, counts: pd.DataFrame) -> str:
    wrong = _mistakes(counts)
    text = f"{capital(names.under(cell.protocol))}, {names.phrase(cell)}"
    if wrong.empty:
        return f"{text} makes no mistake in {words.counted(counts['count'].sum(), 'prediction')}."
    worst = wrong.iloc[0]
    return (
        f"{text} gets {wrong['count'].sum():,} of {counts['count'].sum():,} predictions wrong. Its "
        f"worst confusion: {worst['share']:.1%} of class “{worst['truth']}” is taken for "
        f"“{worst['prediction']}”."
    )


def _matrix(results: StudyResults, names: Names, cell: Cell, confusion: pd.DataFrame) -> Figure:
    counts, labels = lookup.rows_of(confusion, cell), list(results.run.info.classes)
    caption = f"{names.model(cell)}; {names.protocols[cell.protocol]}."
    if len(labels) > MOST_CLASSES:
        involved = _mistakes(counts)[["truth", "prediction"]].to_numpy().ravel()
        kept = list(dict.fromkeys([*involved, *labels]))[:MOST_CLASSES]
        caption += f" These are the {MOST_CLASSES} most confused of {len(labels):,} classes."
        labels = [label for label in labels if label in kept]
    totals = counts.groupby("truth")["count"].sum().reindex(labels)
    inside = counts[counts["truth"].isin(labels) & counts["prediction"].isin(labels)]
    matrix = inside.pivot(index="truth", columns="prediction", values="count")
    shares = matrix.reindex(index=labels, columns=labels).fillna(0).div(totals, axis="index")
    protocol = caveats.marked(results, capital(names.protocols[cell.protocol]))
    figure, axes = plots.heatmap(
        shares, shares.map(words.whole_percent, "ignore").replace("0", ""), vmin=0, vmax=1
    )
    axes.set(xlabel="Predicted class", ylabel="True class")
    figure.suptitle(f"{style.short(names.model(cell), 40)}\n{protocol}")
    alt = f"Confusion matrix. {_summary(names, cell, counts)}"
    return Figure(f"confusion-{'-'.join(cell)}", figure, alt, caption)


def _per_class(results: StudyResults, names: Names, cell: Cell) -> Table:
    table = without_withheld(results, results.table("per_class"))
    classes = lookup.rows_of(table, cell)
    columns = {
        "Class": classes["label"],
        "Precision": classes["precision"],
        "Recall": classes["recall"],
        "95% interval of recall": intervals(classes, "recall"),
        "F1": classes["f1"],
        "Rows tested": classes["support"],
    }
    caption = f"{names.model(cell)}; {names.protocols[cell.protocol]}. The file has every cell."
    if classes[["precision", "recall", "f1"]].isna().any(axis=None):
        caption += " A dash marks a class that was never predicted, or never tested."
    caption = f"{caption} {too_small(results, cell)}".strip()
    return Table("per-class", columns, caption, csv=table, most=60)


def _confusions(names: Names, cell: Cell, confusion: pd.DataFrame) -> Table:
    worst = _mistakes(lookup.rows_of(confusion, cell)).head(10)
    columns = {
        "True class": worst["truth"],
        "Predicted": worst["prediction"],
        "Rows": worst["count"],
        "Share of the true class": Shown(worst["share"], "{:.1%}"),
    }
    caption = f"The worst confusions of {names.phrase(cell)}. The file has every cell's counts."
    return Table("confusion", columns, caption, csv=confusion)
