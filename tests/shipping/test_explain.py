"""`drivebench explain` gives Shapley values in the user's own columns."""

import json
import sys
from itertools import permutations

import numpy as np
import pandas as pd
import pytest

from drivebench import InputError, load_model
from drivebench.cli import main
from drivebench.shipping import explain
from drivebench.shipping.export import choose, export
from drivebench.shipping.refit import refit_of
from recording_cases import manifest
from support import study

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")
LEAK, HEAT = "leak [m³/s]", "temperature [°C]"
NEW = pd.DataFrame(
    {
        "oil": ["mineral", "mineral", "water\x1b[2J", "mineral"],
        HEAT: [60, 95, np.nan, 60],
        LEAK: [1e-9, 1e-9, 1e-9, 9e-9],
    }
)


def run(folder, table, **config):
    table.to_csv(folder / "pumps.csv", index=False)
    entry = {"path": str(folder / "pumps.csv"), "label": "state", "healthy": "ok"}
    return study(folder, datasets=[entry], splits={"folds": 2}, **config)


@pytest.fixture(scope="module")
def training():
    random, state = np.random.default_rng(0), np.resize(["ok", "ok", "hot", "leaking"], 200)
    columns = {
        HEAT: random.normal(60, 3, 200) + 30 * (state == "hot"),
        "oil": random.choice(["mineral", "synthetic"], 200),
        LEAK: 1e-9 * (random.normal(1, 0.2, 200) + 7 * (state == "leaking")),
    }
    return pd.DataFrame(columns | {"state": state})


@pytest.fixture(scope="module")
def results(tmp_path_factory, training):
    classifiers, selectors = ["logreg", "svm", "voting"], {"selectors": ["pca99"]}
    extra = [selectors | {"classifiers": ["knn"]}]
    return run(
        tmp_path_factory.mktemp("study"), training, classifiers=classifiers, extra_cells=extra
    )


@pytest.fixture(scope="module")
def files(results):
    model, table = results.folder / "pump.model", results.folder / "new.csv"
    export(results, choose(results, {"classifier": "logreg"}), model)
    NEW.to_csv(table, index=False)
    return [str(model), str(table)]


def test_contributions_are_the_textbook_shapley_values(files):
    model = load_model(files[0])
    reference, sample = pd.DataFrame(explain._typical_rows(model.card, model.pipeline)), NEW.iloc[1]

    def worth(columns):
        return model.predict(reference.assign(**sample[list(columns)]))["probability_hot"].mean()

    expected = dict.fromkeys(NEW, 0)
    for order in permutations(NEW):
        for place, name in enumerate(order):
            expected[name] += (worth(order[: place + 1]) - worth(order[:place])) / 6
    found = model.explain(NEW, row=2).set_index("feature")
    assert found["contribution"].to_dict() == pytest.approx(expected)
    assert found["score"].iloc[0] == pytest.approx(worth(NEW))
    assert found["baseline"].iloc[0] == pytest.approx(worth([]))


@pytest.mark.parametrize("classifier", ["logreg", "svm", "voting", "knn"])
def test_the_cause_leads_whatever_the_model_gives(results, classifier):
    model = refit_of(results, choose(results, {"classifier": classifier})).model()
    first = model.explain(NEW).groupby("row").first()
    assert list(first["prediction"]) == list(model.predict(NEW)["prediction"])
    assert list(first.loc[[2, 4], "feature"]) == [HEAT, LEAK]


def test_a_wide_table_is_explained_alike_every_time(tmp_path, training):
    noise = pd.DataFrame(np.random.default_rng(1).normal(size=(200, 14))).add_prefix("noise ")
    table = training.join(noise)
    results = run(tmp_path, table, classifiers=["tree"])
    model = refit_of(results, choose(results, {})).model()
    np.random.seed(5)
    one, both = model.explain(table, row=3), model.explain(table[:3]).query("row == 3")
    assert np.random.random() == np.random.RandomState(5).random()
    assert list(one["contribution"]) == list(both["contribution"])
    shares = one.set_index("feature")["contribution"]
    assert shares.index[0] == HEAT and len(shares) == 17
    assert shares[list(noise)].abs().max() < 0.02 < 0.5 < shares[HEAT]


def test_json_has_every_row_and_column(files, training, capsys):
    assert main(["explain", *files, "--json"]) == 0
    rows = json.loads(capsys.readouterr().out, parse_constant=pytest.fail)
    assert [(row["row"], row["prediction"]) for row in rows[1::2]] == [(2, "hot"), (4, "leaking")]
    assert all(set(row["contributions"]) == set(NEW) for row in rows)
    assert rows[2]["values"][HEAT] is None
    low, high = training.query("state == 'ok'")[HEAT].quantile([0.025, 0.975])
    assert rows[0]["healthy"][HEAT] == pytest.approx({"low": low, "high": high})


def test_the_text_puts_a_value_beside_its_healthy_range(files, training, capsys):
    assert main(["explain", *files, "--row", "2"]) == 0
    title, _, first, *_ = capsys.readouterr().out.splitlines()
    low, high = training.query("state == 'ok'")[HEAT].quantile([0.025, 0.975])
    assert title.startswith("Row 2: hot (probability")
    assert first.split()[:2] == HEAT.split()
    assert first.split()[3:] == f"95 {low:.4g} to {high:.4g} too high".split()
    assert main(["explain", *files, "--row", "3"]) == 0
    said = capsys.readouterr().out
    assert said.startswith("Row 3: no prediction, because 'oil' is") and "\x1b" not in said
    assert "least expected cost" not in said


@pytest.mark.parametrize("row", ["0", "5", "-1"])
def test_a_row_that_is_not_there_is_refused(files, row, capsys):
    assert main(["explain", *files, "--row", row]) == 2
    assert "4 data rows, counted from 1" in capsys.readouterr().err


def test_a_missing_library_names_the_extra(files, monkeypatch):
    monkeypatch.setitem(sys.modules, "shap", None)
    with pytest.raises(InputError, match=r"drivebench\[explain\]"):
        load_model(files[0]).explain(NEW)


def test_a_table_without_rows_has_no_explanations(files):
    assert load_model(files[0]).explain(NEW[:0]).empty


def test_raw_recordings_are_explained_by_window_and_onnx_takes_their_features(tmp_path):
    results = study(tmp_path, datasets=[manifest(tmp_path)], classifiers=["lda"], protocols=None)
    model, data = refit_of(results, choose(results, {})).model(), results.dataset()
    lines = model.explain(tmp_path / "r11.npz", row=8)
    assert set(lines["prediction"]) == {"worn"} and set(lines["feature"]) == set(data.X)
    with pytest.warns(UserWarning, match="takes the features of one window"):
        export(results, choose(results, {}), tmp_path / "m.onnx")
