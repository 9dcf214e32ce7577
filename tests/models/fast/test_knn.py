import numpy as np
import pytest
from sklearn.neighbors import KNeighborsClassifier

from drivebench.models.fast import knn
from drivebench.models.fast.knn import FastKNeighborsClassifier
from fast_cases import KINDS, table


def assert_same_votes(X, y, unseen, engine="fast", **settings):
    ours, theirs = (
        kind(**settings).fit(X, y) for kind in (FastKNeighborsClassifier, KNeighborsClassifier)
    )
    assert ours.engine_ == engine
    labels, shares = theirs.predict(unseen), theirs.predict_proba(unseen)
    for found in [
        (ours.predict(unseen), ours.predict_proba(unseen)),
        ours.predict_with_values(unseen),
    ]:
        assert np.array_equal(found[0], labels)
        assert np.array_equal(found[1], shares)


@pytest.mark.parametrize("kind", KINDS)
def test_it_counts_the_librarys_votes(kind):
    X, y, unseen, _ = table(kind, rows=5003, queries=501)
    assert_same_votes(X, y.astype(str), unseen, algorithm="brute")


@pytest.mark.parametrize("count", [1, 4, 100])
def test_any_number_of_neighbours(count):
    assert_same_votes(*table(rows=5000, queries=300)[:3], n_neighbors=count)


@pytest.mark.parametrize(("scale", "offset"), [(1e12, 0), (1e-25, 0), (1, 1e5), (1, 1e9)])
def test_unscaled_values(scale, offset):
    X, y, unseen, _ = table(rows=5000, queries=300)
    assert_same_votes(X * scale + offset, y, unseen * scale + offset)


@pytest.mark.parametrize("rows", [5, 6, 17])
def test_the_kernel_searches_tiny_tables(rows, monkeypatch):
    monkeypatch.setattr(knn, "MIN_ROWS", 0)
    assert_same_votes(*table(rows=rows, queries=3)[:3])


@pytest.mark.parametrize("order", ["C", "F"])
def test_the_kernel_itself_answers_where_there_is_no_tie(monkeypatch, order):
    X, y, unseen, _ = table(rows=5000, queries=50)
    X, unseen = np.asarray(X, order=order), np.asarray(unseen, order=order)
    expected = KNeighborsClassifier().fit(X, y).predict(unseen)
    for method in ("predict_proba", "kneighbors"):
        monkeypatch.setattr(KNeighborsClassifier, method, None)
    assert np.array_equal(FastKNeighborsClassifier().fit(X, y).predict(unseen), expected)


@pytest.mark.parametrize(
    "case", ["few rows", "few columns", "weights", "manhattan", "many neighbours", "huge values"]
)
def test_the_library_runs_where_the_kernel_does_not_apply(case):
    rows, columns = 4999 if case == "few rows" else 5000, 15 if case == "few columns" else 18
    X, y, unseen, _ = table(rows=rows, columns=columns, queries=50)
    settings = {
        "weights": {"weights": "distance"},
        "manhattan": {"p": 1},
        "many neighbours": {"n_neighbors": 101},
    }.get(case, {})
    scale = 1e30 if case == "huge values" else 1
    assert_same_votes(X * scale, y, unseen * scale, "library", **settings)
