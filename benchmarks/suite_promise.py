"""Whether the promised score, its range and the verdicts hold on groups that a study never saw.

Each trial hides a quarter of a table's groups, and runs a study on the rest (see hidden_groups.py).
A round of trials hides every group once. Its picks are scored on all the hidden rows together.
"""

import argparse
from pathlib import Path

import numpy as np
import pandas as pd

import hidden_groups
from drivebench.records.folds import Fold
from drivebench.scoring.best_of_many import expect, shortlist
from drivebench.scoring.choice import FEWEST_UNITS
from drivebench.scoring.evidence import Evidence, weigh
from drivebench.scoring.measures import MEASURES, confusion
from drivebench.scoring.tally import Units
from drivebench.scoring.verdicts import against_leader
from drivebench.training.units import are_opposed
from hidden_groups import MODELS, Trial

TABLES = ["paderborn", "ottawa", "wells", "skab", "drive", "pump_sound", "hydraulic"]
MEASURE, ROPE, PARTS = MEASURES["balanced_accuracy"], 0.01, 4
STUDIES = {"with auto": np.arange(len(MODELS) + 1), "without": np.arange(1, len(MODELS) + 1)}


def evidence(trial: Trial, named: np.ndarray) -> tuple[Evidence, np.ndarray]:
    """Of the visible rows, in order of score, and that order."""
    seen = trial.fold >= 0
    y, rows = trial.y[seen], np.arange(seen.sum())
    units = Units(pd.factorize(trial.group[seen])[0], y, trial.y.max() + 1)
    models = weigh(units.tally(rows, y, named[:, seen], np.ones(len(y))), MEASURE)
    order = np.argsort(-models.score, kind="stable")
    return models.take(order), order


def called_worse(trial: Trial, named: np.ndarray) -> np.ndarray:
    return against_leader(evidence(trial, named)[0], ROPE).verdict == "worse"


def judge(trial: Trial, entered: np.ndarray, classes: int) -> dict:
    models, order = evidence(trial, trial.named[entered])
    listed, hidden = shortlist(models, entered[order] == 0, ROPE), trial.fold < 0
    pick, fold = entered[order[listed[0]]], trial.fold[~hidden]
    folds = [Fold(np.flatnonzero(fold != k), np.flatnonzero(fold == k)) for k in np.unique(fold)]
    promise = expect(models.take(listed), MEASURE, are_opposed(trial.y[~hidden], folds))
    counts = confusion(trial.y[hidden], trial.named[pick, hidden], classes).astype(float)
    # The range is for the average of many groups. A few hidden ones scatter around that average.
    fewer = len(set(trial.group[~hidden])) / len(set(trial.group[hidden]))
    scatter = 1.96 * np.sqrt(fewer * (models.influence[listed[0]] ** 2).sum())
    miss = MEASURE.score(counts) - promise.score
    reach = abs((promise.high if miss > 0 else promise.low) - promise.score)
    has_range = models.influence.shape[1] >= FEWEST_UNITS
    # Dealing each group's answers to the models at random makes them all equal.
    dealt = np.random.default_rng(0).random((len(entered), trial.group.max() + 1)).argsort(axis=0)
    swapped = np.take_along_axis(trial.named[entered], dealt[:, trial.group], axis=0)
    return {
        "counts": counts,
        "own score": models.score[listed[0]],
        "promise": promise.score,
        "holds": float(abs(miss) <= np.hypot(reach, scatter)) if has_range else np.nan,
        "holds as it is": float(abs(miss) <= reach) if has_range else np.nan,
        "auto picked": pick == 0,
        "called worse": called_worse(trial, trial.named[entered]).mean(),
        "any twin worse": called_worse(trial, trial.named[len(MODELS) + 1 :]).any(),
        "any swapped worse": called_worse(trial, swapped).any(),
    }


def main(data: Path, arguments: list[str]) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--first", type=int, default=6, help="rounds 0 to 5 shaped the method")
    parser.add_argument("--tables", nargs="+", default=TABLES)
    parser.add_argument("--keep", type=Path, help="a folder that stores the trials' predictions")
    options, rows = parser.parse_args(arguments), []
    for name in options.tables:
        table = pd.read_csv(data / "suite" / f"{name}.csv.xz")
        parts = min(PARTS, groups := table["group"].nunique())
        rounds = options.rounds if groups > parts else 1
        for number in range(options.first * parts, (options.first + rounds) * parts):
            trial = _trial(
                table, number, parts, options.keep and options.keep / f"{name}-{number}.npz"
            )
            for study, entered in STUDIES.items():
                judged = judge(trial, entered, table["label"].nunique())
                rows.append({"study": study, "table": name, "round": number // parts} | judged)
    trials = pd.DataFrame(rows)
    rounds = trials.groupby(["study", "table", "round"])["counts"]
    hidden = rounds.transform(lambda counts: MEASURE.score(sum(counts))).astype(float)
    trials = trials.assign(hidden=hidden, error=trials["promise"] - hidden)
    for study, own in trials.drop(columns=["counts", "round"]).groupby("study"):
        means = own.drop(columns="study").groupby("table", sort=False).mean()
        means.loc["mean of tables"] = means.mean()
        means.loc[f"mean of {len(own)} trials"] = own.mean(numeric_only=True)
        print(f"\n{study}", means.to_string(float_format="{:.3f}".format), sep="\n")


def _trial(table: pd.DataFrame, number: int, parts: int, file: Path | None) -> Trial:
    if file and file.exists():
        return Trial(**np.load(file))
    trial = hidden_groups.trial(table, number, parts)
    if file:
        file.parent.mkdir(parents=True, exist_ok=True)
        np.savez_compressed(file, **trial._asdict())
    return trial
