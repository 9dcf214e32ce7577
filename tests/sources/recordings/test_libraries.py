"""What a format says about itself is kept, and a file past a limit is refused unread."""

import struct
import zlib

import h5py
import numpy as np
import pytest
import soundfile
from nptdms import ChannelObject, TdmsWriter
from scipy.io import savemat

from drivebench.core.config.datasets import Reading
from drivebench.core.signal import Signal
from drivebench.core.survey import Source
from drivebench.sources.recordings import formats
from drivebench.sources.recordings.contents import Unusable
from drivebench.sources.recordings.source import read_recording
from recording_cases import contents

TIME = np.arange(600) / 2000
ACC = np.sin(2 * np.pi * 110 * TIME).round(4) * 0.9


def recording(path, channel="acc"):
    own = {"rate": 2000, "window": 256, "stride": 256, "units": ["V"]}
    signal = Signal(channels=[channel], patterns=[channel], **own)
    return read_recording(Source(name=path.name, path=str(path)), signal)


def uff(path):
    unit = "{:10}    0    0    0 {:20} {:20}".format
    head = ["    -1", "    58", "acc", *["NONE"] * 4]
    head += [f"{1:5}{0:10}{0:5}{0:10} {'NONE':10}{1:10}{3:4} {'NONE':10}{0:10}{0:4}"]
    head += [f"{2:10}{len(ACC):10}{1:10}{0:13.5E}{0.0005:13.5E}{0:13.5E}"]
    head += [unit(17, "Time", "s"), unit(0, "Voltage", "V"), *[unit(0, "NONE", "NONE")] * 2]
    rows = ["".join(f"{value:13.5E}" for value in row) for row in ACC.reshape(-1, 6)]
    path.write_text("\n".join([*head, *rows, "    -1", ""]))


def mdf(path):
    from asammdf import MDF, Signal

    with MDF(version="4.10") as file:
        counts = np.rint(ACC * 100_000).astype("i4")
        file.append([Signal(counts, TIME, name="acc", unit="mV", conversion={"a": 0.01, "b": 0})])
        file.append([Signal(ACC[::2], TIME[::2], name="slow")])
        file.save(path)


def tdms(path, **more):
    own = {"wf_increment": 0.5, "wf_xunit_string": "ms", "unit_string": "mV"} | more
    with TdmsWriter(path) as writer:
        writer.write_segment([ChannelObject("rig", "acc", ACC * 1000, own)])


def hdf5_units(path):
    with h5py.File(path, "w") as file:
        file["acc"], file["fs"] = ACC * 1000, 2.0
        file["acc"].attrs["units"], file["fs"].attrs["units"] = "mV", "kHz"


def pandas_fixed(path):
    with h5py.File(path, "w") as file:
        file["run/axis0"] = file["run/block0_items"] = np.array([b"other", b"acc"])
        file["run/block0_values"], file["run/axis1"] = np.c_[-ACC, ACC], np.arange(600) * 500_000
        file["run/axis1"].attrs.update(kind=b"timedelta64", name=b"N.")
        file["run"].attrs.update(pandas_type=b"frame", nblocks=1)


def pandas_table(path):
    rows = np.zeros(600, [("index", "f8"), ("values_block_0", "f8", 2)])
    rows["index"], rows["values_block_0"] = TIME, np.c_[-ACC, ACC]
    with h5py.File(path, "w") as file:
        file["run/table"] = rows
        info = np.bytes_(b"(dp0\nVindex\n(dp1\nVindex_name\nVtime\nss.")
        file["run"].attrs.update(pandas_type=b"frame_table", info=info)
        names = np.bytes_(b"(lp0\nVother\np1\naVacc\np2\na.")
        file["run/table"].attrs.update(
            index_kind=b"float", values_block_0_kind=names, values_block_0_dtype=b"float64"
        )


def struct_array_73(path):
    with h5py.File(path, "w", userblock_size=512) as file:
        for name, values in {"other": -ACC, "acc": ACC}.items():
            file[f"#refs#/d{name}"] = values[None]
            file[f"#refs#/n{name}"] = np.array([[ord(letter)] for letter in name], "u2")
            file[f"#refs#/n{name}"].attrs["MATLAB_class"] = np.bytes_("char")
        for field, mark in {"Name": "n", "Data": "d"}.items():
            links = [[file[f"#refs#/{mark}{name}"].ref] for name in ("other", "acc")]
            file.create_dataset(f"Y/{field}", data=links, dtype=h5py.ref_dtype)
        file["Fs"] = [[2000.0]]
    with path.open("r+b") as file:
        file.write(b"MATLAB 7.3 MAT-file".ljust(124) + b"\0\2IM")


