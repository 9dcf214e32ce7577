"""Writing a model as a program, once the program has answered as the model does."""

import csv
import io
import pickle
import py_compile
import shlex
import subprocess
import sys
import warnings
from dataclasses import replace
from functools import singledispatch
from pathlib import Path
from tempfile import TemporaryDirectory
from types import SimpleNamespace
from typing import Any
from zipfile import ZIP_DEFLATED, ZipFile

import numpy as np
import pandas as pd

from drivebench.core.errors import InputError
from drivebench.core.files import write_bytes
from drivebench.core.words import counted, listed
from drivebench.models.detectors.strangeness import Baseline, Distance
from drivebench.records.dataset import Dataset
from drivebench.shipping.card import Card
from drivebench.shipping.detector import DetectorModel
from drivebench.shipping.model import Model
from drivebench.shipping.onnx import PROGRAM_MARK, pipeline, runtime
from drivebench.shipping.onnx.check import TOLERANCE, mixed_rows
from drivebench.shipping.program.runner import Program
from drivebench.shipping.program.scorers import ConvertedDetector, Detectors, Scorer
from drivebench.shipping.raw_files import needed_signal
from drivebench.sources.tables.labels import spellings

FAMILIES = {"time", "spectrum", "envelope", "defects"}
"""The families of features that need no further library."""
CHECKED_RECORDINGS, CHECKED_WINDOWS = 12, 4
_PACKAGE = Path(__file__).parents[2]
_CARRIED = {
    "core": "bearing errors files imports moved names words",
    "signals": "combs defects demodulation envelope extract families gaps phases resampling "
    "spectrum time windows",
    "sources/recordings": "channels clock rate units",
    "sources/tables": "markers",
    "models/detectors": "strangeness",
    "decide": "alarms doubt gaps pooling ranges rule sensors",
    "shipping": "alarms printing verdicts",
    "shipping/onnx": "session",
    "shipping/program": "command files runner scorers",
}
"""The modules that a program holds, by folder. It gets empty `__init__` files."""
_ENTRIES = {
    "program.py": (
        "import os, pickle\n"
        "model = pickle.loads(__loader__.get_data(os.path.dirname(__file__) + os.sep + 'model'))\n"
    ),
    "__main__.py": (
        "from program import model\n"
        "from drivebench.shipping.program.command import main\n"
        "raise SystemExit(main(model))\n"
    ),
}


def export_program(model: Model, data: Dataset, file: Path) -> list[str]:
    """Write the model that was trained on `data`, and describe the file."""
    program = _program(model, data.X)
    packed = _pack(program)
    with TemporaryDirectory() as scratch:
        (trial := Path(scratch, "trial.pyz")).write_bytes(packed)
        count = _check(trial, model, data, next(iter(program.machines), None))
    write_bytes(file, packed)
    return [
        f"Checked: the program answers as the model does on {count} that it was not fitted to.",
        f"Size: {len(packed) / 1000:,.0f} kB. It needs Python, NumPy, SciPy and onnxruntime.",
        f"Use it: {shlex.join(['python', str(file), 'FILE'])}",
    ]


def _program(model: Model, X: pd.DataFrame) -> Program:
    card, signal = model.card, None
    if card.signal:
        needed = needed_signal(card)
        if others := [name for name in needed.features if name not in FAMILIES]:
            raise InputError(
                f"A program cannot hold the features {listed(others)}, which need other code. "
                "Run the study with --features time,spectrum,envelope, or export a model file."
            )
        defects = needed.defects() if needed.rpm_from else []
        signal = SimpleNamespace(**needed.model_dump(), defects=defects)
    used = [column for column in card.columns if column.used]
    texts = {each.name: X[each.name].dropna().unique() for each in used if each.kind != "numeric"}
    scorer = _scorer(model, X)
    return Program(
        scorer,
        model.decider,
        signal,
        {column.name: column.quantiles for column in used if column.kind == "numeric"},
        {name: {each: spellings([each]) for each in known} for name, known in texts.items()},
        tuple(card.missing),
        model.machine_column,
        {name: spellings([name]) for name in getattr(scorer, "baselines", ())},
    )


@singledispatch
def _scorer(model: Model, X: pd.DataFrame) -> Scorer:
    graph, kind = pipeline.build_for_program(model, X)
    inputs = runtime.numeric_columns(model.card), runtime.text_inputs(model.card)
    return Scorer(graph.SerializeToString(), *inputs, kind)


