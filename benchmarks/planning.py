"""The CPU time of planning, as the number of cells grows tenfold. Nothing is trained."""

from measure import machine, output_folder, snakemake

SETTINGS = {
    "datasets": [{"name": "synthetic", "rows": 396}],
    "protocols": ["shuffled", "grouped", "contiguous"],
    "extra_cells": [],
    "analyses": [],
}
STEPS = {"reading and planning": "--until=table", "Snakemake's dry run": "--dry-run"}


def main() -> None:
    print(machine())
    with output_folder(None) as folder:
        for count in (5, 50):
            settings = SETTINGS | {"selectors": [f"top{k}" for k in range(1, count + 1)]}
            for step, option in STEPS.items():
                used = snakemake(folder / str(count), settings, "--cores=1", option)
                print(f"{45 * count:5,} cells, {step}: {used.cpu:.1f} s", flush=True)


if __name__ == "__main__":
    main()
