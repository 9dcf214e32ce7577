"""Each model's score on training and test rows, against one setting."""

from collections.abc import Iterator
from typing import Any

import pandas as pd

from drivebench.core import words
from drivebench.records.results import StudyResults
from drivebench.report.parts.analysed import absences, by_model
from drivebench.report.parts.blocks import Block, Figure, Gallery, Note, Paragraph
from drivebench.report.parts.plots import bands, training_and_test
from drivebench.report.parts.style import RED, Drawing, short
from drivebench.scoring.names import Names

TITLE = "Underfitting and overfitting"
ORDER = 630


def blocks(results: StudyResults) -> Iterator[Block]:
    names, metric = Names(results.run.study), results.run.study.metric
    needs = "a setting to vary, under hyperparameters.validation_curves.vary"
    yield from absences(results, "validation_curves", needs)
    figures, notes = [], []
    for cell, table in by_model(results, "validation_curves"):
        model = names.model(cell)
        for setting, rows in table.groupby("setting", sort=False):
            failed = rows[rows["status"] != "ok"]
            if len(failed):
                values = words.listed(failed["value"].unique())
                lead = f"{model} failed with {setting} {values}."
                notes.append(Note(failed["cause"].iloc[0], "warning", lead))
            means = rows.groupby("value", sort=False)["test_score"].mean(skipna=False).dropna()
            if means.empty:
                continue
            caption = (
                f"Best at {setting} {means.idxmax()}: {words.score(means.max(), metric)}. "
                f"{words.counted(rows['fold'].nunique(), 'fold')}, up to "
                f"{rows['n_train'].max():,} training rows each."
            )
            if len(early := rows["value"][~rows["converged"].fillna(True)].unique()):
                caption += f" Not converged at {words.listed(early)}."
            figure = validation_curve(results, rows, model)
            alt = f"Training and test scores of {model} against {setting}."
            figures.append(Figure(f"validation-{cell.classifier}-{setting}", figure, alt, caption))
    if figures or notes:
        yield Paragraph(
            "Where both curves are low, the model is too simple: it underfits. Where the training "
            "score rises and the test score does not, it overfits. The models were tested "
            f"{names.under(results.run.study.protocol)}.{bands(results)} A value picked here has "
            "seen the test rows; nested tuning gives a fair score."
        )
        yield from notes
        yield Gallery(figures)


def validation_curve(results: StudyResults, table: pd.DataFrame, title: str) -> Drawing:
    """The values stand evenly spaced in the order given, since they need not be numbers."""
    places, values = pd.factorize(table["value"])
    figure, axes = training_and_test(results, table.assign(place=places), "place")
    if (limit := results.run.info.bayes_accuracy) and results.run.study.metric == "accuracy":
        axes.axhline(limit, color=RED, linestyle=":", label="Bayes limit")
    failed = set(places[table["status"] != "ok"])
    labels = [
        short(value, 14) + ("\nfailed" if n in failed else "") for n, value in enumerate(values)
    ]
    crowded = sum(map(len, values)) > 30
    slanted: dict[str, Any] = {"rotation": 40, "ha": "right"} if crowded else {}
    axes.set_xticks(range(len(values)), labels, **slanted)
    axes.set(xlim=(-0.4, len(values) - 0.6), xlabel=short(table["setting"].iloc[0]))
    figure.suptitle(short(title, 40))
    return figure
