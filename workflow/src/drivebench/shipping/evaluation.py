"""Scoring exported models on new labelled data, beside what they promised."""

from collections.abc import Collection, Sequence
from os import PathLike
from typing import Any

import numpy as np
import pandas as pd

from drivebench.core.errors import InputError
from drivebench.core.words import listed, quoted
from drivebench.scoring.decisions import cost_measure
from drivebench.scoring.detection import share_interval
from drivebench.scoring.evidence import Evidence, weigh
from drivebench.scoring.measures import MEASURES, Measure
from drivebench.scoring.tally import Units
from drivebench.scoring.verdicts import against_leader
from drivebench.shipping.card import Card
from drivebench.shipping.model import Model, load_model
from drivebench.shipping.samples import Data, File
from drivebench.shipping.trial import ENDS, FALSE_ALARMS, Promise, trial_of
from drivebench.sources.tables.labels import canonical

ROPE = 0.01
"""Scores that differ by less are equally good."""
FEWEST_GROUPS = 3
"""With fewer, the intervals describe these machines, and rest on their rows or recordings."""
STRETCHES = 20
"""Without groups, so many parts of the data show whether false alarms come in bursts."""


def evaluate(
    models: File | Sequence[File],
    data: Data,
    label: str | None = None,
    *,
    trust: Collection[str] = (),
    **options: Any,
) -> pd.DataFrame:
    """A row for each model file, with its scores on `data`. See docs/gateway.md.

    `options` are `group`, and those of `Model.predict` that say what the input is.
    """
    names = list(map(str, [models] if isinstance(models, str | PathLike) else models))
    if not (loaded := [load_model(name, trust) for name in names]):
        raise InputError("Name at least one model.")
    if len({model.answers_with for model in loaded}) > 1:
        raise InputError("A detector names no faults, so it cannot be compared with a classifier.")
    first, group = loaded[0].card, options.pop("group", None)
    trials = [
        trial_of(model, name, data, first, _own(options, model, loaded))
        for model, name in zip(loaded, names, strict=True)
    ]
    found = [trial.answered(label, group) for trial in trials]
    answers, drifts = zip(*found, strict=True)
    lines, known = answers[0], canonical(pd.Series(first.labels))
    if not lines["truth"].isin(known).any():
        raise InputError(f"No sample has a label of {names[0]}: {listed(map(quoted, known))}.")
    words = [lines["truth"], *(each["prediction"] for each in answers)]
    classes = pd.Index(pd.concat([known, *words]).dropna().unique())
    # A withheld answer is a class of its own, and so never right.
    truth, *named = (classes.get_indexer(each) % (len(classes) + 1) for each in words)

    by_group = lines["group"].nunique() >= FEWEST_GROUPS and lines["group"].notna().all()
    rows = np.arange(len(lines))
    units = Units(pd.factorize(lines["group"])[0] if by_group else rows, truth, len(classes) + 1)
    tally = units.tally(rows, truth, np.array(named), np.ones(len(rows)))
    deciding = _deciding(first, len(classes))
    measures = [MEASURES["accuracy"], MEASURES["balanced_accuracy"], deciding]
    evidence = {measure.name: weigh(tally, measure, inflation=1) for measure in measures}

    table = pd.DataFrame({"model": names, "unit": lines["unit"].iloc[0], "samples": len(lines)})
    table["groups"] = tally.units if by_group else 0
    for measure in measures:
        weighed = evidence[measure.name]
        # Adding 0 turns a cost of -0.0 into 0.0.
        score, *ends = measure.sign * np.array([weighed.score, weighed.low, weighed.high]) + 0.0
        table[measure.name] = score
        table[f"{measure.name}_low"], table[f"{measure.name}_high"] = np.sort(ends, axis=0)
    table["withheld_share"] = [each["prediction"].isna().mean() for each in answers]
    has_faults = has_healthy = True
    if first.healthy is not None:
        healthy = first.labels.index(first.healthy)
        has_faults, has_healthy = any(truth != healthy), any(truth == healthy)
        table["missed_share"] = pd.DataFrame(np.equal(named, healthy).T)[truth != healthy].mean()
        stretches = pd.Series(lines["group"].array if by_group else rows * STRETCHES // len(rows))
        table[[FALSE_ALARMS + end for end in ENDS]] = [
            _false_alarms(each, known[healthy], stretches) for each in answers
        ]
    promises = [trial.promise(deciding, lines["unit"].iloc[0]) for trial in trials]
    kept = [
        _kept(promise, table.iloc[n], has_faults, has_healthy) for n, promise in enumerate(promises)
    ]
    table = table.assign(metric=deciding.name).join(pd.DataFrame(kept))
    if len(names) == 1:
        verdicts = [_verdict_alone(table.iloc[0], has_faults)]
    elif has_faults:
        verdicts = _verdicts(evidence[deciding.name], ROPE * deciding.unit)
    else:  # a model that never alarms would win
        verdicts = ["undecided"] * len(names)
    return table.assign(verdict=verdicts, drifted=drifts)


def _false_alarms(lines: pd.DataFrame, healthy: str, stretches: pd.Series) -> list[float]:
    """The share and its interval. A healthy answer that was withheld in doubt is no alarm."""
    fine = lines.reset_index(drop=True).query("judged and truth == @healthy")
    if fine.empty:
        return [np.nan] * len(ENDS)
    alarms = fine["prediction"].notna() & (fine["prediction"] != healthy)
    return [alarms.mean(), *share_interval(alarms, stretches)]


def _own(options: dict[str, Any], model: Model, models: list[Model]) -> dict[str, Any]:
    """A healthy reference is not for the rivals of the classifier that needs it."""
    if model.takes_reference or not any(each.takes_reference for each in models):
        return options
    return options | {"reference": None, "machine": None}


def _deciding(card: Card, classes: int) -> Measure:
    """With costs, a withheld answer is the cheapest mistake, and a new label the dearest fault."""
    if not card.rule:
        return MEASURES.get(card.metric, MEASURES["balanced_accuracy"])
    costs = np.array(card.rule.costs)
    cheapest = np.where(np.eye(len(costs)), np.inf, costs).min(axis=1)
    more = classes + 1 - len(costs)
    wider = np.hstack([costs, np.tile(cheapest[:, None], more)])
    return cost_measure(np.vstack([wider, np.tile(wider.max(axis=0), (more, 1))]).tolist())


def _kept(promise: Promise, row: pd.Series, has_faults: bool, has_healthy: bool) -> dict[str, Any]:
    """It is broken if the whole interval is worse than the worse end of the promised one."""
    name, sign, ends = promise.metric, promise.sign, np.array(promise[2:], dtype=float)
    least = np.fmin.reduce(sign * ends)
    state = "kept" if has_healthy and sign * row[name] >= least else "undecided"
    if max(sign * row[f"{name}_low"], sign * row[f"{name}_high"]) < least:
        state = "broken"
    if not has_faults and name != FALSE_ALARMS:  # it was about all classes
        state = "undecided"
    promised = {f"promised{end}": value for end, value in zip(ENDS, ends, strict=True)}
    return {"promised_metric": name, **promised, "promise": state}


def _verdict_alone(row: pd.Series, has_faults: bool) -> str:
    """A promise of few false alarms can be kept by never alarming."""
    verdict = {"kept": "keep", "broken": "replace"}.get(row["promise"], "undecided")
    may_be_blind = has_faults and row["balanced_accuracy_low"] <= 0.5
    if verdict == "keep" and row["promised_metric"] == FALSE_ALARMS and may_be_blind:
        return "undecided"
    return verdict


def _verdicts(evidence: Evidence, rope: float) -> list[str]:
    """What each model shows about the first one. The first has the conclusion from them all."""
    count, verdicts = len(evidence.score), []
    for other in range(1, count):
        is_ahead = evidence.score[other] > evidence.score[0]
        tests = against_leader(evidence.take([other, 0] if is_ahead else [0, other]), rope)
        (verdict,) = tests._replace(p_holm=tests.p_holm * (count - 1)).verdict
        if verdict == "worse" and is_ahead:
            verdicts.append("replace")
        else:
            verdicts.append("undecided" if verdict == "undecided" else "keep")
    return [min(verdicts, key=["replace", "undecided", "keep"].index), *verdicts]
