import numpy as np
import pytest
from sklearn.feature_selection import RFE
from xgboost import XGBClassifier

from drivebench.models.fast import boost, boost_trees
from drivebench.models.fast.boost import FastXGBClassifier
from drivebench.models.selectors.importance import eliminate
from fast_cases import KINDS, agreement, table

TREES = {"n_estimators": 12, "max_depth": 3, "learning_rate": 0.1}


def both(X, y, engine="fast", options=None, **settings):
    ours, theirs = (
        kind(n_jobs=1, **TREES | settings).fit(X, y, **options or {})
        for kind in (FastXGBClassifier, XGBClassifier)
    )
    assert ours.engine_ == engine
    return ours, theirs


def assert_same_trees(ours, theirs, X):
    assert np.array_equal(ours.apply(X), theirs.apply(X))
    assert agreement(ours, theirs, X) == 1
    np.testing.assert_allclose(ours.predict_proba(X), theirs.predict_proba(X), atol=1e-6)
    np.testing.assert_allclose(ours.feature_importances_, theirs.feature_importances_, atol=1e-6)


@pytest.mark.parametrize("kind", [kind for kind in KINDS if kind != "two classes"])
def test_it_grows_xgboosts_trees(kind):
    X, y, unseen, _ = table(kind, rows=5001, columns=7)
    assert_same_trees(*both(X, y), unseen)


@pytest.mark.parametrize(
    "settings",
    [{"max_depth": 1}, {"max_depth": 6}, {"learning_rate": 1.0}, {"n_estimators": 100}],
    ids=str,
)
def test_settings_mean_what_they_mean_to_xgboost(settings):
    X, y, unseen, _ = table(rows=5000, columns=7)
    assert_same_trees(*both(X, y, **settings), unseen)


@pytest.mark.parametrize("rows", [3, 10, 50])
def test_the_kernel_boosts_tiny_tables(rows, monkeypatch):
    monkeypatch.setattr(boost, "MIN_ROWS", 0)
    X, _, unseen, _ = table(rows=rows)
    assert_same_trees(*both(X, np.arange(rows) % 3), unseen)


def test_huge_values_and_gaps_in_new_rows_take_xgboosts_branches():
    X, y, unseen, _ = table(rows=5000, columns=7)
    unseen[::3, 2] = np.nan
    assert_same_trees(*both(X * 1e30, y), unseen * 1e30)


def test_classes_that_one_split_separates():
    X, y, unseen, _ = table(rows=5000, columns=3)
    X[:, 1] = y
    assert_same_trees(*both(X, y, n_estimators=40, learning_rate=0.5), unseen)


@pytest.mark.parametrize(
    "case", ["two classes", "few rows", "gaps", "weights", "deep", "subsample", "penalty"]
)
def test_xgboost_runs_where_the_kernel_does_not_apply(case):
    X, y, unseen, _ = table(case, rows=4999 if case == "few rows" else 5000, columns=3)
    if case == "gaps":
        X[5, 1] = np.nan
    settings = {
        "weights": {"options": {"sample_weight": 1.0 + y}},
        "deep": {"max_depth": 7},
        "subsample": {"subsample": 0.5},
        "penalty": {"reg_lambda": 5},
    }.get(case, {})
    ours, theirs = both(X, y, "library", n_estimators=4, **settings)
    assert np.array_equal(ours.predict_proba(unseen), theirs.predict_proba(unseen))


def test_xgboost_takes_over_if_the_kernel_grows_other_trees(monkeypatch):
    real = boost_trees.boost
    monkeypatch.setattr(boost_trees, "boost", lambda *given: real(*given[:-1], given[-1] * 2))
    X, y, unseen, _ = table(rows=5000, columns=3)
    assert_same_trees(*both(X, y, "library"), unseen)


@pytest.mark.parametrize("engine", ["fast", "library"])
def test_elimination_keeps_the_columns_that_rfe_keeps(engine):
    X, y, _, _ = table(rows=5000, columns=7)
    path = {len(kept): kept for kept in eliminate(X, y, None, 0, step=2, engine=engine, **TREES)}
    rfe = RFE(XGBClassifier(n_jobs=1, **TREES), n_features_to_select=3, step=2).fit(X, y)
    assert sorted(path[3]) == rfe.get_support(indices=True).tolist()
