"""Every cell's scores, with intervals and the verdict against the leader."""

from collections.abc import Iterator

import pandas as pd

from drivebench.core import words
from drivebench.core.names import BASELINE
from drivebench.core.stakes import stakes_of
from drivebench.records.results import StudyResults
from drivebench.report.parts.blocks import Block, Collapsible, Facts, Paragraph, Table
from drivebench.report.parts.columns import UNCONVERGED, Shown, footnote, intervals
from drivebench.scoring import caveats, lookup
from drivebench.scoring.decisions import cost_measure
from drivebench.scoring.expectation import expectations, ranking_measure, title
from drivebench.scoring.measures import COST
from drivebench.scoring.names import Names, capital
from drivebench.scoring.paper import methods, withheld, without_withheld

TITLE = "Leaderboard"
ORDER = 100
_OF_VALUES = {"roc_auc": "ROC AUC", "log_loss": "Log loss", "brier": "Brier score"}


def blocks(results: StudyResults) -> Iterator[Block]:
    study, names = results.run.study, Names(results.run.study)
    whole = without_withheld(results, results.leaderboard)
    for protocol, board in whole.groupby("protocol", sort=False):
        scores, tests = _scores(results, board, names), list(_tests(results, board, names))
        if protocol != study.protocol:
            leak = ", which leak" if any(e.leaks for e in expectations(results, protocol)) else ""
            yield Collapsible(f"The leaderboard {names.under(protocol)}{leak}", [scores, *tests])
            continue
        yield from _verdicts(results, board, names)
        yield scores
        if tests:
            yield Collapsible("How the verdicts were reached", [*_method(results), *tests])
    files = f"Find this and the tables in results/{study.name}/leaderboard.md and leaderboard.tex."
    yield Collapsible("Methods, for a paper", [Paragraph(methods(results)), Paragraph(files)])


def _margin(results: StudyResults) -> str:
    rope, measure = results.run.config.ranking.rope, ranking_measure(results)
    costs = stakes_of(results.run.config, results.run.info).costs
    if COST in measure and costs:
        return f"{rope * cost_measure(costs).unit:g}"
    return words.margin(rope, results.run.study.metric)


def _verdicts(results: StudyResults, board: pd.DataFrame, names: Names) -> Iterator[Paragraph]:
    models = results.ranked()
    counts = models["verdict"].value_counts()
    meanings = {
        "worse": "measurably worse",
        "equivalent": f"practically equivalent (within {_margin(results)})",
        "undecided": "neither proven worse nor proven as good",
    }
    parts = [
        f"{words.counted(count, 'model is', 'models are')} {meaning}"
        for verdict, meaning in meanings.items()
        if (count := counts.get(verdict, 0))
    ]
    if parts:
        pick, leader = models.iloc[0], names.phrase(lookup.cell_of(board.iloc[0]))
        text = f"The leader is {leader}. Compared with it, {words.listed(parts)}."
        if pick["rank"] > models["rank"].min():
            kept = names.phrase(lookup.cell_of(pick))
            text += f" The pick stays {kept}, which was chosen before the study."
        yield Paragraph(text)


def _models(board: pd.DataFrame, names: Names) -> list[str]:
    alone = (board["classifier"] == BASELINE).sum() == 1
    return [
        (names.classifiers[BASELINE] if alone and row.classifier == BASELINE else model)
        + (f"\N{NO-BREAK SPACE}{UNCONVERGED}" if row.folds_unconverged else "")
        for model, row in zip(names.models(board), board.itertuples(), strict=True)
    ]


def _scores(results: StudyResults, board: pd.DataFrame, names: Names) -> Table:
    metric, protocol = ranking_measure(results), board["protocol"].iloc[0]
    main, reason = capital(title(metric)), withheld(results, protocol)
    others = [name for name in board if f"{name}_low" in board and name != metric]
    columns = {
        "Rank": board["rank"],
        "Model": _models(board, names),
        main: board[metric],
        "95% interval": intervals(board, metric),
        "Verdict": board["verdict"].fillna(board["status"].map(words.STATUS)),
        **{capital(title(name)): board[name] for name in others},
        **{header: board[name] for name, header in _OF_VALUES.items()},
        "Training (s)": Shown(lookup.training_seconds(board), words.seconds),
    }
    folds, caption = board["folds"].iloc[0], capital(names.protocols[protocol])
    if folds > 1 and f"{metric}_std" in board:
        spreads = map(words.spread, board[metric], board[f"{metric}_std"])
        columns[main] = Shown(board[metric], list(spreads))
        caption += f": the score ± the standard deviation of the {folds:,} folds' own scores."
    else:
        caption += f": {folds:,} folds." if folds > 1 else ": a single split."
    if board["pooled"].any():
        caption += " Some folds lack a class, so scores other than accuracy pool all folds."
    caption += f" {reason or 'The intervals do not allow for picking the best model.'}"
    caption += " Training is the CPU time of one fold." + caveats.engines(results, board)
    caption += footnote(board)
    return Table(f"leaderboard-{protocol}", columns, caption, csv=board, most=400)


def _method(results: StudyResults) -> Iterator[Block]:
    margin = _margin(results)
    yield Facts(
        {
            "equivalent": f"Within {margin} of the leader, with at least 95% probability.",
            "worse": f"Behind the leader beyond doubt (adjusted p < 0.05), and probably by more "
            f"than {margin}.",
            "undecided": "Neither. There is too little data, or it varies too much, to tell.",
        }
    )
    yield Paragraph(
        f"The models are compared on the {expectations(results)[0].units} that were held out. The "
        "adjusted p and the probabilities allow for any model having come first by luck. The "
        "baseline's row tests the leader against the best answer that ignores the data."
    )


def _tests(results: StudyResults, board: pd.DataFrame, names: Names) -> Iterator[Table]:
    tested = board[board["p_value"].notna()]
    if tested.empty:
        return
    protocol, metric = board["protocol"].iloc[0], ranking_measure(results)
    columns = {
        "Model": _models(tested, names),
        "Difference": Shown(tested["difference"], "{:+z.4f}"),
        "p (adjusted)": Shown(tested["p_holm"], words.p_value),
        **{f"P({case})": tested[f"p_{case}"] for case in ("worse", "equivalent", "better")},
        "Verdict": tested["verdict"],
    }
    caption = f"Each model's {title(metric)} against that of {_models(board, names)[0]}."
    yield Table(f"tests-{protocol}", columns, caption)
