"""Loss curves and validation curves."""

from collections.abc import Iterator

from drivebench.core import words
from drivebench.page.blocks import Block, Figure, Gallery, Heading, Note, Paragraph
from drivebench.page.names import Names
from drivebench.records.results import StudyResults
from drivebench.report.explained import by_model, nothing_to_show
from drivebench.report.figures.fit_curves import loss_curve, validation_curve

TITLE = "Underfitting and overfitting"
ORDER = 630


def blocks(results: StudyResults) -> Iterator[Block]:
    names = Names(results.run.study)
    needs = "a setting to vary, under hyperparameters.validation_curves.vary"
    yield from nothing_to_show(results, "validation_curves", needs)
    yield from nothing_to_show(results, "loss_curves", "a network or boosting, without multiclass")
    yield from _settings(results, names)
    yield from _losses(results, names)


def _settings(results: StudyResults, names: Names) -> Iterator[Block]:
    figures, notes = [], []
    for cell, table in by_model(results, "validation_curves"):
        model = names.model(cell)
        for setting, rows in table.groupby("setting", sort=False):
            failed = rows[rows["status"] != "ok"]
            if len(failed):
                values = words.listed(failed["value"].unique())
                lead = f"{model} failed with {setting} {values}."
                notes.append(Note(failed["cause"].iloc[0], "warning", lead))
            means = rows.groupby("value", sort=False)["test_accuracy"].mean(skipna=False).dropna()
            if means.empty:
                continue
            caption = (
                f"Best at {setting} {means.idxmax()}: {words.score(means.max())}. "
                f"{words.counted(rows['fold'].nunique(), 'fold')}, up to "
                f"{rows['n_train'].max():,} training rows each."
            )
            if len(early := rows["value"][~rows["converged"].fillna(True)].unique()):
                caption += f" Not converged at {words.listed(early)}."
            figure = validation_curve(rows, model, results.run.info.bayes_accuracy)
            alt = f"Training and test accuracy of {model} against {setting}."
            figures.append(Figure(f"validation-{cell.classifier}-{setting}", figure, alt, caption))
    if figures or notes:
        yield Heading("Accuracy against one setting")
        yield Paragraph(
            "Where both curves are low, the model is too simple: it underfits. Where training "
            "accuracy rises and test accuracy does not, it overfits. Lines are the mean of the "
            f"folds ({names.protocols[results.run.study.protocol]}), and bands reach from the "
            "worst fold to the best. A value picked here has seen the test rows; nested tuning "
            "gives a fair score."
        )
        yield from notes
        yield Gallery(figures)


def _losses(results: StudyResults, names: Names) -> Iterator[Block]:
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
        yield Heading("Loss during training")
        yield Paragraph(
            "These are the models of one fold "
            f"({names.protocols[results.run.study.protocol]}). If the loss on unseen rows rises "
            "while the training loss falls, training has gone on too long. Early-stopping rows are "
            "a random share of the fold's training rows, so they can be easier than its test rows."
        )
        yield Gallery(figures)
