"""An exported program prints what `predict` prints, with only three libraries installed."""

import io
import subprocess
import sysconfig
import venv
from importlib.metadata import distribution
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import soundfile

import drivebench
from drivebench import InputError
from drivebench.cli import main
from drivebench.shipping.onnx import pipeline
from drivebench.shipping.program.files import read_file
from support import study

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")
RATE, ORDERS = 4000, {"outer": 3.585, "inner": 5.415}


@pytest.fixture(scope="module")
def python(tmp_path_factory):
    """A fresh environment, into which only NumPy, SciPy and onnxruntime are linked."""
    venv.create(folder := tmp_path_factory.mktemp("gateway"), symlinks=True)
    packages = Path(sysconfig.get_path("purelib", "venv", vars={"base": folder}))
    for library in map(distribution, ["numpy", "scipy", "onnxruntime"]):
        for top in {file.parts[0] for file in library.files} - {".."}:
            (packages / top).symlink_to(library.locate_file(top))

    def run(*arguments, status=0):
        command = [folder / "bin" / "python", "-E", *map(str, arguments)]
        done = subprocess.run(command, capture_output=True, text=True)
        assert done.returncode == status and "Traceback" not in done.stderr, done.stderr
        return done.stdout if status == 0 else done.stderr

    assert run("-c", "import importlib.util as u; print(u.find_spec('pandas'))") == "None\n"
    return run


def bearing(fault, seed, rate=RATE, rpm=1500):
    time = np.arange(int(1.6 * rate)) / rate
    values = np.random.default_rng(seed).normal(0, 0.03, len(time))
    if fault in ORDERS:
        since = time % (60 / rpm / ORDERS[fault])
        values += 0.4 * np.exp(-600 * since) * np.sin(2 * np.pi * 1300 * since)
    return values


@pytest.fixture(scope="module")
def bearings(tmp_path_factory):
    folder, faults = tmp_path_factory.mktemp("bearings"), ["ok", "outer", "inner"] * 4
    for number, fault in enumerate(faults):
        soundfile.write(folder / f"{fault}_{number}.wav", bearing(fault, number), RATE)
    entry = {"path": str(folder), "label": "fault", "pattern": "{fault}_{}.wav", "rpm": 1500}
    config = {"classifiers": ["auto", "defect_rule"], "protocols": ["by_recording"]}
    study(folder, datasets=[entry | {"orders": ORDERS, "healthy": "ok"}], **config)
    return folder


@pytest.fixture(scope="module")
def program(bearings):
    drivebench.export(bearings / "auto.model", bearings, classifier="auto")
    return drivebench.export(bearings / "auto.pyz", bearings, classifier="auto")


def assert_prints_the_same(python, capfd, program, *arguments):
    capfd.readouterr()
    assert main(["predict", *map(str, (program.with_suffix(".model"), *arguments))]) == 0
    expected = pd.read_csv(io.StringIO(capfd.readouterr().out))
    found = pd.read_csv(io.StringIO(python(program, *arguments)))
    pd.testing.assert_frame_equal(found, expected, atol=1e-4)
    return found


def test_it_gives_the_verdicts_and_doubts_of_predict(python, program, tmp_path, capfd):
    soundfile.write(tmp_path / "a.wav", bearing("outer", 20, rpm=1560), RATE, "PCM_24")
    soundfile.write(tmp_path / "b.wav", bearing("ok", 21, rate=2 * RATE) * 2**0.5, 2 * RATE)
    np.savez(tmp_path / "c.npz", **{"channel 1": bearing("ok", 22)}, fs=RATE)
    timed = {"time (s)": np.arange(6400) / RATE, "channel 1": bearing("inner", 23, rpm=1560)}
    pd.DataFrame(timed).to_csv(tmp_path / "d.csv", index=False)
    files = [tmp_path / name for name in ("a.wav", "b.wav", "c.npz", "d.csv")]
    found = assert_prints_the_same(python, capfd, program, *files, "--rpm=1560")
    assert list(found["prediction"]) == ["outer", "ok", "ok", "inner"]

    np.save(tmp_path / "dead.npy", np.ones(6400))
    np.save(tmp_path / "offset.npy", bearing("ok", 24) + 9)
    arrays = [tmp_path / "dead.npy", tmp_path / "offset.npy", f"--rate={RATE}", "--rpm=1500"]
    found = assert_prints_the_same(python, capfd, program, *arrays, "--windows")
    assert found["doubt"].notna().all() and found["prediction"].isna().any()