@_scorer.register
def _detectors(model: DetectorModel, X: pd.DataFrame) -> Scorer:
    def converted(baseline: Baseline) -> Baseline:
        if isinstance(own := baseline.detector, Distance):  # plain arrays already
            return baseline
        piece = pipeline.converted(f"classifier {model.card.classifier}", own, own.n_features_in_)
        offset = float(np.squeeze(own.offset_))
        return replace(baseline, detector=ConvertedDetector(piece.SerializeToString(), offset))

    graph = pipeline.build_preparation(model, X).SerializeToString()
    inputs = runtime.numeric_columns(model.card), runtime.text_inputs(model.card)
    baselines = {name: converted(each) for name, each in model.baselines.items()}
    return Detectors(graph, *inputs, "decision", baselines, model.decider.known)


def _pack(program: Program) -> bytes:
    """Another version of Python passes over the compiled modules, and compiles their source."""
    with (
        ZipFile(packed := io.BytesIO(), "w", ZIP_DEFLATED) as archive,
        TemporaryDirectory() as cache,
    ):
        archive.comment = PROGRAM_MARK
        folders = set()
        for folder, names in _CARRIED.items():
            folders |= {inner := Path("drivebench", folder), *inner.parents[:-1]}
            for name in names.split():
                source, place = _PACKAGE / folder / f"{name}.py", f"{inner}/{name}.py"
                archive.writestr(place, source.read_bytes())
                unchecked = py_compile.PycInvalidationMode.UNCHECKED_HASH
                py_compile.compile(str(source), f"{cache}/c", place, True, -1, unchecked)
                archive.write(f"{cache}/c", f"{place}c")
        for name, text in (_ENTRIES | {f"{each}/__init__.py": "" for each in folders}).items():
            archive.writestr(name, text)
        archive.writestr("model", pickle.dumps(program))
    return packed.getvalue()


def _check(program: Path, model: Model, data: Dataset, machine: str | None) -> str:
    """Run the program as its user would. It gives the samples that were tried, in words."""
    card, given = model.card, dict[str, Any]()
    if model.machine_column:
        given["machine"] = machine
    if card.signal:
        files = _new_recordings(card, data, program.parent)
        given["rate"] = card.signal.rate
        if (needed := needed_signal(card)).rpm_from:
            given["rpm"] = next(each.rpm for each in data.info.files if each.rpm)
            if not needed.orders and needed.defects():  # any will do
                given["orders"] = ",".join(f"{k}={n}.3" for n, k in enumerate(needed.defects(), 3))
    else:
        files = [program.with_name("rows.csv")]
        mixed_rows(data.X).to_csv(files[0], index=False)
    with warnings.catch_warnings(action="ignore"):
        expected = model.predict(files, windows=bool(card.signal), **given)
    options = [f"--{key}={value}" for key, value in given.items()] + ["--no-spreadsheet"]
    options += ["--windows"] if card.signal else []
    done = subprocess.run([sys.executable, program, *files, *options], capture_output=True)
    rows = list(csv.DictReader(io.StringIO(done.stdout.decode(), newline="")))
    if done.returncode or len(rows) != len(expected):
        cause = done.stderr.decode().strip().rpartition("\n")[2]
        raise InputError(f"As a program, {card.classifier} failed. Nothing was written. {cause}")
    found = pd.DataFrame(rows)
    same = found["prediction"] == expected["prediction"].fillna("")
    same &= (found["doubt"] == "") == (expected["doubt"] == "")
    for name in expected.select_dtypes("float"):
        values = pd.to_numeric(found[name])
        same &= np.isclose(values, expected[name], TOLERANCE, TOLERANCE, equal_nan=True)
    tried = counted(len(same), "window" if card.signal else "row")
    if not same.all():
        raise InputError(
            f"As a program, {card.classifier} answers {(~same).sum():,} of {tried} differently. "
            "Nothing was written. Choose another --classifier, or export a model file."
        )
    return tried


def _new_recordings(card: Card, data: Dataset, folder: Path) -> list[Path]:
    """Each is a training window's samples, shifted and with some of another's mixed in."""
    assert card.signal and data.signals is not None
    random, files = np.random.default_rng(0), []
    for number in range(CHECKED_RECORDINGS):
        own, other = data.signals[random.integers(len(data.y), size=2)]
        shifts = random.integers(card.signal.window, size=CHECKED_WINDOWS)
        parts = [
            np.roll(own, shift, axis=1) + 0.2 * (other - other.mean(axis=1)[:, None])
            for shift in shifts
        ]
        files.append(folder / f"{number}.npy")
        np.save(files[-1], np.hstack(parts).T)
    return files
