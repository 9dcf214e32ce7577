"""The runs and models in a SQLite store, read back with MLflow's own client."""

import json
import shutil
import socket
from pathlib import Path

import pandas as pd
import pytest
from sklearn.metrics import confusion_matrix

from drivebench import load_model
from drivebench.cli import main
from drivebench.records.results import StudyResults
from drivebench.tracking import runs as tracking
from drivebench.tracking.store import Store
from support import study

KNN = "shuffled/standard/all/knn"
CONFIG = {"classifiers": ["knn", "own_methods.Moody"]}


def track(folder):
    results = StudyResults(folder / "results" / "synthetic")
    tracking.log_studies([results], folder, folder / "receipt.json")
    return json.loads((folder / "receipt.json").read_text())


def client_of(folder):
    from mlflow import MlflowClient

    return MlflowClient(Store.find(folder, None).uri)


def runs_in(folder):
    client = client_of(folder)
    return client.search_runs([client.get_experiment_by_name("synthetic").experiment_id])


def run_named(folder, name):
    (run,) = (run for run in runs_in(folder) if run.info.run_name == name)
    return run


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    folder = tmp_path_factory.mktemp("tracked") / "it's 100% here?"
    folder.mkdir()
    (folder / "trouble").touch()
    study(folder, **CONFIG)
    assert track(folder)["logged"]
    return folder


@pytest.fixture
def folder(original, tmp_path):
    return shutil.copytree(original, tmp_path / "a copy")


def test_each_cell_has_one_run_that_agrees_with_the_results(original):
    results = StudyResults(original / "results" / "synthetic")
    folds = pd.read_csv(results.folder / "metrics.csv").query("classifier == 'knn'")["accuracy"]
    client, run = client_of(original), run_named(original, KNN)

    assert len(runs_in(original)) == 3
    assert run.info.status == "FINISHED"
    assert run.data.params["classifier.n_neighbors"] == "5"
    assert run.data.metrics["accuracy"] == pytest.approx(folds.mean())
    assert run.data.metrics["accuracy_std"] == pytest.approx(folds.std())
    assert run.data.metrics["fit_seconds"] >= 0
    history = client.get_metric_history(run.info.run_id, "fold_accuracy")
    assert {each.step: each.value for each in history} == pytest.approx(dict(enumerate(folds)))
    assert run.data.tags["dataset_digest"] == results.dataset().digest()
    assert run.data.tags["synthetic"] == "true"
    assert run.data.tags["version.scikit-learn"] == results.run.versions["scikit-learn"]

    file = client.download_artifacts(run.info.run_id, "confusion_matrix.csv")
    matrix, guesses = pd.read_csv(file, index_col=0), results.predictions(*KNN.split("/"))
    expected = confusion_matrix(guesses.truth, guesses.prediction, labels=matrix.columns)
    assert matrix.to_numpy().tolist() == expected.tolist()


def test_a_failure_has_its_cause_and_no_score_until_a_retry_replaces_it(folder):
    name = "shuffled/standard/all/own_methods.Moody"
    failed = run_named(folder, name)
    assert (failed.info.status, failed.data.tags["status"]) == ("FAILED", "failed")
    assert "is singular" in failed.data.tags["cause"]
    assert "accuracy" not in failed.data.metrics

    for file in [folder / "trouble", *folder.glob("results/synthetic/cells/*Moody*")]:
        file.unlink()
    study(folder, **CONFIG)
    track(folder)

    assert run_named(folder, name).info.status == "FINISHED"


def test_a_rerun_adds_nothing_and_completes_a_run_that_was_cut_off(folder):
    before = {run.info.run_id for run in runs_in(folder)}
    cut = run_named(folder, KNN).info.run_id
    client_of(folder).update_run(cut, status="RUNNING")

    assert track(folder)["logged"]

    assert {run.info.run_id for run in runs_in(folder)} == before
    assert run_named(folder, KNN).info.status == "FINISHED"
    assert len(client_of(folder).get_metric_history(cut, "fold_accuracy")) == 3


