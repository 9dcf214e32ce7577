"""Whatever learns from data sees training rows only."""

import numpy as np
import pandas as pd
import pytest
from sklearn.feature_selection import SelectKBest
from sklearn.impute import SimpleImputer
from sklearn.model_selection import StratifiedKFold, cross_val_predict, cross_val_score
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline

from own_methods import spied

SPY = "own_methods.Spy"


def rows_seen(results, log):
    """The rows of each fit, recognised by their first feature."""
    data = results.dataset()
    row_of = dict(zip(data.X.iloc[:, 0], data.X.index, strict=True))
    return [{row_of[value] for value in fit["seen"]} for fit in spied(log)]


def saved(folder, frame):
    frame.to_parquet(folder / "table.parquet")
    return [{"path": "table.parquet", "label": "label"}]


@pytest.mark.parametrize("kind", ["scalers", "selectors"])
@pytest.mark.parametrize("protocol", ["shuffled", "grouped", "contiguous", "holdout"])
def test_a_step_is_fitted_on_just_the_training_rows(run_study, tmp_path, kind, protocol):
    results = run_study(protocols=[protocol], **{"scalers": ["raw"], kind: [SPY]})
    everything = set(results.dataset().X.index)
    tested = pd.read_parquet(results.folder / "folds.parquet").groupby("fold")["row"].agg(set)
    assert rows_seen(results, tmp_path / "spy.jsonl") == [everything - rows for rows in tested]


def test_tuning_holds_out_whole_groups_of_the_training_rows(run_study, tmp_path):
    tuning = {"classifiers": ["knn"], "folds": 2, "spaces": {"knn": {"n_neighbors": [1, 3]}}}
    results = run_study(protocols=["grouped"], scalers=[SPY], tuning=tuning)
    groups, fits = results.dataset().groups, rows_seen(results, tmp_path / "spy.jsonl")
    untuned, tuned = fits[:3], fits[3:]
    assert len(tuned) == 3 * (2 * 2 + 1)
    for number, training in enumerate(untuned):
        *inner, final = tuned[5 * number : 5 * number + 5]
        assert final == training
        for rows in inner:
            assert rows < training
            assert set(groups[list(rows)]).isdisjoint(groups[list(training - rows)])


def test_selecting_among_pure_noise_stays_at_chance(run_study, tmp_path):
    X = pd.DataFrame(np.random.default_rng(0).normal(size=(100, 800))).add_prefix("noise_")
    y = np.arange(100) % 2
    cheat = SelectKBest(k=10).fit_transform(X, y)
    assert cross_val_score(KNeighborsClassifier(), cheat, y).mean() > 0.7

    results = run_study(
        datasets=saved(tmp_path, X.assign(label=y)),
        selectors=["top10", "rfe10", "pca50", "sklearn.feature_selection.SelectKBest"],
        hyperparameters={"top": {"n_estimators": 10}, "rfe": {"n_estimators": 10, "step": 0.4}},
    )
    assert results.leaderboard["accuracy"].between(0.35, 0.63).all()


def test_gaps_are_filled_from_the_training_fold(run_study, tmp_path):
    random = np.random.default_rng(0)
    y = np.arange(90) % 3
    X = pd.DataFrame(random.lognormal(y[:, None], size=(90, 3)), columns=[*"abc"])
    X = X.mask(random.random(X.shape) < 0.3)
    results = run_study(datasets=saved(tmp_path, X.assign(label=y)), scalers=["raw"])
    plain = make_pipeline(SimpleImputer(strategy="median"), KNeighborsClassifier())
    expected = cross_val_predict(plain, X, y, cv=StratifiedKFold(3, shuffle=True, random_state=0))
    ours = results.predictions("shuffled", "raw", "all", "knn").sort_values("row")
    assert ours["prediction"].astype(int).tolist() == expected.tolist()


@pytest.mark.parametrize("blind", [{"share": 0.25}, {"groups": [2, 7, 12]}], ids=str)
def test_blind_rows_reach_no_fit_and_score_only_the_chosen_model(run_study, tmp_path, blind):
    results = run_study(
        datasets=[{"name": "synthetic", "rows": 396, "blind": blind}],
        protocols=["grouped"],
        scalers=[SPY, "standard"],
        classifiers=["knn", "lda"],
    )
    aside, data = results.table("blind"), results.dataset()
    assert len(aside) == 99
    assert len(set(data.groups)) == 9
    assert sorted([*aside["row"], *data.X.index]) == list(range(396))
    seen = {value for fit in spied(tmp_path / "spy.jsonl") for value in fit["seen"]}
    assert seen == set(data.X.iloc[:, 0])
    (scores,) = results.table("blind_scores").itertuples(index=False)
    assert scores[:4] == results.best()
    assert scores.accuracy == pytest.approx((aside["truth"] == aside["prediction"]).mean())


def test_the_blind_share_of_ordered_rows_is_the_end_of_each_class(run_study, tmp_path):
    data = run_study().dataset()
    data.X.assign(fault=data.y).to_csv(tmp_path / "t.csv", index=False)
    table = {"path": "t.csv", "label": "fault", "blind": {"share": 0.25}}
    blind = run_study(datasets=[table]).table("blind")
    assert blind["row"].tolist() == [row for row in range(396) if row % 36 >= 27]


def test_a_blind_file_with_training_rows_or_new_labels_is_reported(run_study, tmp_path):
    data = run_study().dataset()
    frame = data.X.assign(fault=data.y)
    frame[::2].to_csv(tmp_path / "t.csv", index=False)
    frame[::3].replace({"fault": {0: 99}}).to_csv(tmp_path / "b.csv", index=False)
    results = run_study(datasets=[{"path": "t.csv", "label": "fault", "blind": {"path": "b.csv"}}])
    said = {notice.code: notice.message for notice in results.run.info.warnings}
    assert "66 of 132 blind rows" in said["blind-overlap"]
    assert "In b.csv: No model can predict '99'" in said["unseen-class"]
