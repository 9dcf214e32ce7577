"""The same samples in any format give the same windows."""

import h5py
import numpy as np
import pandas as pd
import pytest
import soundfile
from nptdms import ChannelObject, TdmsWriter
from scipy.io import savemat

from drivebench.core.errors import InputError
from drivebench.sources.recordings.clock import read_clock
from recording_cases import LENGTH, RATE, contents, manifest, read, said, save_npz, trace

TIME = np.arange(LENGTH) / RATE


def table(values, **first):
    return pd.DataFrame({**first, "x": values[:, 0], "y": values[:, 1]})


def mat_nested(path, values):
    savemat(path, {"rig": {"data": {"x": values[:, 0], "y": values[:, 1]}, "Fs": RATE, "by": "me"}})


def mat_named_after_file(path, values):
    fields = [("Name", object), ("Data", object)]
    channels = np.array([("x", values[:, 0]), ("y", values[:, 1])], fields)
    savemat(path, {path.stem: {"Y": channels, "t": TIME}})


def mat_73(path, values):
    with h5py.File(path, "w", userblock_size=512) as file:
        file["rig/x"], file["rig/y"], file["fs"] = values[:, :1].T, values[:, 1:].T, [[RATE]]
        file["note"] = np.arange(40, 80, dtype="uint16")[::-1]
        file["note"].attrs["MATLAB_class"] = np.bytes_("char")
    with path.open("r+b") as file:
        file.write(b"MATLAB 7.3 MAT-file".ljust(124) + b"\0\2IM")


def hdf5(path, values):
    with h5py.File(path, "w") as file:
        file["rig/all"] = values.T
        file["rig"].attrs["sample_rate"] = RATE


def tdms(path, values):
    with TdmsWriter(path) as writer:
        for part in np.split(values, 2):
            step = {"wf_increment": 1 / RATE}
            pairs = zip("xy", part.T.copy(), strict=True)
            writer.write_segment([ChannelObject("rig", name, own, step) for name, own in pairs])


def wav(path, values):
    soundfile.write(path, values, RATE, "FLOAT")


def csv(**first):
    return lambda path, values: table(values, **first).to_csv(path, index=False)


def german(path, values):
    table(values, **{"Zeit [ms]": TIME * 1000}).to_csv(path, sep=";", decimal=",", index=False)


STAMPS = pd.Timestamp("2024-03-01 12:00") + pd.to_timedelta(TIME, "s")
STATING = {
    "mat nested": (".mat", mat_nested),
    "mat named after the file": (".mat", mat_named_after_file),
    "mat 7.3": (".mat", mat_73),
    "hdf5": (".h5", hdf5),
    "tdms": (".tdms", tdms),
    "wav": (".WAV", wav),
    "npz": (".npz", save_npz),
    "csv": (".csv", csv(time=TIME)),
    "csv with rounded times": (".csv", csv(t=TIME.round(3))),
    "csv with dates": (".csv", csv(when=STAMPS)),
    "csv with a label": (".csv", csv(time=TIME, state="on", load=3)),
    "german": (".csv", german),
    "text": (".txt", lambda path, values: np.savetxt(path, np.c_[TIME, values])),
    "parquet": (".parquet", lambda path, values: table(values, time=TIME).to_parquet(path)),
}
SILENT = {
    "npy": (".npy", np.save),
    "npy by rows": (".npy", lambda path, values: np.save(path, values.T)),
    "csv with an index": (".csv", lambda path, values: table(values).to_csv(path)),
    "csv with a counter": (".csv", csv(sample=np.arange(LENGTH))),
}


def assert_whole(data):
    assert data.info.signal.rate == RATE
    expected = [trace(number).T.reshape(2, -1, 256).swapaxes(0, 1) for number in range(2)]
    np.testing.assert_allclose(data.signals, np.concatenate(expected), atol=1e-6)


@pytest.mark.parametrize(("suffix", "save"), STATING.values(), ids=STATING)
def test_a_file_that_states_its_rate(tmp_path, suffix, save):
    data = read(manifest(tmp_path, save, suffix, ["a", "b"]))
    assert_whole(data)
    assert {notice.code for notice in data.info.warnings} <= {"unused-channel"}


@pytest.mark.parametrize(("suffix", "save"), SILENT.values(), ids=SILENT)
def test_a_file_without_a_rate_needs_one(tmp_path, suffix, save):
    entry = manifest(tmp_path, save, suffix, ["a", "b"])
    with pytest.raises(InputError, match="Give --rate"):
        read(entry)
    assert_whole(read(entry, rate="4kHz"))


