"""Compiling and caching in fresh processes, on a copy of the package with one small kernel more."""

import os
import shutil
import subprocess
import sys

import pytest

from support import ROOT

KERNEL = """
from drivebench.models.fast.compiling import kernel
from drivebench.models.fast.simd import exp, load, total

@kernel
def decay(values):
    return total(exp(load(values, (0,))))
"""
JOB = """
import numpy
from drivebench.models.fast.support import kernels_available

if not kernels_available():
    raise SystemExit(print("unavailable"))
from drivebench.models.fast.small import decay

values = -numpy.arange(16, dtype="float32")
assert abs(decay(values) - numpy.exp(values).sum()) < 1e-6
print("cached" if decay.stats.cache_hits else "compiled")
"""
NO_ROOM = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, ({0}, {0}))"


@pytest.fixture
def package(tmp_path):
    fast, skipped = "drivebench/models/fast", shutil.ignore_patterns("__pycache__")
    copy = shutil.copytree(ROOT / "workflow/src" / fast, tmp_path / fast, ignore=skipped)
    (copy / "small.py").write_text(KERNEL)
    (tmp_path / "drivebench/__init__.py").touch()
    return copy


def start(folder, first="", **variables):
    env = {key: value for key, value in os.environ.items() if not key.startswith("NUMBA_")}
    env |= {"HOME": str(folder / "home"), "XDG_CACHE_HOME": str(folder / "home")} | variables
    command = [sys.executable, "-c", first + JOB]
    return subprocess.Popen(command, cwd=folder, env=env, stdout=subprocess.PIPE, text=True)


def finish(job):
    output, _ = job.communicate()
    assert job.returncode == 0
    return output.strip()


def test_two_jobs_compile_at_once_and_their_cache_lasts_until_the_code_changes(tmp_path, package):
    assert "compiled" in [finish(job) for job in [start(tmp_path), start(tmp_path)]]
    assert finish(start(tmp_path)) == "cached"
    with (package / "simd.py").open("a") as helpers:  # a file that numba does not watch
        helpers.write("# changed\n")
    assert finish(start(tmp_path)) == "compiled"


def test_a_read_only_install_caches_in_the_home_folder_once_that_has_room(tmp_path, package):
    (package / "__pycache__").touch()  # unlike permissions, this also stops root
    assert finish(start(tmp_path, NO_ROOM.format(2000))) == "compiled"  # room for the index alone
    assert [file.suffix for file in (tmp_path / "home").rglob("*.nb?")] == [".nbi"]
    assert [finish(start(tmp_path)) for _ in range(2)] == ["compiled", "cached"]


def test_a_job_runs_with_no_writable_folder_and_no_vector_extensions(tmp_path, package):
    (package / "__pycache__").touch()
    (tmp_path / "home").touch()
    assert finish(start(tmp_path, NUMBA_CPU_NAME="generic")) == "compiled"


def test_kernels_are_unavailable_if_numba_is_off_or_broken(tmp_path, package):
    assert finish(start(tmp_path, NUMBA_DISABLE_JIT="1")) == "unavailable"
    (tmp_path / "numba.py").write_text("raise ImportError('Numba needs an older NumPy')")
    assert finish(start(tmp_path)) == "unavailable"
