"""Small runs whose reports differ in kind."""

from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd

from drivebench.report.pages import write_report
from support import study

FAULT, HEALTHY = "=1+1 $a_b$", "<script>alert(1)</script>"
MOODY = {
    "custom": {"classifiers": {"moody": "own_methods.Moody"}},
    "python_path": [str(Path(__file__).parent)],
}


@cache
def drive(base):
    """The case study in small, on synthetic data. It runs once for all the tests that ask."""
    few = {"n_estimators": 3}
    only = {"protocols": ["shuffled"], "scalers": ["standard"], "classifiers": ["xgboost"]}
    (base / "drive-study").mkdir()
    return study(
        base / "drive-study",
        scalers=["raw", "minmax", "standard"],
        classifiers=["knn", "logreg"],
        protocols=["shuffled", "grouped"],
        extra_cells=[
            {"protocols": ["shuffled"], "classifiers": ["mlp", "svm", "xgboost"]},
            only | {"selectors": ["top1", "top5", "top48", "pca95"]},
        ],
        analyses=["timing"],
        engine="library",
        hyperparameters={
            "mlp": {"max_iter": 5},
            "xgboost": few,
            "top": few,
            "timing": {"rounds": 3},
        },
    )


@cache
def drive_page(base):
    file = base / "drive-study" / "reports" / "synthetic.html"
    write_report(drive(base), file)
    return file


def pumps(folder, rows=600):
    """Two imbalanced classes, awkward names, gaps, groups, tuning, a blind set and a failure."""
    random = np.random.default_rng(0)
    faulty, machine = random.random(rows) < 0.07, random.integers(8, size=rows)
    table = pd.DataFrame(
        {
            "I [A]": random.normal(size=rows) + 2 * faulty + machine / 4,
            "a<x": 100 * (random.normal(size=rows) + faulty),
            "µ/°C": random.normal(size=rows),
            "$x^$": random.choice(["on", "off"], rows),
            "constant": 1,
            "machine": [f"../{number} <i>" for number in machine],
            "fault": np.where(faulty, FAULT, HEALTHY),
        }
    )
    table.loc[(machine < 7) & (machine.cumsum() % 50 == 0), "a<x"] = np.nan
    table.to_csv(folder / "pumps & fans.csv", index=False)
    (folder / "trouble").touch()
    entry = {"path": "pumps & fans.csv", "label": "fault", "group": "machine"}
    results = study(
        folder,
        datasets=[entry | {"blind": {"groups": ["../7 <i>"]}}],
        protocols=["shuffled", "grouped"],
        scalers=["raw", "standard"],
        classifiers=["knn", "lda", "moody"],
        extra_cells=[{"scalers": ["standard"], "selectors": ["top2"], "classifiers": ["lda"]}],
        tuning={"classifiers": ["knn"], "candidates": 2, "folds": 2},
        hyperparameters={"top": {"n_estimators": 5}},
        tracking={"uri": "http://someone:secret@127.0.0.1:1"},
        **MOODY,
    )
    return results, table


def hopeless(folder):
    (folder / "trouble").touch()
    return study(folder, classifiers=["moody"], protocols=["shuffled", "grouped"], **MOODY)
