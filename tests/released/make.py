"""Freeze what a release stores and offers, as `<version>.tar.xz` and `<version>.txt` here.

    RELEASE/.venv/bin/python tests/released/make.py RELEASE /srv/example

RELEASE is a checkout of the release. The second folder must not exist, and its path is stored in
the results, so choose one that says nothing about your machine. All data is made up here.
"""

import json
import os
import shutil
import subprocess
import sys
import tarfile
from importlib.metadata import version
from pathlib import Path

import numpy as np
import pandas as pd
import surface
import yaml

HERE = Path(__file__).resolve().parent
RELEASE, FOLDER = (Path(each).resolve() for each in sys.argv[1:])
SMALL = {"xgboost": {"n_estimators": 8}, "adaboost": {"n_estimators": 3, "max_depth": 2}}
PUMPS = {
    "classifiers": ["xgboost", "own"],
    "custom": {"classifiers": {"own": "drivebench.classifiers.gaussian.RegularisedQDA"}},
    "scalers": ["standard"],
    "protocols": ["grouped"],
    "extra_cells": [{"selectors": ["top2", "stable2"], "classifiers": ["knn"]}],
    "tuning": {"classifiers": ["xgboost"], "candidates": 2, "folds": 2},
    "hyperparameters": {"xgboost": SMALL["xgboost"], "top": {"n_estimators": 8}},
    "splits": {"folds": 3},
}
FANS = {
    "classifiers": ["tree", "adaboost", "svm"],
    "scalers": ["standard"],
    "protocols": ["shuffled"],
    "hyperparameters": {"adaboost": SMALL["adaboost"], "decision_regions": {"resolution": 12}},
    "splits": {"folds": 2},
    "analyses": [line.split()[-1] for line in surface.methods() if "list analyses" in line],
}


def pumps(rows, seed):
    random = np.random.default_rng(seed)
    state = np.arange(rows) % 3
    noise = random.normal(size=(3, rows))
    table = pd.DataFrame(
        {
            "machine": [f"M{each}" for each in random.integers(1, 8, rows)],
            "vibration": (3 + 2.0 * (state == 1) + 0.8 * noise[0]).round(1),
            "oil": random.choice(["mineral", "synthetic"], rows),
            "temperature": (60 + 9.0 * (state == 2) + 4 * noise[1]).round(),
            "speed": (1450 + 20 * noise[2]).round(-1),
            "state": np.array(["healthy", "imbalance", "überhitzt"])[state],
        }
    )
    table.loc[::17, "temperature"] = np.nan
    return table


def drivebench(*arguments):
    subprocess.run([Path(sys.executable).with_name("drivebench"), *arguments], check=True)


def make_study():
    """Two datasets in one folder, through the commands, and a model logged to its store."""
    fans = pumps(90, 2).query("state != 'überhitzt'")[["vibration", "speed", "state"]]
    fans.to_csv("fans.csv", index=False)
    for name, settings in {"pumps": PUMPS, "fans": FANS}.items():
        Path(f"{name}.yaml").write_text(yaml.safe_dump(settings))
        options = ["--group", "machine", "--blind-groups", "M7"] * (name == "pumps")
        common = ["--label", "state", "--out", "study", "--configfile", f"{name}.yaml"]
        drivebench("run", f"{name}.csv", *common, *options, "--cores", "1")
    tuned = ["--dataset", "pumps", "--classifier", "xgboost_tuned"]
    drivebench("export", "models/logged.model", "--from", "study", *tuned)
    shutil.rmtree("study/.snakemake")  # it names this machine's Python
    for picture in Path("study/reports").glob("*/*.png"):
        picture.unlink()  # they would be most of the archive


def make_models():
    """Every built-in classifier, and the fast estimators on enough rows to run their kernels."""
    sys.path.append(str(RELEASE / "tests"))
    from drivebench.shipping.export import export
    from support import study

    names = [line.split()[-1] for line in surface.methods() if "list classifiers" in line]
    few = {"random_forest": {"n_estimators": 3}, "gradient_boosting": {"max_iter": 3}}
    few |= {"deep_mlp": {"hidden_layer_sizes": [8, 4]}, "mlp": {"hidden_layer_sizes": [6]}}
    steps = {"scalers": ["minmax", "robust", "quantile"], "selectors": ["pca90", "rfe2"]}
    brute = {"knn": {"algorithm": "brute"}}
    pumps(5010, 3).to_csv("scratch/large.csv", index=False)
    for table, settings in {
        "pumps.csv": {"classifiers": names, "extra_cells": [steps | {"classifiers": ["lda"]}]},
        "scratch/large.csv": {"classifiers": ["knn", "svm", "mlp", "xgboost"]},
    }.items():
        large = "large" in table
        settings["datasets"] = [
            {"path": str(FOLDER / table), "label": "state", "ignore": ["machine"]}
        ]
        settings["hyperparameters"] = {
            name: values
            for name, values in (SMALL | few | (brute if large else {})).items()
            if name in settings["classifiers"]
        }
        results = study(FOLDER / "scratch", **settings, splits={"folds": 2})
        for job in results.run.study.cells:
            if not (large and job.cell.classifier == "majority"):
                name = "-".join(["fast"] * large + list(job.cell[1:]))
                export(results, job.cell, Path("models", f"{name}.model"))


def record_answers():
    from drivebench.config.parse import parse
    from mlflow import MlflowClient

    from drivebench import load_model, load_results

    for file in Path("models").glob("*.model"):
        model = load_model(file)
        model.predict("new.csv").to_csv(file.with_suffix(".csv"), index=False)
        assert model._pipeline[-1].engine_ == "fast" or "fast" not in file.name, file
    for file in [*(RELEASE / "config").glob("*.yaml"), *Path("study/config").glob("*.yaml")]:
        overlay = yaml.safe_load(file.read_text())
        base = yaml.safe_load((RELEASE / "config/config.yaml").read_text())
        written = overlay if "study" in file.parts else base | overlay
        meant = parse(written).model_dump(mode="json")
        Path("configs", f"{file.stem}.json").write_text(json.dumps([written, meant]))
    lines = {
        *surface.commands(),
        *surface.methods(),
        *surface.config_keys(json.loads((RELEASE / "config/schema.json").read_bytes())),
        *surface.python(load_results("study", "pumps"), model),
        *surface.inspected("pumps.csv", "state"),
        *surface.result_files(FOLDER / "study", "pumps"),
        *surface.result_columns(load_results("study", "fans")),
        *surface.logged(MlflowClient("sqlite:///study/results/mlflow.db"), "pumps"),
    }
    (HERE / f"{version('drivebench')}.txt").write_text("\n".join(sorted(lines)) + "\n")


def anonymous(member):
    return member.replace(uid=0, gid=0, uname="", gname="", deep=False)


FOLDER.mkdir()
os.chdir(FOLDER)
os.environ |= {"USER": "example", "LOGNAME": "example"}
for part in ("models", "configs", "scratch"):
    Path(part).mkdir()
pumps(210, 0).to_csv("pumps.csv", index=False)
pumps(60, 1).drop(columns="state").to_csv("new.csv", index=False)
make_study()
make_models()
record_answers()
shutil.rmtree("scratch")
with tarfile.open(HERE / f"{version('drivebench')}.tar.xz", "w:xz", preset=9) as packed:
    packed.add(".", filter=anonymous)