def test_the_given_rate_beats_headers_only_if_they_agree(python, program, tmp_path, capfd):
    soundfile.write(slow := tmp_path / "a.wav", bearing("outer", 25), RATE)
    soundfile.write(fast := tmp_path / "b.wav", bearing("inner", 26, rate=2 * RATE), 2 * RATE)
    soundfile.write(wrong := tmp_path / "c.wav", bearing("inner", 27), 2 * RATE)
    given = f"--rate={RATE}", "--rpm=1500"
    found = assert_prints_the_same(python, capfd, program, slow, fast, *given)
    assert list(found["prediction"]) == ["outer", "inner"] and found["windows"].nunique() == 1
    found = assert_prints_the_same(python, capfd, program, wrong, *given)
    assert list(found["prediction"]) == ["inner"]


def test_a_quieter_rig_is_judged_window_by_window_too(python, program, tmp_path, capfd):
    np.save(file := tmp_path / "a.npy", bearing("outer", 28, rate=2 * RATE) / 100)
    given = f"--rate={2 * RATE}", "--rpm=1500", "--windows"
    found = assert_prints_the_same(python, capfd, program, file, *given)
    script = f"""
import sys, numpy
sys.path.insert(0, {str(program)!r})
from program import model
blocks = numpy.split(numpy.load({str(file)!r}), 4)
print(*(each["prediction"] for each in model.stream(blocks, rate={2 * RATE}, rpm=1500)))
"""
    assert python("-c", script).split() == list(found["prediction"]) == ["outer"] * len(found)


def test_a_blank_line_in_a_single_column_is_a_gap(python, program, tmp_path, capfd):
    lines = list(map(str, bearing("outer", 29)))
    (file := tmp_path / "a.csv").write_text("\n".join([*lines[:1500], "", *lines[1501:], "", ""]))
    given = f"--rate={RATE}", "--rpm=1500", "--windows"
    assert 1501 in list(assert_prints_the_same(python, capfd, program, file, *given)["start"])


def test_it_assumes_no_rate_and_no_speed(python, program, tmp_path):
    np.save(file := tmp_path / "a.npy", bearing("ok", 30))
    assert "Give --rate" in python(program, file, "--rpm=1500", status=2)
    assert "--rpm" in python(program, file, f"--rate={RATE}", status=2)
    np.save(short := tmp_path / "short.npy", np.arange(20.0))
    said = python(program, short, "--windows", f"--rate={RATE}", "--rpm=1500", status=2)
    assert "no whole window" in said
    (tmp_path / "b.csv").write_text("a;b\n1,5;2,5\n")
    assert "b.csv" in python(program, tmp_path / "b.csv", status=2)


def test_imported_it_scores_an_array_and_a_stream_in_any_blocks(python, program, tmp_path):
    np.save(tmp_path / "a.npy", samples := bearing("inner", 40))
    script = f"""
import sys, numpy
sys.path.insert(0, {str(program)!r})
from program import model
samples = numpy.load({str(tmp_path / "a.npy")!r})
print(model.predict(samples, rate={RATE}, rpm=1500)["prediction"])
for cuts in ([], [1, 2, 2, 700, 5000], range(0, 6400, 37)):
    answers = model.stream(numpy.split(samples, cuts), rate={RATE}, rpm=1500)
    print(*(f"{{each['start']}},{{each['probability_inner']}}" for each in answers))
"""
    verdict, *streams = python("-c", script).splitlines()
    model = drivebench.load_model(program.with_suffix(".model"))
    expected = model.predict(samples, rate=RATE, rpm=1500, windows=True)
    assert verdict == "inner" and len(streams) == 3
    for line in streams:
        found = np.array([pair.split(",") for pair in line.split()], float)
        np.testing.assert_allclose(found, expected[["start", "probability_inner"]], atol=1e-5)


