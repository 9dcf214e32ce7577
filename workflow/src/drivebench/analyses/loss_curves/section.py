"""The loss on training rows and on unseen rows, as training goes on."""

from collections.abc import Iterator

import pandas as pd

from drivebench.records.results import StudyResults
from drivebench.report.parts import plots, style
from drivebench.report.parts.analysed import absences, by_model
from drivebench.report.parts.blocks import Block, Figure, Gallery, Paragraph
from drivebench.scoring.names import Names

TITLE = "Loss during training"
ORDER = 640
_SIGNALS = " The networks for signals stop early on whole recordings instead."


def blocks(results: StudyResults) -> Iterator[Block]:
    names = Names(results.run.study)
    yield from absences(results, "loss_curves", "a network or boosting, without multiclass")
    figures = []
    for cell, rows in by_model(results, "loss_curves"):
        side = "validation" if rows["validation_loss"].notna().any() else "training"
        losses = rows["validation_loss" if side == "validation" else "train_loss"]
        if losses.isna().all():
            continue  # training diverged
        model, lowest = names.model(cell), rows.loc[losses.idxmin()]
        alt = f"The loss of {model} as training goes on."
        caption = (
            f"The lowest {side} loss measured is {losses.min():.3g}, at {lowest['unit']} "
            f"{lowest['step']:,} of {rows['step'].max():,}."
        )
        figures.append(Figure(f"loss-{cell.classifier}", loss_curve(rows, model), alt, caption))
    if figures:
        yield Paragraph(
            "These are the models of one fold "
            f"({names.protocols[results.run.study.protocol]}). If the loss on unseen rows rises "
            "while the training loss falls, training has gone on too long. Early-stopping rows are "
            "a random share of the fold's training rows, so they can be easier than its test rows."
            + (_SIGNALS if results.run.info.signal else "")
        )
        yield Gallery(figures)


def loss_curve(table: pd.DataFrame, title: str) -> style.Drawing:
    first = table.iloc[0]
    names = {"validation_loss": first["validation"], "train_loss": "training rows"}
    losses = table.melt(["step", "kept"], list(names), "name", "value").dropna()
    losses["name"] = losses["name"].map(names)
    figure, axes = plots.lines(losses, "step", "value", dashes=True, markevery=0.05)
    if not table["kept"].iloc[-1]:
        kept = losses[losses["kept"]].head(1)
        axes.plot(kept["step"], kept["value"], "D", color=style.INK, label="weights kept")
    if 0 < 30 * losses["value"].min() < losses["value"].max():
        style.log_axis(axes, "y")
    else:
        axes.set_ylim(bottom=0)
    axes.locator_params("x", nbins=6, integer=True)
    axes.set(xlabel=first["unit"].title(), ylabel=first["loss"].capitalize())
    figure.suptitle(style.short(title, 40))
    return figure
