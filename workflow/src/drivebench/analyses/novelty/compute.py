"""Each class is left out of training in turn, and then looked for among the held-out rows."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from pydantic import PositiveInt
from sklearn.metrics import roc_auc_score

from drivebench.analyses.subject import Subject
from drivebench.decide.novelty import Detector, threshold

COLUMNS = ["label", "unit", "samples", "auroc", "detected", "false_share"]


def novelty(
    subject: Subject, *, folds: PositiveInt = 5, most_classes: PositiveInt = 30
) -> pd.DataFrame:
    """A row for each class left out, and another for whole recordings if there are any."""
    data, rows = subject.data, []
    largest = np.argsort(-np.bincount(data.y), kind="stable")[:most_classes]
    for left_out in np.sort(largest) if data.info.features else ():
        if not (parts := list(_scored(subject, left_out, subject.some_folds(folds)))):
            continue
        lines = _flagged(pd.concat(parts, ignore_index=True))
        units = {"row": lines}
        if data.recordings is not None:
            named = lines.assign(recording=data.recordings[lines["at"]])
            whole = named.groupby(["recording", "new"], as_index=False).median()
            units["recording"] = whole.assign(unfamiliar=whole["unfamiliar"].floordiv(1))
        label = list(data.info.classes)[left_out]
        for unit, own in units.items():
            if own["new"].nunique() == 2:
                flagged = own.groupby("new")["unfamiliar"].mean()
                auroc = roc_auc_score(own["new"], own["score"])
                rows.append((label, unit, own["new"].sum(), auroc, flagged[True], flagged[False]))
    return pd.DataFrame(rows, columns=COLUMNS)


def _scored(subject: Subject, left_out: int, folds: list[int]) -> Iterator[pd.DataFrame]:
    X, y = subject.data.X, subject.data.y
    for number in folds:
        train, test = subject.folds[number]
        if len(known := train[y[train] != left_out]) > 1:
            score = Detector.fit(X.iloc[known], y[known]).score(X.iloc[test])
            yield pd.DataFrame(
                {"fold": number, "at": test, "new": y[test] == left_out, "score": score}
            )


def _flagged(lines: pd.DataFrame) -> pd.DataFrame:
    """Each fold's threshold comes from the known rows of the others. A single fold has none."""
    lines = lines.assign(unfamiliar=np.nan)
    for _, own in lines.groupby("fold"):
        if len(known := lines.loc[~lines["new"] & ~lines["at"].isin(own["at"]), "score"]):
            lines.loc[own.index, "unfamiliar"] = 1.0 * (own["score"] > threshold(known.to_numpy()))
    return lines
