"""Recordings as instruments write them. Each holds sines of RMS 0.707: 100 Hz if ok, else 200."""

import numpy as np
import pandas as pd
import pytest
import soundfile
from scipy.io import savemat

from drivebench import export, load_model
from drivebench.core.config.parse import parse
from drivebench.core.errors import InputError
from drivebench.sources.recordings.channels import fitting
from drivebench.sources.recordings.contents import Unusable
from drivebench.sources.windows.dataset import read_recordings
from recording_cases import contents, read, said
from support import study

N = 1024
COUNT = np.arange(N)


def sine(hum, rate, length=N, phase=0.3):
    return np.sin(2 * np.pi * hum * np.arange(length) / rate + phase)


def text(above, *columns, sep=",", end=""):
    cells = [[f"{v:.16g}" if isinstance(v, float) else str(v) for v in own] for own in columns]
    return above + "".join(sep.join(row) + end + "\n" for row in zip(*cells, strict=True))


def scope(above):
    return lambda hum: text(above, COUNT / 2000 - 0.2, sine(hum, 2000), sine(hum, 2000, phase=2))


def long(hum, above="time,tag,value\n", tags=("acc", "temp"), order=slice(None)):
    values = np.c_[sine(hum, 1000), 60 + sine(3, 1000)].ravel()
    return text(above, COUNT.repeat(2)[order] / 1000, np.tile(tags, N)[order], values[order])


def rows(hum, count=40, length=64):
    return np.array([sine(hum, 1000, length, phase) for phase in np.arange(count) * 2.4 + 1])


def nested(hum):
    def structs(*members):
        return np.array(list(members), [("Name", object), ("Type", object), ("Data", object)])

    X = structs(("", 4, np.arange(64) / 250), ("", 4, COUNT / 4000 + 1e-6 * sine(7, 31)))
    Y = structs(("speed", 4, 1500 + sine(125, 250, 64)), ("vibration_1", 4, sine(hum, 4000)))
    return {f"N15_{hum}": {"X": X, "Y": Y}}


def femto(hum):
    micro = (990_000 + COUNT * 1000) % 60_000_000
    return [9] * N, [39] * N, micro // 10**6, micro % 10**6, sine(hum, 1000)


def folder(tmp_path, make):
    for fault, hum in {"ok": 100, "worn": 200}.items():
        (tmp_path / fault).mkdir(exist_ok=True)
        if isinstance(content := make(hum), str):
            (tmp_path / fault / "m1.csv").write_text(content, "utf-8")
        elif isinstance(content, dict):
            savemat(tmp_path / fault / "m1.mat", content)
        elif isinstance(content, pd.DataFrame):
            content.to_parquet(tmp_path / fault / "m1.parquet")
        else:
            np.save(tmp_path / fault / "m1.npy", content)
    return {"path": str(tmp_path), "label": "fault", "pattern": "{fault}/{}", "features": ["time"]}


def assert_sines(data, rate, channels):
    assert (data.info.signal.rate, data.info.signal.channels) == (rate, channels)
    windows = np.array(data.signals[:, 0], float)
    np.testing.assert_allclose(np.sqrt(np.mean(windows**2, axis=1)), 0.707, atol=0.02)
    peaks = np.abs(np.fft.rfft(windows, rate)).argmax(axis=1)
    np.testing.assert_allclose(peaks, 100 * (data.y + 1), atol=2)
    assert not said(data, "gaps")


