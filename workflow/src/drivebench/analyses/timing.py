"""Figure 2: how long XGBoost trains on each feature set."""

from dataclasses import replace

import pandas as pd
from pydantic import PositiveInt

from drivebench.analyses.subject import Subject
from drivebench.models.classifiers import CLASSIFIERS


def training_time(subject: Subject, *, rounds: PositiveInt = 125) -> pd.DataFrame:
    """Times are the CPU seconds of one thread, so waiting for other jobs does not count.

    They are set beside published times of XGBoost, so the library trains, whatever the engine.
    """
    library = subject.recipe.classifier.model_copy(update={"path": CLASSIFIERS["xgboost"].path})
    subject = replace(subject, recipe=subject.recipe.model_copy(update={"classifier": library}))
    rows = []
    for fold in range(len(subject.folds)):
        fitted, test = subject.fit(fold, n_estimators=rounds), subject.test(fold)
        measured = fitted.outcome.model_dump(
            include={"n_features", "fit_seconds", "select_seconds"}
        )
        accuracy = (fitted.pipeline.predict(test.X) == test.y).mean()
        rows.append({"fold": fold, "rounds": rounds, **measured, "accuracy": accuracy})
    return pd.DataFrame(rows)
