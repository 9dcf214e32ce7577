"""Which columns drove a prediction: Shapley values of the whole pipeline, by Kernel SHAP."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from importlib.util import find_spec
from typing import Any

import numpy as np
import pandas as pd
from sklearn.pipeline import Pipeline
from tqdm import tqdm

from drivebench.core.errors import InputError
from drivebench.decide.doubt import Doubts
from drivebench.decide.gaps import Columns
from drivebench.shipping.card import TYPICAL, Card
from drivebench.shipping.samples import Samples
from drivebench.shipping.verdicts import Choice, Decider, Score

SUBSETS = 1022
"""Subsets of the columns that are tried, besides two for each column. Ten columns have no more."""
CELLS_AT_ONCE = 2_000_000
HEALTHY = ["healthy_low", "healthy_high", "healthy_values"]
COLUMNS = [
    *("row", "prediction", "score", "baseline", "feature", "value", "contribution"),
    *(*HEALTHY, "measure", "doubt"),
]


def shapley_values(
    card: Card,
    pipeline: Pipeline,
    decider: Decider,
    samples: Samples,
    judged: tuple[Choice, Doubts],
    score: Score,
    places: Sequence[int],
) -> pd.DataFrame:
    """A line for each row and column, strongest first."""
    if not find_spec("shap"):
        raise InputError("Explaining needs the extra `explain`: pip install 'drivebench[explain]'")
    X, (choice, doubts) = samples.X, judged
    answers = decider.table(choice, doubts)
    columns = [column for column in card.columns if column.used]
    reference, predictions, lines = _typical_rows(card, pipeline), answers["prediction"], []
    for place in tqdm(places, delay=2, leave=False, disable=None):

        def scores(mixed: Columns, place: int = place) -> np.ndarray:
            rows = np.full(len(mixed[columns[0].name]), place)
            return _measured(decider, score, rows, mixed)[1][:, choice.chosen[place]]

        sample = {name: X[name].iloc[place] for name in reference}
        baseline, shares = _shapley(sample, reference, scores)
        measure, _ = _measured(decider, score, np.array([place]), {})
        whole = place + 1, predictions[place], baseline + shares.sum(), baseline
        for each in np.argsort(-np.abs(shares), kind="stable"):
            name, healthy = columns[each].name, (getattr(columns[each], key) for key in HEALTHY)
            own = name, sample[name], shares[each], *healthy
            lines.append((*whole, *own, measure, doubts.reasons[place]))
    return pd.DataFrame(lines, columns=COLUMNS)


def _shapley(
    sample: dict[str, Any], reference: Columns, scores: Callable[[Columns], np.ndarray]
) -> tuple[float, np.ndarray]:
    """The mean score of the reference rows, and each column's share of the sample's lead on it."""
    from shap import KernelExplainer

    def mixed(subsets: np.ndarray) -> Columns:
        """For each subset in turn, the reference rows with the sample's values in those columns."""
        return {
            name: np.where(present.repeat(TYPICAL), sample[name], np.tile(values, len(subsets)))
            for (name, values), present in zip(reference.items(), subsets.T == 1, strict=True)
        }

    def worth(subsets: np.ndarray) -> np.ndarray:
        parts = np.array_split(subsets, 1 + subsets.size * TYPICAL // CELLS_AT_ONCE)
        found = np.concatenate([scores(mixed(part)) for part in parts])
        return found.reshape(len(subsets), -1).mean(axis=1)

    # SHAP is shown only which columns are present, so text, gaps and tiny numbers are all alike.
    count = len(reference)
    explainer = KernelExplainer(worth, np.zeros((1, count)))
    with _seeded():
        shares = explainer.shap_values(np.ones(count), nsamples=SUBSETS + 2 * count, l1_reg=False)
    return float(explainer.expected_value), shares


def _typical_rows(card: Card, pipeline: Pipeline) -> Columns:
    """Made-up rows in which each column is spread as it was in training."""
    random, fitted = np.random.default_rng(0), pipeline["prepare"].named_transformers_
    # An older model file has no typical values, but its pipeline knows medians and categories.
    medians = iter(getattr(fitted["numeric"], "statistics_", []))
    categories = iter(getattr(fitted["categorical"], "categories_", []))
    columns = {}
    for column in card.columns:
        numeric = column.kind == "numeric"
        known = [next(medians, np.nan)] if numeric else next(categories)
        values = np.array(column.typical or known, float if numeric else object)
        columns[column.name] = random.permutation(np.resize(values, TYPICAL))
    return {name: columns[name] for name in card.used}


def _measured(
    decider: Decider, score: Score, rows: np.ndarray, changes: Columns
) -> tuple[str, np.ndarray]:
    """What the score is, and its value for each label."""
    prediction, kind, values = score(rows, changes)
    chances = decider.choose(prediction, kind, values).chances
    if decider.rule:
        return "probability", chances
    if values is None:
        return "vote", chances
    return "probability" if kind == "probability" else "decision value", values


@contextmanager
def _seeded() -> Iterator[None]:
    """SHAP draws from NumPy's global generator, which is the caller's too."""
    state = np.random.get_state()
    np.random.seed(0)
    try:
        yield
    finally:
        np.random.set_state(state)
