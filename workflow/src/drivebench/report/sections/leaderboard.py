"""Every cell's scores, with intervals and the verdict against the leader."""

from collections.abc import Iterator

import pandas as pd

from drivebench.core import words
from drivebench.core.names import BASELINE
from drivebench.page import caveats, lookup
from drivebench.page.blocks import Block, Collapsible, Facts, Paragraph, Table
from drivebench.page.names import METRIC_TITLES, Names, capital
from drivebench.records.results import StudyResults
from drivebench.report.figures.scores import UNCONVERGED

TITLE = "Leaderboard"
ORDER = 100


def blocks(results: StudyResults) -> Iterator[Block]:
    study, names = results.run.study, Names(results.run.study)
    for protocol, board in results.leaderboard.groupby("protocol", sort=False):
        scores, tests = _scores(results, board, names), list(_tests(results, board, names))
        if protocol != study.protocol:
            yield Collapsible(f"The leaderboard {names.under(protocol)}", [scores, *tests])
            continue
        yield scores
        if tests:
            yield Collapsible("How the verdicts were reached", [*_method(results), *tests])


def _models(board: pd.DataFrame, names: Names) -> list[str]:
    alone = (board["classifier"] == BASELINE).sum() == 1
    return [
        (names.classifiers[BASELINE] if alone and row.classifier == BASELINE else model)
        + f" {UNCONVERGED}" * bool(row.folds_unconverged)
        for model, row in zip(names.models(board), board.itertuples(), strict=True)
    ]


def _scores(results: StudyResults, board: pd.DataFrame, names: Names) -> Table:
    metric = results.run.study.metric
    protocol, main = board["protocol"].iloc[0], capital(names.metric)
    frame = pd.DataFrame(
        {
            "Rank": board["rank"],
            "Model": _models(board, names),
            main: board[metric],
            "95% interval": board[f"{metric}_low"],
            "Verdict": board["verdict"].fillna(board["status"].map(words.STATUS)),
            **{capital(title): board[m] for m, title in METRIC_TITLES.items() if m != metric},
            "Training (s)": lookup.training_seconds(board),
        }
    )
    folds = board["folds"].iloc[0]
    caption = f"{capital(names.protocols[protocol])}: " + (
        f"mean ± standard deviation over {folds:,} folds." if folds > 1 else "a single split."
    )
    caption += " Training is the CPU time of one fold." + caveats.engines(results, board)
    if board["folds_unconverged"].any():
        caption += f" {UNCONVERGED} Did not converge in at least one fold."
    return Table(
        f"leaderboard-{protocol}",
        frame,
        caption,
        formats={"Training (s)": words.seconds},
        shown={
            main: list(map(words.spread, board[metric], board[f"{metric}_std"])),
            "95% interval": list(map(words.span, board[f"{metric}_low"], board[f"{metric}_high"])),
        },
        csv=board,
        most=400,
    )


def _method(results: StudyResults) -> Iterator[Block]:
    study = results.run.study
    margin = words.margin(results.run.config.ranking.rope, study.metric)
    yield Facts(
        {
            "equivalent": "The Bayesian correlated t-test gives at least 95% probability that the "
            f"model is within {margin} of the leader.",
            "worse": "Not equivalent, and the corrected resampled t-test of Nadeau and Bengio "
            "gives p < 0.05 after Holm's correction for all comparisons with the leader.",
            "undecided": "Neither. The folds are too few, or vary too much, to tell.",
        }
    )
    text = "The tests and intervals allow for folds that share training rows."
    if not caveats.is_random(results, study.protocol):
        text += " They were derived for random splits, and are only approximate for these folds."
    yield Paragraph(
        f"{text} The leader was chosen on the same folds, so its score is somewhat optimistic; "
        "a blind test set avoids that."
    )


def _tests(results: StudyResults, board: pd.DataFrame, names: Names) -> Iterator[Table]:
    tested = board[board["p_value"].notna()]
    if tested.empty:
        return
    protocol, metric = board["protocol"].iloc[0], results.run.study.metric
    chances = {"P(worse)": "p_worse", "P(equivalent)": "p_equivalent", "P(better)": "p_better"}
    columns = {"Difference": "difference", "p": "p_value", "p (Holm)": "p_holm", **chances}
    frame = pd.DataFrame(
        {
            "Model": _models(tested, names),
            **{header: tested[column].astype(float) for header, column in columns.items()},
            "Verdict": tested["verdict"],
        }
    )
    yield Table(
        f"tests-{protocol}",
        frame,
        f"Each model's {METRIC_TITLES[metric]} against that of {_models(board, names)[0]}.",
        formats={"Difference": "{:+.4f}", "p": words.p_value, "p (Holm)": words.p_value},
    )
