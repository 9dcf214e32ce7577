"""Compiling and caching in fresh processes, on a copy of the package. kNN's kernel is quickest."""

import json
import os
import shutil
import subprocess
import sys

import pytest

from support import ROOT

JOB = """
import json, numpy
from drivebench.models.fast.support import kernels_available

if not kernels_available():
    raise SystemExit(print("null"))
from drivebench.models.fast.knn_kernel import search
from drivebench.models.fast.points import pack

line = pack(numpy.arange(40.0)[:, None] ** 2)
nearest, _ = search(line.rows, line.panels, 40, 3)
assert nearest[20].tolist() == [20, 19, 21]
print(json.dumps("cached" if search.stats.cache_hits else "compiled"))
"""


@pytest.fixture
def package(tmp_path):
    source, skipped = ROOT / "workflow/src/drivebench", shutil.ignore_patterns("__pycache__")
    return shutil.copytree(source, tmp_path / "drivebench", ignore=skipped) / "classifiers/fast"


def start(folder, **variables):
    env = {key: value for key, value in os.environ.items() if not key.startswith("NUMBA_")}
    env |= {"HOME": str(folder / "home"), "XDG_CACHE_HOME": str(folder / "home")} | variables
    command = [sys.executable, "-c", JOB]
    return subprocess.Popen(command, cwd=folder, env=env, stdout=subprocess.PIPE)


def finish(job):
    output, _ = job.communicate()
    assert job.returncode == 0
    return json.loads(output)


def test_two_jobs_compile_at_once_and_their_cache_lasts_until_the_code_changes(tmp_path, package):
    assert "compiled" in [finish(job) for job in [start(tmp_path), start(tmp_path)]]
    assert finish(start(tmp_path)) == "cached"
    with (package / "simd.py").open("a") as helpers:  # a file that numba does not watch
        helpers.write("# changed\n")
    assert finish(start(tmp_path)) == "compiled"


def test_a_read_only_install_caches_in_the_home_folder(tmp_path, package):
    (package / "__pycache__").touch()  # unlike permissions, this also stops root
    assert [finish(start(tmp_path)) for _ in range(2)] == ["compiled", "cached"]


def test_a_job_runs_with_no_writable_folder_and_no_vector_extensions(tmp_path, package):
    (package / "__pycache__").touch()
    (tmp_path / "home").touch()
    assert finish(start(tmp_path, NUMBA_CPU_NAME="generic")) == "compiled"


def test_kernels_are_unavailable_if_numba_is_off_or_broken(tmp_path, package):
    assert finish(start(tmp_path, NUMBA_DISABLE_JIT="1")) is None
    (tmp_path / "numba.py").write_text("raise ImportError('Numba needs an older NumPy')")
    assert finish(start(tmp_path)) is None
