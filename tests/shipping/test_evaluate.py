"""`drivebench evaluate`, against scikit-learn's scores of what `predict` answers."""

import json

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import accuracy_score, balanced_accuracy_score

import drivebench
from drivebench import InputError, evaluate, load_model
from drivebench.cli import main
from drivebench.scoring.terminal import announce
from plant_cases import run_plant, runs
from recording_cases import manifest, save_npz
from support import study
from tracking_cases import client_of, run_named

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("plant")
    entry = {"healthy": "ok", "recording": "run", "blind": {"groups": ["m7"]}}
    config = {"classifiers": ["lda"], "selectors": ["all", "only_c"], "tracking": {"enabled": True}}
    run_plant(folder, runs(0), entry, **config)
    assert main(["export", str(folder / "good"), "--from", str(folder)]) == 0
    drivebench.export(folder / "poor", folder, selector="only_c")
    return folder


def test_rows_get_the_scores_of_their_predictions(folder):
    new = runs(1).drop(columns="run")
    new.loc[:1, "d"], new.loc[5:9, "state"], new.loc[10, "state"] = [-90, 90], "cracked", None
    truth = new["state"].dropna()
    said = load_model(folder / "good").predict(new)["prediction"].fillna("")[truth.index]

    row = evaluate(folder / "good", new).iloc[0]

    assert (row["unit"], row["samples"], row["groups"]) == ("row", 287, 8)
    assert row["accuracy"] == pytest.approx(accuracy_score(truth, said))
    assert row["balanced_accuracy"] == pytest.approx(balanced_accuracy_score(truth, said))
    assert row["withheld_share"] == pytest.approx((said == "").mean()) != 0
    assert row["missed_share"] == pytest.approx((said[truth != "ok"] == "ok").mean())


def test_faults_alone_confirm_no_promise(folder):
    new = runs(1)
    whole, faults = (evaluate(folder / "good", each) for each in (new, new.query("state != 'ok'")))
    assert (whole["promise"][0], faults["promise"][0]) == ("kept", "undecided")
    assert faults.filter(like="false_alarm").isna().all(axis=None)


def test_intervals_are_wide_where_machines_differ(folder):
    new = runs(1, rows=40).drop(columns="run")
    new["a"] += new["machine"].isin(["m0", "m1", "m2"]) * 3
    both = [evaluate(folder / "good", each) for each in (new, new.drop(columns="machine"))]
    by_machine, by_row = ((each["accuracy_high"] - each["accuracy_low"])[0] for each in both)
    assert by_machine > 2 * by_row


def test_a_shift_breaks_the_promise_but_more_faults_are_no_drift(folder):
    new = runs(1, machines=20)
    sound = evaluate(folder / "good", new.query("state != 'ok' or machine == 'm0'")).iloc[0]
    moved = evaluate(folder / "good", new.assign(a=new["a"] - 2)).iloc[0]
    assert (sound["unit"], sound["promise"], sound["drifted"]) == ("recording", "kept", {})
    assert (moved["promise"], moved["verdict"]) == ("broken", "replace")
    assert moved["drifted"] == pytest.approx({"a": -2}, abs=0.3)


@pytest.mark.parametrize(
    ("names", "machines", "verdict"),
    [("good poor", 20, "keep"), ("poor good", 20, "replace"), ("poor good", 1, "undecided")],
)
def test_models_are_compared_on_the_same_samples(folder, names, machines, verdict):
    table = evaluate([folder / name for name in names.split()], runs(1, machines))
    assert list(table["verdict"]) == [verdict] * 2


@pytest.mark.parametrize("own", [slice(None), slice(36)])
def test_training_data_is_refused_also_among_new_rows(folder, own):
    mixed = pd.concat([runs(0)[own], runs(1)]).sample(frac=1, random_state=0)
    with pytest.raises(InputError, match="was trained on"):
        evaluate(folder / "good", mixed)
    assert evaluate(folder / "good", runs(0).query("machine == 'm7'"))["samples"][0] == 3


def test_the_command_prints_and_logs_to_the_models_run(folder, tmp_path, capfd):
    runs(1).rename(columns={"state": "found"}).to_csv(new := tmp_path / "new.csv", index=False)
    command = ["evaluate", str(folder / "good"), "--data", str(new), "--label", "found"]
    assert main([*command, "--json"]) == 0
    (row,) = json.loads(capfd.readouterr().out, parse_constant=pytest.fail)
    assert main(command) == 0

    assert f"{row['accuracy']:.3f} ({row['accuracy_low']:.3f} to" in capfd.readouterr().out
    run = run_named(folder, "grouped/standard/all/lda", "plant").info.run_id
    logged = client_of(folder).get_metric_history(run, "evaluation.accuracy")
    assert [(each.step, each.value) for each in logged] == [
        (0, row["accuracy"]),
        (1, row["accuracy"]),
    ]


def test_a_model_with_costs_is_judged_by_them(tmp_path):
    run_plant(
        tmp_path, runs(0), {"healthy": "ok", "miss_cost": 9, "ignore": ["run"]}, classifiers=["lda"]
    )
    file, new = drivebench.export(tmp_path / "m", tmp_path), runs(1)
    quiet, fine = load_model(file).predict(new)["prediction"] == "ok", new["state"] == "ok"
    row = evaluate(file, new).iloc[0]
    assert row["metric"] == "cost_per_1000"
    assert row["cost_per_1000"] == pytest.approx(
        1000 * np.mean(9 * (quiet & ~fine) + (fine & ~quiet))
    )


def test_raw_recordings_count_once_each_even_if_unreadable(tmp_path):
    study(tmp_path, datasets=[manifest(tmp_path / "old")], protocols=None)
    file = drivebench.export(tmp_path / "m", tmp_path)
    new = manifest(tmp_path / "new", lambda path, values: save_npz(path, values[100:]))
    (tmp_path / "new/r11.npz").write_bytes(b"junk")
    row = evaluate(file, new["path"]).iloc[0]
    assert (row["samples"], row["accuracy"]) == (6, pytest.approx(5 / 6))
    with pytest.raises(InputError, match="was trained on"):
        evaluate(file, tmp_path / "old/m.csv")


def test_a_study_prints_its_blind_score(folder, capfd):
    blind = drivebench.load_results(folder).table("blind")
    announce(folder, ["plant"])
    score = accuracy_score(blind["truth"], blind["prediction"])
    assert f"Blind test: lda scored {score:.3f} accuracy on 36 rows" in capfd.readouterr().out
