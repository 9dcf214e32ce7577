"""Each fast estimator against the library's own, on the first shuffled fold of the drive data.

Times are CPU seconds on one thread, without compiling or loading the kernels.
"""

import argparse
import warnings
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from sklearn.exceptions import ConvergenceWarning
from sklearn.model_selection import StratifiedKFold, train_test_split
from threadpoolctl import threadpool_limits

from drivebench.core.config.model import Config
from drivebench.models.build import build
from drivebench.models.fast.support import working_time
from drivebench.models.steps import SCALERS
from drivebench.studies.sensorless.data import load
from drivebench.workflow import methods
from measure import ROOT, machine

SEED = 0
CLASSIFIERS = ["svm", "mlp", "knn"]
SCALINGS = ["raw", "minmax", "standard"]
CONFIGS = {engine: Config(datasets=["sensorless"], engine=engine) for engine in ("library", "fast")}


class Fold(NamedTuple):
    X: np.ndarray
    y: np.ndarray
    unseen: np.ndarray
    truth: np.ndarray

    def scaled(self, name: str) -> "Fold":
        if not SCALERS[name].path:
            return self
        scaler = build(methods.scaler(CONFIGS["library"], name), SEED).fit(self.X)
        return self._replace(X=scaler.transform(self.X), unseen=scaler.transform(self.unseen))


class Run(NamedTuple):
    model: Any
    prediction: np.ndarray
    seconds: float
    """To fit and predict; for the MLP, to train one epoch."""


def first_fold(X: np.ndarray, y: np.ndarray, sample: int | None) -> Fold:
    if sample:
        X, _, y, _ = train_test_split(X, y, train_size=sample, stratify=y, random_state=SEED)
    train, test = next(StratifiedKFold(5, shuffle=True, random_state=SEED).split(X, y))
    return Fold(X[train], y[train], X[test], y[test])


def run(name: str, engine: str, fold: Fold, epochs: int | None, seed: int = SEED) -> Run:
    model = build(methods.classifier(CONFIGS[engine], name), seed)
    if name == "mlp" and epochs:
        model.set_params(max_iter=epochs)
    start = working_time()
    model.fit(fold.X, fold.y)
    fitted = working_time()
    prediction = model.predict(fold.unseen)
    seconds = (fitted - start) / model.n_iter_ if name == "mlp" else working_time() - start
    return Run(model, prediction, seconds)


def compare(name: str, fold: Fold, epochs: int | None) -> dict[str, Any]:
    theirs, ours = (run(name, engine, fold, epochs) for engine in ("library", "fast"))
    return {
        "ran": ours.model.engine_,
        "library s": theirs.seconds,
        "fast s": ours.seconds,
        "ratio": theirs.seconds / ours.seconds,
        "agreement": np.mean(ours.prediction == theirs.prediction),
        "library accuracy": np.mean(theirs.prediction == fold.truth),
        "fast accuracy": np.mean(ours.prediction == fold.truth),
    }


def show_ratios(name: str, fold: Fold, epochs: int | None) -> None:
    table = pd.DataFrame([compare(name, fold.scaled(each), epochs) for each in SCALINGS], SCALINGS)
    print(f"\n{name}: {'one epoch' if name == 'mlp' else 'fit and predict'}")
    print(table.to_string(float_format="{:.4f}".format, formatters={"ratio": "{:.1f}".format}))
    ratio = table["library s"].sum() / table["fast s"].sum()
    print(f"Over the three scalings: {ratio:.1f}x", flush=True)


def show_spread(fold: Fold, epochs: int | None, seeds: int) -> None:
    print(f"\nmlp on standard-scaled data: accuracy with seeds 0 to {seeds - 1}")
    fold = fold.scaled("standard")
    for engine in CONFIGS:
        runs = (run("mlp", engine, fold, epochs, seed) for seed in range(seeds))
        scores = [np.mean(each.prediction == fold.truth) for each in runs]
        print(f"{engine:8}", *map("{:.4f}".format, scores), f" mean {np.mean(scores):.4f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--sample", type=int, metavar="ROWS", help="use this many rows (default: all)")
    add("--classifiers", nargs="+", choices=CLASSIFIERS, default=CLASSIFIERS)
    add("--epochs", type=int, help="stop both MLPs after this many (default: train to the end)")
    add("--seeds", type=int, default=0, help="also list the MLPs' accuracies with this many seeds")
    options = parser.parse_args()
    data = load("sensorless", Config(datasets="sensorless", cache=str(ROOT / "data")))
    X, y = np.ascontiguousarray(data.X), data.y
    if options.sample is not None and not 100 <= options.sample <= len(y) - 100:
        parser.error(f"--sample must lie between 100 and {len(y) - 100}")
    if options.seeds < 0 or (options.epochs is not None and options.epochs < 1):
        parser.error("--epochs and --seeds must be positive")

    fold = first_fold(X, y, options.sample)
    print(f"{machine()}\n{len(fold.y)} rows to train on, {len(fold.truth)} to predict")
    warnings.simplefilter("ignore", ConvergenceWarning)
    with threadpool_limits(1):
        for name in options.classifiers:
            show_ratios(name, fold, options.epochs)
        if options.seeds:
            show_spread(fold, options.epochs, options.seeds)


if __name__ == "__main__":
    main()
