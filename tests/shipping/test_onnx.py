"""An ONNX file answers as the model file does, with onnxruntime alone."""

import json
import subprocess
import sys
from functools import cache

import numpy as np
import onnx
import onnxruntime
import pandas as pd
import pytest
from sklearn.preprocessing import QuantileTransformer

import drivebench
from drivebench import InputError
from drivebench.cli import main
from drivebench.core.recipe import Cell
from drivebench.decide.rule import Rule
from drivebench.shipping.export import choose
from drivebench.shipping.model import Model
from drivebench.shipping.onnx import check, export_onnx, pipeline, quantiles
from drivebench.shipping.onnx.graph import Graph
from drivebench.shipping.refit import refit_of
from drivebench.training.answers import answer
from drivebench.training.fit import fit
from drivebench.workflow.methods import recipe
from support import study

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")
NUMBERS, TEXTS = ["vibration", "temperature", "leak"], ["oil", "prediction"]
FEW = {
    "mlp": {"hidden_layer_sizes": [5], "max_iter": 30, "solver": "sgd"},
    "xgboost": {"n_estimators": 15},
    "random_forest": {"n_estimators": 4},
    "adaboost": {"n_estimators": 3},
    "gradient_boosting": {"max_iter": 4},
}
COVERED = [*FEW, "svm", "knn", "logreg", "tree", "lda", "svm_linear"]
FEW["top"] = {"n_estimators": 5}
STEPS = [("raw", "top2"), ("minmax", "pca90"), ("robust", "only_ra"), ("quantile", "all")]


def pumps(rows, classes, seed):
    """Readings in whole steps, far from zero, and tiny; gaps; more categories than are encoded."""
    random = np.random.default_rng(seed)
    state, noise = np.arange(rows) % classes, random.normal(size=(3, rows))
    table = pd.DataFrame(
        {
            "vibration": 3 + state + noise[0],
            "oil": random.choice([f"öl {n}" for n in range(60)], rows),
            "temperature": (300 + 0.4 * (state == 1) + 0.3 * noise[1]).round(1),
            "prediction": np.where(state + noise[2] > 1, "worn", "fine"),
            "leak": 1.3e-7 * random.integers(0, 3 + state),
            "state": np.array(["ok", "überhitzt", "=3"])[state],
        }
    )
    table.loc[::11, "temperature"], table.loc[::13, "prediction"] = -999, None
    return table


def run(folder, classes, classifiers, **entry):
    pumps(240, classes, 0).to_csv(folder / "pumps.csv", index=False)
    entry |= {"path": str(folder / "pumps.csv"), "label": "state", "missing": ["-999"]}
    config = {"splits": {"folds": 2}, "hyperparameters": FEW, "classifiers": classifiers}
    return study(folder, datasets=[entry | {"categorical": ["oil"]}], **config)


@pytest.fixture(scope="module")
def plain(tmp_path_factory):
    return run(tmp_path_factory.mktemp("plain"), 3, ["tree", "lvq"])


@pytest.fixture(scope="module")
def costly(tmp_path_factory):
    return run(tmp_path_factory.mktemp("costly"), 2, ["tree", "lda"], healthy="ok", miss_cost=8)


@cache
def refitted(results):
    refit = refit_of(results, choose(results, {"classifier": "tree"}))
    return refit.model(), refit.data


def trained(results, classifier, scaler="standard", selector="all", without=None):
    """A model of any cell, with the card of one that was cross-validated."""
    model, data = refitted(results)
    data = data.take(np.flatnonzero(data.y != without))
    cell = Cell("shuffled", scaler, selector, classifier)
    fitted = fit(recipe(results.run.config, cell, "accuracy"), data)
    return Model(model.card.model_copy(), fitted.pipeline), data.X


def with_rule(model, X):
    count = len(model.card.labels)
    found = answer(model.pipeline, X, count)
    costs = (1 - np.eye(count)) * np.array([[5], [1], [2]])[:count]
    kind = "label" if found.values is None else found.kind
    numbers = {"floor": 0.01, "scale": 0.7, "offsets": [0.3, -0.2, 0.1][:count]}
    return ruled(model, Rule(kind=kind, costs=costs.tolist(), **numbers)), X


def ruled(model, rule):
    return Model(model.card.model_copy(update={"rule": rule}), model.pipeline)


