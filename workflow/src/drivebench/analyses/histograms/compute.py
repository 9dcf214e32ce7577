"""Each class's histogram of the numeric features that tell the classes apart best."""

from collections.abc import Iterator
from itertools import islice

import numpy as np
import pandas as pd
from pydantic import PositiveInt

from drivebench.analyses.histograms.tube import tube_edges
from drivebench.analyses.subject import Subject
from drivebench.models.selectors.importance import rank
from drivebench.models.steps import RANKINGS
from drivebench.records.dataset import Dataset

MOST_CLASSES = 20
RANKED_ROWS = 3000
TWIN = 0.99
"""A feature is skipped if its rank correlation with a more important one is above this."""
NARROWEST = 0.005
"""The narrowest bin, as a share of the range of the middle 90% of the values."""


def histograms(
    subject: Subject, *, features: PositiveInt = 4, most_bins: PositiveInt = 30
) -> pd.DataFrame:
    """One row per feature, class and bin. Only the largest classes of a table with very many."""
    data, seed = subject.data, subject.recipe.seed
    codes = np.sort(np.argsort(-np.bincount(data.y), kind="stable")[:MOST_CLASSES])
    data = data.take(np.flatnonzero(np.isin(data.y, codes)))
    labels, tables = list(data.info.classes), []
    for name in islice(_by_importance(data, seed), features):
        column = data.X[name]
        middle = np.ptp(column.quantile([0.05, 0.95])) or column.max() - column.min()
        for code, values in column.dropna().groupby(data.y[column.notna()]):
            edges = tube_edges(values.to_numpy(), most_bins, NARROWEST * middle, seed)
            bins = {"low": edges[:-1], "high": edges[1:], "rows": np.histogram(values, edges)[0]}
            tables.append(pd.DataFrame({"feature": name, "label": labels[code], **bins}))
    return pd.concat(tables, ignore_index=True) if tables else pd.DataFrame()


def _by_importance(data: Dataset, seed: int) -> Iterator[str]:
    """As the `top<k>` selectors rank them, on a sample. Nothing is scored with this ranking."""
    numeric = [feature.name for feature in data.info.features if feature.kind == "numeric"]
    names = [name for name in numeric if data.X[name].nunique() > 1]
    if not names:
        return
    shuffled = pd.Series(data.y).sample(frac=1, random_state=seed)
    rows = shuffled.groupby(shuffled).head(RANKED_ROWS // shuffled.nunique()).index
    X = data.X[names].iloc[rows]
    ranks = X.rank()
    shown: list[pd.Series] = []
    for place in next(rank(X.to_numpy(), data.y[rows], None, seed, **RANKINGS["top"].defaults)):
        with np.errstate(all="ignore"):  # a column can be constant within the sample
            twins = [abs(ranks.iloc[:, place].corr(other, min_periods=3)) > TWIN for other in shown]
        if not any(twins):
            shown.append(ranks.iloc[:, place])
            yield names[place]
