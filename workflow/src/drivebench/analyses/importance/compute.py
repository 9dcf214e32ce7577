"""Which features a model relies on for rows that it has not seen."""

from dataclasses import replace

import numpy as np
import pandas as pd
from pydantic import PositiveInt
from sklearn.inspection import permutation_importance
from sklearn.pipeline import Pipeline

from drivebench.analyses.columns import model_columns
from drivebench.analyses.subject import Subject, some_rows
from drivebench.models.pipeline import predict
from drivebench.records.dataset import Dataset
from drivebench.scoring.measures import MEASURES, confusion, fold_counts, is_pooled
from drivebench.training.fit import Fitted


def importance(
    subject: Subject,
    *,
    repeats: PositiveInt = 2,
    folds: PositiveInt = 5,
    train_rows: PositiveInt = 4000,
    test_rows: PositiveInt = 1000,
) -> pd.DataFrame:
    """Per fold and feature: the score lost when its test values are shuffled, and its twin.

    A feature's `twin` is the one most correlated with it, which can stand in for it.
    """
    known = fold_counts(subject.result, len(subject.data.info.classes))
    score = MEASURES[subject.metric].score
    pooled = is_pooled(known) and subject.metric != "accuracy"

    def scorer(pipeline: Pipeline, X: pd.DataFrame, y: np.ndarray) -> float:
        """Where the leaderboard pools the folds, the loss is this fold's part in the pooled one."""
        predicted = predict(pipeline, replace(test, X=X))
        own = confusion(y, predicted, known.shape[1]) * known[fold].sum() / len(y)
        return float(
            len(known) * score(known.sum(axis=0) - known[fold] + own) if pooled else score(own)
        )

    tables, seed = [], subject.recipe.seed
    for fold, train, test in subject.samples(folds, train_rows, test_rows):
        fitted = subject.fit_on(fold, train)
        drops = permutation_importance(
            fitted.pipeline, test.X, test.y, scoring=scorer, n_repeats=repeats, random_state=seed
        )
        columns = {"fold": fold, "feature": test.X.columns, "n_train": len(train.y)}
        measured = {"permutation": drops.importances_mean, "impurity": _impurity(fitted, train)}
        tables.append(pd.DataFrame(columns | measured))
    twins = _twins(some_rows(subject.data, 2000, seed))
    return pd.concat(tables, ignore_index=True).join(twins, on="feature")


def _impurity(fitted: Fitted, train: Dataset) -> np.ndarray | float:
    """The trees' own importance by column of the table. NaN if components replace the columns."""
    own = getattr(fitted.estimator, "feature_importances_", None)
    if own is None:
        return np.nan
    columns = model_columns(fitted.pipeline, train.X, train.info.features)
    sources = train.X.columns.get_indexer([column.feature for column in columns])
    return np.bincount(sources, own, train.X.shape[1]) if (sources >= 0).all() else np.nan


def _twins(data: Dataset) -> pd.DataFrame:
    """By rank correlation, among the numeric features."""
    ranks = data.X.select_dtypes("number").rank()
    ranks = ranks.loc[:, ranks.std() > 0]
    if ranks.shape[1] < 2:
        return pd.DataFrame({"twin": pd.Series(dtype="str"), "correlation": pd.Series(dtype=float)})
    correlation = np.abs(np.corrcoef(ranks.fillna(ranks.mean()), rowvar=False))
    np.fill_diagonal(correlation, -1)
    twin = ranks.columns[correlation.argmax(axis=1)]
    return pd.DataFrame({"twin": twin, "correlation": correlation.max(axis=1)}, ranks.columns)
