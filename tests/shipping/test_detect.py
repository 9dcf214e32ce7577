"""From healthy data to an alarm, and the healthy reference for classifiers."""

import numpy as np
import pandas as pd
import pytest
from scipy.io import wavfile
from sklearn.metrics import roc_auc_score

import drivebench
import support
from drivebench import InputError
from drivebench.cli import main
from drivebench.report.pages import write_report
from drivebench.workflow.settings import checked

OFFSETS = {"a": 0, "b": 30, "c": -30, "d": 60}
DETECT = {"detect": True, "false_alarms": 0.05, "scalers": ["raw"], "classifiers": ["neighbours"]}


def rows(pump, count, seed, fault=0, drift=0):
    values = np.random.default_rng([seed, ord(pump)]).normal(size=(count, 3)) + OFFSETS[pump]
    frame = pd.DataFrame(values, columns=["x", "y", "z"])
    frame["y"] += fault
    frame["z"] += np.linspace(0, drift, count)
    return frame.assign(pump=pump, state="worn" if fault else "ok")


def run(folder, frame, entry=None, **config):
    frame.to_csv(folder / "t.csv", index=False)
    return support.study(folder, datasets=[{"path": "t.csv", **(entry or {})}], **DETECT | config)


def exported(folder):
    return drivebench.load_model(drivebench.export(folder / "m.model", folder))


KEYS = {"label": "state", "healthy": "ok", "group": "pump"}


@pytest.fixture(scope="module")
def fleet(tmp_path_factory):
    folder = tmp_path_factory.mktemp("fleet")
    frame = pd.concat([rows(p, n, 0, f) for p in "ab" for n, f in ((300, 0), (40, 4))])
    names = ["neighbours", "isolation_forest", "sklearn.neighbors.LocalOutlierFactor"]
    quick = {"isolation_forest": {"n_estimators": 5}}
    results = run(folder, frame, KEYS, classifiers=names, hyperparameters=quick)
    return folder, results, exported(folder)


def test_faults_are_scored_and_never_learnt_from(fleet):
    _, results, model = fleet
    data, cell = results.dataset(), results.best()
    assert all((data.y[fold.train] == 0).all() for fold in results.folds("shuffled"))
    assert model.info["rows"] == 600
    faulty = model.predict(pd.concat([rows(pump, 40, 0, fault=4) for pump in "ab"]))
    assert model.info["decisions"]["found_share"] == (faulty["prediction"] == "anomaly").mean()
    said = results.predictions(*cell).query("group == 'b'")
    assert len(said) == 340 and set(said["prediction"]) == {"ok", "anomaly"}
    table = results.table("detection").set_index(["classifier", "group"])
    alarm, worn = said["score"] > 1, said["truth"] == "worn"
    expected = [alarm[~worn].mean(), alarm[worn].mean(), roc_auc_score(worn, said["score"])]
    assert list(table.loc[cell.classifier, "b"].iloc[3:]) == pytest.approx(expected)
    assert results.leaderboard["roc_auc"].is_monotonic_decreasing
    assert "drift" not in [notice.code for notice in results.run.info.warnings]


def test_each_machine_is_held_against_its_own_baseline(fleet):
    model = fleet[2]
    answers = model.predict(pd.concat([rows("a", 500, 1), rows("b", 500, 1)]))
    assert list(answers) == ["prediction", "score", "doubt"]
    assert 0.02 < (answers["prediction"] == "anomaly").mean() < 0.08
    assert ((answers["score"] > 1) == (answers["prediction"] == "anomaly")).all()
    unnamed = rows("a", 20, 1).drop(columns="pump")
    assert (model.predict(unnamed, machine="b")["prediction"] == "anomaly").all()
    with pytest.raises(InputError, match="--machine"):
        model.predict(unnamed)


def test_a_new_machine_needs_a_reference(fleet):
    model, new = fleet[2], pd.concat([rows("c", 300, 1), rows("c", 30, 1, fault=8)])
    with pytest.raises(InputError, match=r"no baseline for 'c'.*--reference"):
        model.predict(new)
    with pytest.warns(UserWarning, match="no baseline"):
        mixed = model.predict(pd.concat([rows("a", 1, 1), new.head(1)]))
    assert list(mixed["prediction"].isna()) == list(mixed["score"].isna()) == [False, True]
    reference = pd.concat([rows("c", 300, 2), rows("c", 50, 2, fault=8)])
    with pytest.warns(UserWarning, match="Left out 50 samples"):
        said = model.predict(new, reference=reference)["prediction"]
    assert (said.iloc[:300] == "ok").mean() > 0.9 and (said.iloc[300:] == "anomaly").all()
    with pytest.raises(InputError, match="no baseline"):
        model.predict(new)  # the reference did not stay behind
    with pytest.raises(InputError, match="needs 10, and a threshold of its own 19"):
        model.predict(new, reference=reference.head(5))


