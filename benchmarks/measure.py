"""The time and memory of a command, with every process that it starts. For Linux."""

import os
import platform
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from importlib.metadata import version
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import yaml

ROOT = Path(__file__).resolve().parents[1]


class Usage(NamedTuple):
    wall: float
    cpu: float
    largest_mib: float
    """The peak resident memory of the largest process, as the kernel counted it."""

    def then(self, later: "Usage") -> "Usage":
        peak = max(self.largest_mib, later.largest_mib)
        return Usage(self.wall + later.wall, self.cpu + later.cpu, peak)


def measure(command: Sequence[object], log: Path) -> Usage:
    """Run a command in its log's folder. A failure ends the benchmark."""
    with log.open("a") as output:
        start = time.perf_counter()
        process = subprocess.Popen(
            list(map(str, command)), cwd=log.parent, stdout=output, stderr=subprocess.STDOUT
        )
        _, process.returncode, used = os.wait4(process.pid, 0)
        wall = time.perf_counter() - start
    if process.returncode:
        sys.exit(f"{log.read_text()[-3000:]}\nThe command behind {log} failed.")
    return Usage(wall, used.ru_utime + used.ru_stime, used.ru_maxrss / 2**10)


def snakemake(folder: Path, settings: dict[str, Any], *options: str) -> Usage:
    """Run the workflow in `folder`, with `settings` laid over config/config.yaml."""
    folder.mkdir(exist_ok=True)
    config = folder / "config.yaml"
    config.write_text(yaml.safe_dump(settings))
    command = [sys.executable, "-m", "snakemake", "--snakefile", ROOT / "Snakefile"]
    command += ["--workflow-profile", ROOT / "profiles" / "default", "--configfile", config]
    return measure([*command, "--directory", folder, *options], folder / "benchmark.log")


@contextmanager
def output_folder(keep: Path | None) -> Iterator[Path]:
    os.environ.pop("MLFLOW_TRACKING_URI", None)  # a benchmark stays out of the user's store
    if keep is None:
        with TemporaryDirectory(prefix="drivebench-") as folder:
            yield Path(folder)
        return
    if keep.exists() and (not keep.is_dir() or any(keep.iterdir())):
        sys.exit(f"{keep} is in use. A benchmark needs a new folder.")
    keep.mkdir(parents=True, exist_ok=True)
    yield keep.resolve()


def machine() -> str:
    lines = Path("/proc/cpuinfo").read_text().splitlines()
    models = (line.partition(": ")[2] for line in lines if line.startswith("model name"))
    libraries = ", ".join(f"{name} {version(name)}" for name in ("scikit-learn", "snakemake"))
    return (
        f"{next(models, platform.machine())}, {len(os.sched_getaffinity(0))} cores, "
        f"load {os.getloadavg()[0]:.1f}; Python {platform.python_version()}, {libraries}"
    )
