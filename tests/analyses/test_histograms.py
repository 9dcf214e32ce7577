"""TUBE's bins on densities whose shape is known, and the choice of features."""

from itertools import pairwise

import numpy as np
import pandas as pd
import pytest
from scipy.stats import cauchy

from drivebench.analyses.histograms.compute import histograms
from drivebench.analyses.histograms.figure import class_histograms
from drivebench.analyses.histograms.tube import tube_edges
from explaining_cases import dataset, subject


def uniform(*stretches):
    random = np.random.default_rng(0)
    return np.concatenate([random.uniform(*stretch) for stretch in stretches])


def test_cross_validation_mostly_gives_a_flat_density_one_bin():
    samples = np.random.default_rng(0).random((9, 500))
    assert np.median([len(tube_edges(values, 10, 0.005)) - 1 for values in samples]) == 1


def test_the_edges_fall_where_the_density_steps_even_around_an_empty_stretch():
    values = uniform((0, 1, 3000), (1, 5, 1000), (8, 10, 1000))
    edges = tube_edges(values, narrowest=0.04)
    assert np.abs(edges[:, None] - [0, 1, 5, 8, 10]).min(axis=0).max() < 0.03
    assert edges[1] > 0.97
    assert len(edges) <= 6  # cross-validation can keep a spare cut by chance


@pytest.mark.parametrize("place", [0.0, 0.1, 700.3])
def test_one_value_that_many_rows_share_gets_a_narrow_bin(place):
    values = place + np.r_[np.zeros(500), uniform((5, 10, 500))]
    assert tube_edges(values, narrowest=0.05)[:2] == pytest.approx([place - 0.025, place + 0.025])


def test_the_first_cut_is_the_likeliest_of_all():
    values = np.random.default_rng(0).exponential(10, size=500).round()
    low, cut, high = tube_edges(values, most=2)

    def likelihood(place):
        counts, edges = np.histogram(values, [low, place, high])
        return counts @ np.log(counts / np.diff(edges))

    assert cut == max(np.arange(0.5, values.max()), key=likelihood)


def test_heavy_tails_stay_readable_where_equal_bins_hide_them():
    values = cauchy.rvs(size=3000, random_state=0)
    edges = tube_edges(values, narrowest=0.05)
    assert np.histogram(values, len(edges) - 1)[0].max() > 0.5 * len(values)
    shares = np.histogram(values, edges)[0] / len(values)
    assert shares.max() < 0.4
    np.testing.assert_allclose(shares, np.diff(cauchy.cdf(edges)), atol=0.03)


@pytest.mark.parametrize(
    "values", [[3.0], [3.0] * 50, [0.0, 1.0] * 25, [1e17, 1e17 + 16, 1e17], [0.0] * 99 + [1e-300]]
)
def test_every_value_lies_in_a_bin_of_some_width(values):
    edges = tube_edges(np.array(values))
    assert all(low < high for low, high in pairwise(edges))
    assert np.histogram(values, edges)[0].sum() == len(values)


def test_the_telling_features_come_first_without_their_copies():
    random, y = np.random.default_rng(0), np.arange(300) % 2
    strong = random.normal(size=300) + 4 * y
    X = pd.DataFrame(
        {
            "noise": random.normal(size=300),
            "weak": random.normal(size=300) + 2 * y,
            "strong": strong,
            "copy": 10 * strong,
            "constant": 1.0,
            "word": random.choice(["a", "b"], 300),
        }
    )
    X.loc[:9, "weak"] = np.nan
    bins = histograms(subject(dataset(X, np.array(["fine", "worn"])[y]), "majority"), features=2)
    counted = bins.groupby(["feature", "label"], sort=False)["rows"].sum()
    assert counted.to_dict() == {
        ("strong", "fine"): 150,
        ("strong", "worn"): 150,
        ("weak", "fine"): 145,
        ("weak", "worn"): 145,
    }


@pytest.mark.parametrize("side", [1, -1])
def test_a_lone_outlier_in_a_bin_of_its_own_is_not_drawn_as_the_peak(side):
    edges, rows = np.sort(side * np.array([-1, 0, 1, 999.99, 1000])), [100, 200, 0, 1][::side]
    bins = {"feature": "x", "label": "a", "low": edges[:-1], "high": edges[1:], "rows": rows}
    figure, squeezed = class_histograms(pd.DataFrame(bins))
    tops, places, floor = figure.axes[0].patches[0].get_data()
    areas = (floor - tops) * np.diff(places)
    assert squeezed
    np.testing.assert_allclose(areas / areas.sum(), np.array([100, 200, 1][::side]) / 301)
    assert tops.argmin() == 1