def test_explain_names_the_column_and_the_machines_own_range(fleet):
    lines = fleet[2].explain(rows("b", 3, 1, fault=8), row=2)
    assert lines["feature"].iloc[0] == "y"
    assert lines["contribution"].sum() == pytest.approx(lines["score"].iloc[0])
    assert list(lines.iloc[0][["healthy_low", "healthy_high"]]) == pytest.approx([28, 32], abs=0.4)


def test_evaluate_holds_a_detector_to_its_false_alarms(fleet):
    file, fine = fleet[0] / "m.model", rows("a", 400, 5)
    kept, broken = (drivebench.evaluate(file, fine.assign(z=fine["z"] + by)) for by in (0, 3))
    assert kept["promised"][0] == fleet[2].info["decisions"]["false_alarm_share"]
    assert kept["false_alarm_share"][0] == (fleet[2].predict(fine)["score"] > 1).mean()
    assert (kept["promise"][0], broken["promise"][0]) == ("kept", "broken")
    assert kept["drifted"][0] == {} and broken["drifted"][0] == pytest.approx({"z": 3}, abs=0.4)
    unnoticed = drivebench.evaluate(file, fine.assign(state=["ok", "worn"] * 200)).iloc[0]
    assert (unnoticed["promise"], unnoticed["verdict"]) == ("kept", "undecided")
    assert set(drivebench.evaluate([file, file], fine)["verdict"]) == {"undecided"}
    with pytest.raises(InputError, match=r"healthy label of .*'ok'"):
        drivebench.evaluate(file, fine.assign(state="good"))


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_false_alarms_are_counted_among_all_healthy_samples_with_a_score(fleet, tmp_path, capsys):
    file, new = fleet[0] / "m.model", pd.concat([rows("a", 100, 6), rows("c", 50, 6)])
    said = fleet[2].predict(gappy := new.assign(y=np.nan))[:100]
    assert said["prediction"].isna().sum() > 50
    share = drivebench.evaluate(file, gappy)["false_alarm_share"][0]
    assert share == (said["score"] > 1).mean() < 0.2
    pd.concat([rows("a", 9, 6, fault=9), new[100:]]).to_csv(tmp_path / "new.csv", index=False)
    assert main(["evaluate", str(file), "--data", str(tmp_path / "new.csv")]) == 0
    assert "false alarm share not measured" in capsys.readouterr().out


def test_a_detector_from_scikit_learn_is_stored(fleet, tmp_path):
    file = drivebench.export(tmp_path / "m", fleet[0], classifier="isolation_forest")
    assert drivebench.load_model(file).predict(rows("a", 50, 1, fault=9))["score"].mean() > 0.6


def test_the_page_says_when_the_score_stayed_above(fleet, tmp_path, capsys):
    new = pd.concat([rows("a", 20, 3), rows("a", 10, 3, fault=9)])
    new["day"] = pd.date_range("2025-03-01", periods=30)
    new.iloc[::-1].to_csv(tmp_path / "new.csv", index=False)
    files = [fleet[0] / "m.model", tmp_path / "new.csv", "--report", tmp_path / "p.html"]
    assert main(["predict", *map(str, files), "--time", "day"]) == 0
    assert len(capsys.readouterr().out.splitlines()) == 31
    assert "“a” from 2025-03-21" in (tmp_path / "p.html").read_text("utf-8")


def test_the_first_screen_tells_of_drift_and_of_unmeasured_sensitivity(tmp_path):
    frame = rows("a", 300, 0, drift=12).drop(columns=["pump", "state"]).assign(t=range(300))
    results = run(tmp_path, frame, {"time": "t"}, protocols=None)
    assert results.run.study.protocol == "forward"
    (fold,) = results.folds("forward")
    assert fold.train.max() < fold.test.min()
    (notice,) = (each for each in results.run.info.warnings if each.code == "drift")
    assert notice.columns[0] == "z"
    write_report(results, tmp_path / "r.html")
    page = (tmp_path / "r.html").read_text("utf-8")
    assert "The healthy data drifts." in page and "Sensitivity was not measured." in page
    with pytest.warns(UserWarning, match="count as healthy"):
        later = drivebench.evaluate(drivebench.export(tmp_path / "m", tmp_path), frame + 99)
    assert later["false_alarm_share"][0] == 1