WIDE = '"Points =",800,\n"Sampling Frequency (Hz)=",2000,\n"Attenuation = ",10,1\n'
NARROW = "Model,SCOPE\n\nSample Interval,0.0005\nProbe,1,1\nVertical Units,V,V\n,,\nLabel,,\n"
BLOCK = "Title:\trun\nFrequency Limit\t2000\nOn/Off\tON\tON\nVolts/Unit\t1.0\t1.0\n\n\nData\n"
LABVIEW = "LabVIEW Measurement\t\nSamples\t1024\t\nDelta_X\t0.000500\t\n***End_of_Header***\t\t\n"
BESIDE = [["Record Length", "Sample Interval", *[""] * (N - 2)], [N, 5e-4, *[""] * (N - 2)]]
ACC, TWO, RATE = ["acc"], ["CH1", "CH2"], {"rate": 1000}
KINDS = {
    # What a file holds, the options, the rate and channels, and what a refusal without them names.
    "long-format": (long, {"layout": "long"}, 1000, ["acc", "temp"], "--layout long"),
    "long, tag after tag": (
        lambda hum: long(
            hum, "t,what,reading\n", order=np.argsort(np.arange(2 * N) % 2, stable=True)
        ),
        {"layout": "long"},
        1000,
        ["acc", "temp"],
        "--layout long",
    ),
    "long, with numbered sensors": (
        lambda hum: long(hum, "time,sensor_id,value\n", (7, 9)),
        {"layout": "long"},
        1000,
        ["channel_7", "channel_9"],
        "--layout long",
    ),
    "long, newest first": (
        lambda hum: long(hum, tags=("temp", "acc"), order=slice(None, None, -1)),
        {"layout": "long", "channels": "temp"},
        1000,
        ["temp"],
        "--layout long",
    ),
    "time-in-days": (
        lambda hum: text("Time,acc\n", 45000.5 + COUNT / 864e5, sine(hum, 1000)),
        RATE,
        1000,
        ACC,
        "--rate",
    ),
    "time in ms without a unit": (
        lambda hum: text("time,acc\n", COUNT / 2, sine(hum, 2000)),
        {"rate": 2000},
        2000,
        ACC,
        "--rate",
    ),
    "fs-is-shaft-speed": (
        lambda hum: {"acc": sine(hum, 5120), "fs": 24 + hum / 111},
        {"rate": 5120},
        5120,
        ACC,
        "--rate",
    ),
    "fs in kHz": (
        lambda hum: {"acc": sine(hum, 2000), "fs": 2},
        {"rate": 2000},
        2000,
        ACC,
        "--rate",
    ),
    "fs in rpm": (
        lambda hum: {"acc": sine(hum, 5120), "fs": 1797},
        {"rate": 5120},
        5120,
        ACC,
        "--rate",
    ),
    "a line for each channel": (
        lambda hum: text("", *rows(hum, 2, N).T),
        RATE | {"layout": "wide"},
        1000,
        ["channel_1", "channel_2"],
        "--layout wide",
    ),
    "packets": (
        lambda hum: text(
            "time (s),acc\n", COUNT // 128 * 0.128 + COUNT % 128 / 1e5, sine(hum, 1000)
        ),
        RATE,
        1000,
        ACC,
        "--rate",
    ),
    "small packets": (
        lambda hum: text("time (s),acc\n", COUNT // 16 * 0.016 + COUNT % 16 / 1e5, sine(hum, 1000)),
        RATE,
        1000,
        ACC,
        "--rate",
    ),
    "odometer": (
        lambda hum: text("odometer,acc\n", COUNT * 0.004, sine(hum, 1000)),
        RATE,
        1000,
        ACC,
        "--rate",
    ),
    "rate-in-comment": (
        lambda hum: text(f"# export\n# Sample rate: {20 * hum} Hz\nacc\n", sine(hum, 20 * hum)),
        {},
        2000,
        ACC,
        "",
    ),
    "rate in a comment, with thousands": (
        lambda hum: text("% gain=2, fs = 2,000 Hz\nCH1,CH2\n", sine(hum, 2000), sine(9, 100)),
        {},
        2000,
        TWO,
        "",
    ),
    "time unit in a comment": (
        lambda hum: text("# time in ms\ntime,acc\n", COUNT, sine(hum, 1000)),
        {},
        1000,
        ACC,
        "",
    ),
    "mixed-units": (
        lambda hum: text(
            f"X,acc\ns,{'V' if hum == 100 else 'mV'}\n",
            COUNT / 2000,
            sine(hum, 2000) * (1 if hum == 100 else 1000),
        ),
        {},
        2000,
        ACC,
        "",
    ),
    "mixed units in the names": (
        lambda hum: text(
            "t [ms],acc (m/s²),b\n" if hum == 100 else "t [ms],acc (g),b\n",
            COUNT,
            sine(hum, 1000) / (1 if hum == 100 else 9.80665),
            sine(5, 100),
        ),
        {},
        1000,
        ["acc", "b"],
        "",
    ),
    "Parquet duration": (
        lambda hum: pd.DataFrame({"at": (COUNT * 500).astype("m8[us]"), "acc": sine(hum, 2000)}),
        {},
        2000,
        ACC,
        "",
    ),
    "wrapping-counter": (
        lambda hum: text("Sample Index,acc\n", COUNT % 256, sine(hum, 1000)),
        RATE,
        1000,
        ACC,
        "--rate",
    ),
    "clock in four columns": (
        lambda hum: text("hour,minute,second,microsecond,acc\n", *femto(hum)),
        {},
        1000,
        ACC,
        "",
    ),
    "the same without names": (
        lambda hum: text("", *femto(hum)),
        RATE,
        1000,
        ["channel_5"],
        "--rate",
    ),
    "annotation": (
        lambda hum: text(
            "time;acc;anomaly\n",
            COUNT / 1000,
            sine(hum, 1000),
            (COUNT > 20) * (hum // 200),
            sep=";",
        ),
        {},
        1000,
        ACC,
        "",
    ),
    "settings-wide": (
        scope(WIDE + '"Inverted = ","NO","NO"\n"Time (s)","Voltage (V)","Voltage (V)"\n'),
        {},
        2000,
        ["Voltage (V)", "Voltage (V) (2)"],
        "",
    ),
    "settings-narrow": (scope(NARROW + "TIME,CH1,CH2\n"), {}, 2000, TWO, ""),
    "settings that look like samples": (
        scope("1,2,3\n4,5,6\ntime,CH1,CH2\n"),
        {"skip_lines": 2},
        2000,
        TWO,
        "--skip-lines 2",
    ),
    "settings beside the samples": (
        lambda hum: text("", *BESIDE, [""] * N, COUNT / 2000, sine(hum, 2000), end=","),
        {},
        2000,
        ["channel_5"],
        "",
    ),
    "increment": (
        lambda hum: text(
            "X,CH1,Start,Increment,\nSequence,Volt,-0.3,5.0e-04,\n", COUNT, sine(hum, 2000), end=","
        ),
        {},
        2000,
        ["CH1"],
        "",
    ),
    "header-block": (
        lambda hum: text(BLOCK, sine(hum, 5120), sine(9, 100), sep="\t", end="\t"),
        {"rate": 5120},
        5120,
        ["channel_1", "channel_2"],
        "--rate",
    ),
    "LabVIEW without times": (
        lambda hum: text(LABVIEW + "X_Value\tacc\tComment\n", [""] * N, sine(hum, 2000), sep="\t"),
        {},
        2000,
        ACC,
        "",
    ),
    "slow-column": (
        lambda hum: text(
            "timestamps,acc,temp\n",
            COUNT / 1000,
            sine(hum, 1000),
            ["" if n % 10 else 60 + n % 7 / 10 for n in range(N)],
        ),
        {},
        1000,
        ACC,
        "",
    ),
    "nested-struct": (
        nested,
        {"channels": "vibration_1", "rpm": "speed"},
        4000,
        ["vibration_1"],
        "",
    ),
}
NOTICED = {"annotation": "anomaly", "slow-column": "temp", "wrapping-counter": "Sample Index"}


@pytest.mark.parametrize("kind", KINDS)
def test_a_kind_of_recording(tmp_path, kind):
    make, options, rate, channels, refusal = KINDS[kind]
    entry = folder(tmp_path, make)
    assert_sines(data := read(entry, **options), rate, channels)
    if refusal:
        with pytest.raises(InputError, match=refusal):
            read(entry)
    if "rpm" in options:
        assert data.info.files[0].rpm == pytest.approx(1500, abs=1)
    if name := NOTICED.get(kind):
        assert repr(name) in said(data, "unused-channel")
        assert name in read(entry, use=[name], **options).info.signal.channels


ROWS = {
    "signal-per-line": lambda hum: text("", *rows(hum).T, sep=" "),
    "with names and a label": lambda hum: text(
        ",".join(["class", *(f"s{n}" for n in range(64))]) + "\n", [hum] * 40, *rows(hum).T
    ),
    "with a label and no names": lambda hum: text("", [hum] * 40, *rows(hum).T, sep="\t"),
    "with a fraction for a label": lambda hum: text("", *rows(hum).T, [hum / 7] * 40),
    "an array": rows,
    "a matrix beside its labels": lambda hum: {"X": rows(hum), "y": np.arange(40) % 3},
    "three dimensions": lambda hum: np.stack([rows(hum), rows(50)], axis=2),
}


@pytest.mark.parametrize("kind", ROWS)
def test_a_whole_signal_in_each_row(tmp_path, kind):
    entry = folder(tmp_path, ROWS[kind]) | RATE
    with pytest.raises(InputError, match="--layout rows"):
        read(entry)
    data = read(entry, layout="rows")
    np.testing.assert_allclose(data.signals[:, 0], [*rows(100), *rows(200)], atol=1e-6)
    assert not said(data, "gaps")


def test_a_label_among_whole_numbers_is_no_sample(tmp_path):
    entry = folder(tmp_path, lambda hum: text("", [hum] * 3, *(rows(hum, 3) * 900).round().T))
    assert read(entry | RATE, layout="rows").signals.shape == (6, 1, 64)


@pytest.mark.parametrize("shape", ["tall sines", "tall noise", "six long rows"])
def test_rows_that_may_be_signals_are_not_taken_for_channels(tmp_path, shape):
    random = np.random.default_rng(0)
    make, channels = {
        "tall sines": (lambda hum: random.permutation(rows(hum, 1100, 32)), 32),
        "tall noise": (lambda hum: random.normal(size=(300, 32)), 32),
        "six long rows": (lambda hum: rows(hum, 6, N), 6),
    }[shape]
    entry = folder(tmp_path, make) | RATE
    with pytest.raises(InputError, match="--layout rows"):
        read(entry)
    assert len(read(entry, layout="wide").info.signal.channels) == channels


@pytest.mark.parametrize("lost", ["ERR", -9999, 9.9e37])
def test_a_mark_for_no_reading_is_a_gap(tmp_path, lost):
    data = read(folder(tmp_path, lambda hum: text("", [lost, *sine(hum, 1000)])) | RATE)
    assert (data.info.signal.channels, data.starts[0]) == (["channel_1"], 1)


def test_a_clipped_peak_is_no_mark(tmp_path):
    values = np.where(COUNT == 9, 32767, sine(100, 1000) * 50).astype(np.int16)
    np.save(file := tmp_path / "a.npy", values)
    np.testing.assert_equal(contents(file).signals["channel 1"], values)


def test_no_name_is_passed_over_in_silence(tmp_path):
    entry = folder(tmp_path, scope("time,CH1,CH2\n"))
    assert read(entry, channels="*", ignore=["CH2"]).info.signal.channels == ["CH1"]
    assert "no effect on 'CH3'" in said(read(entry, ignore=["CH3"]), "unused-channel")
    with pytest.raises(InputError, match="time column 'clock'"):
        read(entry, time="clock")


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_one_labelled_table_of_signals(tmp_path):
    signals, labels = np.r_[rows(100, 10), rows(200, 10)], np.repeat([0.5, 0.25], 10)
    (file := tmp_path / "train.tsv").write_text(text("", *signals.T, labels, sep="\t"))
    entry = {"path": str(file), "label": "-1", "layout": "rows", "features": ["spectrum"]} | RATE
    np.testing.assert_allclose(read(entry).signals[:, 0], signals, atol=1e-6)
    study(tmp_path, datasets=[entry], protocols=None, tracking={"enabled": False})
    export(tmp_path / "model", tmp_path)
    model = load_model(tmp_path / "model")
    (new := tmp_path / "new.tsv").write_text(text("", *signals.T, sep="\t"))
    for table in (file, new):
        assert list(model.predict(table, rate=1000)["prediction"]) == list(map(str, labels))


def test_archive_series(tmp_path):
    head = "# tones\n@problemName Tones\n@timeStamps false\n@classLabel true 1 2\n@data\n"
    series = [(own, hum // 100) for hum in (100, 200) for own in rows(hum, 10, 100)]
    lines = (f"{','.join(map(str, own))}:{','.join(map(str, -own))}:{y}\n" for own, y in series)
    (file := tmp_path / "train.ts").write_text(head + "".join(lines))
    data = read_recordings(parse({"datasets": [{"path": str(file)} | RATE]}).datasets[0])
    assert_sines(data, 1000, ["channel_1", "channel_2"])
    assert (data.signals.shape, data.info.classes) == ((20, 2, 100), {"1": 10, "2": 10})
    assert list(data.recordings[:2]) == ["train.ts#1", "train.ts#2"]


@pytest.mark.parametrize("kind", ["settings-narrow", "rate-in-comment", "slow-column", "increment"])
@pytest.mark.parametrize(
    ("sep", "mark", "end"), [(";", ",", "\r\n"), ("\t", ",", "\r"), ("|", ".", "\n")]
)
def test_other_marks_and_line_ends_give_the_same_samples(tmp_path, kind, sep, mark, end):
    clean = KINDS[kind][0](100)
    found = []
    for content in (clean, clean.translate({ord(","): sep, ord("."): mark, ord("\n"): end})):
        (file := tmp_path / "a.csv").write_bytes(content.encode())
        held = contents(file)
        found.append((held.signals, [held.rate(name) for name in held.signals]))
    np.testing.assert_equal(*found)


def test_a_rate_given_for_all_corrects_headers_only_if_they_agree(tmp_path):
    entry = {"path": str(tmp_path), "label": "fault", "pattern": "{fault}.wav", "rate": 2000}
    soundfile.write(tmp_path / "ok.wav", sine(100, 2000), 8000, "FLOAT")
    soundfile.write(tmp_path / "worn.wav", sine(200, 2000), 8000, "FLOAT")
    assert_sines(read(entry), 2000, ["channel_1"])
    soundfile.write(tmp_path / "ok.wav", sine(100, 2000), 2000, "FLOAT")
    soundfile.write(tmp_path / "worn.wav", sine(200, 4000), 4000, "FLOAT")
    assert_sines(read(entry), 2000, ["channel_1"])


def test_a_file_never_borrows_another_files_rate(tmp_path):
    entry = folder(tmp_path, lambda hum: text("# fs: 2 kHz\nacc\n", sine(hum, 2000)))
    (tmp_path / "ok/m2.csv").write_text(text("acc\n", sine(100, 4000)))
    assert "'ok/m2.csv'" in said(data := read(entry), "no-rate")
    assert "ok/m2.csv" not in data.recordings


def test_a_unit_of_another_quantity_is_not_mixed_in(tmp_path):
    entry = folder(tmp_path, lambda hum: text("acc\ng\n", sine(hum, 1000))) | RATE
    (tmp_path / "ok/m2.csv").write_text(text("acc\nmV\n", sine(101, 1000)))
    assert "'ok/m2.csv': 'acc' is in mV" in said(read(entry), "conflicting-units")


@pytest.mark.parametrize("above", ["acc\n", "acc\ncounts\n", ""])
def test_a_file_without_a_unit_among_files_with_one(tmp_path, above):
    entry = folder(tmp_path, lambda hum: text("acc (mV)\n", sine(hum, 1000))) | RATE
    assert not said(read(entry), "assumed-unit")
    (tmp_path / "ok/m2.csv").write_text(text(above, sine(101, 1000)))
    assert "m2.csv', so it is taken to be in mV" in said(read(entry), "assumed-unit")
    (tmp_path / "ok/m3.csv").write_text(text("acc (V)\n", sine(102, 1000) / 1000))
    with pytest.raises(InputError, match=r"no known unit in .*m2.csv'. Others have V and mV"):
        read(entry)


def test_options_for_tables_where_there_is_none(tmp_path):
    entry = folder(tmp_path, lambda hum: sine(hum, 1000)) | RATE
    with pytest.raises(InputError, match="Leave out --skip-lines"):
        read(entry, skip_lines=2)
    assert "--separator has no effect" in said(read(entry, separator=";"), "unused-option")
    (tmp_path / "ok/m2.csv").write_text(text("1\n2\n", sine(101, 1000)))
    assert not said(read(entry, skip_lines=2, separator=";"), "unused-option")


def test_a_letter_after_a_name_does_not_make_another_channel_fit():
    assert fitting("vib_V", ["vib_A", "vib_H", "vib"]) == fitting("vib_H", ["vib_D"]) == []
    assert fitting("acc_V", ["acc_mV", "acc_g"]) == ["acc_mV"]


def test_a_wrapping_counter_shows_lost_samples(tmp_path):
    count = (COUNT + 5 * (COUNT >= 300)) % 256
    entry = folder(tmp_path, lambda hum: text("n,acc\n", count, sine(hum, 1000))) | RATE
    assert list(read(entry).starts[:3]) == [0, 300, 556]


def test_coarse_and_sawtooth_signals_stay_channels(tmp_path):
    noise = np.random.default_rng(0).normal(size=N)
    signals = {"adc": noise.round(), "saw": COUNT % 50 / 7, "square": np.sign(sine(9, 1000))}
    np.savez(file := tmp_path / "a.npz", **signals, ramp=(COUNT % 200 + 3 * noise).round())
    held = contents(file)
    assert (len(held.signals), held.aside) == (4, {})


def test_a_format_that_is_known_but_not_read(tmp_path):
    (file := tmp_path / "a.wfm").write_bytes(b"\x0f\x0f:WFM#003")
    with pytest.raises(Unusable, match=r"oscilloscope.*save it as CSV"):
        contents(file)


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_a_model_reads_new_files_as_it_read_its_own(tmp_path):
    def save(hum, unit, factor):
        above = f"1 2 3\n# Unit: {unit}\n"
        return text(above, *(rows(hum, 10) * factor).T, sep=" ")

    (tmp_path / "files").mkdir()
    entry = folder(tmp_path / "files", lambda hum: save(hum, "V", 1))
    for fault, hum in {"ok": 101, "worn": 201}.items():
        (tmp_path / "files" / fault / "m2.csv").write_text(save(hum, "V", 1))
    entry |= RATE | {"layout": "rows", "skip_lines": 1, "features": ["time", "spectrum"]}
    study(tmp_path, datasets=[entry], protocols=None, tracking={"enabled": False})
    export(tmp_path / "model", tmp_path)
    (new := tmp_path / "new.csv").write_text(save(200, "mV", 1000))
    model = load_model(tmp_path / "model")
    same = model.features(tmp_path / "files/worn/m1.csv", rate=1000)
    assert len(same) == 10
    pd.testing.assert_frame_equal(model.features(new, rate=1000), same)
