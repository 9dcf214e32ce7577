"""drivebench against a plain script, on the drive data. docs/validation.md gives the method."""

import argparse
import json
import os
import shutil
import sys
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from drivebench.records.outcome import CellResult
from drivebench.records.results import StudyResults
from measure import ROOT, Usage, machine, measure, output_folder, snakemake

PUBLISHED = {
    "protocols": ["shuffled"],
    "analyses": ["timing"],
    "hyperparameters": {"timing": {"folds": 5}},  # as many as the script fits
}
FIGURE_1 = PUBLISHED | {"extra_cells": [], "analyses": []}
WARM_UP = FIGURE_1 | {"sample": 6600, "scalers": ["standard"]}
HEADER = f"{'':28}{'wall s':>9}{'CPU s':>9}{'busy':>7}{'largest MiB':>13}"


class Benchmark:
    def __init__(self, folder: Path, cores: int, sample: int | None) -> None:
        self.folder, self.cores = folder, cores
        self.common = {"sample": sample, "cache": str(ROOT / "data")}
        self.script = folder / "script"
        self.script.mkdir(exist_ok=True)

    def show(self, title: str, used: Usage) -> Usage:
        print(
            f"{title:28}{used.wall:9.1f}{used.cpu:9.1f}{used.cpu / used.wall / self.cores:7.0%}"
            f"{used.largest_mib:13.0f}"
        )
        return used

    def drivebench(self, name: str, settings: dict[str, Any], title: str = "drivebench") -> Usage:
        used = snakemake(self.folder / name, self.common | settings, f"--cores={self.cores}")
        if self.results(name).has_failures():
            sys.exit(f"A model failed in {self.folder / name}, so its time says nothing.")
        return self.show(title, used)

    def results(self, name: str) -> StudyResults:
        return StudyResults(self.folder / name / "results" / "sensorless")

    def reference(self, results: StudyResults, name: str, cells: dict[str, Any]) -> Usage:
        """Run the script on some of a run's cells, unless it has run on just these."""
        file = self.script / f"{name}.json"
        data, config = results.dataset(), results.run.config
        part = {
            "rows": len(data.y),
            "seed": config.seed,
            "folds": config.splits.folds,
            "cores": self.cores,
            "cells": cells,
        }
        record = file.with_suffix("") / "usage.json"
        if record.exists():
            if json.loads(file.read_bytes()) != part:
                sys.exit("The reused script ran with other rows, cores, cells or settings.")
            print("(The script's figures are reused from an earlier run.)")
        else:
            data.X.assign(label=data.y).to_parquet(self.script / "table.parquet")
            file.write_text(json.dumps(part, indent=1))
            for leftover in (record.parent, self.script / "cache"):
                shutil.rmtree(leftover, ignore_errors=True)
            command = [sys.executable, ROOT / "benchmarks" / "reference.py", file]
            record.write_text(json.dumps(measure(command, file.with_suffix(".log"))))
        return Usage(*json.loads(record.read_bytes()))

    def compare(self, name: str, ours: Usage, theirs: Usage) -> None:
        self.show("script", theirs)
        print(
            f"Speed-up: {theirs.wall / ours.wall:.2f}x in wall time, "
            f"{theirs.cpu / ours.cpu:.2f}x in CPU time"
        )
        table = agreement(self.results(name), self.folder / name, self.script)
        table.to_csv(self.folder / f"{name}.csv", index=False)
        summary = table.groupby("classifier").agg(
            cells=("cell", "size"),
            largest_difference=("difference", "max"),
            least_agreement=("agreement", "min"),
            script_seconds=("script_seconds", "sum"),
            our_seconds=("our_seconds", "sum"),
        )
        digits = {"script_seconds": 1, "our_seconds": 1}
        print(summary.round(5).round(digits).reset_index().to_string(index=False))


def cells_of(results: StudyResults) -> dict[str, Any]:
    """A run's cells as the script takes them, with Figure 2's longer fits."""
    study, cells = results.run.study, {}
    for job in study.cells:
        cells["-".join(job.cell)] = job.cell._asdict() | {
            "settings": job.recipe.classifier.params,
            "selector_settings": job.recipe.selector.params,
        }
    for timing in study.analyses:
        for name in map("-".join, timing.candidates):
            longer = cells[name]["settings"] | {"n_estimators": timing.analysis.params["rounds"]}
            cells[f"timing-{name}"] = cells[name] | {"settings": longer}
    return cells


