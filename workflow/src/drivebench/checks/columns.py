"""Checks for columns that a model should not learn from."""

import re
from collections.abc import Iterator

import numpy as np
import pandas as pd

from drivebench.core.info import Notice
from drivebench.core.words import counted, listed, quoted
from drivebench.records.dataset import Dataset

LEAK = 0.95
"""The share of the way from chance to a perfect balanced accuracy that counts as a leak."""
LEAST_ROWS, LEAST_CLASS_ROWS = 20, 4
SAMPLE_ROWS, MOST_SUSPECTS = 6000, 30
_IDENTIFIER = re.compile(r"(?i:(^|[\W_])(id|uid|udi|idx|index|serial|no|nr)\.?$)|[a-z]I[Dd]$")
_MARKERS = np.array(
    [sign * (10**n - tail) for sign in (1, -1) for n in range(3, 11) for tail in (1, 0.1, 0.01)]
    + [-99, -99.9, -99.99, -999.25, -127, 6999, -6999, 7999, -7999, 8888, -8888, -32767]
    + [edge for bits in (16, 24, 32) for edge in (2**bits - 1, 2**bits / 2 - 1, -(2**bits) / 2)]
)
"""What loggers write for no reading. So does any size from `HUGE`, such as SCPI's 9.9E+37."""
HUGE = 1e20


def sentinel_values(data: Dataset) -> Iterator[Notice]:
    for name, column in data.X.select_dtypes("number").items():
        if not _is_marker(np.array([column.min(), column.max()])).any():
            continue
        values = column.dropna().to_numpy()
        marked = _is_marker(values)
        if marked.all():
            continue
        low, lower, upper, high = np.quantile(values[~marked], [0, 0.01, 0.99, 1])
        reach = 2 * (upper - lower)
        # Among readings that are never negative, any negative marker stands out.
        far = (values < low - reach) | (values > high + reach) | ((values < 0) & (low >= 0))
        if len(found := values[marked & far]):
            words = list(
                dict.fromkeys(
                    f"{value:.15g}" if abs(value) < HUGE else repr(float(value))
                    for value in np.unique(found)
                )
            )[:5]
            yield Notice(
                code="sentinel-value",
                columns=[name],
                message=(
                    f"{quoted(name)} holds {listed(words)} in {counted(len(found), 'row')}, far "
                    f"from its other values ({low:.6g} to {high:.6g}). Instruments write that for "
                    "no reading or an overload, and taken as a measurement it can ruin the "
                    f"scaling. If so, run again with --missing={','.join(words)}."
                ),
            )


def _is_marker(values: np.ndarray) -> np.ndarray:
    """In single precision, since files store 999.9 in either."""
    single = np.clip(values, -HUGE, HUGE).astype(np.float32)
    return np.isin(single, _MARKERS.astype(np.float32)) | (abs(values) >= HUGE)


def index_columns(data: Dataset) -> Iterator[Notice]:
    for name, column in data.X.select_dtypes("number").items():
        if len(column) >= LEAST_ROWS and (what := _index_kind(name, column.dropna().to_numpy())):
            yield Notice(
                code="index-column",
                columns=[name],
                message=(
                    f"{quoted(name)} looks like {what}. It is used as a feature, so a model can "
                    "learn where each class lies in this file, which says nothing about new "
                    "rows. Leave it out with --ignore, or name it with --time."
                ),
            )


def _index_kind(name: str, values: np.ndarray) -> str:
    if len(values) < LEAST_ROWS:
        return ""
    values = np.clip(values, -1e300, 1e300)  # or their differences could overflow
    steps = np.diff(values)
    usual = np.median(steps)
    if usual and np.isclose(steps, usual, rtol=1e-4, atol=0).mean() >= 0.85:
        return "a row counter or a clock"
    if (values % 1).any() or len(pd.unique(values)) < len(values):
        return ""
    if (steps > 0).all() or (steps < 0).all():
        return "a row counter or a clock"
    # Measured whole numbers that lay this close together would repeat.
    crowded = len(values) ** 2 >= 20 * np.ptp(values)
    return "an identifier" if crowded or _IDENTIFIER.search(name) else ""


