"""Intervals, verdicts and the score to expect, against SciPy, scikit-learn and plain resampling."""

import numpy as np
import pytest
from scipy import stats
from sklearn import metrics

from drivebench.scoring import best_of_many as choice
from drivebench.scoring.evidence import SHARED_TRAINING, recall_intervals, weigh
from drivebench.scoring.measures import MEASURES, Measure, confusion
from drivebench.scoring.tally import Units
from drivebench.scoring.verdicts import against_chance, against_leader

ACCURACY = MEASURES["accuracy"]


def tally(y, named, unit=None):
    rows = np.arange(len(y))
    units = Units(rows if unit is None else unit, y, max(2, y.max() + 1))
    return units.tally(rows, y, np.atleast_2d(named).astype(int), np.ones(len(y)))


def answers(y, accuracy, seed=0):
    """For two classes. `accuracy` is by model, or by model and row."""
    accuracy = np.reshape(accuracy, (len(accuracy), -1))
    return y ^ (np.random.default_rng(seed).random((len(accuracy), len(y))) > accuracy)


def ranked(y, named, unit=None, measure=ACCURACY):
    models = weigh(tally(y, named, unit), measure)
    return models.take(np.argsort(-models.score, kind="stable"))


@pytest.mark.filterwarnings("ignore:y_pred contains")
@pytest.mark.parametrize("named_classes", [1, 3, 5])
def test_measures_are_those_of_scikit_learn(named_classes):
    random = np.random.default_rng(0)
    y, named = random.integers(3, size=50), random.integers(named_classes, size=50)
    assert [each.score(confusion(y, named, 6) / 7) for each in MEASURES.values()] == pytest.approx(
        [
            metrics.accuracy_score(y, named),
            metrics.balanced_accuracy_score(y, named),
            metrics.f1_score(y, named, average="macro"),
            metrics.matthews_corrcoef(y, named),
        ]
    )


def test_two_models_get_the_paired_t_test_on_the_groups_with_its_variance_doubled():
    y, group = np.arange(1200) % 2, np.arange(1200) // 100
    named = answers(y, [np.full(1200, 0.9), np.linspace(0.95, 0.5, 1200)])
    plain = stats.ttest_rel(*(named == y).reshape(2, 12, 100).mean(axis=2))
    expected = 2 * stats.t.sf(plain.statistic / np.sqrt(SHARED_TRAINING), 11)
    assert against_leader(ranked(y, named, group), 0.01).p_value == pytest.approx([expected])


def test_groups_that_are_hard_for_all_of_many_classes_widen_the_interval_on_both_sides():
    y, group = np.arange(13_200) % 11, np.arange(13_200) // 1100
    right = np.random.default_rng(0).random(len(y)) < np.linspace(0.63, 0.96, 12)[group]
    model = ranked(y, np.where(right, y, (y + 1) % 11), group)
    plain = stats.ttest_1samp(right.reshape(12, -1).mean(axis=1), 0).confidence_interval()
    assert plain.low - 0.05 < model.low < plain.low
    assert plain.high < model.high < plain.high + 0.03


def test_five_faults_that_are_all_found_prove_little():
    y = (np.arange(1000) % 200 == 0).astype(int)
    wilson = stats.binomtest(5, 5).proportion_ci(method="wilson").low
    assert recall_intervals(tally(y, y))[0][1] == pytest.approx(wilson)
    models = ranked(y, [y, 0 * y], measure=MEASURES["balanced_accuracy"])
    assert models.low[0] == pytest.approx((1 + wilson) / 2, abs=1e-4)
    assert all(weigh(tally(y, y), MEASURES[name]).low < 0.9 for name in ("f1_macro", "mcc"))
    tests = against_leader(models, 0.01)
    assert stats.binomtest(5, 5).pvalue <= tests.p_value[0] < 0.2
    assert tests.verdict == ["undecided"]


def test_five_faulty_recordings_prove_no_more_than_five_rows():
    recording = np.arange(2000) // 100
    y = (recording < 5).astype(int)
    wilson = stats.binomtest(5, 5).proportion_ci(method="wilson").low
    assert recall_intervals(tally(y, y, recording))[0][1] == pytest.approx(wilson)


