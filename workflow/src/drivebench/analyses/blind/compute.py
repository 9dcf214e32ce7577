"""The blind test: the one model that cross-validation chose, on rows that nothing has seen."""

import numpy as np
import pandas as pd

from drivebench.analyses.subject import Subject
from drivebench.evaluate.fit import fit
from drivebench.models.pipeline import inputs


def blind(subject: Subject) -> pd.DataFrame:
    rows = subject.blind
    assert rows
    labels = np.array(list(rows.info.classes), dtype=object)
    prediction = fit(subject.recipe, subject.data).pipeline.predict(inputs(subject.recipe, rows))
    return pd.DataFrame(
        {"row": rows.X.index, "truth": labels[rows.y], "prediction": labels[prediction]}
    )
