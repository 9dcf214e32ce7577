"""Training against test accuracy, and convergence."""

from collections.abc import Iterator

import pandas as pd

from drivebench.core import words
from drivebench.records.results import StudyResults
from drivebench.report.parts import plots
from drivebench.report.parts.blocks import Block, Collapsible, Figure, Heading, Paragraph, Table
from drivebench.report.parts.columns import cell_columns
from drivebench.scoring import caveats, lookup
from drivebench.scoring.names import Names

TITLE = "Training against test accuracy"
ORDER = 320
MOST_MODELS = 18


def blocks(results: StudyResults) -> Iterator[Block]:
    names, models = Names(results.run.study), results.ranked()
    if len(models):
        yield from _gaps(results, names, models)
    stopped = results.leaderboard.query("folds_unconverged > 0")
    if len(stopped):
        yield Heading("Convergence")
        yield Paragraph(
            f"In {words.counted(len(stopped), 'cell')}, training stopped before it converged. "
            "Their scores are those of the model as it stood then; a higher max_iter may change "
            "them."
        )
        columns = cell_columns(stopped, names)
        columns |= {"Folds not converged": stopped["folds_unconverged"], "Folds": stopped["folds"]}
        table = Table("unconverged", columns, "The file metrics.csv records it for each fold.")
        yield Collapsible("Which cells, and in how many folds", [table])


def _gaps(results: StudyResults, names: Names, models: pd.DataFrame) -> Iterator[Block]:
    gaps = models["train_accuracy"] - models["accuracy"]

    def both(row: pd.Series) -> str:
        return f"{words.score(row['train_accuracy'])} against {words.score(row['accuracy'])}"

    best, widest = models.iloc[0], models.loc[gaps.idxmax()]
    summary = (
        f"On its own training rows and on test rows, {names.phrase(lookup.cell_of(best))} scores "
        f"{both(best)}."
    )
    if widest.name != best.name:
        summary += (
            f" The widest gap is that of {names.phrase(lookup.cell_of(widest))}: {both(widest)}."
        )
    yield Paragraph(
        f"{summary} A wide gap means that a model overfits: what it learnt does not hold for new "
        "rows. Two low scores mean that it learnt too little."
    )
    columns = {"accuracy": "Test rows", "train_accuracy": "Training rows"}
    frame = models[list(columns)].rename(columns=columns).set_axis(names.models(models))
    caption = (
        f"Mean accuracy {names.under(results.run.study.protocol)}. In a large table, "
        "training accuracy is measured on a random sample of the training rows."
    )
    if results.run.study.metric != "accuracy":
        caption += f" This is plain accuracy, which cannot be compared with {names.metric}."
    which = f" These are the best {MOST_MODELS} models." if len(frame) > MOST_MODELS else ""
    figure, axes = plots.dots(frame.head(MOST_MODELS))
    axes.set_xlabel(caveats.marked(results, "Accuracy"))
    table = Table("training-and-test", {"Model": frame.index, **frame, "Gap": gaps}, caption)
    yield Figure("training-and-test", figure, summary, caption + which, table)