def test_the_defect_rule_is_held_too(python, bearings, tmp_path, capfd):
    for suffix in ("model", "pyz"):
        file = drivebench.export(tmp_path / f"m.{suffix}", bearings, classifier="defect_rule")
    swapped = ["--rpm=1500", "--orders=outer=5.415,inner=3.585"]
    found = assert_prints_the_same(python, capfd, file, bearings / "outer_1.wav", *swapped)
    assert list(found["prediction"]) == ["inner"]


def pumps(rows, seed):
    random = np.random.default_rng(seed)
    machine, oil = np.arange(rows) % 2, random.choice(["öl a", "öl b"], rows)
    table = {"pump": [f"P{each}" for each in machine], "oil": oil}
    return pd.DataFrame(table | {name: random.normal(5 * machine + 9) for name in "xyz"})


@pytest.mark.parametrize("detector", ["mahalanobis", "isolation_forest", "one_class_svm"])
def test_a_detector_keeps_each_machines_baseline(python, tmp_path, capfd, detector):
    pumps(240, 0).to_csv(tmp_path / "p.csv", index=False)
    config = {"detect": True, "false_alarms": 0.05, "classifiers": [detector], "scalers": ["raw"]}
    few = {"isolation_forest": {"n_estimators": 5}}
    study(tmp_path, datasets=[{"path": "p.csv", "group": "pump"}], hyperparameters=few, **config)
    for suffix in ("model", "pyz"):
        file = drivebench.export(tmp_path / f"m.{suffix}", tmp_path)
    new = pumps(20, 1)
    new.loc[0, "x"], new.loc[1, "y"], new.loc[2, "pump"], new.loc[3, "oil"] = 60, -9999, "P7", "x"
    new.to_csv(tmp_path / "new.csv", index=False)
    found = assert_prints_the_same(python, capfd, file, tmp_path / "new.csv")
    assert found["score"][0] > found["score"].median() and "no baseline" in found["doubt"][2]


@pytest.fixture(scope="module")
def table(tmp_path_factory):
    pumps(120, 0).to_csv((folder := tmp_path_factory.mktemp("table")) / "p.csv", index=False)
    entry = {"path": "p.csv", "label": "pump", "healthy": "P0", "miss_cost": 5}
    study(folder, datasets=[entry], classifiers=["svm", "lvq"])
    return folder


def test_a_table_gets_the_costs_rule(python, table, capfd):
    for suffix in ("model", "pyz"):
        file = drivebench.export(table / f"m.{suffix}", table, classifier="svm")
    new = pumps(40, 1).assign(oil="o\u0308l a ", X=np.linspace(0, 20, 40)).drop(columns="x")
    new.mask(np.eye(40, 5, dtype=bool)).to_csv(table / "new.csv", index=False)
    found = assert_prints_the_same(python, capfd, file, table / "new.csv")
    assert found["prediction"].nunique() == 2


def test_what_it_cannot_hold_or_gets_wrong_is_not_written(table, tmp_path, monkeypatch):
    with pytest.raises(InputError, match=r"classifier lvq \(LVQ\) cannot be written"):
        drivebench.export(tmp_path / "m.pyz", table, classifier="lvq")
    values = pipeline._class_values
    monkeypatch.setattr(pipeline, "_class_values", lambda g, *a: g.add("Neg", values(g, *a)))
    with pytest.raises(InputError, match=r"differently\. Nothing was written"):
        drivebench.export(tmp_path / "m.pyz", table, classifier="svm")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("kind", ["PCM_U8", "PCM_16", "PCM_24", "PCM_32", "FLOAT", "DOUBLE"])
@pytest.mark.parametrize("form", ["WAV", "WAVEX"])
def test_wav_files_give_the_samples_of_libsndfile(tmp_path, kind, form):
    samples = np.random.default_rng(0).uniform(-1, 1, (101, 3))
    soundfile.write(file := tmp_path / "a.wav", samples, 8000, kind, format=form)
    found = read_file(file)
    assert found.pop("sample_rate") == 8000
    channels = np.column_stack([values[7:500] for values in found.values()])
    np.testing.assert_array_equal(channels, soundfile.read(file)[0][7:])
