"""The rule, sets, novelty and sensor checks on their own, against known answers."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit, softmax
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score, roc_curve

from drivebench.core.stakes import Stakes
from drivebench.decide import votes
from drivebench.decide.calibration import by_rule, fit_rule
from drivebench.decide.gaps import depends_on_gaps
from drivebench.decide.held_out import HeldOut
from drivebench.decide.novelty import Detector
from drivebench.decide.plausible import Sets, coverage
from drivebench.decide.ranges import Ranges
from drivebench.decide.rule import Rule
from drivebench.decide.sensors import Sensor
from drivebench.records.dataset import Dataset
from drivebench.scoring import decisions

MISS_20 = [[0, 1], [20, 0]]


def held_out(values, truth, kind="probability", folds=4):
    rows = np.arange(len(truth))
    table = pd.DataFrame({"fold": rows * folds // len(rows), "row": rows, "truth": truth})
    return HeldOut(table.assign(prediction=values.argmax(axis=1)), kind, values)


def cross_fitted(held, matrix):
    return by_rule(held, Stakes(0, matrix, True))


def margins(rows=2000, seed=0):
    random = np.random.default_rng(seed)
    margin = 30 * random.normal(size=rows)
    return np.c_[-margin, margin], 1 * (random.random(rows) < expit(margin / 15 - 2))


def drawn(chances, seed=0):
    return (np.random.default_rng(seed).random((len(chances), 1)) > chances.cumsum(1)).sum(axis=1)


def test_with_two_classes_the_rule_is_a_weighted_sigmoid_and_the_textbook_threshold():
    values, truth = margins()
    platt = LogisticRegression(C=1e6, tol=1e-8, class_weight={1: 20}).fit(values[:, 1:], truth)
    expected = expit(platt.decision_function(values[:, 1:]) - np.log(20))

    rule = fit_rule(held_out(values, truth, "decision"), MISS_20)

    chances = rule.chances(values)
    np.testing.assert_allclose(chances[:, 1], expected, atol=0.005)
    np.testing.assert_array_equal(rule.choose(chances), chances[:, 1] > 1 / 21)


def test_calibration_undoes_overconfidence_and_class_weights():
    logits = np.random.default_rng(1).normal([2, 0, -1], size=(9000, 3))
    true = softmax(logits, axis=1)
    told = softmax(1.7 * logits + [0, 2, 3], axis=1)
    rule = fit_rule(held_out(told, drawn(true)), (1 - np.eye(3)).tolist())
    assert np.abs(rule.chances(told) - true).mean() < 0.01 < 0.1 < np.abs(told - true).mean()


def test_an_alarm_names_the_likeliest_fault():
    matrix = [[0, 1, 1], [50, 0, 0], [50, 0, 0]]
    rule = Rule(kind="probability", floor=1e-6, scale=1, offsets=[0, 0, 0], costs=matrix)
    chances = np.array([[0.9, 0.04, 0.06], [0.9, 0.06, 0.04], [0.99, 0.005, 0.005]])
    assert rule.choose(chances).tolist() == [2, 1, 0]


def test_a_class_that_a_fold_never_trained_on_does_not_spoil_the_rule():
    values, truth = margins()
    values, truth[:5] = np.c_[values, np.full(len(truth), -np.inf)], 2
    _, chances = cross_fitted(held_out(values, truth, "decision"), (1 - np.eye(3)).tolist())
    assert (chances[:, 2] == 0).all()
    np.testing.assert_allclose(chances[:, 1], expit(values[:, 1] / 15 - 2), atol=0.08)


@pytest.mark.parametrize(("in_time", "unmoved"), [(False, [2]), (True, [0, 1, 2])])
def test_a_folds_labels_move_neither_its_own_rule_nor_any_in_its_past(in_time, unmoved):
    values, truth = margins()
    held = replace(held_out(values, truth, "decision"), in_time=in_time)
    fold = held.table["fold"]
    other = replace(held, table=held.table.assign(truth=np.where(fold == 2, 1 - truth, truth)))

    same = (cross_fitted(held, MISS_20)[1] == cross_fitted(other, MISS_20)[1]).all(axis=1)

    assert [each for each in range(4) if same[fold == each].all()] == unmoved


def test_a_repeat_does_not_calibrate_on_the_rows_that_it_scores():
    held = held_out(*margins(40), "decision")
    held = replace(held, table=held.table.assign(row=np.r_[0:20, 19:-1:-1]))
    for others, own in held.folds():
        assert sorted([*others.table["row"], *held.table["row"][own]]) == list(range(20))


def test_the_trade_off_lies_on_scikit_learns_roc_curve():
    values, truth = margins(400)
    chances = softmax(values / 30, axis=1).round(2)
    alarms, caught, _ = roc_curve(truth, -chances[:, 0], drop_intermediate=False)
    roc = set(
        zip((1 - caught).round(9), (1000 * alarms * np.mean(truth == 0)).round(6), strict=False)
    )

    curve = decisions.trade_off(truth, chances, healthy=0)

    points = list(
        zip(curve["missed_share"].round(9), curve["false_alarms_per_1000"].round(6), strict=False)
    )
    assert set(points) <= roc
    assert (points[0], points[-1]) == (max(roc), min(roc, key=lambda point: -point[1]))


def test_verdicts_grow_surer_in_the_order_of_time():
    values = np.array([[0.9, 0.1], [0.9, 0.1], [0.4, 0.6], [0.3, 0.7]])
    held, names = held_out(values, [0, 0, 0, 1]), np.array(["a", "a", "a", "b"])
    data = Dataset(None, pd.DataFrame(values), held.truth, None, np.array([3, 2, 1, 0]), names)
    curve = votes.Votes(held, data, Stakes(None, None, False)).growth()
    assert curve.to_dict("list") == {"windows": [1, 2, 3], "accuracy": [0.5, 1, 1]}


def test_sets_hold_the_truth_as_often_as_asked_however_overconfident_the_model():
    logits = np.random.default_rng(2).normal(size=(6000, 6))
    measured = coverage(held_out(softmax(4 * logits, axis=1), drawn(softmax(logits, axis=1))))
    assert [each.coverage for each in measured] == pytest.approx([0.8, 0.9, 0.95, 0.99], abs=0.01)
    assert 1 < measured[0].size < measured[-1].size < 6


def test_the_threshold_is_the_textbook_order_statistic():
    of_truth = np.arange(1, 20) / 20
    sets = Sets.fit(held_out(np.c_[of_truth, 1 - of_truth], np.zeros(19, int)))
    shares, first = np.array([[0.9, 0.1], [0.91, 0.09], [1, 0]]), np.zeros(3, int)
    assert sets.members(shares, first, 0.9)[:, 1].tolist() == [True, False, False]
    assert sets.members(shares, first, 0.99).all()


@pytest.mark.parametrize("classes", [1, 2, 4])
@pytest.mark.parametrize("column", [0, 5])
def test_a_new_fault_is_noticed_along_the_known_ones_or_aside(classes, column):
    random = np.random.default_rng(0)
    y = np.arange(1200) % classes
    X = pd.DataFrame(random.normal(size=(1200, 8)) + 4 * y[:, None] * np.eye(8)[0])
    X = X.add_prefix("x")
    X.iloc[1100:, column] -= 8 + 4 * y[1100:] * (column == 0)
    score = Detector.fit(X[:800], y[:800]).score(X[800:])
    assert roc_auc_score(np.arange(400) >= 300, score) > 0.9


def test_novelty_copes_with_more_columns_than_rows_and_with_useless_ones():
    X = pd.DataFrame(np.random.default_rng(0).normal(size=(31, 200))).add_prefix("x")
    X = X.assign(same=1.0, empty=np.nan, twin=X["x0"], site="north")
    X.iloc[30, :200] += 6
    assert Detector.fit(X[:20], np.arange(20) % 2).score(X[20:]).argmax() == 10


def test_a_fault_or_a_setting_is_no_broken_sensor_but_an_offset_is():
    random, y, faulty = np.random.default_rng(0), np.arange(900) % 2, np.ones(50, int)
    parts, new = np.arange(900) // 150, 5 + random.normal(size=50)
    sensor = Sensor.fit(5 * y + random.normal(size=900), y, parts, classes=2)

    assert Sensor.fit(np.arange(900) // 50 % 3 * 1.0, y, parts, classes=2) is None
    assert sensor.shift(new, faulty) is None
    assert sensor.shift(new + 1.5, faulty) == pytest.approx((6.5, 5), abs=0.3)


@pytest.mark.parametrize(
    ("column", "is_stuck"),
    [
        (lambda x: x, True),
        (lambda x: x.round(1), True),
        (lambda x: (4 * x).round(), False),
        (lambda x: x.clip(0), False),
    ],
)
def test_a_coarse_or_resting_column_may_repeat_itself(column, is_stuck):
    values, same = column(np.random.default_rng(0).normal(size=900)), np.zeros(900, int)
    stuck = Sensor.fit(values, same, same, classes=1).stuck(np.r_[1, np.zeros(30), 2])
    assert stuck.tolist() == [False, *[is_stuck] * 30, False]


def test_an_amount_in_a_smaller_unit_is_far_outside_although_it_cannot_pass_zero():
    ranges = Ranges.of(["level", "offset"], np.array([[1.0, -1], [4, 2]]), of_signals=False)
    new = np.array([[2 / 9.81, 0], [0, 0], [0.8, -1.5], [np.nan, 0]])
    assert (ranges.distance(new) > 1).tolist() == [True, True, False, False]
    assert ranges.distance(new)[2] == pytest.approx(1 / 6)


def test_two_gaps_may_matter_only_together():
    columns = {"a": np.array([np.nan, np.nan, 1]), "b": np.array([np.nan, 0, 1])}

    def decide(rows, changes):
        values = [changes.get(name, column[rows]) for name, column in columns.items()]
        return np.nansum(values, axis=0) > 1.5

    found = depends_on_gaps(columns, decide(np.arange(3), {}), {"a": [0, 1], "b": [0, 1]}, decide)
    assert found.tolist() == [True, False, False]
