"""Reading the result tables, those of the analyses above all, for a page."""

from collections.abc import Iterator

import pandas as pd

from drivebench.core.recipe import Cell
from drivebench.core.stakes import stakes_of
from drivebench.core.words import STATUS, counted, listed
from drivebench.records.results import CELL, StudyResults
from drivebench.report.parts.blocks import Note
from drivebench.scoring.lookup import cell_of
from drivebench.scoring.names import Names

TIMES = {"seconds": "Training (CPU seconds)", "microseconds": "One prediction (CPU µs)"}


def healthy_class(results: StudyResults) -> str | None:
    """Its label, whether the user or the dataset names it."""
    info = results.run.info
    place = stakes_of(results.run.config, info).healthy
    return None if place is None else list(info.classes)[place]


def analysed(results: StudyResults, analysis: str) -> pd.DataFrame | None:
    """The analysis's table, with each classifier's title as `name`. None if it holds nothing."""
    if analysis not in results.tables or (table := results.table(analysis)).empty:
        return None
    return table.assign(name=table["classifier"].map(Names(results.run.study).classifiers))


def by_model(results: StudyResults, analysis: str) -> Iterator[tuple[Cell, pd.DataFrame]]:
    """Each model's rows of an analysis, if it ran."""
    if analysis in results.tables:
        for cell, rows in results.table(analysis).groupby(CELL, sort=False):
            yield Cell(*cell), rows


def failures(results: StudyResults, analysis: str | None = None) -> pd.DataFrame:
    """The jobs that did not finish, by default of all analyses."""
    if "analyses" not in results.tables:
        return pd.DataFrame(columns=["classifier", "status", "cause"])
    table = results.table("analyses").query("status != 'ok'")
    return table[table["analysis"] == analysis] if analysis else table


def absences(
    results: StudyResults, analysis: str, needs: str = "a model that finished"
) -> Iterator[Note]:
    """Why an analysis that was asked for is missing, in whole or in part."""
    names, failed = Names(results.run.study), failures(results, analysis)
    for _, row in failed.iterrows():
        lead = f"The analysis {analysis} {STATUS[row['status']]} for {names.model(cell_of(row))}."
        yield Note(row["cause"], "warning", lead)
    if failed.empty and not any(by_model(results, analysis)):
        yield Note(f"The analysis {analysis} has nothing to show: it needs {needs}.")


def basis(results: StudyResults, table: pd.DataFrame) -> str:
    """A sentence on the folds and rows behind a table with `fold` and `n_train`."""
    whole = results.metrics[results.metrics["protocol"] == results.run.study.protocol]
    whole = whole.groupby("fold")["n_train"].first()
    used = table.groupby("fold")["n_train"].first()
    text = f"Means over {counted(len(used), 'fold')}"
    if len(used) < len(whole):
        text += f" of {len(whole)}"
    if (used < whole[used.index]).any():
        text += (
            f", with each model trained again on {used.max():,} of the fold's training rows,"
            " so it is not quite the model of the leaderboard"
        )
    return text + "."


def unconverged(table: pd.DataFrame) -> str:
    """A sentence to append, if there is anything to say."""
    names = table.loc[~table["converged"].fillna(True).astype(bool), "name"].unique()
    return f" Some fits of {listed(names)} did not converge." if len(names) else ""
