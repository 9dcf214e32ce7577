"""The scalers and the selector for groups that a model has not seen."""

import numpy as np
import pandas as pd
import pytest
from sklearn.model_selection import PredefinedSplit, cross_val_score
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import QuantileTransformer, RobustScaler

from drivebench.core.errors import InputError
from drivebench.models.selectors.stability import eliminate_unstable
from drivebench.models.steps import RANKINGS

SETTINGS = RANKINGS["stable"].defaults


def recordings(seed=0):
    """`tag*` tell the class perfectly within a group, but differently in each. `weak` holds."""
    random = np.random.default_rng(seed)
    group, label = np.arange(720) // 60, np.arange(720) % 2
    table = pd.DataFrame({"weak": label + random.normal(scale=0.7, size=720)})
    for number in range(2):
        values = np.arange(24).reshape(12, 2)[random.permutation(12)]
        values[::2] = values[::2, ::-1]  # so that no trend across groups arises by chance
        table[f"tag{number}"] = values[group, label]
    return table.assign(label=label, group=group)


def run(run_study, folder, table, **config):
    table.to_csv(folder / "table.csv", index=False)
    entry = {"path": str(folder / "table.csv"), "label": "label", "group": "group"}
    return run_study(datasets=[entry], protocols=["grouped"], **config)


def test_stable_keeps_what_holds_across_groups(run_study, tmp_path):
    results = run(run_study, tmp_path, recordings(), selectors=["stable1", "all"])
    chosen = results.table("selections")
    assert chosen[["feature", "folds_chosen"]].to_numpy().tolist() == [["weak", 3]]
    accuracy = results.leaderboard.query("classifier == 'knn'").set_index("selector")["accuracy"]
    assert accuracy["stable1"] > accuracy["all"] + 0.05


def test_it_works_when_each_group_holds_one_class():
    table = recordings()
    X, groups = table[["tag0", "weak", "tag1"]].to_numpy(), 2 * table["group"] + table["label"]
    path = list(eliminate_unstable(X, table["label"].to_numpy(), groups.to_numpy(), 0, **SETTINGS))
    assert [len(order) for order in path] == [3, 2]
    assert path[-1][0] == 1


@pytest.mark.parametrize(
    ("groups", "message"),
    [(None, "--group"), (np.zeros(20), "too few"), (np.arange(20) % 2, "too few")],
)
def test_it_says_when_no_group_can_be_held_out(groups, message):
    with pytest.raises(InputError, match=message):
        next(eliminate_unstable(np.eye(20), np.arange(20) % 2, groups, 0, **SETTINGS))


@pytest.mark.filterwarnings("ignore:n_quantiles")
def test_scalers_equal_plain_scikit_learn(run_study):
    results = run_study(scalers=["robust", "quantile"])
    data = results.dataset()
    folds = PredefinedSplit(pd.read_parquet(results.folder / "folds.parquet")["fold"])
    plain = {
        "robust": RobustScaler(),
        "quantile": QuantileTransformer(output_distribution="normal"),
    }
    for name, scaler in plain.items():
        model = make_pipeline(scaler, KNeighborsClassifier())
        found = results.metrics.query(f"scaler == '{name}' and classifier == 'knn'")["accuracy"]
        assert found.tolist() == pytest.approx(cross_val_score(model, data.X, data.y, cv=folds))