def agreement(results: StudyResults, folder: Path, script: Path) -> pd.DataFrame:
    """By cell: both mean accuracies, the share of equal predictions, and the models' own time."""
    scores = pd.concat(pd.read_csv(file, index_col="cell") for file in script.glob("*/scores.csv"))
    rows = []
    for job in results.run.study.cells:
        name, ours = "-".join(job.cell), CellResult.load(folder / job.file)
        kept = {int(file.stem): np.load(file) for file in script.glob(f"*/{name}/*.npy")}
        equal, accuracies = [], []
        for _, fold in ours.predictions.groupby("fold"):
            tested, prediction = kept.get(fold["row"].iloc[0], ([], []))
            if not np.array_equal(tested, fold["row"]):
                sys.exit(f"The script and drivebench have different folds in {name}.")
            equal.append(fold["prediction"] == prediction)
            accuracies.append((fold["prediction"] == fold["truth"]).mean())
        theirs = scores.loc[name]
        rows.append(
            {
                "cell": name,
                "classifier": job.cell.classifier,
                "script_accuracy": theirs["test_score"].mean(),
                "our_accuracy": np.mean(accuracies),
                "difference": abs(theirs["test_score"].mean() - np.mean(accuracies)),
                "agreement": pd.concat(equal).mean(),
                "script_seconds": (theirs["fit_time"] + theirs["score_time"]).sum(),
                "our_seconds": sum(f.fit_seconds + f.predict_seconds for f in ours.folds),
            }
        )
    return pd.DataFrame(rows)


def run(bench: Benchmark, until: str) -> None:
    print(f"\nNot counted: fetching the data and compiling the kernels\n{HEADER}")
    bench.drivebench("warm-up", WARM_UP)

    print(f"\nFigure 1\n{HEADER}")
    ours = bench.drivebench("figure1", FIGURE_1)
    bench.drivebench("figure1", FIGURE_1, "drivebench, nothing to do")
    first = cells_of(bench.results("figure1"))
    theirs = bench.reference(bench.results("figure1"), "figure1", first)
    bench.compare("figure1", ours, theirs)
    if until == "figure1":
        return

    print(f"\nThe published study\n{HEADER}")
    ours = bench.drivebench("published", PUBLISHED)
    cells = cells_of(bench.results("published"))
    rest = {name: cell for name, cell in cells.items() if name not in first}
    more = bench.reference(bench.results("published"), "published", rest)
    bench.compare("published", ours, theirs.then(more))
    if until == "published":
        return

    print(f"\nThe default run\n{HEADER}")
    default = bench.drivebench("default", {})
    bench.drivebench("default", {}, "drivebench, nothing to do")
    print(f"It takes {default.wall / ours.wall:.2f}x the published study's wall time.")


def main() -> None:
    available = sorted(os.sched_getaffinity(0))
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--sample", type=int, metavar="ROWS", help="use a stratified sample")
    add("--cores", type=int, default=len(available), metavar="N", help="default: all")
    add("--until", choices=["figure1", "published", "default"], default="default", help="last part")
    add("--keep", type=Path, metavar="DIR", help="keep all outputs in this new folder")
    add("--reuse", type=Path, metavar="DIR", help="take the script's results from a kept folder")
    args = parser.parse_args()
    if not 1 <= args.cores <= len(available):
        parser.error(f"--cores must be from 1 to {len(available)}")
    if args.reuse and not (args.reuse / "script").is_dir():
        parser.error(f"{args.reuse} was not made by --keep")

    os.sched_setaffinity(0, available[: args.cores])
    sys.stdout.reconfigure(line_buffering=True)  # type: ignore[union-attr]
    print(machine())
    print(f"A sample of {args.sample:,} rows" if args.sample else "All rows")
    with output_folder(args.keep) as folder:
        if args.reuse:
            shutil.copytree(args.reuse / "script", folder / "script")
        run(Benchmark(folder, args.cores, args.sample), args.until)


if __name__ == "__main__":
    main()
