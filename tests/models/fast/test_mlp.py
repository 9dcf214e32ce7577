import warnings

import numpy as np
import pytest
from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPClassifier

from drivebench.models.fast.mlp import FastMLPClassifier
from fast_cases import KINDS, agreement, table

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
SETTINGS = {"hidden_layer_sizes": (20, 20), "max_iter": 5, "random_state": 0}


def both(X, y, engine="fast", sample_weight=None, **settings):
    ours, theirs = (
        kind(**SETTINGS | settings).fit(X, y, sample_weight)
        for kind in (FastMLPClassifier, MLPClassifier)
    )
    assert ours.engine_ == engine
    return ours, theirs


def assert_same_training(ours, theirs):
    """Over a few epochs, rounding has not yet led the two apart."""
    np.testing.assert_allclose(ours.loss_curve_, theirs.loss_curve_, rtol=1e-4)
    for name in ("coefs_", "intercepts_"):
        for mine, expected in zip(getattr(ours, name), getattr(theirs, name), strict=True):
            np.testing.assert_allclose(mine, expected, atol=2e-4)
    assert (ours.n_iter_, ours.t_) == (theirs.n_iter_, theirs.t_)


@pytest.mark.parametrize("kind", KINDS)
def test_it_takes_the_librarys_steps(kind):
    X, y, unseen, _ = table(kind, rows=1111)
    ours, theirs = both(X, y)
    assert_same_training(ours, theirs)
    assert agreement(ours, theirs, unseen) >= 0.999


@pytest.mark.parametrize(
    "settings",
    [
        {"hidden_layer_sizes": ()},
        {"hidden_layer_sizes": 1},
        {"hidden_layer_sizes": (7, 33, 5)},
        {"alpha": 1.0},
        {"batch_size": 17},
        {"shuffle": False},
        {"learning_rate_init": 0.01, "beta_1": 0.5, "beta_2": 0.9, "epsilon": 1e-4},
    ],
    ids=str,
)
def test_settings_mean_what_they_mean_to_the_library(settings):
    X, y, _, _ = table(rows=450)
    assert_same_training(*both(X, y.astype(str), **settings))


@pytest.mark.parametrize("rows", [2, 3, 17])
def test_tiny_tables(rows):
    assert_same_training(*both(table(rows=rows)[0], np.arange(rows) % 3))


@pytest.mark.parametrize("kind", ["plain", "two classes"])
def test_unscaled_values_saturate_the_loss_as_in_the_library(kind):
    X, y, _, _ = table(kind)
    ours, theirs = both(X * 1e4, y)
    np.testing.assert_allclose(ours.loss_curve_, theirs.loss_curve_, rtol=0.01)


def test_its_final_accuracy_lies_within_the_librarys_spread_over_seeds():
    X, y, unseen, truth = table(rows=600)
    ours, theirs = zip(*(both(X, y, max_iter=150, random_state=s) for s in range(4)), strict=True)
    spread = [model.score(unseen, truth) for model in theirs]
    assert min(spread) <= np.mean([model.score(unseen, truth) for model in ours]) <= max(spread)


def test_it_stops_and_warns_when_the_library_does():
    X, y, _, _ = table(rows=400)
    with warnings.catch_warnings(action="error"):
        ours, theirs = both(X, y, tol=0.02, max_iter=200)
    assert ours.n_iter_ == theirs.n_iter_ < 200
    with pytest.warns(ConvergenceWarning):
        FastMLPClassifier(**SETTINGS).fit(X, y)


def test_the_library_can_continue_its_training():
    X, y, _, _ = table()
    assert_same_training(*(model.partial_fit(X, y) for model in both(X, y)))


@pytest.mark.parametrize(
    "settings",
    [
        {"solver": "sgd"},
        {"solver": "lbfgs"},
        {"activation": "tanh"},
        {"early_stopping": True},
        {"hidden_layer_sizes": 513},
        {"sample_weight": np.arange(200.0)},
        {"offset": 1e7},
    ],
    ids=lambda settings: next(iter(settings)),
)
def test_the_library_runs_where_the_kernel_does_not_apply(settings):
    X, y, unseen, _ = table(rows=200)
    settings = dict(settings)
    ours, theirs = both(X + settings.pop("offset", 0), y, "library", **settings)
    assert np.array_equal(ours.predict_proba(unseen), theirs.predict_proba(unseen))