def onnx_answers(file, table):
    inputs = {"features": table[NUMBERS].to_numpy(np.float32)}
    for column, name in zip(TEXTS, ["oil", "prediction_"], strict=True):
        inputs[name] = table[[column]].fillna("").to_numpy(object)
    return onnxruntime.InferenceSession(file).run(None, inputs)


def assert_agrees(file, model, X):
    export_onnx(model, X, file)
    onnx.checker.check_model(file)
    new = pumps(200, 3, 1)
    new.loc[::7, "oil"], new.loc[::19, "vibration"], new.loc[5, "leak"] = "new", np.nan, np.inf
    new.loc[1::7, "oil"] += " "
    new.loc[2::7, "oil"] = new["oil"].str.normalize("NFD").str.replace(" ", "\u00a0")
    new.loc[3::17, "vibration"] = -9999
    positions, expected = model.decide(model.features(new))
    labels, *chances = onnx_answers(file, new)
    assert list(labels) == [model.card.labels[position] for position in positions]
    assert len(chances) == (expected is not None)
    for found in chances:  # one row may lie within float32's rounding of a tree's threshold
        assert (np.abs(found - expected).max(axis=1) < 1e-4).sum() >= 199


@pytest.fixture
def file(tmp_path, monkeypatch):
    monkeypatch.setattr(check, "ROWS", 200)
    monkeypatch.setattr(check, "TIMED_ROWS", 1)
    return tmp_path / "pump.onnx"


@pytest.mark.parametrize("classifier", COVERED)
def test_each_classifier_answers_new_rows_as_the_model_does(plain, classifier, file):
    assert_agrees(file, *trained(plain, classifier))


@pytest.mark.parametrize(("scaler", "selector"), STEPS)
def test_so_does_each_scaler_and_selector(plain, scaler, selector, file):
    assert_agrees(file, *trained(plain, "xgboost", scaler, selector))


@pytest.mark.parametrize("classifier", COVERED)
def test_two_classes_follow_the_decision_rule(costly, classifier, file):
    assert_agrees(file, *with_rule(*trained(costly, classifier)))


@pytest.mark.parametrize(
    ("classifier", "without"), [("svm", None), ("svm", 1), ("logreg", 0), ("ovo", None)]
)
def test_so_do_more_classes_even_if_training_lacked_one(plain, classifier, without, file):
    model, X = trained(plain, classifier.replace("ovo", "svm"), without=without)
    if classifier == "ovo":  # no value for each class, so the rule has only the label
        model.pipeline[-1].estimator_.decision_function_shape = "ovo"
    assert_agrees(file, *with_rule(model, X))


def test_tied_votes_of_a_forest_go_to_the_same_class(costly, file):
    model, X = trained(costly, "random_forest")
    model = ruled(model, None)
    assert (model.pipeline.predict_proba(model.features(pumps(200, 3, 1)))[:, 0] == 0.5).any()
    assert_agrees(file, model, X)


def test_readings_with_one_decimal_keep_their_ranks():
    X = np.random.default_rng(0).normal(3, 1, (600, 3)).round(1)
    scaler = QuantileTransformer(n_quantiles=600, output_distribution="normal").fit(X)
    graph, double = Graph(), onnx.TensorProto.DOUBLE
    ranks = quantiles.ranks(graph, scaler, graph.input("x", double, 3), X)
    model = graph.model({"y": (ranks, double, ["rows", 3])}).SerializeToString()
    (found,) = onnxruntime.InferenceSession(model).run(None, {"x": X.astype("f4").astype(float)})
    np.testing.assert_allclose(found, scaler.transform(X), atol=1e-4)


def test_a_costly_miss_moves_the_files_alarms(costly, file):
    assert export(costly, file, "lda") == 0
    model = refit_of(costly, choose(costly, {"classifier": "lda"})).model()
    new = pumps(200, 2, 1)
    labels, _ = onnx_answers(file, new)
    assert list(labels) == list(model.predict(new)["prediction"])
    model = ruled(model, None)
    assert (labels != "ok").sum() > (model.predict(new)["prediction"] != "ok").sum()


