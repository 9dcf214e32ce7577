"""A step or model is given what it declares, in training, in testing and after export."""

import numpy as np
import pandas as pd
import pytest
from sklearn.base import BaseEstimator, ClassifierMixin, TransformerMixin

from drivebench import InputError, export, load_model
from drivebench.cli import main
from drivebench.core.recipe import Cell, Recipe
from drivebench.records.outcome import CellResult
from drivebench.training.fit import fit
from recording_cases import LABELS, manifest
from support import study

PITCH = "own_methods.Pitch"


class Centred(TransformerMixin, BaseEstimator):
    """Subtracts each group's healthy mean."""

    def fit(self, X, y, groups=None, healthy=None):
        self.means_ = {name: X[healthy & (groups == name)].mean(axis=0) for name in set(groups)}
        return self

    def transform(self, X, groups=None):
        return X - np.array([self.means_[name] for name in groups])

    def fit_transform(self, X, y, groups=None, healthy=None):
        return self.fit(X, y, groups, healthy).transform(X, groups)


class Rule(ClassifierMixin, BaseEstimator):
    """Says `worn` of a window that crosses zero more than 20 times for each turn of the shaft."""

    def fit(self, X, y, feature_names=None, labels=None):
        self.classes_, self.worn_ = np.unique(y), labels.index("worn")
        self.column_ = feature_names.index("x_crossings_per_second")
        return self

    def predict(self, X, speed=None):
        return np.where(X[:, self.column_] / (speed / 60) > 20, self.worn_, 1 - self.worn_)


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    folder = tmp_path_factory.mktemp("contract")
    entry = manifest(folder / "files", rig=list("aabbcc")) | {"group": "rig", "rpm": 3600}
    return study(
        folder,
        datasets=[entry],
        healthy="healthy",
        classifiers=[PITCH, "minirocket", "logreg", "voting", "rule"],
        custom={
            "classifiers": {"rule": f"{__name__}.Rule"},
            "scalers": {"centred": f"{__name__}.Centred"},
        },
        extra_cells=[{"scalers": ["centred"], "classifiers": ["logreg"]}],
        hyperparameters={
            "minirocket": {"n_features": 168},
            "voting": {"estimators": ["minirocket", "logreg"], "voting": "soft"},
        },
        tracking={"enabled": False},
    )


def job(results, scaler, classifier):
    return results.run.study.cell_job(Cell("shuffled", scaler, "all", classifier))


def stored(results, scaler, classifier):
    return CellResult.load(results.folder.parents[1] / job(results, scaler, classifier).file)


@pytest.mark.parametrize("name", [PITCH, "voting"])
def test_a_model_of_windows_is_benchmarked_exported_and_used(results, name, tmp_path):
    folder, file = results.folder.parents[1], tmp_path / "model"
    assert results.leaderboard.set_index("classifier")["accuracy"][name] == 1
    assert main(["export", str(file), "--from", str(folder), "--classifier", name]) == 0
    model = load_model(file, trust=[PITCH] if name == PITCH else [])
    assert list(model.predict(folder / "files/m.csv")["prediction"]) == LABELS
    with pytest.raises(InputError, match="raw recordings"):
        model.predict(results.dataset().X)


def test_a_vote_of_windows_and_features_is_the_mean_of_its_members(results):
    cells = [("standard", "voting"), ("raw", "minirocket"), ("standard", "logreg")]
    vote, *members = (stored(results, *cell).per_class("probability") for cell in cells)
    assert np.abs(members[0] - members[1]).max() > 1e-3
    np.testing.assert_allclose(vote, np.mean(members, axis=0))


def test_a_rule_reads_unscaled_features_by_name_with_the_labels_and_the_speed(results):
    predictions = stored(results, "raw", "rule").predictions
    assert len(predictions) == results.run.info.rows
    assert (predictions["prediction"] == predictions["truth"]).all()


def test_a_step_is_given_the_groups_and_the_healthy_rows(results):
    data = results.dataset()
    means = fit(job(results, "centred", "logreg").recipe, data).pipeline["scale"].means_
    np.testing.assert_allclose(means["b"], data.X[data.recordings == data.recordings[16]].mean())
    assert stored(results, "centred", "logreg").failure is None


def test_an_exported_model_is_given_the_keys_that_it_was_tested_with(tmp_path):
    table = pd.DataFrame(
        {"x": np.sin(range(40)), "pump": ["a", "b"] * 20, "day": np.arange(40) // 2}
    )
    table["state"] = np.where((table["pump"] == "b") ^ (table["day"] % 2 == 1), "worn", "ok")
    table.to_csv(tmp_path / "t.csv", index=False)
    entry = {"path": "t.csv", "label": "state", "group": "pump", "time": "day"}
    study(tmp_path, datasets=[entry], classifiers=[own := "own_methods.ByKeys"], scalers=["raw"])
    model = load_model(export(tmp_path / "m", tmp_path), trust=[own])
    assert list(model.predict(table)["prediction"]) == list(table["state"])
    with pytest.raises(InputError, match=r"asks for `groups`.*'pump'"):
        model.predict(table.drop(columns="pump"))


def test_a_recipe_of_release_0_2_still_asks_for_its_windows(results):
    old = job(results, "raw", "minirocket").recipe.model_dump(exclude={"needs"}) | {"signal": True}
    assert Recipe.model_validate(old).needs == ["signals"]
