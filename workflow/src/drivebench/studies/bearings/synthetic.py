"""Generated recordings in the layout of the CWRU data, for machines without that."""

from pathlib import Path
from typing import Annotated, Any

import numpy as np
from pydantic import Field
from scipy.signal import lfilter

from drivebench.core.config.model import Config
from drivebench.core.config.recordings import RecordingsEntry
from drivebench.core.files import atomic
from drivebench.studies.bearings.data import GROUPS, ORDERS, RATE, listed, recordings

CARRIED_AT = {"outer": 0.0, "inner": 1.0, "ball": 0.4}
"""How often the defect passes through the load zone in one turn: with the shaft, or the cage."""
SLIP = 0.01
"""The spread of the time between two impacts, as a share of its mean."""
RING_SECONDS = 0.001


def generate(
    name: str,
    config: Config,
    *,
    seconds: Annotated[float, Field(ge=0.5, le=60)] = 4.0,
    noise: Annotated[float, Field(ge=0, le=100)] = 1.0,
) -> tuple[RecordingsEntry, dict[str, Any]]:
    """Generated vibration of nine faulty bearings, each with a resonance and a level of its own."""
    random, folder = np.random.default_rng(config.seed), Path(config.cache, name)
    files = listed().drop(columns="sha256")
    files["file"] = files["fault"] + "_" + files["size"] + "_" + files["load"] + ".npz"
    for (fault, _), bearing in files.groupby(["fault", "size"]):
        # Neither has to do with the fault, yet together they tell this bearing from the others.
        resonance, level = random.uniform(1500, 4500), 10 ** random.uniform(-1, 0)
        for file, rpm in zip(bearing["file"], bearing["rpm"].astype(float), strict=True):
            rung = impacts(str(fault), rpm, resonance, round(seconds * RATE), random)
            signal = level * (rung + random.normal(0, noise, len(rung)))
            with atomic(folder / file) as scratch, scratch.open("wb") as stored:
                np.savez(stored, vibration=signal.astype(np.float32))
    return recordings(folder, files, "vibration"), {
        "title": "Synthetic bearing faults",
        "origin": "synthetic",
        "source": f"generated with seed {config.seed} and noise {noise:g}",
        "group_note": GROUPS,
    }


def impacts(
    fault: str, rpm: float, resonance: float, length: int, random: np.random.Generator
) -> np.ndarray:
    """A damped resonance, struck at the defect's rate and harder in the load zone. Its RMS is 1."""
    turn = RATE * 60 / rpm
    gap = turn / ORDERS[fault]
    times = np.cumsum(random.normal(gap, SLIP * gap, int(2 * length / gap))).astype(int)
    times, blows = times[times < length], np.zeros(length)
    blows[times] = 1 + 0.7 * np.cos(2 * np.pi * CARRIED_AT[fault] * times / turn)
    pole = np.exp((2j * np.pi * resonance - 1 / RING_SECONDS) / RATE)
    rung = lfilter([1], [1, -pole], blows).imag
    return rung / rung.std()
