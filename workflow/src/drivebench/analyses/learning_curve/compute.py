"""How a model's score and its times grow with the number of training rows."""

from typing import Annotated, Any

import pandas as pd
from pydantic import Field, PositiveInt

from drivebench.analyses.subject import Subject, some_rows
from drivebench.models.fast.support import working_time
from drivebench.records.dataset import Dataset
from drivebench.scoring.measures import fold_counts

Share = Annotated[float, Field(gt=0, lt=1)]
_COLUMNS = ["fold", "share", "n_train", "n_test", "status", "cause", "score"]
_MEASURED = ["converged", "fit_seconds", "predict_seconds"]


def learning_curve(
    subject: Subject,
    *,
    shares: tuple[Share, ...] = (0.01, 0.03, 0.1, 0.3),
    folds: PositiveInt = 5,
    test_rows: PositiveInt = 2000,
) -> pd.DataFrame:
    """The last point, with all training rows, is the cell's own cross-validation.

    Rows are drawn from all training groups: the curve shows what more rows bring, not more groups.
    A share is skipped if it leaves some fold fewer than two rows for each class.
    """
    rows, seed = [], subject.recipe.seed
    chosen, whole = subject.some_folds(folds), fold_counts(subject.result)
    fewest = min(len(subject.folds[fold].train) for fold in chosen)
    usable = [s for s in sorted(set(shares)) if s * fewest >= 2 * len(subject.data.info.classes)]
    for fold in chosen:
        train, test = subject.train(fold), subject.test(fold)
        tested = some_rows(test, test_rows, seed)
        for share in usable:
            part = some_rows(train, round(share * len(train.y)), seed)
            sizes = {"share": share, "n_train": len(part.y), "n_test": len(tested.y)}
            rows.append({"fold": fold, **sizes, **_point(subject, fold, part, tested)})
        sizes = {"share": 1.0, "n_train": len(train.y), "n_test": len(test.y)}
        known = subject.result.folds[fold].model_dump()
        rows.append({"fold": fold, **sizes, **known, "score": whole[fold]})
    table = subject.scored(pd.DataFrame(rows, columns=_COLUMNS + _MEASURED), "share")
    return table.astype({"cause": "str", "converged": "boolean"})


def _point(subject: Subject, fold: int, train: Dataset, test: Dataset) -> dict[str, Any]:
    try:
        fitted = subject.fit(fold, train)
        start = working_time()
        value = subject.counts(fitted, test)
    except ValueError as refusal:  # such as kNN with fewer rows than neighbours
        return {"status": "failed", "cause": " ".join(str(refusal).split())}
    return fitted.outcome.model_dump() | {"score": value, "predict_seconds": working_time() - start}
