"""The runs and models in a SQLite store, read back with MLflow's own client."""

import shutil
import socket
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import confusion_matrix, log_loss

from drivebench import load_model
from drivebench.cli import main
from drivebench.records.results import StudyResults
from drivebench.tracking.experiments import find_experiment
from drivebench.tracking.receipt import is_current
from drivebench.tracking.store import Store
from drivebench.tracking.view import NOTE
from support import study
from tracking_cases import KNN, REPORT, client_of, model_address, run_named, runs_in, track

CONFIG = {"classifiers": ["knn", "own_methods.Moody"]}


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
    rows = pd.read_csv(results.folder / "metrics.csv").query("classifier == 'knn'")
    folds = rows["accuracy"]
    client, run = client_of(original), run_named(original, KNN)

    assert len(runs_in(original)) == 3
    assert run.info.status == "FINISHED"
    assert run.data.params["classifier.n_neighbors"] == "5"
    assert run.data.metrics["accuracy"] == pytest.approx(folds.mean())
    assert run.data.metrics["accuracy_std"] == pytest.approx(folds.std())
    assert run.data.metrics["fit_seconds"] == pytest.approx(rows["fit_seconds"].mean())
    steps = dict(enumerate(folds))
    history = client.get_metric_history(run.info.run_id, "fold_accuracy")
    assert {each.step: each.value for each in history} == pytest.approx(steps)
    assert (run.data.metrics["rank"], run.data.tags["verdict"]) == tuple(
        results.leaderboard.query("classifier == 'knn'")[["rank", "verdict"]].iloc[0]
    )
    assert "protocol.test_share" not in run.data.params
    assert run.data.tags["dataset_digest"] == results.dataset().digest()
    assert run.data.tags["synthetic"] == "true"
    assert run.data.tags["version.scikit-learn"] == results.run.versions["scikit-learn"]

    file = client.download_artifacts(run.info.run_id, "confusion_matrix.csv")
    matrix, guesses = pd.read_csv(file, index_col=0), results.predictions(*KNN.split("/"))
    expected = confusion_matrix(guesses.truth, guesses.prediction, labels=matrix.columns)
    assert matrix.to_numpy().tolist() == expected.tolist()
    losses = [
        log_loss(fold.truth, fold[[f"probability_{label}" for label in sorted(matrix.columns)]])
        for _, fold in guesses.groupby("fold")
    ]
    assert run.data.metrics["log_loss"] == pytest.approx(np.mean(losses), rel=0.05)
    assert {"brier", "roc_auc"} < run.data.metrics.keys()


def test_every_run_leads_to_the_report_as_it_now_is(folder):
    from mlflow.artifacts import download_artifacts

    client = client_of(folder)
    failed = run_named(folder, "shuffled/standard/all/own_methods.Moody")
    note = failed.data.tags["mlflow.note.content"]
    note = f"Mine, above.\n{note} On its line.\nOn the next line.\n\nAsk about this."
    client.set_tag(failed.info.run_id, "mlflow.note.content", note)
    (folder / "reports" / "synthetic.html").write_text(REPORT * 2)
    track(folder)

    for run in runs_in(folder):
        file = download_artifacts(run.data.tags["report"], tracking_uri=client.tracking_uri)
        assert Path(file).read_text() == REPORT * 2
    kept = client.get_run(failed.info.run_id).data.tags["mlflow.note.content"]
    assert kept == note


@pytest.mark.parametrize("remembered", [True, False], ids=["today", "released"])
def test_a_new_leader_leaves_no_outdated_report_and_keeps_the_users_notes(folder, remembered):
    track(folder)
    client, former = client_of(folder), run_named(folder, KNN)
    identity = former.info.run_id
    client.set_tag(identity, NOTE, f"{former.data.tags[NOTE]} Same line.\nNext line.")
    client.log_metric(identity, "expected_life", 7)
    if not remembered:
        client.delete_tag(identity, "drivebench.note")
    (folder / "reports" / "synthetic.html").write_text(REPORT * 2)
    study(folder, classifiers=["knn", "lda"])
    track(folder)

    leader, former = run_named(folder, "shuffled/standard/all/lda"), client.get_run(identity)
    assert (leader.data.metrics["rank"], former.data.metrics["rank"]) == (1, 2)
    assert former.data.tags[NOTE] == f"{leader.data.tags[NOTE]} Same line.\nNext line."
    assert former.data.metrics["expected_life"] == 7
    assert {file.read_text() for file in folder.rglob("report.html")} == {REPORT * 2}
    dropped = run_named(folder, "shuffled/standard/all/own_methods.Moody").data.tags
    assert "earlier study" in dropped[NOTE] and leader.info.run_id in dropped[NOTE]


def test_a_renamed_experiment_is_still_the_studys(folder):
    track(folder)
    client, before = client_of(folder), {run.info.run_id for run in runs_in(folder)}
    client.rename_experiment(client.get_experiment_by_name("synthetic").experiment_id, "Mine")
    track(folder)
    assert client.get_experiment_by_name("synthetic") is None
    assert {run.info.run_id for run in runs_in(folder, "Mine")} == before
    assert find_experiment(client, Store.find(folder, None), "synthetic").name == "Mine"