@pytest.mark.parametrize("distribution", ["normal", "uniform"])
@pytest.mark.parametrize("count", [2, 16, 37])
def test_quantiles_are_scikit_learns(distribution, count):
    random = np.random.default_rng(0)
    X = np.c_[random.lognormal(size=400), random.integers(0, 4, 400), np.ones(400)]
    X = X.astype(np.float32).astype(float)
    scaler = QuantileTransformer(n_quantiles=count, output_distribution=distribution).fit(X[:200])
    X[-2:] = [[-50], [50]]
    graph, double = Graph(), onnx.TensorProto.DOUBLE
    ranks = quantiles.ranks(graph, scaler, graph.input("x", double, 3), X[:200])
    model = graph.model({"y": (ranks, double, ["rows", 3])}).SerializeToString()
    (found,) = onnxruntime.InferenceSession(model).run(None, {"x": X})
    np.testing.assert_allclose(found, scaler.transform(X), atol=1e-4)


def export(results, file, classifier):
    root = str(results.folder.parents[1])
    cell = ["--classifier", classifier, "--scaler", "standard"]
    return main(["export", str(file), "--from", root, *cell])


def test_the_command_writes_a_file_that_needs_only_onnxruntime(plain, tmp_path, capsys):
    file = tmp_path / "pump.onnx"
    assert export(plain, file, "tree") == export(plain, file, "tree") == 0
    said = capsys.readouterr().out
    assert "on 1,240 of 1,240 rows" in said and "Time per prediction" in said
    assert f"Size: {file.stat().st_size / 1000:,.1f} kB" in said
    script = """
import json, sys, onnxruntime
session = onnxruntime.InferenceSession(sys.argv[1])
inputs = {"features": [[9, 300, 0]], "oil": [["öl 1"]], "prediction_": [["worn"]]}
kinds = {each.name: each.type for each in session.get_inputs()}
notes = session.get_modelmeta().custom_metadata_map
print(json.dumps([kinds, session.run(None, inputs)[0][0], json.loads(notes["features"])]))
"""
    done = subprocess.run([sys.executable, "-I", "-c", script, file], capture_output=True)
    kinds = {"features": "tensor(float)", "oil": "tensor(string)", "prediction_": "tensor(string)"}
    assert json.loads(done.stdout) == [kinds, "=3", NUMBERS]


def test_what_has_no_converter_is_refused_by_name(plain, tmp_path, capsys):
    assert export(plain, tmp_path / "m.onnx", "lvq") == 2
    assert "classifier lvq (LVQ) cannot be written as ONNX" in capsys.readouterr().err
    assert not list(tmp_path.iterdir())


def test_another_file_is_not_replaced(plain, tmp_path, capsys):
    file = tmp_path / "theirs.onnx"
    for content in (b"notes", onnx.ModelProto(producer_name="pytorch").SerializeToString()):
        file.write_bytes(content)
        assert export(plain, file, "tree") == 2
        assert "Choose another name" in capsys.readouterr().err
        assert file.read_bytes() == content


def test_a_file_that_answers_differently_is_not_written(plain, tmp_path, monkeypatch):
    model, X = trained(plain, "xgboost")
    monkeypatch.setattr(pipeline, "align", lambda *_: None)  # thresholds as the converter has them
    with pytest.raises(InputError, match="checked rows differently"):
        export_onnx(model, X, tmp_path / "m.onnx")
    assert not list(tmp_path.iterdir())


def test_a_missing_library_names_the_extra(plain, tmp_path, capsys, monkeypatch):
    monkeypatch.setitem(sys.modules, "skl2onnx", None)
    assert export(plain, tmp_path / "m.onnx", "tree") == 2
    assert "[onnx]" in capsys.readouterr().err


def test_python_exports_it_too(plain, tmp_path):
    root, new = plain.folder.parents[1], pumps(50, 3, 2)
    file = drivebench.export(tmp_path / "m.ONNX", root, classifier="tree")
    model = drivebench.load_model(drivebench.export(tmp_path / "m", root, classifier="tree"))
    assert list(onnx_answers(file, new)[0]) == list(model.predict(new)["prediction"])


@pytest.mark.parametrize("column", ["leak", "oil"])
def test_ties_between_neighbours_are_counted_and_excused(column, file):
    pumps(240, 3, 0)[[column, "state"]].to_csv(file.with_suffix(".csv"), index=False)
    entry = {"path": str(file.with_suffix(".csv")), "label": "state"}
    study(file.parent, datasets=[entry], splits={"folds": 2})
    with pytest.warns(UserWarning, match=r"answers (\d+) of 400 .* In \1 of them, two neighbours"):
        assert drivebench.export(file, file.parent).exists()
    (only,) = onnxruntime.InferenceSession(file).get_inputs()
    assert only.name == {"leak": "features", "oil": "oil"}[column]
