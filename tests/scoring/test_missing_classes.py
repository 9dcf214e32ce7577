"""Folds that lack a class, as when faults are rare or come late."""

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_predict

from drivebench import InputError
from drivebench.report.pages import write_report


@pytest.fixture
def run(run_study, tmp_path):
    def run(y, entry=(), shift=3, columns=(), **config):
        random = np.random.default_rng(0)
        frame = pd.DataFrame({"a": random.normal(shift * y), "b": random.normal(size=len(y))})
        frame = frame.assign(**dict(columns), fault=np.array(["ok", "worn", "bent"])[y])
        frame.to_csv(tmp_path / "t.csv", index=False)
        table = {"path": "t.csv", "label": "fault", **dict(entry)}
        return run_study(datasets=[table], scalers=["raw"], **config)

    return run


def recordings(*classes, rows=20):
    group = np.arange(len(classes)).repeat(rows)
    return {"y": np.array(classes)[group], "entry": {"group": "g"}, "columns": {"g": group}}


def test_scores_are_pooled_where_folds_test_healthy_rows_alone(run, tmp_path):
    results = run(**recordings(*[0] * 20, 1, 1), protocols=["grouped"], splits={"folds": 5})
    board = results.leaderboard.set_index("classifier")
    assert board.loc["majority", "balanced_accuracy"] == pytest.approx(0.5)
    rows = results.predictions("grouped", "raw", "all", "knn")
    for name, score in [
        ("balanced_accuracy", metrics.balanced_accuracy_score),
        ("mcc", metrics.matthews_corrcoef),
    ]:
        assert board.loc["knn", name] == pytest.approx(score(rows["truth"], rows["prediction"]))
    own = results.metrics.query("classifier == 'knn'")["mcc"]
    assert board.loc["knn", "mcc_std"] == pytest.approx(np.std(own, ddof=1))
    write_report(results, tmp_path / "t.html")
    assert "pool all folds" in (tmp_path / "t.html").read_text()


def test_analyses_pool_the_folds_as_the_leaderboard_does(run):
    results = run(
        **recordings(*[0] * 20, 1, 1),
        protocols=["grouped"],
        splits={"folds": 5},
        classifiers=["lda"],
        ranking={"metric": "mcc"},
        analyses=["learning_curve", "robustness", "importance"],
        hyperparameters={"robustness": {"noise": [1], "wrong_labels": []}},
    )
    score = results.leaderboard["mcc"].iloc[0]
    assert score > 0.6  # a mean of the folds cannot pass 0.4
    for name, whole in {"learning_curve": "share == 1", "robustness": "level == 0"}.items():
        assert results.table(name).query(whole)["score"].mean() == pytest.approx(score)
    assert results.table("importance").query("feature == 'a'")["permutation"].mean() > 0


def test_a_past_without_faults_fails_no_model(run):
    moment = np.arange(240)
    results = run(
        (moment > 100) * (moment % 2),
        {"time": "t"},
        columns={"t": moment},
        protocols=["forward"],
        classifiers=["logreg", "svm"],
        tuning={"classifiers": ["logreg"], "spaces": {"logreg": {"C": [1e-9, 1]}}},
    )
    assert not results.has_failures()
    rows = results.predictions("forward", "raw", "all", "svm")
    assert set(rows.loc[rows["fold"] == 0, "prediction"]) == {"ok"}
    assert results.table("tuning")["value"].tolist() == ["untuned", "untuned", "1"]
    (late,) = [each for each in results.run.info.warnings if each.code == "late-class"]
    assert "'worn'" in late.message and "'ok'" not in late.message


def test_a_loss_curve_needs_a_test_class_that_was_trained_on(run):
    results = run(
        **recordings(0, 1, 2, 1),
        protocols=["grouped"],
        splits={"leave_one_group_out": True},
        classifiers=["xgboost"],
        analyses=["loss_curves"],
    )
    assert np.isfinite(results.table("loss_curves")["validation_loss"]).all()


def test_tuning_keeps_the_chosen_columns_when_an_inner_fold_lacks_a_category(run):
    group = np.arange(140) % 7
    results = run(
        np.arange(140) % 2,
        {"group": "g"},
        columns={"g": group, "site": [f"site {number}" for number in group]},
        protocols=["grouped"],
        selectors=["top6"],
        tuning={"classifiers": ["knn"], "spaces": {"knn": {"n_neighbors": [999, 3]}}},
    )
    assert set(results.table("tuning")["value"]) == {"3"}


def test_a_search_in_which_every_setting_fails_chooses_none(run):
    space = {"knn": {"n_neighbors": [998, 999]}}
    results = run(np.arange(60) % 2, tuning={"classifiers": ["knn"], "spaces": space})
    assert "Every setting" in results.leaderboard.set_index("classifier").loc["knn_tuned", "cause"]


def test_class_weights_are_given_by_label(run):
    def weighing(label):
        settings = {"logreg": {"class_weight": {label: 9}}}
        return run(np.arange(90) % 3, shift=1, classifiers=["logreg"], hyperparameters=settings)

    results = weighing("worn")
    data, rows = results.dataset(), results.predictions("shuffled", "raw", "all", "logreg")
    folds = [(np.setdiff1d(range(90), test), test) for _, test in rows.groupby("fold")["row"]]
    labels = np.array(list(data.info.classes))[data.y]
    model = LogisticRegression(class_weight={0: 1, 1: 1, 2: 9})  # bent, ok, worn
    codes = cross_val_predict(model, data.X, np.unique(labels, return_inverse=True)[1], cv=folds)
    assert rows.sort_values("row")["prediction"].tolist() == [*np.unique(labels)[codes]]
    with pytest.raises(InputError, match="Did you mean 'worn'"):
        weighing("wron")