def test_a_failure_has_its_cause_and_no_score_until_a_retry_replaces_it(folder):
    name = "shuffled/standard/all/own_methods.Moody"
    failed = run_named(folder, name)
    assert (failed.info.status, failed.data.tags["status"]) == ("FAILED", "failed")
    assert "is singular" in failed.data.tags["cause"]
    assert "accuracy" not in failed.data.metrics
    client_of(folder).set_tag(failed.info.run_id, "ticket", "P-12")
    client_of(folder).update_run(failed.info.run_id, name="my try")

    for file in [folder / "trouble", *folder.glob("results/synthetic/cells/*Moody*")]:
        file.unlink()
    study(folder, **CONFIG)
    track(folder)

    retried = run_named(folder, "my try")
    assert (retried.info.status, retried.data.tags["ticket"]) == ("FINISHED", "P-12")
    assert "cause" not in retried.data.tags


def test_a_rerun_adds_nothing_and_completes_a_run_that_was_cut_off(folder):
    before = {run.info.run_id for run in runs_in(folder)}
    cut = run_named(folder, KNN).info.run_id
    client_of(folder).update_run(cut, status="RUNNING")

    assert track(folder)["logged"]

    assert {run.info.run_id for run in runs_in(folder)} == before
    assert run_named(folder, KNN).info.status == "FINISHED"
    assert len(client_of(folder).get_metric_history(cut, "fold_accuracy")) == 3


def test_logging_is_current_until_the_store_or_its_place_changes(folder, monkeypatch):
    assert not is_current(folder, None)  # it is a copy
    track(folder)
    assert is_current(folder, None)
    assert not is_current(folder, "http://127.0.0.1:1")

    store = (folder / "results" / "mlflow.db").read_bytes()
    track(folder)
    assert (folder / "results" / "mlflow.db").read_bytes() == store

    next(folder.glob("results/mlartifacts/**/*.csv")).unlink()
    assert not is_current(folder, None)


@pytest.mark.parametrize("lost", ["artifacts", "run", "experiment"])
def test_a_rerun_restores_what_was_deleted(folder, lost):
    track(folder)
    client, run = client_of(folder), run_named(folder, KNN).info
    if lost == "artifacts":
        shutil.rmtree(folder / "results" / "mlartifacts")
    elif lost == "run":
        client.delete_run(run.run_id)
    else:
        client.delete_experiment(run.experiment_id)

    assert not is_current(folder, None)
    track(folder)

    assert len(runs_in(folder)) == 3
    files = client.list_artifacts(run_named(folder, KNN).info.run_id)
    assert [file.path for file in files] == ["confusion_matrix.csv", "report.html"]


def test_an_export_into_a_deleted_store_brings_back_its_run(folder, capfd):
    (folder / "results" / "mlflow.db").unlink()
    shutil.rmtree(folder / "results" / "mlartifacts")
    model = folder / "pump v1.2.model"

    assert main(["export", str(model), "--from", str(folder), "--classifier", "knn"]) == 0

    address = model_address(capfd.readouterr().out)
    logged, run = client_of(folder).get_logged_model(address[8:]), run_named(folder, KNN)
    assert len(runs_in(folder)) == 3
    assert (logged.name, logged.source_run_id) == ("pump v1_2", run.info.run_id)
    scores = {metric.key: metric.value for metric in logged.metrics}
    assert scores["accuracy"] == pytest.approx(load_model(model).info["score"])


def test_a_copy_leaves_the_original_alone(original, folder):
    before = sorted(original.rglob("*"))
    study(folder, classifiers=["lda"])
    track(folder)
    assert sorted(original.rglob("*")) == before
    assert all(run.info.artifact_uri.startswith(folder.as_uri()) for run in runs_in(folder))
    latest = [run.data.params for run in runs_in(folder) if run.data.tags["latest"] == "true"]
    assert sorted(params["classifier"] for params in latest) == ["lda", "majority"]


def test_a_new_store_needs_no_cache_folder(folder, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(folder / "trouble"))  # a file
    (folder / "results" / "mlflow.db").unlink()
    assert track(folder)["logged"]
    assert len(runs_in(folder)) == 3


def test_a_changed_setting_adds_a_run_and_keeps_the_old_one(folder):
    study(folder, **CONFIG, hyperparameters={"knn": {"n_neighbors": 1}})
    track(folder)
    knn = [run.data for run in runs_in(folder) if run.info.run_name == KNN]
    latest = {data.params["classifier.n_neighbors"]: data.tags["latest"] for data in knn}
    assert latest == {"5": "false", "1": "true"}
    assert len(runs_in(folder)) == 4


def test_an_exported_model_is_logged_once_and_survives_a_move(folder, monkeypatch, capfd):
    import mlflow.pyfunc

    for _ in range(2):
        assert main(["export", str(folder / "knn.model"), "--from", str(folder)]) == 0
    address = model_address(capfd.readouterr().out)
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


@pytest.mark.parametrize("password", ["hun/ter2", "hun#ter2", "hun%40ter2"])
def test_no_part_of_an_odd_password_is_shown(folder, monkeypatch, capfd, password):
    with socket.socket() as dead:
        dead.bind(("127.0.0.1", 0))
        # With the password cut short, the user's name would be taken for the host.
        address = f"http://127.0.0.1:{password}@127.0.0.1:{dead.getsockname()[1]}"
        monkeypatch.setenv("MLFLOW_TRACKING_URI", address)
        said = track(folder)["message"] + "".join(capfd.readouterr())
    assert "not logged" in said
    assert "hun" not in said and "ter2" not in said


def test_a_damaged_store_is_reported_and_left_alone(folder):
    (folder / "results" / "mlflow.db").write_text("not a database")
    message = track(folder)["message"]
    assert "not a database" in message and "can be rebuilt from results/" in message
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
