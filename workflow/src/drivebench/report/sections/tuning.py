"""Tuned models beside their untuned twins, with the values that each fold chose."""

from collections.abc import Iterator

import pandas as pd

from drivebench.core import words
from drivebench.core.names import TUNED
from drivebench.records.results import CELL, StudyResults
from drivebench.report.parts.blocks import Block, Collapsible, Paragraph, Table
from drivebench.report.parts.columns import Shown, cell_columns, footnote, spread_texts
from drivebench.scoring import caveats, lookup
from drivebench.scoring.names import Names, capital

TITLE = "Tuning"
ORDER = 140


def blocks(results: StudyResults) -> Iterator[Block]:
    if "tuning" not in results.tables:
        return
    study, names, board = results.run.study, Names(results.run.study), results.leaderboard
    metric, searched = study.metric, [j.cell.classifier for j in study.cells if j.recipe.search]
    board = board.assign(text=spread_texts(board, metric))
    tuned = board[board["classifier"].isin(searched)]
    tuned = tuned.assign(classifier=tuned["classifier"].str.removesuffix(TUNED))
    pairs = tuned.merge(board, on=CELL, suffixes=("_tuned", ""))
    pairs["gain"] = pairs[f"{metric}_tuned"] - pairs[metric]
    settings = results.run.config.tuning
    text = (
        f"Each fold tried up to {words.counted(settings.candidates, 'setting')} in inner folds "
        "of its own training rows, cut as the outer folds are. No test row had a say."
    )
    deciding = pairs[pairs["protocol"] == study.protocol].dropna(subset="gain")
    if len(deciding):
        better = deciding[deciding["gain"].round(12) > 0]
        text += (
            f" {capital(names.under(study.protocol))}, tuning raised the {names.metric} of "
            f"{len(better)} of {words.counted(len(deciding), 'model')}."
        )
        if len(better):
            most = better.loc[better["gain"].idxmax()]
            text += (
                f" The largest gain is {words.gap(most['gain'], metric)}, for "
                f"{names.phrase(lookup.cell_of(most))}."
            )
    yield Paragraph(text)
    notes = footnote(pd.concat([tuned, pairs])) + caveats.engines(results, pairs)
    yield _comparison(pairs, names, metric, notes)
    yield Collapsible("The values chosen in each fold", [_choices(results.table("tuning"), names)])


def _comparison(pairs: pd.DataFrame, names: Names, metric: str, notes: str) -> Table:
    columns = cell_columns(pairs, names) | {
        "Untuned": Shown(pairs[metric], pairs["text"]),
        "Tuned": Shown(pairs[f"{metric}_tuned"], pairs["text_tuned"]),
        "Gain": Shown(pairs["gain"], "{:+z.4f}"),
        "Search (s)": Shown(pairs["tune_seconds_tuned"], words.seconds),
    }
    caption = f"{capital(names.metric)} over the outer folds, and a search's CPU time.{notes}"
    return Table("tuning", columns, caption)


def _choices(chosen: pd.DataFrame, names: Names) -> Table:
    values = chosen.groupby([*CELL, "parameter"], sort=False)["value"].agg(" · ".join).reset_index()
    columns = {"Setting": values["parameter"], "Values, fold by fold": values["value"]}
    caption = "Where the folds disagree, the data does not single out one value."
    return Table("tuning-choices", cell_columns(values, names) | columns, caption, csv=chosen)
