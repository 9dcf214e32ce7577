"""The bearing study with all its classifiers, against the drive study. See docs/bearings.md."""

import argparse
import os
import sys
from pathlib import Path

import yaml

from drivebench.records.results import StudyResults
from measure import ROOT, Usage, machine, output_folder, snakemake
from study import WARM_UP


def timed(folder: Path, dataset: str, settings: dict) -> Usage:
    cores = len(os.sched_getaffinity(0))
    used = snakemake(folder, settings | {"cache": str(ROOT / "data")}, f"--cores={cores}")
    if StudyResults(folder / "results" / dataset).has_failures():
        sys.exit(f"A model failed in {folder}, so its time says nothing.")
    print(f"{folder.name:12}{used.wall:9.1f}{used.cpu:9.1f}{used.largest_mib:13.0f}", flush=True)
    return used


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--alone", action="store_true", help="leave out the drive study")
    parser.add_argument("--keep", type=Path, metavar="DIR", help="keep all outputs in this folder")
    args = parser.parse_args()
    print(f"{machine()}\n{'':12}{'wall s':>9}{'CPU s':>9}{'largest MiB':>13}")
    with output_folder(args.keep) as folder:
        settings = yaml.safe_load((ROOT / "config" / "bearings.yaml").read_bytes())
        bearings = timed(folder / "bearings", "bearings", settings)
        if not args.alone:
            # Only the drive study has its data fetched and its kernels compiled beforehand.
            timed(folder / "warm-up", "sensorless", WARM_UP)
            drive = timed(folder / "drive", "sensorless", {})
            print(
                f"The bearing study takes {bearings.wall / drive.wall:.2f} of the drive study's "
                f"wall time, and {bearings.cpu / drive.cpu:.2f} of its CPU time."
            )


if __name__ == "__main__":
    main()
