"""Fewer folds and fewer rows, which is what keeps an analysis affordable."""

import numpy as np
import pandas as pd

from drivebench.analyses.subject import Subject
from drivebench.compare.metrics import scores
from drivebench.evaluate.fit import Fitted
from drivebench.records.dataset import Dataset


def some_folds(subject: Subject, most: int) -> list[int]:
    """Spread evenly from the last fold to the first, as forward folds grow with their number."""
    count = len(subject.folds)
    return sorted(np.linspace(count - 1, 0, min(most, count)).round().astype(int).tolist())


def some_rows(data: Dataset, most: int, seed: int) -> Dataset:
    """Every class in proportion and with at least one row. A sample holds all smaller ones."""
    if len(data.y) <= most:
        return data
    order = np.random.default_rng(seed).permutation(len(data.y))
    y = data.y[order]
    depth = pd.Series(y).groupby(y).cumcount().to_numpy() / np.bincount(y)[y]
    return data.take(np.sort(order[np.argsort(depth, kind="stable")[: max(most, len(set(y)))]]))


def fit_on(subject: Subject, fold: int, train: Dataset) -> Fitted:
    """Given all of the fold's training rows, this is the very model that the leaderboard scored."""
    return subject.fit(fold, train if len(train.y) < len(subject.folds[fold].train) else None)


def score(subject: Subject, fitted: Fitted, test: Dataset) -> float:
    return scores(test.y, fitted.pipeline.predict(test.X))[subject.metric]
