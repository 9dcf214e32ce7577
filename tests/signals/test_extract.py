"""The one function from samples to windows, against SciPy and tones whose answer is known."""

import subprocess
import sys

import numpy as np
import pytest
from scipy.signal import resample_poly

from drivebench.core.signal import Signal
from drivebench.signals.extract import extract
from recording_cases import manifest, read, said, save_npz, trace


def spec(**changes):
    usual = {"channels": ["a"], "rate": 12_000, "window": 2048, "stride": 2048}
    return Signal(**usual | {"features": ["time"], "steep_filter": True} | changes)


def whole(blocks, rates, signal, **more):
    batches = [batch for batch in extract(blocks, rates, signal, **more) if batch.names]
    parts = ("starts", "values", "features")
    return [np.concatenate([getattr(batch, part) for batch in batches]) for part in parts]


def gain(hertz, rate):
    """In decibels, of a tone that is brought to 12 kHz, away from the recording's ends."""
    tone = np.sin(2 * np.pi * hertz * np.arange(rate) / rate)
    return 20 * np.log10(np.sqrt(2) * whole([[tone]], [rate], spec())[1][1:-1].std())


@pytest.mark.parametrize("rate", [48_000, 25_600, 44_100])
def test_the_filter_stops_at_the_new_nyquist_frequency_and_keeps_what_is_below(rate):
    assert max(gain(hertz, rate) for hertz in (6001, 6030, 6300, 7000, 11_000)) < -80
    assert max(abs(gain(hertz, rate)) for hertz in (300, 3000, 5400)) < 0.02


def test_a_study_resamples_without_aliases(tmp_path):
    entry = manifest(tmp_path)
    tone = np.sin(2 * np.pi * 2100 * np.arange(12_000) / 12_000)[:, None]
    save_npz(tmp_path / "r12.npz", tone + 1e-3 * trace(2, 12_000, 12_000), 12_000)
    data = read(entry)
    assert data.X["x_std"][data.recordings == "r12.npz"].median() < 3e-4


def test_a_large_offset_leaves_no_ripple():
    noise = np.random.default_rng(0).normal(size=25_600)
    plain, raised = (whole([[noise + offset]], [25_600], spec())[1] for offset in (0, 1e6))
    np.testing.assert_allclose(raised - 1e6, plain, atol=1e-6)


@pytest.mark.parametrize(("rate", "up", "down"), [(48_000, 1, 4), (11_025, 160, 147)])
def test_a_spec_of_release_0_2_keeps_its_filter(rate, up, down):
    stored = Signal(channels=["a"], rate=12_000, window=2048, stride=2048, features=["time"])
    samples = 5 + np.random.default_rng(0).normal(size=300_000)
    ours = whole([[samples]], [rate], stored)[1].ravel()
    theirs = resample_poly(samples, up, down, padtype="mean")
    assert 0 <= len(theirs) - len(ours) < 2048
    np.testing.assert_allclose(ours, theirs[: len(ours)], rtol=1e-12)


@pytest.mark.parametrize("stride", [100, 256, 700])
@pytest.mark.parametrize("rates", [(12_000, 12_000), (25_600, 51_200), (8000, 16_000)])
def test_a_stream_in_blocks_gives_what_the_whole_file_gives(rates, stride):
    random, scale = np.random.default_rng(0), rates[1] // rates[0]
    a, b = random.normal(size=9000), random.normal(size=9000 * scale)
    a[3000:3010] = b[5000 * scale] = np.nan
    signal = spec(channels=["a", "b"], window=256, stride=stride)
    cuts = np.sort([*random.integers(0, 9000, 40), 3000, 3005, 3010, 7000, 7000])
    blocks = zip(np.split(a, cuts), np.split(b, cuts * scale), strict=True)
    at_once = whole([[a, b]], rates, signal, jumps=[7000])
    for ours, wanted in zip(whole(blocks, rates, signal, jumps=[7000]), at_once, strict=True):
        np.testing.assert_allclose(ours, wanted, atol=1e-9)
    assert {0, 3010, 5001, 7000} <= set(at_once[0])
    if rates[0] == signal.rate:
        np.testing.assert_array_equal(at_once[1][:, 0], [a[at : at + 256] for at in at_once[0]])


def test_windows_come_before_a_stream_ends():
    random = np.random.default_rng(0)
    endless = iter(lambda: [random.normal(size=1000)], None)
    assert next(extract(endless, [48_000], spec())).starts.tolist() == [0]


def test_the_default_families_need_only_numpy_and_scipy():
    modules = ("extract", "time", "spectrum", "envelope", "defects")
    names = ", ".join(f"drivebench.signals.{name}" for name in modules)
    heavy = {"pandas", "pydantic", "sklearn", "pyarrow", "pywt", "PyEMD", "yaml"}
    program = f"import sys, {names}; print(*sys.modules)"
    assert heavy.isdisjoint(
        subprocess.check_output([sys.executable, "-c", program], text=True).split()
    )


@pytest.mark.parametrize(
    ("rpm", "window", "is_short"),
    [
        ([3000] * 6, 1024, False),
        ([3000] * 5 + [400], 4096, False),
        ([240] * 6, 6000, False),
        ([60] * 6, 6000, True),
    ],
)
def test_the_default_window_holds_five_turns_of_the_slowest_shaft(tmp_path, rpm, window, is_short):
    entry = manifest(tmp_path, rpm=rpm)
    for number in range(6):
        save_npz(tmp_path / f"r1{number}.npz", trace(number, length=6000))
    data = read(entry, window=None)
    assert data.info.signal.window == window
    assert ("only 1.5 turns" in said(data, "few-turns")) == is_short
    assert read(entry).info.signal.window == 256
