import numpy as np
import pytest
from scipy.sparse import csr_matrix
from sklearn.exceptions import ConvergenceWarning
from sklearn.svm import SVC

from drivebench.models.fast import svm, svm_pairs
from drivebench.models.fast.svm import FastSVC
from fast_cases import KINDS, agreement, table


def both(X, y, engine="fast", sample_weight=None, **settings):
    settings = {"gamma": "auto", "decision_function_shape": "ovo"} | settings
    ours, theirs = (kind(**settings).fit(X, y, sample_weight) for kind in (FastSVC, SVC))
    assert ours.engine_ == engine
    return ours, theirs


def assert_same_solution(ours, theirs, X):
    assert agreement(ours, theirs, X) >= 0.999
    # Either solver stops within tol = 0.001 of the optimum.
    np.testing.assert_allclose(ours.decision_function(X), theirs.decision_function(X), atol=0.01)


@pytest.mark.parametrize("kind", KINDS)
def test_it_finds_libsvms_solution(kind):
    X, y, unseen, _ = table(kind)
    assert_same_solution(*both(X, y), unseen)


@pytest.mark.parametrize(
    "settings",
    [
        {"C": 100, "gamma": "scale"},
        {"C": 0.01},
        {"gamma": 5.0},
        {"class_weight": "balanced"},
        {"class_weight": {0: 0.1, 2: 7}},
        {"break_ties": True, "decision_function_shape": "ovr", "tol": 1e-5, "C": 0.1},
        {"kernel": "poly", "gamma": "scale", "coef0": 1},
        {"kernel": "poly", "degree": 2},
        {"kernel": "sigmoid", "gamma": "scale", "coef0": -1},
    ],
    ids=str,
)
def test_settings_mean_what_they_mean_to_libsvm(settings):
    X, y, unseen, _ = table()
    assert_same_solution(*both(X, y, **settings), unseen)


@pytest.mark.parametrize("rows", [2, 3, 5, 33])
def test_the_kernel_solves_tiny_tables(rows, monkeypatch):
    monkeypatch.setattr(svm, "MIN_ROWS", 0)
    X, _, unseen, _ = table(rows=rows)
    assert_same_solution(*both(X, np.arange(rows) % 3, tol=1e-5), unseen)


def test_identical_rows_give_libsvms_answer():
    X, y, unseen, _ = table()
    assert_same_solution(*both(np.ones_like(X), y, C=0.5), unseen)


@pytest.mark.parametrize("scale", [2, 3, 4, 7, 30])
def test_even_classes_beyond_the_kernels_reach_get_libsvms_answer(scale):
    """From a scale of 4, the intercepts cancel and kernel values near 0 decide."""
    X, y, unseen, _ = table(rows=1500)
    even = np.concatenate([np.flatnonzero(y == label)[:300] for label in range(4)])
    ours, theirs = both(X[even] * scale, y[even], "fast" if scale < 4 else "library")
    assert agreement(ours, theirs, unseen * scale) >= 0.999


def test_a_large_offset_costs_no_precision():
    X, y, unseen, _ = table()
    shifted = FastSVC(gamma="auto", decision_function_shape="ovo").fit(X + 1e9, y)
    assert shifted.engine_ == "fast"
    expected = both(X, y)[1].decision_function(unseen)
    np.testing.assert_allclose(shifted.decision_function(unseen + 1e9), expected, atol=0.01)


@pytest.mark.parametrize("far", [1e12, 1e100])
def test_rows_far_from_the_training_data_get_libsvms_answer(far):
    X, y, unseen, _ = table()
    unseen[::2, 3] = far
    assert_same_solution(*both(X, y), unseen)


@pytest.mark.parametrize("kind", ["two classes", "eleven classes"])
def test_libsvm_can_predict_from_the_fitted_attributes(kind, monkeypatch):
    X, y, unseen, _ = table(kind)
    model, _ = both(X, y.astype(str))
    decisions, labels = model.decision_function(unseen), model.predict(unseen)
    monkeypatch.setattr(svm, "kernels_available", lambda: False)
    np.testing.assert_allclose(model.decision_function(unseen), decisions, atol=1e-4)
    assert model.predict(unseen).tolist() == labels.tolist()


@pytest.mark.parametrize("rows", [300, 1000], ids=["libsvm", "kernel"])
@pytest.mark.parametrize("kind", ["plain", "eleven classes", "few values"])
def test_one_pass_gives_what_predict_and_decision_function_give(kind, rows):
    X, y, unseen, _ = table(kind, rows, queries=300)
    model = FastSVC().fit(X, y.astype(str))
    assert model.engine_ == ("fast" if rows == 1000 else "library")
    labels, values = model.predict_with_values(unseen)
    assert np.array_equal(labels, model.predict(unseen))
    assert np.array_equal(values, model.decision_function(unseen))


@pytest.mark.parametrize(
    ("kind", "settings"),
    [
        ("two classes", {}),
        ("plain", {"break_ties": True}),
        ("plain", {"decision_function_shape": "ovo"}),
    ],
)
def test_one_pass_gives_no_values_where_they_are_not_the_votes(kind, settings):
    X, y, unseen, _ = table(kind, 300, queries=300)
    model = FastSVC(**settings).fit(X, y)
    labels, values = model.predict_with_values(unseen)
    assert np.array_equal(labels, model.predict(unseen))
    assert values is None


def test_a_cache_that_overflows_changes_nothing(monkeypatch):
    X, y, _, _ = table()
    roomy = FastSVC().fit(X, y)
    monkeypatch.setattr(svm_pairs, "CACHE_BYTES", 100_000)  # two tiles in a block
    tight = FastSVC().fit(X, y)
    assert tight.engine_ == "fast"
    assert np.array_equal(tight.dual_coef_, roomy.dual_coef_)


@pytest.mark.parametrize(
    "case", ["linear", "few rows", "weights", "sparse", "huge values", "tight tol", "no room"]
)
def test_libsvm_runs_where_the_kernel_does_not_apply(case, monkeypatch):
    X, y, unseen, _ = table(rows=999 if case == "few rows" else 1000, queries=100)
    settings = {
        "linear": {"kernel": "linear", "C": 0.01},
        "weights": {"sample_weight": 1.0 + y},
        "tight tol": {"tol": 1e-7},
    }.get(case, {})
    if case == "huge values":
        X[:, 0] *= 1e6
    if case == "no room":
        monkeypatch.setattr(svm_pairs, "CACHE_BYTES", 1000)
    ours, theirs = both(csr_matrix(X) if case == "sparse" else X, y, "library", **settings)
    assert np.array_equal(ours.decision_function(unseen), theirs.decision_function(unseen))


def test_stopping_early_is_reported_as_unconverged():
    X, y, _, _ = table()
    with pytest.warns(ConvergenceWarning):
        assert FastSVC(max_iter=20).fit(X, y).engine_ == "library"
