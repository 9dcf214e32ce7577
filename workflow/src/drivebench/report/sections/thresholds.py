"""For two classes: ROC and precision-recall curves."""

from collections.abc import Iterator

from drivebench.records.results import CELL, StudyResults
from drivebench.report.parts import plots, style
from drivebench.report.parts.blocks import Block, Figure, Gallery, Paragraph, Table
from drivebench.scoring import caveats, lookup
from drivebench.scoring.names import Names, capital

TITLE = "ROC and precision-recall"
ORDER = 310
MOST_CURVES = 6
_CURVES = {
    "roc": ("ROC curves", "False alarm rate", "Recall", "default"),
    # Between two thresholds, precision does not change along a straight line.
    "precision_recall": ("Precision-recall curves", "Recall", "Precision", "steps-post"),
}


def blocks(results: StudyResults) -> Iterator[Block]:
    if "curves" not in results.tables:
        return
    names, info, table = Names(results.run.study), results.run.info, results.table("curves")
    points = results.ranked()[CELL].merge(table)
    if points.empty:
        return
    points["model"] = names.models(points)
    areas = points.pivot_table("area", "model", "curve", sort=False)
    drawn = points.drop_duplicates("classifier")["model"].head(MOST_CURVES)
    positive = points["positive"].iloc[0]
    share = info.classes[positive] / info.rows
    first, best = areas.iloc[0], capital(names.phrase(lookup.cell_of(points.iloc[0])))
    text = (
        f"The curves show how the search for “{positive}”, which is {share:.1%} of the rows, "
        f"changes with the decision threshold. {best} has an "
        f"area of {first['roc']:.3f} under the ROC curve and an average precision of "
        f"{first['precision_recall']:.3f}. Guessing would give 0.500 and {share:.3f}."
    )
    if "decisions_without_rule" not in results.tables:
        text += " To move the threshold, give --healthy and --miss-cost."
    yield Paragraph(text)
    look = {"size": (3.9, 3.5), "markers": False, "dashes": True, "estimator": None, "sort": False}
    figures = []
    for curve, (title, x, y, steps) in _CURVES.items():
        own = points[(points["curve"] == curve) & points["model"].isin(drawn)]
        figure, axes = plots.by_classifier(results, own, "x", "y", drawstyle=steps, **look)
        guessing = [0, 1] if curve == "roc" else [share, share]
        axes.plot([0, 1], guessing, color=style.GREY, linewidth=0.8, label="guessing")
        axes.set(xlabel=x, ylabel=y, xlim=(-0.02, 1.02), ylim=(-0.02, 1.02))
        figure.suptitle(caveats.marked(results, title))
        values = "; ".join(f"{model}: {areas.loc[model, curve]:.3f}" for model in drawn)
        alt, caption = f"{title}. Areas: {values}.", f"{title}, for each classifier's best model."
        figures.append(Figure(curve.replace("_", "-"), figure, alt, caption))
    yield Gallery(figures)
    columns = {"ROC area": areas["roc"], "Average precision": areas["precision_recall"]}
    caption = f"From the scores of all folds together, {names.under(results.run.study.protocol)}."
    yield Table("curve-areas", {"Model": areas.index, **columns}, caption)
