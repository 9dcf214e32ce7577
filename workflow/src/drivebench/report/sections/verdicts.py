"""One verdict per recording, beside the scores of single rows."""

from collections.abc import Iterator

import pandas as pd

from drivebench.core import words
from drivebench.core.stakes import stakes_of
from drivebench.records.results import CELL, StudyResults
from drivebench.report.parts import plots, style
from drivebench.report.parts.blocks import Block, Collapsible, Figure, Note, Paragraph, Table
from drivebench.report.parts.columns import Shown, intervals
from drivebench.scoring import caveats, lookup
from drivebench.scoring.measures import COST, RECORDING
from drivebench.scoring.names import Names, capital
from drivebench.scoring.paper import without_withheld

TITLE = "One verdict per recording"
ORDER = 104
MOST_CURVES = 6
_SPLIT_RECORDINGS = ("shuffled", "holdout", "contiguous", "forward")
_ALARMS = {
    "missed_share": "Faulty recordings missed",
    "false_alarm_share": "False alarms, of healthy recordings",
}


def blocks(results: StudyResults) -> Iterator[Block]:
    study, names, board = results.run.study, Names(results.run.study), results.ranked()
    metric, column = study.metric, RECORDING + study.metric
    if "recordings" not in results.tables or board.empty:
        return
    leader, board = board.iloc[0], board.sort_values(column, ascending=False, kind="stable")
    cell, top = lookup.cell_of(leader), board.iloc[0]
    verdicts = lookup.rows_of(results.table("recordings"), cell)
    text = "A recording's verdict is the class with the highest mean probability over its rows. "
    stakes = stakes_of(results.run.config, results.run.info)
    if stakes.healthy is not None and stakes.per_recording:
        text += (
            "A recording that holds any fault counts as faulty, so its least healthy rows can "
            "raise an alarm too. How many it takes was chosen on other recordings. "
        )
    text += (
        f"On {words.counted(len(verdicts), 'recording')}, tested {names.under(study.protocol)}, "
        f"{names.phrase(cell)} reaches {words.score(leader[column], metric)} {names.metric}, "
        f"against {words.score(leader[metric], metric)} on single rows."
    )
    if top[column] > leader[column]:
        text += (
            f" The best on recordings is {names.phrase(lookup.cell_of(top))}, with "
            f"{words.score(top[column], metric)}."
        )
    if "decisions_without_rule" in results.tables:
        text += (
            " Those scores and the figure are without the cost rule. The alarms, costs and wrong "
            "verdicts below follow it, as the exported model does."
        )
    yield Paragraph(text)
    if study.splits[study.protocol].protocol.base in _SPLIT_RECORDINGS:
        yield Note(
            "This protocol can train on one part of a recording and test on another, which "
            "flatters the verdicts. Run by_recording or grouped to hold whole recordings out.",
            "warning",
        )
    if verdicts["windows"].max() > 1:
        caption = (
            "How each classifier's best model scores when it sees only the start of each "
            "recording. A recording with fewer windows, or rows, counts with all that it has."
        )
        yield Figure("verdicts", _growth(results, board), caption, caption)
    yield _scores(results, without_withheld(results, board), column)
    if len(wrong := verdicts[verdicts["truth"] != verdicts["prediction"]]):
        frame = wrong.drop(columns=CELL)
        frame.columns = ["Recording", "Truth", "Verdict", "Windows"]
        caption = f"The wrong verdicts of {names.phrase(cell)}."
        table = Table("wrong-verdicts", frame, caption, most=60)
        yield Collapsible(f"The {words.counted(len(wrong), 'wrong verdict')}", [table])


def _scores(results: StudyResults, board: pd.DataFrame, column: str) -> Table:
    study, names = results.run.study, Names(results.run.study)
    columns = {
        "Model": names.models(board),
        "Recordings": board[column],
        "95% interval": intervals(board, column).texts,
        "Rows": board[study.metric],
    }
    caption = (
        f"{capital(names.metric)} of verdicts and of single rows, {names.under(study.protocol)}."
    )
    if "recording_decisions" in results.tables:
        alarms = board[CELL].merge(results.table("recording_decisions"))
        columns |= {header: Shown(alarms[name], "{:.1%}") for name, header in _ALARMS.items()}
        if "decisions_without_rule" in results.tables:
            columns["Cost per 1,000 recordings"] = Shown(alarms[COST], "{:,.1f}")
            caption += " Alarms and costs follow the cost rule."
    return Table("verdicts", columns, caption)


def _growth(results: StudyResults, board: pd.DataFrame) -> style.Drawing:
    best = board.drop_duplicates("classifier")[CELL].head(MOST_CURVES)
    curves = best.merge(results.table("recording_curve"))
    study = results.run.study
    figure, axes = plots.by_classifier(results, curves, "windows", "score", size=plots.LARGE)
    style.log_axis(axes, "x")
    axes.yaxis.set_major_formatter(lambda score, _: words.score(score, study.metric))
    axes.set(xlabel="Windows seen", ylabel=capital(Names(study).metric))
    figure.suptitle(caveats.marked(results, "Verdicts as windows arrive"))
    return figure
