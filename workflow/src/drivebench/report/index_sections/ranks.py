"""The models across the datasets: mean ranks, and Wilcoxon's test with Holm's correction."""

from collections.abc import Iterator

import pandas as pd

from drivebench.core import words
from drivebench.records.results import StudyResults
from drivebench.report.parts.blocks import Block, Note, Paragraph, Table
from drivebench.report.parts.columns import Shown
from drivebench.scoring import caveats, lookup
from drivebench.scoring.across_datasets import datasets_needed, rank_across
from drivebench.scoring.names import Names

TITLE = "The models across the datasets"
ORDER = 100


def blocks(studies: list[StudyResults]) -> Iterator[Block]:
    boards = {caveats.marked(each, each.run.study.name): _board(each) for each in studies}
    scores = pd.DataFrame({name: board["score"] for name, board in boards.items()})
    usable = scores.dropna(axis="columns", how="all")
    if len(usable.columns) < 2 or len(scores) < 2:
        return
    ranks = rank_across(usable.T.round(12))
    yield from _summary(ranks, len(usable.columns))
    if left_out := list(scores.columns.difference(usable.columns)):
        yield Note(f"Not counted, as no model succeeded: {words.listed(left_out)}.", "warning")
    columns = {
        "Model": ranks.index,
        "Mean rank": Shown(ranks["mean_rank"], "{:.2f}"),
        "p (Holm)": Shown(ranks["p_holm"], words.p_value),
        "Verdict": ranks["verdict"],
    }
    caption = (
        "Rank 1 is the best on a dataset. Each model is set against the leader by Wilcoxon's "
        "signed-rank test, with Holm's correction. A model that lacks a score somewhere is "
        "incomplete, and takes no part."
    )
    yield Table("mean-ranks", columns, caption)
    columns = {"Model " if "Model" in scores else "Model": ranks.index}
    for name, board in boards.items():
        own = board.reindex(ranks.index)
        columns[name] = Shown(own["score"], own["text"])
    caption = "Each dataset's score, by the metric and the protocol that rank its models."
    yield Table("scores", columns, caption)


def _board(results: StudyResults) -> pd.DataFrame:
    study = results.run.study
    board = lookup.models(results, study.protocol)
    score, status = board[study.metric], board["status"]
    text = score.map("{:.3f}".format).where(status == "ok", status.map(words.STATUS))
    return pd.DataFrame({"score": score, "text": text}).set_axis(Names(study).models(board))


def _summary(ranks: pd.DataFrame, datasets: int) -> Iterator[Block]:
    complete = ranks[ranks["verdict"] != "incomplete"]
    if len(complete) < 2:
        yield Note("Fewer than two models have a score on every dataset, so there is no ranking.")
        return
    best = complete["mean_rank"].iloc[0]
    leaders = complete.index[complete["mean_rank"] == best]
    text = (
        f"The best mean rank over {datasets} datasets is {best:.2f} among {len(complete)} models: "
        f"{words.listed(leaders)}."
    )
    needed = datasets_needed(len(complete))
    if datasets >= needed:
        worse = (complete["verdict"] == "worse").sum()
        text += f" Measurably worse: {worse} of the other {len(complete) - 1}."
    yield Paragraph(text)
    if datasets < needed:
        yield Note(
            f"With {len(complete)} models it takes at least {needed} datasets before even a model "
            "that wins on all of them passes the test. Read the ranks as a description.",
            "warning",
            "Too few datasets to tell.",
        )
