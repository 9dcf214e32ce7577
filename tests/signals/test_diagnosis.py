import numpy as np
import pytest

from bearing_cases import Machine
from drivebench.core.bearing import bearing_orders
from drivebench.signals.demodulation import order_spectrum, ringing_bands
from drivebench.signals.diagnosis import diagnose_signals
from drivebench.signals.tachometer import by_angle, turns_from


def machine(seed=0, **settings):
    return Machine(np.random.default_rng(seed), **settings)


def judged(own, signal, stated=1.0, orders=None):
    rpm = own.rpm * stated
    return diagnose_signals([signal], rpm / 60 * own.seconds, rpm, orders or own.orders)


def test_a_geometry_gives_the_orders_of_the_data_sheet():
    orders = bearing_orders({"balls": 9, "ball": 0.3126, "pitch": 1.537})
    published = {"outer": 3.5848, "inner": 5.4152, "ball": 4.7135, "cage": 0.39828}
    assert orders == pytest.approx(published, rel=1e-4)
    thrust = bearing_orders({"balls": 12, "ball": 1, "pitch": 5, "angle": 90})
    assert thrust == pytest.approx({"outer": 6, "inner": 6, "ball": 5, "cage": 0.5})


def test_a_spectrum_has_a_sines_order_and_power():
    spectrum = order_spectrum(0.5 * np.sin(2 * np.pi * 3.3 * np.arange(8000) / 80), 100, 10)
    assert spectrum.orders[spectrum.power.argmax()] == pytest.approx(3.3, abs=0.01)
    assert spectrum.power.max() == pytest.approx(0.25, rel=0.03)


def test_the_band_of_highest_kurtosis_holds_the_resonance_and_not_a_louder_tone():
    own = machine()
    rung = own.defect("outer")
    resonance = np.abs(np.fft.rfft(rung)).argmax() / own.turns[-1]
    signal = 0.5 * rung + own.random.normal(size=len(rung)) + 20 * np.sin(2000 * own.times)
    band = max(ringing_bands(signal, own.turns[-1], 16), key=lambda band: band.kurtosis)
    assert band.low < resonance < band.low + band.width < resonance + 110


@pytest.mark.parametrize("defect", ["outer", "inner", "ball"])
@pytest.mark.parametrize(("stated", "slip", "jitter"), [(0.98, 0.015, 0.01), (1.02, -0.01, 0)])
def test_a_defect_is_named_though_it_slips_and_the_speed_is_off(defect, stated, slip, jitter):
    own = machine(balls=13, ratio=0.18, rpm=1320)
    found = judged(own, own.healthy() + own.defect(defect, slip, jitter), stated)
    assert found.verdict == defect
    assert max(own.orders, key=found.evidence) == defect
    assert found.shaft == pytest.approx(1 / stated, abs=0.003)


def test_gears_shaft_and_mains_are_no_defects():
    machines = [Machine.any(seed) for seed in range(15)]
    verdicts = [judged(own, own.healthy()).verdict for own in machines]
    assert set(verdicts) <= {"none", "unclear"}
    assert verdicts.count("none") >= 13


@pytest.mark.parametrize(("order", "named"), [(1, "shaft"), (100 / 27.9, "mains"), (2.9, "2.90")])
def test_knocks_that_are_not_the_bearings_are_unclear(order, named):
    own = machine(rpm=27.9 * 60)  # the outer race then strikes at 100 Hz
    noise = own.random.normal(size=len(own.times))
    found = judged(own, noise + noise * own.impacts(order, jitter=0 if named != "2.90" else 0.01))
    assert (found.verdict, named in found.reason) == ("unclear", True)


def test_the_shafts_third_harmonic_is_not_taken_for_a_race_beside_it():
    own = machine(balls=8, ratio=0.237)  # the outer race strikes 3.05 times a turn
    signal = own.healthy() + own.impacts(3, jitter=0)
    assert judged(own, signal, stated=0.985).verdict == "unclear"
    assert judged(own, own.healthy() + own.defect("outer"), stated=0.985).verdict == "outer"


def test_two_defects_are_both_named_and_sidebands_are_not():
    own = machine()
    assert judged(own, own.healthy() + own.defect("inner") + own.defect("outer")).verdict == (
        "outer|inner"
    )
    # One order above the outer race's line lies within 3% of the ball's.
    assert judged(own, own.healthy() + 2 * own.impacts(3.5848, modulation=1)).verdict == "outer"


@pytest.mark.parametrize("defect", ["inner", "ball"])
def test_sidebands_part_two_defects_of_one_order(defect):
    own = machine(balls=8, ratio=0.2)
    assert own.orders["inner"] == pytest.approx(own.orders["ball"])
    assert judged(own, own.healthy() + 2 * own.defect(defect, jitter=0.005)).verdict == defect


def test_a_balls_order_may_be_given_as_its_spin():
    own = machine()
    orders = {"BPFO": 3.585, "BPFI": 5.415, "BSF": 2.357}
    assert judged(own, own.healthy() + own.defect("ball"), orders=orders).verdict == "BSF"


def test_a_spike_hides_no_defect_and_a_rounded_tone_shows_none():
    own = machine()
    signal = own.defect("inner") + own.random.normal(size=len(own.times))
    signal[5000] = 300
    assert judged(own, signal).verdict == "inner"
    assert judged(own, np.rint(100 * np.sin(2 * np.pi * 31 * own.turns))).verdict == "none"


def test_a_cage_is_named_only_where_nothing_else_is():
    own = machine()
    signal = own.healthy() + own.defect("cage")
    assert judged(own, signal).verdict == "cage"
    assert judged(own, signal + 2 * own.defect("outer")).verdict == "outer"


def test_a_few_turns_are_too_short_to_tell():
    own = machine(seconds=0.1)
    found = judged(own, own.defect("outer"))
    assert (found.verdict, "too short" in found.reason) == ("unclear", True)


@pytest.mark.parametrize("kind", ["rpm", "pulses", "a missed pulse", "six pulses"])
def test_a_ramp_is_undone_by_the_speeds_channel(kind):
    own = machine(ramp=0.2)
    signal, per_turn = own.healthy() + own.defect("inner"), 6 if kind == "six pulses" else None
    speed = own.speeds() if kind == "rpm" else own.pulses(per_turn or 1)
    if kind == "a missed pulse":
        speed[(own.turns > 19.5) & (own.turns < 20.5)] = 0
    times, turns = turns_from(speed, own.rate, per_turn)
    true = np.interp(times, own.times, own.turns)
    assert turns == pytest.approx(true - true[0], abs=0.01)
    even = by_angle(signal, own.rate, times, turns)
    assert diagnose_signals([even], turns[-1], own.rpm, own.orders).verdict == "inner"
    assert judged(own, signal).verdict != "inner"
