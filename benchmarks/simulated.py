"""Simulated studies: out-of-fold predictions of 15 models, and the score that each truly has.

Each model is the same learner on features of its own. All features are drawn alike, so the models
are equal by symmetry, and whatever separates them in one dataset is chance.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

MODELS, FEATURES, FOLDS, FRESH = 15, 3, 5, 1000
Folds = list[tuple[np.ndarray, np.ndarray]]
Learner = Callable[[np.ndarray, np.ndarray, np.ndarray], np.ndarray]


class Design(NamedTuple):
    protocol: str
    rows: int = 180
    repeats: int = 1
    groups: int = 0
    """Groups or periods, each with an offset for each class and a difficulty of its own."""
    one_class: bool = False
    drift: float = 0
    """The step of a random walk that the classes take from one period to the next."""
    rare: bool = False
    """Whether only 5 to 20 rows are faulty."""
    unequal: bool = False
    """Whether the models' features carry from half of the signal to one and a half times it."""


class Study(NamedTuple):
    X: np.ndarray
    """By model, row and feature."""
    y: np.ndarray
    group: np.ndarray
    folds: Folds
    place: np.ndarray
    """Where the drift has taken each class when the data ends."""


def centroid(X: np.ndarray, y: np.ndarray, new: np.ndarray) -> np.ndarray:
    """Linear discriminant analysis with a known spread: a stable learner."""
    sizes = np.bincount(y, minlength=2) + 1e-9
    centres = (np.eye(2)[y] / sizes).T.astype(X.dtype) @ X
    return _closeness(new, centres, np.log(sizes)).argmax(axis=2)


def neighbour(X: np.ndarray, y: np.ndarray, new: np.ndarray) -> np.ndarray:
    """1-NN: an unstable learner."""
    return y[_closeness(new, X, 0).argmax(axis=2)]


def _closeness(new: np.ndarray, examples: np.ndarray, bonus: np.ndarray | float) -> np.ndarray:
    own = (bonus - (examples**2).sum(axis=2) / 2).astype(new.dtype)
    products = new @ np.ascontiguousarray(examples.transpose(0, 2, 1))
    products += own[:, None]
    return products


def draw(design: Design, signal: float, random: np.random.Generator) -> Study:
    row, groups = np.arange(design.rows), max(1, design.groups)
    group = row * groups // design.rows
    y = group % 2 if design.one_class else row % 2
    if design.rare:
        y = (random.permutation(row) < random.integers(5, 21)).astype(int)
    walk = design.drift * random.normal(size=(MODELS, groups + 1, 2, FEATURES)).cumsum(axis=1)
    X = _values(design, _signals(design, signal), y, group, random) + walk[:, group, y] * bool(
        signal
    )
    folds = _folds(design, y, group, random)
    return Study(X.astype(np.float32), y, group, folds, walk[:, -1] * bool(signal))


def _signals(design: Design, signal: float) -> np.ndarray:
    return signal * (1 + design.unequal * np.linspace(-0.5, 0.5, MODELS))[:, None, None]


def _values(
    design: Design,
    signal: np.ndarray,
    y: np.ndarray,
    group: np.ndarray,
    random: np.random.Generator,
) -> np.ndarray:
    models = len(signal)
    X = random.standard_normal((models, len(y), FEATURES), np.float32)
    if not design.groups or not signal.any():
        return X + signal * y[:, None]
    offsets = 0.5 * random.normal(size=(models, group.max() + 1, 2, FEATURES))
    ease = random.uniform(0.2, 1.8, group.max() + 1)
    return X + offsets[:, group, y] + signal * (ease[group] * (y - 0.5))[:, None]


def _folds(design: Design, y: np.ndarray, group: np.ndarray, random: np.random.Generator) -> Folds:
    row = np.arange(len(y))
    if design.protocol == "forward":
        part = row * (FOLDS + 1) // len(y)
        return [(row[part < k], row[part == k]) for k in range(1, FOLDS + 1)]
    if design.protocol == "grouped":
        parts = [group if design.one_class else group % FOLDS]
    elif design.protocol == "contiguous":
        parts = [row * FOLDS // len(y)]
    else:
        orders = [np.lexsort((random.random(len(y)), y)) for _ in range(design.repeats)]
        parts = [np.argsort(order) % FOLDS for order in orders]
    tested = 1 if design.protocol == "holdout" else parts[0].max() + 1
    return [(row[part != k], row[part == k]) for part in parts for k in range(tested)]


def predict(study: Study, learner: Learner) -> np.ndarray:
    """By model, the predictions of one fold after another."""
    X, y = study.X, study.y
    return np.hstack([learner(X[:, train], y[train], X[:, test]) for train, test in study.folds])


def true_counts(
    design: Design,
    signal: float,
    study: Study,
    learner: Learner,
    model: int,
    random: np.random.Generator,
) -> np.ndarray:
    """The confusion matrix, on new rows of new groups, of one model trained on all the data."""
    y = (np.arange(FRESH * (5 if design.rare else 2)) < FRESH).astype(int)
    new = _values(design, _signals(design, signal)[[model]], y, np.arange(len(y)), random)
    new += study.place[model, y]
    named = learner(study.X[[model]], study.y, new.astype(np.float32))[0]
    counts = np.bincount(2 * y + named, minlength=4).reshape(2, 2)
    return counts * (np.bincount(study.y) / np.bincount(y))[:, None]