def test_bundles_of_rows_keep_the_binomial_variance():
    y = np.arange(20_000) % 2
    models = ranked(y, answers(y, [0.8] * 10))
    assert (models.influence**2).sum(axis=1).mean() == pytest.approx(0.16 / 20_000, rel=0.1)


def test_many_classes_get_an_interval_like_that_of_two():
    y = np.arange(3000) % 300
    named = np.where(np.random.default_rng(0).random(3000) < 0.8, y, (y + 1) % 300)
    model = ranked(y, named)
    half = 2 * np.sqrt(SHARED_TRAINING * 0.16 / 3000)
    assert half * 0.8 < model.score - model.low < half * 2


def test_an_erratic_model_that_loses_by_thirty_points_on_average_is_worse_among_ten():
    """The paired t is only about 4, as for kNN in the case study."""
    y, group = np.arange(6000) % 2, np.arange(6000) // 500
    steady = 0.8 + np.random.default_rng(0).normal(0, 0.08, (9, 12))
    erratic = np.linspace(0.12, 0.9, 12)
    tests = against_leader(ranked(y, answers(y, np.r_[steady, [erratic]][:, group]), group), 0.01)
    assert tests.verdict.tolist() == [*["undecided"] * 8, "worse"]


def test_a_model_that_loses_on_all_twelve_groups_is_worse_among_fifteen():
    y, group = np.arange(2400) % 2, np.arange(2400) // 200
    ease = np.linspace(-0.12, 0.12, 12)[group]
    poor = 0.5 + np.random.default_rng(0).uniform(-0.15, 0.15, 12)[group]
    named = answers(y, [0.83 + ease] * 14 + [poor])
    assert against_leader(ranked(y, named, group), 0.01).verdict.tolist() == [
        *["undecided"] * 13,
        "worse",
    ]


@pytest.mark.parametrize("rows", [120, 600, 60_000])
def test_no_verdict_stands_beside_a_probability_that_says_the_opposite(rows):
    y = np.arange(rows) % 2
    models = ranked(y, answers(y, 0.999 - np.geomspace(1e-4, 0.4, 30)))
    tests, gaps = against_leader(models, 0.01), models.score[0] - models.score[1:]
    assert (tests.p_worse[tests.verdict == "worse"] > 0.5).all()
    assert (tests.p_worse[tests.verdict != "worse"] < 0.95).all()
    assert (gaps[tests.verdict == "equivalent"] < 0.01).all()
    assert ("equivalent" in tests.verdict) == (rows > 120)
    assert (gaps[tests.verdict == "worse"] > 0.01).all()
    assert tests.verdict[-1] == "worse"


def test_guessing_is_the_best_constant_or_for_f1_the_models_own_shares():
    y = (np.arange(400) % 4 == 0).astype(int)
    named = np.arange(400) // 4 % 4 == 0
    assert ranked(y, named).chance == pytest.approx(0.75)
    model = ranked(y, named, measure=MEASURES["f1_macro"])
    assert model.chance == pytest.approx(0.5)
    assert against_chance(model, 1, 0.01).verdict != ["worse"]
    assert against_chance(ranked(y, y), 15, 0.01).verdict == ["worse"]


def test_a_cost_is_judged_like_a_score_upside_down():
    y = np.arange(300) % 2
    errors = Measure("errors", lambda counts: 1000 * (1 - ACCURACY.score(counts)), 0, 1000, -1)
    named = answers(y, [0.8, 0.78, 0.79])
    found = [
        choice.expect(ranked(y, named, measure=measure), measure) for measure in (ACCURACY, errors)
    ]
    assert found[1] == pytest.approx(1000 * (1 - np.array(found[0])[[0, 2, 1]]))


