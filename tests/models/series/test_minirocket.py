from itertools import combinations

import numpy as np
import pytest
import skops.io
from sklearn.base import clone

from drivebench.models.series.minirocket import MiniRocket
from series_cases import tones


def small(**settings):
    return MiniRocket(**{"n_features": 500, "random_state": 0} | settings)


@pytest.mark.parametrize(("channels", "length"), [(1, 9), (1, 101), (3, 64), (12, 40)])
def test_its_features_are_those_of_a_plain_convolution(channels, length):
    X, y = tones(cases=6, channels=channels, length=length)
    model, case = small().fit(X, y), tones(1, 1, channels, length)[0]
    scaled = (case[0] - X.mean(axis=(0, 2))[:, None]) / X.std(axis=(0, 2))[:, None]
    biases, expected = iter(model.biases_), []
    for level, (dilation, count) in enumerate(zip(model.dilations_, model.counts_, strict=True)):
        for number, peaks in enumerate(combinations(range(9), 3)):
            weights = np.zeros(8 * dilation + 1)
            weights[::dilation] = [2 if tap in peaks else -1 for tap in range(9)]
            summed = scaled[model.channels_[level, number]].sum(axis=0)
            output = np.correlate(summed, weights, "valid" if (level + number) % 2 else "same")
            expected += [np.mean(output > next(biases)) for _ in range(count)]
    np.testing.assert_allclose(model.transform(case)[0], expected, atol=1e-6)


def test_the_papers_default_has_9996_features_at_dilations_that_span_the_window():
    model = MiniRocket(random_state=0).fit(*tones(cases=3, length=513))
    assert len(model.biases_) == 9996
    assert model.dilations_[[0, -1]].tolist() == [1, 64]
    assert model.counts_[0] > model.counts_[-1]


def test_a_bias_is_a_quantile_of_its_kernels_output_on_a_training_case():
    case = tones(cases=1, channels=1, length=1000)[0]
    model = small(n_features=84).fit(np.vstack([case, case]), [0, 1])
    below = np.arange(1, 85) * (1 + 5**0.5) / 2 % 1
    np.testing.assert_allclose(model.transform(case)[0], 1 - below, atol=0.01)


def test_every_kernel_sums_one_to_nine_channels_and_all_channels_are_used():
    used = small().fit(*tones(cases=6, channels=12, length=40)).channels_
    assert set(used.sum(axis=2).ravel()) == set(range(1, 10))
    assert used.any(axis=(0, 1)).all()


def test_it_finds_a_tone_in_a_weak_channel_and_survives_being_stored():
    (X, y), (unseen, truth), names = tones(), tones(1), np.array(["a", "b", "c"])
    X[:, 0] = 7  # a dead sensor
    unseen[:, 0] = 7
    model = small().fit(X, names[y])
    assert model.score(unseen, names[truth]) > 0.95
    loaded = skops.io.loads(skops.io.dumps(model), trusted=[MiniRocket])
    for copy in (loaded, clone(model).fit(np.asfortranarray(X), names[y])):
        np.testing.assert_allclose(copy.predict_proba(unseen), model.predict_proba(unseen), 1e-3)


def test_other_arrays_than_it_can_use_are_refused_by_name():
    X, y = tones(cases=6)
    for wrong, cause in [
        (X[:, 0], "windows of recordings"),
        (X[..., :8], "at least 9"),
        (X * np.nan, "NaN"),
    ]:
        with pytest.raises(ValueError, match=cause):
            small().fit(wrong, y)
    with pytest.raises(ValueError, match=r"\(2, 200\), and was given \(1, 200\)"):
        small().fit(X, y).predict(X[:, :1])
