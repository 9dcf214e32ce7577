"""Whether an ONNX model answers as the model does, and how fast."""

from dataclasses import dataclass
from statistics import median
from time import perf_counter

import numpy as np
import pandas as pd
from onnx import ModelProto
from sklearn.neighbors import KNeighborsClassifier

from drivebench.shipping.model import Model
from drivebench.shipping.onnx import runtime
from drivebench.shipping.onnx.pipeline import UNSEEN
from drivebench.shipping.onnx.session import session

ROWS, BATCH, TIMED_ROWS = 1000, 100, 25
ODD_CELLS = 0.02
TOLERANCE = 0.005
"""By how much a probability may differ."""


@dataclass(frozen=True)
class Checked:
    rows: int
    different: int
    """Rows with another label, or other probabilities."""
    tied: int
    """Those of them in which equally near neighbours make either answer right."""
    seconds: float
    """The median time for one row, on one thread."""


def check(converted: ModelProto, model: Model, X: pd.DataFrame) -> Checked:
    """On training rows, which a model may know by heart, and on new mixtures of their values."""
    known = X.sample(min(ROWS, len(X)), random_state=0)
    rows = pd.concat([known, mixed_rows(X)], ignore_index=True)
    running = session(converted.SerializeToString())
    positions, expected = model.decide(rows)
    batches = [rows.iloc[start : start + BATCH] for start in range(0, len(rows), BATCH)]
    outputs = [running.run(None, runtime.feed(model.card, batch)) for batch in batches]
    labels, *chances = map(np.concatenate, zip(*outputs, strict=True))
    same = labels == np.array(model.card.labels)[positions]
    if chances:
        same &= np.abs(chances[0] - expected).max(axis=1) <= TOLERANCE
    seconds = []
    for place in range(min(TIMED_ROWS, len(rows))):
        inputs, start = runtime.feed(model.card, rows.iloc[[place]]), perf_counter()
        running.run(None, inputs)
        seconds.append(perf_counter() - start)
    return Checked(len(rows), int((~same).sum()), _tied(model, rows[~same]), median(seconds))


def _tied(model: Model, rows: pd.DataFrame) -> int:
    search = model.pipeline[-1].estimator_
    if rows.empty or not isinstance(search, KNeighborsClassifier):
        return 0
    count = min(search.n_neighbors + 1, search.n_samples_fit_)
    distances, _ = search.kneighbors(model.pipeline[:-1].transform(rows), count)
    return int(np.isclose(distances[:, -1], distances[:, count - 2], rtol=1e-3, atol=0).sum())


def mixed_rows(X: pd.DataFrame) -> pd.DataFrame:
    """New mixtures of the training values, with some gaps and unknown categories."""
    random = np.random.default_rng(0)
    mixed = {}
    for name in X:
        values = X[name].sample(ROWS, replace=True, random_state=random).reset_index(drop=True)
        mixed[name] = values.mask(random.random(ROWS) < ODD_CELLS)
        if values.dtype.kind != "f":
            mixed[name] = mixed[name].mask(random.random(ROWS) < ODD_CELLS, UNSEEN)
    return pd.DataFrame(mixed)
