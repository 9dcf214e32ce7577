"""The blind test: the one model that cross-validation chose, on rows that nothing has seen."""

import numpy as np
import pandas as pd

from drivebench.analyses.subject import Subject
from drivebench.evaluate.fit import fit


def predict_blind(subject: Subject) -> pd.DataFrame:
    blind = subject.blind
    assert blind
    labels = np.array(list(blind.info.classes), dtype=object)
    prediction = fit(subject.recipe, subject.data).pipeline.predict(blind.X)
    return pd.DataFrame(
        {"row": blind.X.index, "truth": labels[blind.y], "prediction": labels[prediction]}
    )
