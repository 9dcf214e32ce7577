"""How often equally good models are called different, and how often an interval is right.

Each model is the same learner on features of its own. All features are drawn alike, so the models
are equal by symmetry, and whatever separates them in one dataset is chance.
"""

import argparse
from collections.abc import Callable

import numpy as np
import pandas as pd
from scipy import stats
from sklearn import model_selection as splitters

from drivebench.compare.folds import ALPHA, compare, holm, interval, verdict

ROWS, GROUPS, FEATURES, MODELS, ROPE = 180, 12, 3, 15, 0.01
LABELS = np.arange(ROWS) % 2
GROUP = np.arange(ROWS) * GROUPS // ROWS
Folds = list[tuple[np.ndarray, np.ndarray]]


def draw(protocol: str, random: np.random.Generator) -> tuple[np.ndarray, Folds]:
    """Values by model, row and feature, with the dependence that the protocol is meant for."""
    X = random.normal(size=(MODELS, ROWS, FEATURES)) + 0.8 * LABELS[:, None]
    offsets = random.normal(size=(MODELS, GROUPS, 2, FEATURES))
    splitter: splitters.BaseCrossValidator
    if protocol == "grouped":
        X += 0.5 * offsets[:, GROUP, LABELS]
        splitter = splitters.PredefinedSplit(GROUP % 5)
    elif protocol == "forward":
        X += 0.2 * offsets.cumsum(axis=1)[:, GROUP, LABELS]
        splitter = splitters.TimeSeriesSplit(5)
    else:
        repeats = 5 if protocol == "shuffled, 5 repeats" else 1
        seed = int(random.integers(2**31))
        splitter = splitters.RepeatedStratifiedKFold(n_repeats=repeats, random_state=seed)
    return X, list(splitter.split(LABELS, LABELS))


def nearest(X: np.ndarray, examples: np.ndarray) -> np.ndarray:
    distances = (examples**2).sum(axis=2)[:, None] - 2 * X @ examples.transpose(0, 2, 1)
    return distances.argmin(axis=2)


def centroid(X: np.ndarray, train: np.ndarray, test: np.ndarray) -> np.ndarray:
    centres = [X[:, train[LABELS[train] == label]].mean(axis=1) for label in (0, 1)]
    return nearest(X[:, test], np.stack(centres, axis=1))


def neighbour(X: np.ndarray, train: np.ndarray, test: np.ndarray) -> np.ndarray:
    return LABELS[train][nearest(X[:, test], X[:, train])]


def verdicts(scores: np.ndarray, ratio: float, rows: int) -> list[str]:
    """As on the leaderboard: each model against whichever came out best."""
    leader, *others = scores[np.argsort(-scores.mean(axis=1))]
    tests = [compare(other, leader, ratio, ROPE, rows) for other in others]
    adjusted = holm(np.array([test.p_value for test in tests]))
    return [verdict(p, test.p_equivalent) for p, test in zip(adjusted, tests, strict=True)]


def simulate(protocol: str, learner: Callable[..., np.ndarray], trials: int) -> pd.Series:
    random, alarms, means, intervals = np.random.default_rng(0), [], [], []
    for _ in range(trials):
        X, folds = draw(protocol, random)
        scores = np.array([(learner(X, *fold) == LABELS[fold[1]]).mean(axis=1) for fold in folds]).T
        trained, tested = np.sum([[len(part) for part in fold] for fold in folds], axis=0)
        ratio, rows = tested / trained, min(tested, ROWS)
        alarms.append(
            {
                "plain t, 2 models": stats.ttest_rel(*scores[:2]).pvalue < ALPHA,
                "2 models": "worse" in verdicts(scores[:2], ratio, rows),
                f"any of {MODELS}": "worse" in verdicts(scores, ratio, rows),
            }
        )
        means.append(scores.mean(axis=1))
        intervals.append([interval(scores[m], ratio, rows) for m in (0, means[-1].argmax())])
    low, high = np.transpose(intervals)
    covered = ((low <= np.mean(means)) & (np.mean(means) <= high)).mean(axis=1)
    coverage = pd.Series(covered, ["interval holds", f"for the best of {MODELS}"])
    return pd.concat([pd.DataFrame(alarms).mean(), coverage])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=1000, help="datasets for each line")
    trials = parser.parse_args().trials
    lines = {
        (protocol, name): simulate(protocol, learner, trials)
        for protocol in ("shuffled", "shuffled, 5 repeats", "grouped", "forward")
        for name, learner in {"nearest centroid": centroid, "1-NN": neighbour}.items()
    }
    print(pd.DataFrame(lines).T.to_string(float_format="{:.1%}".format))


if __name__ == "__main__":
    main()
