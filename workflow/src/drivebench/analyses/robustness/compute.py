"""How much of its score a model keeps on noisy features, and after learning wrong labels."""

from dataclasses import replace
from typing import Annotated

import numpy as np
import pandas as pd
from pydantic import Field, PositiveFloat, PositiveInt
from scipy import stats

from drivebench.analyses.subject import Subject
from drivebench.records.dataset import Dataset

Share = Annotated[float, Field(gt=0, lt=1)]


def robustness(
    subject: Subject,
    *,
    noise: tuple[PositiveFloat, ...] = (0.05, 0.1, 0.25, 0.5, 1.0),
    wrong_labels: tuple[Share, ...] = (0.1, 0.2),
    folds: PositiveInt = 5,
    train_rows: PositiveInt = 4000,
    test_rows: PositiveInt = 2000,
) -> pd.DataFrame:
    """Level 0 of each kind is the same model on the same rows, undisturbed.

    Every classifier meets the same noise and the same wrong labels.
    """
    rows, seed = [], subject.recipe.seed
    numeric = any(feature.kind == "numeric" for feature in subject.data.info.features)
    for fold, train, test in subject.samples(folds, train_rows, test_rows):
        clean = subject.fit_on(fold, train)
        trials = [
            ("noise", level, clean, with_noise(test, train, level, seed + fold))
            for level in (sorted({0, *noise}) if numeric and noise else [])
        ]
        for share in sorted({0, *wrong_labels}) if wrong_labels else []:
            misled = subject.fit(fold, mislabelled(train, share, seed + fold)) if share else clean
            trials.append(("wrong_labels", share, misled, test))
        for kind, level, fitted, tested in trials:
            outcome = subject.counts(fitted, tested), fitted.outcome.converged
            rows.append((fold, kind, float(level), len(train.y), *outcome))
    table = pd.DataFrame(rows, columns=["fold", "kind", "level", "n_train", "score", "converged"])
    return subject.scored(table, "kind", "level")


def with_noise(test: Dataset, train: Dataset, level: float, seed: int) -> Dataset:
    """Gaussian noise on each numeric column, `level` times as wide as its training values.

    Their width is the interquartile range in units of a normal distribution's, so that a few
    outliers do not set it. A column that is mostly one value takes its standard deviation.
    """
    names = [feature.name for feature in test.info.features if feature.kind == "numeric"]
    seen = train.X[names]
    width = (seen.quantile(0.75) - seen.quantile(0.25)) / (2 * stats.norm.ppf(0.75))
    width = width.where(width > 0, seen.std()).fillna(0).to_numpy()
    X = test.X.copy()
    X[names] += level * width * np.random.default_rng(seed).normal(size=(len(X), len(names)))
    return replace(test, X=X)


def mislabelled(train: Dataset, share: float, seed: int) -> Dataset:
    """That share of the rows, each given one of the other classes at random."""
    random = np.random.default_rng(seed)
    present, codes = np.unique(train.y, return_inverse=True)
    chosen = random.permutation(len(codes))[: round(share * len(codes))]
    codes[chosen] += random.integers(1, max(2, len(present)), len(chosen))
    return replace(train, y=present[codes % len(present)])