def leaking_columns(data: Dataset) -> Iterator[Notice]:
    rows = _sample(data.y)
    y = pd.factorize(data.y[rows])[0]
    if len(rows) < LEAST_ROWS or not y.any():
        return
    columns = {name: _ranks(column) for name, column in data.X.iloc[rows].items()}
    promise = pd.Series({name: _neighbour_score(ranks, y) for name, ranks in columns.items()})
    classes = y.max() + 1
    for name in promise[promise >= 0.5].nlargest(MOST_SUSPECTS).index:
        values = columns[name].max() + 1
        leaves = max(2 * classes, values if 5 * values <= len(y) else 0)
        score, _ = _tree_score(columns[name][:, None], y, leaves)
        if _gain(score, y) >= LEAK:
            del columns[name]
            yield _leak([name], score)
    flags = [name for name, ranks in columns.items() if ranks.max() == 1]
    if len(flags) > 1:
        score, used = _tree_score(np.column_stack([columns[f] for f in flags]), y, classes + 6)
        if _gain(score, y) >= LEAK:
            yield _leak([flags[place] for place in used], score)


def _leak(names: list[str], score: float) -> Notice:
    who = listed(map(quoted, names), most=8)
    claim, it = (
        (f"{who} alone tells", "it is")
        if len(names) == 1
        else (f"The flags {who} together tell", "they are")
    )
    return Notice(
        code="leaking-column",
        columns=names,
        message=(
            f"{claim} the classes apart ({score:.1%} balanced accuracy on held-out rows). An "
            f"excellent sensor does that too: if {it} measured before the diagnosis, all is well. "
            f"If {it} only known afterwards, the scores will not hold in use: run again with "
            "--ignore."
        ),
    )


def _sample(y: np.ndarray) -> np.ndarray:
    """Rows in random order: equally many of each class, or all that it has."""
    sizes = np.bincount(y)
    order = np.random.default_rng(0).permutation(len(y))
    place = pd.Series(y[order]).groupby(y[order]).cumcount().to_numpy()
    enough = sizes[y[order]] >= LEAST_CLASS_ROWS
    return order[enough & (place < max(20, SAMPLE_ROWS // len(sizes)))]


def _ranks(column: pd.Series) -> np.ndarray:
    """Each value's place among the distinct ones. Being empty is a value, and can leak too."""
    return pd.factorize(column, sort=True, use_na_sentinel=False)[0]


def _gain(score: float, y: np.ndarray) -> float:
    chance = 1 / (y.max() + 1)
    return float((score - chance) / (1 - chance))


def _balanced(right: np.ndarray, y: np.ndarray) -> float:
    return float(np.mean(np.bincount(y, right) / np.bincount(y)))


def _neighbour_score(ranks: np.ndarray, y: np.ndarray) -> float:
    """A cheap first look: how well the row with the next value foretells a row's class."""
    ordered = y[np.argsort(ranks, kind="stable")]
    return _gain(_balanced(ordered == np.roll(ordered, 1), ordered), y)


def _tree_score(X: np.ndarray, y: np.ndarray, leaves: int) -> tuple[float, np.ndarray]:
    """A small tree's balanced accuracy on held-out rows, and the columns that it relies on."""
    from sklearn.model_selection import cross_val_predict
    from sklearn.tree import DecisionTreeClassifier

    tree = DecisionTreeClassifier(
        max_leaf_nodes=int(leaves),
        min_impurity_decrease=1e-3 / (y.max() + 1),
        class_weight="balanced",
        random_state=0,
    )
    score = _balanced(cross_val_predict(tree, X, y, cv=LEAST_CLASS_ROWS) == y, y)
    return score, np.flatnonzero(tree.fit(X, y).feature_importances_ > 0.02 / (y.max() + 1))
