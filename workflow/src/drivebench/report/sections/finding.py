"""The opening sentences: which model to pick, what to expect of it, and how sure that is."""

from collections.abc import Iterator

import pandas as pd

from drivebench.core import words
from drivebench.core.names import BASELINE
from drivebench.core.recipe import Cell
from drivebench.page import caveats, lookup
from drivebench.page.blocks import Block, Note, Paragraph
from drivebench.page.names import Names
from drivebench.records.results import StudyResults

TITLE = "The finding"
ORDER = 0


def blocks(results: StudyResults) -> Iterator[Block]:
    yield from _nature(results)
    names, models = Names(results.run.study), lookup.ranked(results)
    if models.empty:
        yield _no_pick(results, names)
    else:
        yield _pick(results, names, models)
        yield _expectation(results, names, models.iloc[0])
        yield _certainty(results, names, models)
        yield from _flattery(results, names)
    yield from _leaks(results)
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
    models = results.leaderboard[results.leaderboard["classifier"] != BASELINE]
    tried = models[models["protocol"] == protocol]
    if tried.empty:
        return Note("Only the majority baseline ran, so there is no model to pick.")
    where = f" {names.under(protocol)}" * bool((models["status"] == "ok").any())
    text = (
        "None finished every fold, so there is nothing to recommend. All causes are under “What "
        f"did not finish”; the commonest is: {tried['cause'].mode()[0]}"
    )
    return Note(text, "error", f"No model succeeded{where}.")


def _pick(results: StudyResults, names: Names, models: pd.DataFrame) -> Paragraph:
    study, best = results.run.study, models.iloc[0]
    model = names.phrase(lookup.cell_of(best))
    floor = lookup.baseline(results, study.protocol)
    if floor is not None and round(floor[study.metric] - best[study.metric], 12) >= 0:
        text = f"Always naming the commonest class does as well as the best of them, {model}."
        return Paragraph(text, "Pick none of these models.")
    text = (
        f"It has the highest {names.metric} of {len(models):,} models"
        if len(models) > 1
        else "It is the only model with a score"
    )
    text += f", tested on {caveats.unseen(results, study.protocol)}."
    imbalanced = any(notice.code == "imbalance" for notice in results.run.info.warnings)
    if imbalanced and study.metric == "balanced_accuracy":
        text += (
            " The classes are imbalanced, so models are ranked by balanced accuracy, which weighs "
            "every class alike."
        )
    if best["folds_unconverged"]:
        text += (
            f" Its training stopped before converging in {best['folds_unconverged']} of "
            f"{words.counted(best['folds'], 'fold')}."
        )
    return Paragraph(text, f"Pick {model}.")


def _expectation(results: StudyResults, names: Names, best: pd.Series) -> Paragraph:
    study, info = results.run.study, results.run.info
    metric = study.metric

    def show(value: float) -> str:
        return words.score(value, metric)

    low, high = best[f"{metric}_low"], best[f"{metric}_high"]
    text = f"The 95% interval runs from {show(low)} to {show(high)}"
    folds = lookup.rows_of(results.metrics, lookup.cell_of(best))[metric]
    if best["pooled"] and metric != "accuracy":
        text += ". Some folds lack a class, so the score is that of all folds together"
    elif folds.nunique() > 1:
        text += (
            f", and the {len(folds):,} folds range from {show(folds.min())} to {show(folds.max())}"
        )
    if not best[f"{metric}_std"] > 1e-12 and not caveats.is_random(results, study.protocol):
        text += (
            f". With no spread over {words.counted(len(folds), 'fold')} to go by, that interval "
            "counts rows as independent, so it is too narrow"
        )
    text += "."
    if (floor := lookup.baseline(results, study.protocol)) is not None:
        text += f" Always naming the commonest class scores {show(floor[metric])}."
    if "blind_scores" in results.tables:
        blind = results.table("blind_scores").iloc[0]
        text += f" On {words.counted(blind['rows'], 'blind row')} it scored {show(blind[metric])}."
    if caveats.is_random(results, study.protocol) and (info.group or info.origin == "table"):
        text += " The test rows were drawn at random, so this does not hold for " + (
            "unseen recordings or machines: rank by the protocol “grouped” for that."
            if info.group
            else "other recordings or machines. If a column names them, pass it as --group."
        )
    where = caveats.unseen(results, study.protocol)
    return Paragraph(text, f"Expect about {show(best[metric])} {names.metric} on {where}.")


