"""The loss on training rows and on unseen rows, as training goes on."""

from collections.abc import Iterator

from drivebench.analyses.loss_curves.figure import loss_curve
from drivebench.page.analysed import absences, by_model
from drivebench.page.blocks import Block, Figure, Gallery, Paragraph
from drivebench.page.names import Names
from drivebench.records.results import StudyResults

TITLE = "Loss during training"
ORDER = 640


def blocks(results: StudyResults) -> Iterator[Block]:
    names = Names(results.run.study)
    yield from absences(results, "loss_curves", "a network or boosting, without multiclass")
    figures = []
    for cell, rows in by_model(results, "loss_curves"):
        if rows["validation_loss"].isna().all():  # training diverged
            continue
        model, lowest = names.model(cell), rows.loc[rows["validation_loss"].idxmin()]
        figures.append(
            Figure(
                f"loss-{cell.classifier}",
                loss_curve(rows, model),
                f"Training and validation loss of {model} as training goes on.",
                f"The lowest validation loss measured is {lowest['validation_loss']:.3g}, at "
                f"{lowest['unit']} {lowest['step']:,} of {rows['step'].max():,}.",
            )
        )
    if figures:
        yield Paragraph(
            "These are the models of one fold "
            f"({names.protocols[results.run.study.protocol]}). If the loss on unseen rows rises "
            "while the training loss falls, training has gone on too long. Early-stopping rows are "
            "a random share of the fold's training rows, so they can be easier than its test rows."
        )
        yield Gallery(figures)
