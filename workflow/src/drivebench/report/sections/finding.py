"""The first screen: which model to pick, what to expect of it, and what would make that wrong."""

from collections.abc import Iterator

from drivebench.core import words
from drivebench.core.recipe import Cell
from drivebench.records.results import StudyResults
from drivebench.report import signoff
from drivebench.report.comparison import across_protocols
from drivebench.report.parts import style
from drivebench.report.parts.blocks import (
    Block,
    Facts,
    Figure,
    Heading,
    Items,
    Note,
    Paragraph,
    Preformatted,
)
from drivebench.scoring import caveats, lookup
from drivebench.scoring.expectation import Expectation, alarms, expectations, number, title
from drivebench.scoring.measures import COST, RECORDING
from drivebench.scoring.names import Names, capital
from drivebench.scoring.next_steps import next_steps

TITLE = "The finding"
ORDER = 0
MOST_MODELS = 5
_OVERLAP = "Shuffling trains and tests on windows of the same recording."
_MEANINGS = {
    "accuracy": "Accuracy is the share of rows that get the right class.",
    "balanced_accuracy": "Balanced accuracy is the share of each class that is recognised, "
    "averaged over the classes, so that rare ones count as much as common ones.",
    "f1_macro": "Macro F1 runs from 0 to 1. It falls with missed cases and with false alarms, "
    "and weighs every class alike.",
    "mcc": "MCC is the correlation of the answers with the truth: 1 is perfect, 0 is guessing.",
    COST: "The cost adds up the mistakes at the prices that were given. Lower is better.",
}


def blocks(results: StudyResults) -> Iterator[Block]:
    yield from _nature(results)
    names, models = Names(results.run.study), results.ranked()
    if models.empty:
        yield _no_pick(results, names)
    else:
        yield from _pick(results, names, *expectations(results))
    failed = results.leaderboard.query("status != 'ok'")
    if len(failed) and len(models):
        who = words.listed(failed["classifier"].map(names.noun).unique())
        yield Note(
            f"They belong to {who}, and have no score or rank. See “What did not finish”.",
            "error",
            f"{len(failed):,} of {words.counted(len(results.leaderboard), 'cell')} did not finish.",
        )


def _nature(results: StudyResults) -> Iterator[Note]:
    info = results.run.info
    if info.origin == "synthetic":
        text = "These rows were generated. The scores say nothing about a real machine."
        yield Note(text, "warning", "Synthetic data.")
    if info.sampled_from:
        text = (
            f"This run used {info.rows:,} of the {info.sampled_from:,} rows, drawn in proportion "
            "from each class. Scores on all rows will differ."
        )
        yield Note(text, "warning", "A sample.")


def _no_pick(results: StudyResults, names: Names) -> Note:
    protocol = results.run.study.protocol
    models, tried = lookup.models(results), lookup.models(results, protocol)
    if tried.empty:
        return Note("Only the majority baseline ran, so there is no model to pick.")
    where = f" {names.under(protocol)}" if (models["status"] == "ok").any() else ""
    text = (
        "None finished every fold, so there is nothing to recommend. All causes are under “What "
        f"did not finish”; the commonest is: {tried['cause'].mode()[0]}"
    )
    return Note(text, "error", f"No model succeeded{where}.")


def _pick(
    results: StudyResults, names: Names, first: Expectation, *others: Expectation
) -> Iterator[Block]:
    lead = f"{first.pick()} {first.expect()}"
    if first.leaks:
        yield Note(f"{first.range()} Add the protocol “by_recording”.", "error", lead)
        yield _leading_models(results, names, first)
        return
    yield from _leaks(results)
    yield Paragraph(signoff.certainty(results), lead)
    yield _leading_models(results, names, first)
    yield Paragraph(f"{first.range()} {first.allowance()}")
    yield from _flattery(results, names, first)
    ranking = first.row["metric"]
    facts = {"The score": _meaning(results, ranking) + _blind(results, ranking)}
    facts["Alarms"] = alarms(results)
    facts["Guessing"] = (
        f"The best answer that ignores the data gives {first.show(first.row['chance'])}."
    )
    if not first.beats_guessing:
        facts["Guessing"] += " These tests cannot rule out that the model does no better."
    for each in others:
        measure = each.row["metric"]
        differs = measure.startswith(RECORDING) != ranking.startswith(RECORDING)
        unit = _unit(results, measure) if differs else ""
        facts[capital(title(measure))] = f"{unit} {each.beside(first)}".strip()
    facts["Weakest class"] = signoff.weakest_class(first)
    facts |= signoff.groups(first) | {"A narrower range": signoff.narrower(first)}
    yield Facts(facts | {"Not compared": signoff.untested(first)})
    yield Heading("What would make this number wrong")
    yield Items(list(signoff.risks(first)))
    if steps := next_steps(results):
        yield Heading("What to do next")
    for step in steps:
        yield Paragraph(step.evidence, step.advice)
        if step.command:
            yield Preformatted(step.command)