def _certainty(results: StudyResults, names: Names, models: pd.DataFrame) -> Paragraph:
    study, best, others = results.run.study, models.iloc[0], models.iloc[1:]
    if best["folds"] < 2:
        text = "A single split cannot tell a real lead from luck. Repeat it, or use folds."
        return Paragraph(text, "The ranking is untested.")
    floor = lookup.baseline(results, study.protocol)
    if floor is not None and floor["verdict"] != "worse":
        text = (
            "Allowing for the number of models tried, these folds do not show that it is better "
            "than naming the commonest class. More rows or more folds may tell."
        )
        return Paragraph(text, "It is not clearly ahead of the baseline.")
    if others.empty:
        return Paragraph("There is no other model to compare with.", "It beats the baseline.")

    verdicts = others["verdict"].value_counts()
    margin = words.margin(results.run.config.ranking.rope, study.metric)
    meanings = {
        "worse": "measurably worse",
        "equivalent": f"practically equivalent (within {margin})",
        "undecided": "too close to call with these folds",
    }
    parts = [
        f"{count:,} {'is' if count == 1 else 'are'} {meaning}"
        for verdict, meaning in meanings.items()
        if (count := verdicts.get(verdict, 0))
    ]
    text = f"Of the other {len(others):,} models, {words.listed(parts)}."
    if len(others) == 1:
        text = f"The other model is {meanings[others.iloc[0]['verdict']]}."
    rivals = others[others["classifier"] != best["classifier"]]
    if len(rivals):
        rival = rivals.iloc[0]
        text += (
            f" The next classifier, {names.phrase(lookup.cell_of(rival))}, scores "
            f"{words.score(rival[study.metric], study.metric)}; the probability that it is really "
            f"more than {margin} behind is {words.chance(rival['p_worse'])}."
        )
    if "undecided" in verdicts:
        return Paragraph(text, "Its lead is not certain.")
    return Paragraph(
        text, "Others do as well." if "equivalent" in verdicts else "Its lead is clear."
    )


def _flattery(results: StudyResults, names: Names) -> Iterator[Paragraph]:
    study = results.run.study
    scores = lookup.side_by_side(results, study.metric)
    if "shuffled" not in scores or caveats.is_random(results, study.protocol):
        return
    scores = scores[["shuffled", study.protocol]].dropna()
    if scores.empty:
        return
    drops = scores["shuffled"] - scores[study.protocol]
    if drops.max() < results.run.config.ranking.rope:
        margin = words.margin(results.run.config.ranking.rope, study.metric)
        text = f"No model loses as much as {margin} on {caveats.unseen(results, study.protocol)}."
        yield Paragraph(text, "Shuffled folds do not flatter here.")
        return

    def change(model: tuple[str, str, str]) -> tuple[str, ...]:
        before, after = (words.score(value, study.metric) for value in scores.loc[model])
        return names.phrase(Cell(study.protocol, *model)), before, after

    leader, worst = scores["shuffled"].idxmax(), drops.idxmax()
    model, before, after = change(leader)
    text = (
        f"In shuffled folds, {model} leads these models with {before}; on "
        f"{caveats.unseen(results, study.protocol)} it scores {after}."
    )
    if worst != leader:
        model, before, after = change(worst)
        text += f" The largest drop is that of {model}, from {before} to {after}."
    some = " some models" * bool(drops[leader] < results.run.config.ranking.rope)
    yield Paragraph(text, f"Shuffled folds flatter{some or ' the models'}.")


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
