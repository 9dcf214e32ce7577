"""What a small table costs, where starting Python counts for more than training."""

import argparse
import os
import sys
from pathlib import Path
from statistics import median

import pandas as pd
from sklearn.datasets import make_classification

from drivebench.records.results import StudyResults
from measure import Usage, machine, measure, output_folder
from study import Benchmark, cells_of

OURS = Path(sys.executable).with_name("drivebench")
THREE_CELLS = ["--classifiers=knn,logreg", "--scalers=standard"]  # and the baseline


def write_table(file: Path, rows: int, columns: int) -> Path:
    X, y = make_classification(
        rows, columns, n_informative=columns // 3 + 1, n_classes=3, random_state=0
    )
    pd.DataFrame(X).add_prefix("x").assign(fault=y).to_csv(file, index=False)
    return file


def run(program: Path, table: Path, out: Path, *options: str) -> Usage:
    out.mkdir()
    return measure([program, "run", table, "--label=fault", *options], out / "benchmark.log")


def against_script(folder: Path, repeat: int) -> tuple[Usage, Usage]:
    """The default cells with report and MLflow, and a script that only cross-validates them."""
    folder = folder / f"script-{repeat}"
    folder.mkdir()
    ours = run(OURS, write_table(folder / "table.csv", 2000, 30), folder / "out")
    results = StudyResults(folder / "out" / "results" / "table")
    bench = Benchmark(folder, len(os.sched_getaffinity(0)), sample=None)
    return ours, bench.reference(results, "out", cells_of(results))


def against_release(folder: Path, repeat: int, other: Path) -> tuple[Usage, Usage]:
    table = write_table(folder / "tiny.csv", 60, 6)
    ours = run(OURS, table, folder / f"ours-{repeat}", *THREE_CELLS)
    return ours, run(other, table, folder / f"other-{repeat}", *THREE_CELLS)


def show(title: str, pairs: list[tuple[Usage, Usage]]) -> None:
    print(title)
    for kind in ("wall", "cpu"):
        ours, theirs = (median(getattr(pair[side], kind) for pair in pairs) for side in (0, 1))
        print(f"  {kind:5}{ours:7.1f} s against {theirs:5.1f} s: {ours / theirs:.2f}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--other", type=Path, metavar="PROGRAM", help="the `drivebench` of another installation")
    add("--repeats", type=int, default=3, metavar="N", help="the median counts (default: 3)")
    args = parser.parse_args()
    print(machine())
    with output_folder(None) as folder:
        run(OURS, write_table(folder / "first.csv", 2000, 30), folder / "warm-up", "--folds=2")
        pairs = [against_script(folder, repeat) for repeat in range(args.repeats)]
        show("15 cells on 2,000 rows and 30 columns, against the script", pairs)
        if args.other:
            other = args.other.absolute()
            pairs = [against_release(folder, repeat, other) for repeat in range(args.repeats)]
            show(f"3 cells on 60 rows, against {args.other}", pairs)


if __name__ == "__main__":
    main()
