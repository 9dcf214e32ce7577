"""Tables on which the fast estimators are held against the libraries' own."""

import numpy as np

KINDS = [
    "plain",
    "two classes",
    "eleven classes",
    "uneven classes",
    "duplicates",
    "few values",
    "constant columns",
    "heavy tails",
    "one column",
]


def table(kind="plain", rows=1200, columns=18, queries=1000):
    """Overlapping classes: X and y to train on, then X and y to test on."""
    random = np.random.default_rng(0)
    classes = {"two classes": 2, "eleven classes": 11}.get(kind, 4)
    columns = 1 if kind == "one column" else columns
    y = random.integers(classes, size=rows + queries)
    if kind == "uneven classes":
        y = random.choice(3, len(y), p=[0.9, 0.08, 0.02])
        y[0] = 3
    X = random.normal(size=(len(y), columns)) + random.normal(0, 0.6, (classes, columns))[y]
    if kind == "duplicates":  # with the same label and with another
        X[: rows // 2] = X[random.integers(rows // 2, rows, size=rows // 2)]
        X[rows::4] = X[: len(X[rows::4])]
    elif kind == "few values":
        X = np.clip(X.round(), -1, 1)
    elif kind == "constant columns":
        X[:, 0], X[:, -1] = 0, 3
    elif kind == "heavy tails":
        X[:, :3] *= 1e-5
        X[:, -1] = np.clip(random.standard_cauchy(len(X)), -4000, 4000)
    return X[:rows], y[:rows], X[rows:], y[rows:]


def agreement(first, second, X):
    return np.mean(first.predict(X) == second.predict(X))