def _leading_models(results: StudyResults, names: Names, first: Expectation) -> Figure:
    study, measure = results.run.study, first.row["metric"]
    models = lookup.champions(results).head(MOST_MODELS)
    protocols = [
        name for name in dict.fromkeys([study.protocol, "shuffled"]) if name in study.splits
    ]
    (figure, axes), intervals = across_protocols(results, models, protocols, measure)
    low, high = axes.get_xlim()
    if low - (high - low) < first.row["chance"] < high + (high - low):
        axes.axvline(first.row["chance"], color=style.GREY, linestyle=":", label="guessing")
    scores = map("{}: {}".format, names.models(models), map(first.show, models[measure]))
    alt = f"{capital(title(measure))} {names.under(study.protocol)}. {words.listed(scores)}."
    caption = f"The leading classifiers, each with its best model. {intervals}"
    return Figure("leading-models", figure, alt, caption)


def _meaning(results: StudyResults, measure: str) -> str:
    unit = "windows" if results.run.info.signal else "rows"
    unit = "recordings" if measure.startswith(RECORDING) else unit
    meaning = _MEANINGS[measure.removeprefix(RECORDING)].replace("rows", unit)
    return f"{meaning} {_unit(results, measure)}" if "recordings" in results.tables else meaning


def _unit(results: StudyResults, measure: str) -> str:
    """How a score per recording differs from one of single rows."""
    row = "window" if results.run.info.signal else "row"
    if measure.startswith(RECORDING):
        count = results.table("recordings")["recording"].nunique()
        return f"Here each of the {count:,} recordings gets one verdict, from all its {row}s."
    return f"Here each {row} is judged alone, without the rest of its recording."


def _blind(results: StudyResults, measure: str) -> str:
    """With costs, the blind rows get the answers of the cost rule, and its section has them."""
    if "blind_scores" not in results.tables or COST in measure:
        return ""
    blind, names = results.table("blind_scores").iloc[0], Names(results.run.study)
    cell, metric = lookup.cell_of(blind), results.run.study.metric
    who = "it" if cell == results.best() else names.phrase(cell)
    score = f"{words.score(blind[metric], metric)} {names.metric}"
    return (
        f" On {words.counted(blind['rows'], 'blind row')}, set aside first, {who} scored {score}."
    )


def _flattery(results: StudyResults, names: Names, first: Expectation) -> Iterator[Paragraph]:
    study, rope = results.run.study, results.run.config.ranking.rope
    measure = study.metric if COST in first.row["metric"] else first.row["metric"]
    scores, unseen = lookup.side_by_side(results, measure), caveats.unseen(results, study.protocol)
    if "shuffled" not in scores or caveats.is_random(results, study.protocol):
        return
    scores = scores[["shuffled", study.protocol]].dropna()
    if scores.empty:
        return
    drops, windows = scores["shuffled"] - scores[study.protocol], results.run.info.signal
    if drops.max() < rope:
        text = f"No model loses as much as {words.margin(rope, study.metric)} on {unseen}."
        if windows:
            yield Paragraph(f"{text} {_OVERLAP}", "Shuffled windows leak, but do not flatter here.")
        else:
            yield Paragraph(text, "Shuffled folds do not flatter here.")
        return
    opposed = any(notice.code == "opposed-folds" for notice in results.run.info.warnings)
    if opposed and not any(each.beats_guessing for each in expectations(results, "shuffled")):
        return  # the deciding folds made the gap, and shuffling added nothing to guessing
    before, after = (number(value, measure) for value in scores.loc[drops.idxmax()])
    text = (
        f"In shuffled folds, {names.phrase(Cell(study.protocol, *drops.idxmax()))} scores "
        f"{before}, but on {unseen} only {after}."
    )
    if len(drops) > 1:
        text += " That is the largest drop."
    if opposed:
        text += " The folds that work against the models may widen the gap."
    if windows:
        yield Paragraph(f"{text} {_OVERLAP}", "Shuffled windows leak.")
    else:
        which = "some" if drops.min() < rope else "the"
        yield Paragraph(text, f"Shuffled folds flatter {which} models.")


def _leaks(results: StudyResults) -> Iterator[Note]:
    columns = [
        f"“{column}”"
        for notice in results.run.info.warnings
        if notice.code in caveats.LEAKS
        for column in notice.columns
    ]
    if columns:
        text = f"The models may read the label from {words.listed(dict.fromkeys(columns))}."
        yield Note(f"{text} See the checks below.", "warning", "These scores may be too good.")
