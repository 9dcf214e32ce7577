"""Reading the tables of the analyses that look at each classifier's best cell."""

from collections.abc import Iterator

import pandas as pd

from drivebench.core.names import BASELINE
from drivebench.core.words import counted, listed
from drivebench.page.blocks import Note
from drivebench.page.lookup import cell_of
from drivebench.page.names import Names
from drivebench.records.results import StudyResults
from drivebench.report.figures.criteria import Looks, looks


def analysed(results: StudyResults, analysis: str) -> pd.DataFrame | None:
    """The analysis's table, with each classifier's title as `name`. None if it holds nothing."""
    if analysis not in results.tables or (table := results.table(analysis)).empty:
        return None
    return table.assign(name=table["classifier"].map(titles(results)))


def titles(results: StudyResults) -> dict[str, str]:
    """A title that two classifiers share gives way to their names."""
    found = Names(results.run.study).classifiers
    taken = list(found.values())
    return {name: title if taken.count(title) == 1 else name for name, title in found.items()}


def styles(results: StudyResults) -> Looks:
    return looks([title for name, title in titles(results).items() if name != BASELINE])


def failures(results: StudyResults, analysis: str) -> pd.DataFrame:
    if "analyses" not in results.tables:
        return pd.DataFrame(columns=["classifier", "status", "cause"])
    table = results.table("analyses")
    return table[(table["analysis"] == analysis) & (table["status"] != "ok")]


def failure_notes(results: StudyResults, analysis: str) -> Iterator[Note]:
    names = Names(results.run.study)
    for _, row in failures(results, analysis).iterrows():
        ending = "timed out" if row["status"] == "timeout" else "failed"
        lead = f"The analysis {analysis} {ending} for {names.model(cell_of(row))}."
        yield Note(row["cause"], "warning", lead)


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
