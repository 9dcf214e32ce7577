"""What the person who signs off needs beside the score: its weak spots, and when it is wrong."""

from collections.abc import Iterator

import pandas as pd

from drivebench.core import words
from drivebench.core.names import TUNED
from drivebench.core.recipe import Cell
from drivebench.models.needs import ROWS, lacking, scales_itself
from drivebench.records.results import StudyResults
from drivebench.report.by_group import ByGroup, levels
from drivebench.scoring import caveats, lookup
from drivebench.scoring.choice import FEWEST_UNITS
from drivebench.scoring.expectation import COST, Expectation, expectations
from drivebench.scoring.names import Names, capital

FEWEST_ROWS = 20
_RISKS = {
    "opposed-folds": "The folds work against the models, so weak ones score too low here.",
    "confounded": "How the data was recorded already tells the classes apart.",
    "duplicate-rows": "Some rows are copies, and a model may have been tested on what it had seen.",
    "class-in-one-group": "A class occurs in one {group} only, and could not be tested fairly.",
    "drift": "The data drifts over time, and the score may drift with it.",
}


def too_small(results: StudyResults, cell: Cell) -> str:
    """A sentence on the classes whose recall says little, if there are any."""
    classes = lookup.rows_of(results.table("per_class"), cell)
    unit = expectations(results, cell.protocol)[0].row["unit"]
    fewest = FEWEST_ROWS if unit == "row" else FEWEST_UNITS
    few = (classes["support"] < FEWEST_ROWS) | (classes["units"] < fewest)
    if not few.any():
        return ""
    if few.all():
        return "Every class has too few separate examples to be judged."
    names = words.listed(f"“{label}”" for label in classes.loc[few, "label"])
    return f"Too few separate examples to judge: class {names}."


def weakest_class(found: Expectation) -> str:
    classes = lookup.rows_of(found.results.table("per_class"), found.cell)
    worst = classes.loc[classes["recall"].idxmin()]
    text = f"“{worst['label']}”: {words.score(worst['recall'])} of its rows are recognised"
    if worst["recall"] == 1:
        text = "None: every row was recognised"
    elif pd.isna(found.row["withheld"]):
        low, high = map(words.score, worst[["recall_low", "recall_high"]])
        text += f" (likely {low} to {high})"
    if COST in found.row["metric"]:
        text += ", without the cost rule"
    return f"{text}. {too_small(found.results, found.cell)}".strip()


def certainty(results: StudyResults) -> str:
    """Whether other models may be as good as the pick."""
    others = results.ranked().iloc[1:]
    rivals = others[others["verdict"] != "worse"]
    if others.empty:
        return ""
    if rivals.empty:
        return "The lead is clear: every other model is measurably worse."
    who = f"{len(rivals):,} of the {len(others):,} other models"
    if len(rivals) == len(others):
        who = "every other model" if len(others) > 1 else "the other model"
    if (rivals["verdict"] == "leader").any():
        return f"It has no lead: {who} may be as good or better."
    if (rivals["verdict"] == "equivalent").all():
        return f"There is no single winner: {who} proved as good."
    return f"The lead is not certain: {who} may be as good."


