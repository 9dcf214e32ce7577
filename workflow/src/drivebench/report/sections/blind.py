"""The score of the chosen model on the rows that were set aside."""

from collections.abc import Iterator

import pandas as pd

from drivebench.core import words
from drivebench.records.results import StudyResults
from drivebench.report.parts.blocks import Block, Paragraph, Table
from drivebench.report.parts.columns import Columns, Shown
from drivebench.scoring import lookup
from drivebench.scoring.expectation import ranking_measure
from drivebench.scoring.measures import COST, METRICS
from drivebench.scoring.names import METRIC_TITLES, Names, capital
from drivebench.scoring.paper import without_withheld

TITLE = "Blind test"
ORDER = 130


def blocks(results: StudyResults) -> Iterator[Block]:
    if "blind_scores" not in results.tables or COST in ranking_measure(results):
        return
    names, metric = Names(results.run.study), results.run.study.metric
    blind = results.table("blind_scores").iloc[0]
    cell = lookup.cell_of(blind)
    folds = lookup.rows_of(without_withheld(results, results.leaderboard), cell).iloc[0]
    value, low, high = blind[metric], folds[f"{metric}_low"], folds[f"{metric}_high"]
    place = "below" if value < low else "above" if value > high else "within"
    where = "" if pd.isna(low) else f", {place} the 95% interval from cross-validation"
    yield Paragraph(
        f"Before anything else, {words.counted(blind['rows'], 'row')} went into a blind test set. "
        f"Cross-validation chose {names.phrase(cell)}, which was then trained on all other rows "
        f"and tested once. It scored {words.score(value, metric)} {names.metric}{where}. "
        "No other model was scored on these rows."
    )
    columns: Columns = {"Metric": [capital(METRIC_TITLES[name]) for name in METRICS]}
    for title, row in {"Blind test": blind, "Cross-validation": folds}.items():
        texts = [_with_interval(row, name) for name in METRICS]
        columns[title] = Shown([row[name] for name in METRICS], texts)
    caption = (
        "Scores with their 95% intervals. Those of the blind test treat the rows as independent, "
        "so they are too narrow for rows from a few recordings."
    )
    yield Table("blind-test", columns, caption)


def _with_interval(row: pd.Series, metric: str) -> str:
    score, low, high = row[[metric, f"{metric}_low", f"{metric}_high"]]
    return f"{score:.3f}" if pd.isna(low) else f"{score:.3f} ({words.span(low, high)})"