def test_a_lead_is_shrunk_by_the_share_of_noise_that_an_analysis_of_variance_finds():
    y, group = np.arange(2400) % 2, np.arange(2400) // 200
    ease = np.linspace(-0.2, 0.2, 12)[group]
    named = answers(y, np.linspace(0.7, 0.75, 6)[:, None] + ease)
    table = (named == y).reshape(6, 12, 200).mean(axis=2)
    scores = table.mean(axis=1)
    left = table - scores[:, None] - table.mean(axis=0) + table.mean()
    f_ratio = 12 * scores.var(ddof=1) / ((left**2).sum() / (5 * 11))

    found = choice.expect(ranked(y, named, group), ACCURACY)

    luck = (scores.max() - scores.mean()) / f_ratio
    assert scores.max() - found.score == pytest.approx(luck, rel=0.02)
    assert luck > 0.002


def promised(y, named, group, chosen_before=()):
    models = ranked(y, named, group)
    listed = choice.shortlist(models, np.isin(range(len(named)), chosen_before), 0.01)
    return listed[0], choice.expect(models.take(listed), ACCURACY).score


@pytest.mark.parametrize("groups", [2, 3, 12])
def test_weak_and_erratic_models_do_not_lower_the_promise(groups):
    y, group = np.arange(2400) % 2, np.arange(2400) * groups // 2400
    random = np.random.default_rng(0)
    good = np.linspace(0.7, 0.98, groups) + random.uniform(-0.02, 0.02, (3, groups))
    weak = random.uniform(0.35, 0.75, (12, groups))
    named = answers(y, np.r_[good, weak][:, group])
    assert promised(y, named, group) == promised(y, named[:3], group)


def test_the_promise_is_never_below_the_score_on_the_worst_group():
    y, group = np.arange(400) % 2, np.arange(400) // 200
    named = answers(y, np.array([[0.6, 1], *[[0.5, 0.5], [0.8, 0.2], [0.2, 0.8]] * 4])[:, group])
    assert promised(y, named, group)[1] >= np.mean(named[0, :200] == y[:200]) - 1e-9


def test_a_model_chosen_beforehand_keeps_its_place_and_score_unless_it_is_worse():
    y = np.arange(1000) % 2
    named = answers(y, [0.83, 0.8, 0.6])
    assert promised(y, named, None, [1]) == (1, pytest.approx(np.mean(named[1] == y)))
    assert promised(y, named, None, [2])[0] == 0


def test_on_noise_the_choice_gains_nothing_and_its_range_holds():
    y, found, alarms = np.arange(120) % 2, [], 0
    for seed in range(150):
        models = ranked(y, answers(y, [0.5] * 15, seed))
        found.append(choice.expect(models, ACCURACY))
        alarms += "worse" in against_leader(models, 0.01).verdict
        alarms += against_chance(models.take([0]), 15, 0.01).p_holm[0] < 0.05
    score, low, high = np.transpose(found)
    assert score.mean() == pytest.approx(0.5, abs=0.01)
    assert np.mean((low < 0.5) & (high > 0.5)) > 0.92
    assert alarms <= 9


def test_the_range_of_a_perfect_leader_reaches_perfection():
    y = np.arange(60) % 2
    found = choice.expect(ranked(y, answers(y, [1, 0.97, 0.9])), ACCURACY)
    assert found.low < 0.95 < found.high == 1


def test_a_lone_model_keeps_its_score():
    y = np.arange(100) % 2
    model = ranked(y, answers(y, [0.8]))
    found = choice.expect(model, ACCURACY)
    assert found == pytest.approx((model.score[0], model.low[0], model.high[0]))


def test_few_units_need_less_than_four_times_as_many_to_halve_the_range():
    # t(5) / sqrt(6) = 1.049, t(15) / sqrt(16) = 0.533 and t(16) / sqrt(17) = 0.514.
    assert choice.units_to_halve(6) == 17
    assert choice.units_to_halve(10_000) == pytest.approx(40_000, rel=1e-3)


@pytest.mark.parametrize("metric", MEASURES)
@pytest.mark.parametrize(("faulty", "verdict"), [(5, "undecided"), (1000, "equivalent")])
def test_models_that_agree_are_equivalent_only_if_enough_faults_could_part_them(
    metric, faulty, verdict
):
    y = (np.arange(2000) < faulty).astype(int)
    models = ranked(y, [y, y], measure=MEASURES[metric])
    assert against_leader(models, 0.01).verdict == [verdict]
