"""Running again into a folder that release 0.1.0 wrote."""

from pathlib import Path
from urllib.parse import urlparse

import pandas as pd
import yaml
from mlflow import MlflowClient

import support
from drivebench import load_results
from drivebench.records.results import CELL
from released import surface


def test_the_same_command_renews_one_dataset_and_loses_nothing(stored, missing):
    study = stored / "study"
    old = load_results(study, "pumps")
    cells = list(old.leaderboard[CELL].itertuples(index=False))
    before = {cell: old.predictions(*cell) for cell in cells}
    fans = load_results(study, "fans").leaderboard
    client = MlflowClient(f"sqlite:///{study}/results/mlflow.db")
    experiments = [client.get_experiment_by_name(name).experiment_id for name in ("pumps", "fans")]
    runs = {run.info.run_id: run.data.metrics for run in client.search_runs(experiments)}

    options = "--label state --group machine --blind-groups M7 --configfile pumps.yaml --out study"
    support.drivebench("run", "pumps.csv", *options.split(), "--cores", 1, cwd=stored)

    new = load_results(study, "pumps")
    for cell, predictions in before.items():
        columns = ["row", "fold", "truth", "prediction"]
        pd.testing.assert_frame_equal(new.predictions(*cell)[columns], predictions[columns])
    assert new.leaderboard.set_index("classifier").loc["xgboost", "log_loss"] > 0
    assert not missing("results pumps", surface.result_files(study, "pumps"))
    # A run lists only the settings that its protocol uses, and the libraries that are in use.
    unused = ("protocol.gap", "protocol.repeats", "protocol.test_share", "version.seaborn")
    assert all(name.endswith(unused) for name in missing("mlflow", surface.logged(client, "pumps")))
    pd.testing.assert_frame_equal(load_results(study, "fans").leaderboard, fans)
    assert (study / "reports/fans.html").is_file()
    for run_id, metrics in runs.items():
        run = client.get_run(run_id)
        assert (run.info.lifecycle_stage, run.data.metrics) == ("active", metrics)
        assert Path(urlparse(run.info.artifact_uri).path, "confusion_matrix.csv").is_file()
    assert [model.status for model in client.search_logged_models(experiments)] == ["READY"]


def test_every_analysis_keeps_its_tables_and_columns(stored, missing, run_study):
    settings = yaml.safe_load((stored / "fans.yaml").read_bytes())
    settings["classifiers"].remove("svm")
    results = run_study(datasets=[{"path": str(stored / "fans.csv"), "label": "state"}], **settings)
    assert not missing("results fans", surface.result_columns(results))