@pytest.mark.parametrize(
    ("entry", "config", "cause"),
    [
        ({}, {"false_alarms": 0.01}, "has 60 healthy rows.*at least 99"),
        (
            {"label": "state"},
            {"detect": False, "false_alarms": 0.01, "classifiers": "knn"},
            "--detect",
        ),
        ({"label": "pump"}, {}, "needs --healthy"),
        ({}, {"scalers": ["standard"]}, "--scalers is for classifiers"),
        ({}, {"classifiers": ["knn"]}, "unknown name"),
    ],
)
def test_refusals_name_the_way_on(tmp_path, entry, config, cause):
    with pytest.raises(InputError, match=cause):
        run(tmp_path, pd.concat([rows("a", 30, 0), rows("b", 30, 0)]), entry, **config)


def test_a_level_without_detect_is_refused(tmp_path):
    with pytest.raises(InputError, match="needs --detect"):
        checked({"datasets": ["synthetic"], "false_alarms": 0.05}, tmp_path)


def test_a_folder_of_healthy_sound_gives_an_alarm_on_a_faulty_file(tmp_path):
    random, time = np.random.default_rng(0), np.arange(8000) / 4000
    for name, knocks in {**{f"good/{n}": 0 for n in range(8)}, "new/fine": 0, "new/bad": 1}.items():
        sound = 0.1 * np.sin(2 * np.pi * 50 * time) + random.normal(0, 0.03, (2, len(time)))
        sound[1] += knocks * 0.4 * np.sin(2 * np.pi * 1300 * time) * np.exp(-600 * (time % 0.02))
        (tmp_path / name).parent.mkdir(exist_ok=True)
        wavfile.write(tmp_path / f"{name}.wav", 4000, (sound.T * 32767).astype("int16"))
    (tmp_path / "good" / "notes.txt").write_text("All is well.")
    support.study(tmp_path, datasets=[{"path": "good", "pattern": "**/*"}], **DETECT)
    model = exported(tmp_path)
    assert list(model.predict(tmp_path / "new")["prediction"]) == ["anomaly", "healthy"]
    lines = model.explain(tmp_path / "new" / "bad.wav", row=1)
    assert lines.groupby("channel")["contribution"].sum().idxmax() == "channel_2"


def test_a_healthy_reference_competes_on_the_same_samples(tmp_path):
    frame = pd.concat([rows(p, n, 0, f) for p in "abc" for n, f in ((100, 0), (70, 6))])
    config = {"detect": False, "false_alarms": 0.01, "reference_share": 0.3}
    results = run(tmp_path, frame, KEYS, **config, classifiers=["knn"], protocols=["grouped"])
    remaining = [row for row in range(510) if row % 170 >= 30]
    for name in ("knn", "knn_referenced"):
        assert sorted(results.predictions("grouped", "raw", "all", name)["row"]) == remaining
    scores = results.leaderboard.set_index("classifier")["accuracy"]
    assert scores["knn"] < 0.7 and scores["knn_referenced"] > 0.98
    model, new = exported(tmp_path), pd.concat([rows("d", 20, 1), rows("d", 20, 1, fault=6)])
    with pytest.raises(InputError, match="--reference"):
        model.predict(new)
    said = model.predict(new, reference=rows("d", 30, 2))
    assert list(said["prediction"]) == list(new["state"])
    assert model.features(new.assign(x=-9999))["x"].isna().all()
    files = [
        drivebench.export(tmp_path / "plain", tmp_path, classifier="knn"),
        tmp_path / "m.model",
    ]
    assert drivebench.evaluate(files, new, reference=rows("d", 30, 2))["accuracy"][1] == 1
    with pytest.raises(InputError, match="was trained on"):
        drivebench.evaluate(files[1], frame.head(170), reference=rows("a", 30, 2))


def test_an_amount_is_held_against_its_reference_as_a_ratio(tmp_path):
    """A fault triples the level, on machines whose gains differ a hundredfold."""

    def levels(pump, gain):
        noise = np.random.default_rng(ord(pump)).lognormal(0, 0.1, 60)
        level, state = gain * noise * np.repeat([1, 3], 30), np.repeat(["ok", "worn"], 30)
        return pd.DataFrame({"level": level, "pump": pump, "state": state})

    frame = pd.concat(map(levels, "abcde", [1, 1, 3, 10, 100]))
    config = {"detect": False, "false_alarms": 0.01, "reference_share": 0.3}
    results = run(tmp_path, frame, KEYS, **config, classifiers=["lda"], protocols=["grouped"])
    assert results.leaderboard.set_index("classifier")["accuracy"]["lda_referenced"] == 1
    new = levels("f", 1000)
    said = exported(tmp_path).predict(new[10:], reference=new[:10])
    assert list(said["prediction"]) == list(new["state"][10:])