@pytest.mark.parametrize("kind", ["mat nested", "mat 7.3", "hdf5", "tdms", "wav", "npz", "parquet"])
def test_a_truncated_file_is_named(tmp_path, kind):
    suffix, save = STATING[kind]
    entry, file = manifest(tmp_path, save, suffix), tmp_path / f"r12{suffix}"
    file.write_bytes(file.read_bytes()[: -file.stat().st_size // 8])
    data = read(entry)
    assert file.name in said(data, "truncated") + said(data, "unreadable-file")
    assert [own.windows == 8 for own in data.info.files] == [True, True, False, True, True, True]


def test_formats_can_be_mixed(tmp_path):
    entry = manifest(tmp_path, labels=["a", "b"])
    wav(tmp_path / "r11.wav", trace(1))
    (tmp_path / "m.csv").write_text("file,fault\nr10.npz,a\nr11.wav,b\n")
    assert_whole(read(entry))


def test_a_pickle_is_never_loaded(tmp_path):
    entry = manifest(tmp_path, np.save, ".npy")
    np.save(tmp_path / "r12.npy", np.array([{"x": trace(2)}]), allow_pickle=True)
    assert "'r12.npy'" in said(read(entry, rate=RATE), "unreadable-file")


def test_a_blank_line_in_a_single_column_is_a_gap(tmp_path):
    def save(path, values):
        cells = list(map(str, values[:, 0]))
        path.write_text("\n".join(["x", *cells[:300], "", *cells[301:]]))

    data = read(manifest(tmp_path, save, ".csv", ["a", "b"]), rate=RATE)
    assert list(data.starts[:3]) == [0, 301, 557]


@pytest.mark.parametrize("suffix", [".csv", ".xlsx"])
def test_a_row_of_empty_values_is_a_gap(tmp_path, suffix):
    frame = table(trace(0, length=60))
    frame.iloc[30] = np.nan
    save = frame.to_csv if suffix == ".csv" else frame.to_excel
    save(file := tmp_path / f"a{suffix}", index=False)
    np.testing.assert_allclose(contents(file).signals["y"], frame["y"])


@pytest.mark.parametrize("columns", [["y"], ["x", "y"]])
def test_a_blank_line_after_every_line_is_no_gap(tmp_path, columns):
    frame = table(trace(0, length=60))[columns]
    frame.to_csv(file := tmp_path / "a.csv", index=False, lineterminator="\r\r\n")
    np.testing.assert_allclose(contents(file).signals["y"], frame["y"])


def test_no_column_takes_the_name_of_another(tmp_path):
    values = trace(0, length=60, channels=3)
    np.savetxt(file := tmp_path / "a.csv", values, delimiter=",", header="x,x,x (2)")
    signals = contents(file).signals
    np.testing.assert_equal(signals, dict(zip(["x", "x (3)", "x (2)"], values.T, strict=True)))


@pytest.mark.parametrize("rate", [50, 1000, 8000, 12000, 25600, 44100, 48000, 51200])
@pytest.mark.parametrize("written", [lambda t: t, lambda t: t.round(5), np.float32])
def test_rounded_times_give_the_exact_rate_and_no_gap(rate, written):
    clock = read_clock("time", written(np.arange(30_000) / rate))
    assert (clock.rate, len(clock.jumps), clock.is_even) == (rate, 0, True)


@pytest.mark.parametrize(
    ("name", "unit"), {"RelTime": 1, "X_Value": 1, "TimeMs": 1000, "time (min)": 1 / 60}.items()
)
def test_a_time_column_that_starts_again(name, unit):
    clock = read_clock(name, np.arange(2000) % 1500 / RATE * unit)
    assert (clock.rate, list(clock.jumps)) == (RATE, [1500])


def test_a_name_with_time_in_it_does_not_make_a_signal_a_clock():
    assert read_clock("X105_DE_time", trace(0)[:, 0]) is None
    assert read_clock("time", trace(0)[:, 0]).rate is None


def test_other_columns_are_not_taken_for_the_time_or_the_rate(tmp_path):
    def save(path, values):
        own = {"T": values[:, 0], "angle": TIME * 25 % 1, "travel": TIME * 3}
        savemat(path, {"bearing": own | {"rate": 25, "sr": RATE}})

    data = read(manifest(tmp_path, save, ".mat"))
    assert data.info.signal.rate == RATE
    assert "'bearing.travel'" in said(data, "unused-channel")
    assert data.info.files[0].variables == ["bearing.T", "bearing.angle"]