@pytest.mark.parametrize(
    ("save", "suffix"),
    {
        uff: ".uff",
        mdf: ".mf4",
        tdms: ".tdms",
        hdf5_units: ".h5",
        pandas_fixed: ".h5",
        pandas_table: ".h5",
        struct_array_73: ".mat",
    }.items(),
)
def test_names_rates_and_units_are_kept(tmp_path, save, suffix):
    save(path := tmp_path / f"a{suffix}")
    found = recording(path)
    assert found.rates == [2000]
    np.testing.assert_allclose(found.values[0], ACC, atol=1e-5)


def test_a_fill_value_is_a_gap_and_a_scale_is_applied(tmp_path):
    counts = np.where(np.arange(600) == 3, -9999, np.rint(ACC * 1000)).astype("i2")
    with h5py.File(path := tmp_path / "a.nc", "w") as file:
        file["acc"], file["t"] = counts, TIME * 1000
        file["acc"].attrs.update(_FillValue=np.int16([-9999]), scale_factor=[0.001])
        file["t"].attrs["units"] = "milliseconds since 2020-01-01"
    found = recording(path)
    assert found.rates == [2000]
    np.testing.assert_allclose(found.values[0], np.where(counts == -9999, np.nan, ACC), atol=1e-3)


def test_an_unknown_tdms_scale_gives_no_raw_counts(tmp_path):
    tdms(path := tmp_path / "a.tdms", **{"NI_Scale[0]_Scale_Type": "Map"})
    with pytest.raises(Unusable, match="does not know its kind of scale"):
        recording(path)


@pytest.mark.parametrize("stated", [0, 60, None])
def test_a_wav_file_whose_header_was_never_finished(tmp_path, stated):
    soundfile.write(path := tmp_path / "a.wav", ACC, 2000, "PCM_24")
    head, _, rest = path.read_bytes().partition(b"data")
    if stated is None:  # a finished file, whose tags after the samples are no samples
        path.write_bytes(head + b"data" + rest + b"LIST\x0c\0\0\0INFOINAM\0\0\0\0")
    else:
        head = head[:4] + struct.pack("<I", 36 + stated) + head[8:]
        path.write_bytes(head + b"data" + struct.pack("<I", stated) + rest[4:])
    np.testing.assert_allclose(recording(path, "channel 1").values[0], ACC, atol=1e-6)


def element(kind, content):
    return struct.pack("<II", kind, len(content)) + content + bytes(-len(content) % 8)


def test_a_matlab_table_is_named_as_such(tmp_path):
    flags, words = element(6, struct.pack("<II", 17, 0)), (b"T", b"MCOS", b"table")
    link = [(6, struct.pack("<II", 13, 0)), (5, struct.pack("<II", 1, 1)), (1, b""), (6, b"1234")]
    inner = element(14, b"".join(element(*part) for part in link))
    savemat(path := tmp_path / "a.mat", {"fs": 2000})
    with path.open("ab") as file:
        file.write(element(14, flags + b"".join(element(1, word) for word in words) + inner))
    with pytest.raises(Unusable, match=r"'T' is a MATLAB table.*writetable"):
        contents(path)


def test_a_mat_file_is_refused_by_the_size_that_it_declares(tmp_path):
    savemat(path := tmp_path / "a.mat", {})
    packed = zlib.compress(struct.pack("<II", 14, 2_400_000_000) + bytes(100))
    path.write_bytes(path.read_bytes() + struct.pack("<II", 15, len(packed)) + packed)
    with pytest.raises(Unusable, match="more than the limit of 1,000 MB"):
        contents(path)


SAVERS = {
    ".wav": lambda path: soundfile.write(path, ACC, 2000),
    ".npy": lambda path: np.save(path, ACC),
    ".npz": lambda path: np.savez_compressed(path, acc=ACC),
    ".mat": lambda path: savemat(path, {"acc": ACC}, do_compression=True),
    ".h5": hdf5_units,
    ".tdms": tdms,
    ".uff": uff,
}


@pytest.mark.parametrize("suffix", SAVERS)
def test_too_many_samples_are_refused_by_the_reader_itself(tmp_path, monkeypatch, suffix):
    SAVERS[suffix](path := tmp_path / f"a{suffix}")
    monkeypatch.setattr(formats, "MOST_SAMPLES", 500)
    with pytest.raises(Exception, match=r"60\d samples; the limit for one file is 500"):
        list(formats.read(path, Reading()))


def test_too_many_channels_are_the_named_cause(tmp_path):
    soundfile.write(path := tmp_path / "a.wav", np.zeros((100, 65)), 2000)
    with pytest.raises(Unusable, match="65 channels; the limit is 64"):
        contents(path)