def test_a_changed_setting_adds_a_run_and_keeps_the_old_one(folder):
    study(folder, **CONFIG, hyperparameters={"knn": {"n_neighbors": 1}})
    track(folder)
    knn = [run.data for run in runs_in(folder) if run.info.run_name == KNN]
    latest = {data.params["classifier.n_neighbors"]: data.tags["latest"] for data in knn}
    assert latest == {"5": "false", "1": "true"}
    assert len(runs_in(folder)) == 4


def test_a_cell_that_no_longer_runs_is_not_the_latest(folder):
    study(folder, classifiers=["lda"])
    track(folder)
    latest = [run.data.params for run in runs_in(folder) if run.data.tags["latest"] == "true"]
    assert sorted(params["classifier"] for params in latest) == ["lda", "majority"]


def test_an_exported_model_is_logged_once_and_survives_a_move(folder, monkeypatch, capfd):
    import mlflow.pyfunc

    for _ in range(2):
        assert main(["export", str(folder / "knn.model"), "--from", str(folder)]) == 0
    (address,) = {word for word in capfd.readouterr().out.split() if word.startswith("models:/")}
    moved = folder.rename(folder.with_name("moved"))
    track(moved)

    client, run = client_of(moved), run_named(moved, KNN)
    assert len(runs_in(moved)) == 3
    assert not folder.exists()
    assert Path(client.download_artifacts(run.info.run_id, "confusion_matrix.csv")).is_file()
    assert run.info.artifact_uri.startswith(moved.as_uri())
    assert (
        client.get_logged_model(address.removeprefix("models:/")).source_run_id == run.info.run_id
    )
    assert not list(moved.rglob("*.pkl"))

    monkeypatch.setenv("MLFLOW_TRACKING_URI", Store.find(moved, None).uri)
    model = mlflow.pyfunc.load_model(address)
    X = StudyResults(moved / "results" / "synthetic").dataset().X[:20]
    expected = load_model(moved / "knn.model").predict(X)
    assert list(model.predict(X[X.columns[::-1]])) == list(expected["prediction"])
    assert model.predict(X, params={"probabilities": True}).equals(expected)


@pytest.mark.parametrize(("listening", "cause"), [(False, "refused"), (True, "no answer")])
def test_a_server_that_is_down_costs_only_the_logging(folder, monkeypatch, listening, cause):
    monkeypatch.setattr("drivebench.tracking.store.PATIENCE", 0.5 if listening else 20)
    with socket.socket() as dead:
        dead.bind(("127.0.0.1", 0))
        if listening:
            dead.listen()
        address = f"http://anna:secret@127.0.0.1:{dead.getsockname()[1]}"
        monkeypatch.setenv("MLFLOW_TRACKING_URI", address)
        receipt = track(folder)
        if not listening:
            assert main(["export", str(folder / "m"), "--from", str(folder)]) == 0
            assert load_model(folder / "m").info["classifier"] == "knn"

    assert not receipt["logged"]
    assert cause in receipt["message"]
    assert "secret" not in receipt["message"]


def test_a_damaged_store_is_reported_and_left_alone(folder):
    (folder / "results" / "mlflow.db").write_text("not a database")
    assert "not a database" in track(folder)["message"]
    assert (folder / "results" / "mlflow.db").read_text() == "not a database"
    assert main(["ui", "--from", str(folder)]) == 2


def test_the_ui_refuses_a_taken_port_and_a_missing_store(folder, capfd):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert main(["ui", "--from", str(folder), "--port", str(taken.getsockname()[1])]) == 2
    (folder / "results" / "mlflow.db").unlink()
    assert main(["ui", "--from", str(folder)]) == 2
    first, second = capfd.readouterr().err.splitlines()
    assert "is taken" in first
    assert "There is no" in second
