"""The synthetic data shows the study's effects, as plain scikit-learn measures them."""

import numpy as np
import pytest
from sklearn.ensemble import RandomForestClassifier
from sklearn.model_selection import GroupKFold, StratifiedKFold, cross_val_score
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler, StandardScaler

from built_in import built_in
from drivebench.core.errors import InputError

CHANCE = 1 / 11


@pytest.fixture(scope="module", params=[0, 1])
def data(request):
    return built_in("synthetic", request.param, rows=1320)


def shuffled(data, *steps):
    folds = StratifiedKFold(3, shuffle=True, random_state=0)
    return cross_val_score(make_pipeline(*steps), data.X, data.y, cv=folds).mean()


def blocks_held_out(data, *steps):
    model, folds = make_pipeline(*steps), GroupKFold(3)
    return cross_val_score(model, data.X, data.y, groups=data.groups, cv=folds).mean()


@pytest.mark.parametrize("rows", [22, 23, 131, 1000])
def test_any_size_has_the_drive_datas_shape(rows):
    data = built_in("synthetic", 0, rows=rows)
    counts = np.bincount(data.y)
    assert data.X.shape == (rows, 48)
    assert len(counts) == 11 and np.ptp(counts) <= 1
    assert list(data.info.classes.values()) == counts.tolist()
    assert data.info.origin == "synthetic"


def test_every_class_has_twelve_contiguous_blocks(data):
    assert (np.diff(data.y) >= 0).all()
    for code in range(11):
        blocks = data.groups[data.y == code].astype(int)
        assert (np.diff(blocks) >= 0).all() and len(set(blocks)) == 12


def test_the_seed_decides_the_values():
    first, again, other = (built_in("synthetic", seed, rows=100).X for seed in (3, 3, 4))
    assert first.equals(again)
    assert not (first == other).any(axis=None)


@pytest.mark.parametrize("scaler", [MinMaxScaler, StandardScaler])
def test_scaling_rescues_knn(data, scaler):
    assert data.X.std().max() > 1e5 * data.X.std().min()
    assert shuffled(data, KNeighborsClassifier()) < 2 * CHANCE
    assert shuffled(data, scaler(), KNeighborsClassifier()) > 0.8


def test_trees_do_not_care_about_scale(data):
    forest = RandomForestClassifier(10, random_state=0)
    raw = shuffled(data, forest)
    assert raw > 0.7
    assert shuffled(data, StandardScaler(), forest) == pytest.approx(raw, abs=0.01)


def test_copies_are_redundant_and_noise_is_useless(data):
    likeness = data.X.corr().abs().filter(like="signal").max(axis=1)
    assert likeness.filter(like="copy").min() > 0.95
    assert likeness.filter(like="noise").max() < 0.15


def test_shuffled_folds_flatter_as_much_as_the_blocks_are_strong():
    def flattery(strength):
        data = built_in("synthetic", 0, rows=1320, block_strength=strength)
        steps = StandardScaler(), KNeighborsClassifier()
        return shuffled(data, *steps) - blocks_held_out(data, *steps)

    none, usual, strong = map(flattery, [0, 1, 2])
    assert abs(none) < 0.02
    assert 0.05 < usual < strong


@pytest.mark.parametrize(
    ("key", "value"),
    [
        ("rows", 21),
        ("rows", 100.5),
        ("rows", "many"),
        ("block_strength", -1),
        ("block_strength", float("nan")),
        ("block_strength", float("inf")),
    ],
)
def test_an_impossible_setting_is_refused_by_name(key, value):
    with pytest.raises(InputError, match=key):
        built_in("synthetic", 0, **{key: value})