def groups(found: Expectation) -> dict[str, str]:
    """The range of one new group, if groups were held out, and where each level misses most."""
    results, facts = found.results, {}
    names, metric = Names(results.run.study), results.run.study.metric
    for level in levels(results):
        counted = ByGroup(results, found.cell, level)
        scores = counted.scores()
        if level == names.groups.get(found.cell.protocol) and scores.nunique() > 1:
            low, high = (words.score(score, metric) for score in (scores.min(), scores.max()))
            which = " with several classes" if len(scores) < counted.rows["group"].nunique() else ""
            text = f"The {len(scores):,}{which} scored from {low} to {high} {names.metric}."
            if len(scores) >= FEWEST_UNITS:
                beyond = min(100, (len(scores) + 1) // 2)
                text += f" About 1 new one in {beyond} will fall outside that range."
            facts[f"A single new {level}"] = text
        facts[f"The {level} with most misses"] = counted.most_missed()
    return facts


def narrower(found: Expectation) -> str:
    row = found.row
    units = Names(found.results.run.study).units(row["protocol"], row["unit"])
    if pd.notna(row["withheld"]):
        short = row["units"] < FEWEST_UNITS
        return f"A range needs {FEWEST_UNITS} {units} at the very least." if short else ""
    more = int(float(f"{row['units_to_halve'] - row['units']:.2g}"))
    text = (
        f"It takes about {more:,} more {units}, beside these {row['units']:,}, to halve the range."
    )
    if row["unit"] == "row":
        return f"{text} Rows of the rarest class count most."
    if row["row_share"] == 1:  # as with no mistakes at all, which tell nothing either way
        return text
    gain = 1 - (1 - row["row_share"]) ** 0.5
    if gain < 0.1:
        return f"{text} More rows from the same {units} would hardly help."
    return f"{text} More rows from the same {units} would help too, by {gain:.0%} at most."


def risks(found: Expectation) -> Iterator[str]:
    results = found.results
    info, protocol = results.run.info, found.cell.protocol
    if caveats.is_random(results, protocol) and (info.group or info.recording):
        better = "grouped" if info.group else "by_recording"
        yield (
            "The test rows were drawn at random, so this does not hold for unseen recordings or "
            f"machines: rank by the protocol “{better}” for that."
        )
    elif caveats.is_random(results, protocol) and info.origin == "table":
        yield (
            "The test rows were drawn at random, so this does not hold for other recordings or "
            "machines. If a column names them, pass it as --group."
        )
    elif found.row["unit"] == "recording":
        yield (
            "The tested recordings may come from the same machines as the training ones. For a "
            "new machine, name the machines with --group."
        )
    yield from _unconverged(results, found)
    codes = {notice.code for notice in info.warnings}
    yield from (text.format(group=info.group) for code, text in _RISKS.items() if code in codes)
    yield "New data comes from other kinds of machine, sensor, load or fault than these."


def untested(found: Expectation) -> str:
    """The best model of a random protocol that the deciding protocol never ran."""
    results, study = found.results, found.results.run.study
    names = Names(study)
    if caveats.is_random(results, study.protocol):
        return ""
    tested = lookup.models(results, study.protocol)
    for protocol in (name for name in study.splits if caveats.is_random(results, name)):
        same = lookup.standing(results, found.cell._replace(protocol=protocol))
        own = lookup.rows_of(tested, found.cell).iloc[0] if same is None else same
        board = results.ranked(protocol).merge(tested[lookup.MODEL], "left", indicator="ran")
        better = board[(board["ran"] == "left_only") & (board[study.metric] > own[study.metric])]
        if len(better):
            best = better.loc[better[study.metric].idxmax()]
            return (
                f"{capital(names.phrase(lookup.cell_of(best)))} looks better, with "
                f"{words.score(best[study.metric], study.metric)} {names.under(protocol)}, but was "
                f"never tested on {caveats.unseen(results, study.protocol)}."
            )
    return ""


def _unconverged(results: StudyResults, found: Expectation) -> Iterator[str]:
    row = lookup.rows_of(results.leaderboard, found.cell).iloc[0]
    if not row["folds_unconverged"]:
        return
    recipe = results.run.study.cell_job(found.cell).recipe
    params = recipe.classifier.params
    unscaled = found.cell.scaler == "raw" and not (
        scales_itself(recipe) or lacking(recipe.needs, ROWS)
    )
    key = next((key for key in ("epochs", "max_epochs") if key in params), "max_iter")
    now = f" (now {params[key]})" if key in params else ""
    setting = f"hyperparameters.{found.cell.classifier.removesuffix(TUNED)}.{key}"
    scale = "scale the features (--scalers standard) or " if unscaled else ""
    yield (
        f"The pick's training stopped before converging in {row['folds_unconverged']} of "
        f"{words.counted(row['folds'], 'fold')}, so a fully trained model may score differently. "
        f"To let it finish, {scale}raise {setting}{now} in the config."
    )
