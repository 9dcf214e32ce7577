"""The package works outside the checkout, from a wheel and from a git URL. No index is asked."""

import os
import shutil
import sys
import sysconfig
import venv
from pathlib import Path

import pandas as pd
import pytest
from sklearn.datasets import load_iris

from support import ROOT, alone, call

PARTS = [
    "pyproject.toml",
    "constraints.txt",
    "Snakefile",
    "README.md",
    "LICENSE",
    ".gitignore",
]
ENV = {name: value for name, value in alone().items() if name != "PYTHONPATH"}


def install(requirement, folder):
    """An environment that borrows this one's libraries, but not its editable drivebench."""
    venv.create(folder, symlinks=True)
    packages = Path(sysconfig.get_path("purelib", "venv", vars={"base": folder}))
    (packages / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    options = ["--no-index", "--no-deps", "--no-build-isolation", "--ignore-installed"]
    call([folder / "bin" / "python", "-m", "pip", "install", *options, requirement], folder, 0, ENV)
    return packages / "drivebench"


def contents(folder):
    files = (file for file in folder.rglob("*") if file.is_file() and file.suffix != ".pyc")
    return {file.relative_to(folder): file.read_bytes() for file in files}


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    folder = tmp_path_factory.mktemp("source")
    for name in PARTS:
        shutil.copy(ROOT / name, folder)
    for name in ("workflow", "config", "profiles"):
        shutil.copytree(ROOT / name, folder / name, ignore=shutil.ignore_patterns("__pycache__"))
    return folder


@pytest.fixture(scope="module")
def package(source, tmp_path_factory):
    call([sys.executable, "-m", "hatchling", "build", "--target", "wheel"], source)
    return install(next(source.glob("dist/*.whl")), tmp_path_factory.mktemp("from-wheel"))


@pytest.fixture
def programs(package):
    return package.parents[3] / "bin"


def test_the_wheel_holds_the_whole_package(source, package):
    assert contents(source / "workflow" / "src" / "drivebench").items() < contents(package).items()


@pytest.mark.skipif(not shutil.which("git"), reason="git is not installed")
def test_a_git_url_installs_the_same_files(source, package, tmp_path):
    git = ["git", "-c", "user.name=test", "-c", "user.email=test@example.org"]
    alone = ENV | {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}
    for step in (["init"], ["add", "."], ["commit", "--message=All"]):
        call([*git, *step], source, 0, alone)
    assert contents(install(f"git+{source.as_uri()}", tmp_path)) == contents(package)


def test_the_installed_command_runs_a_table_and_starts_a_project(package, programs, tmp_path):
    load_iris(as_frame=True).frame.to_csv(tmp_path / "iris.csv", index=False)
    cell = ["--classifiers=knn", "--scalers=raw", "--protocols=shuffled"]
    call([programs / "drivebench", "run", "iris.csv", "--label=target", *cell], tmp_path, 0, ENV)
    scores = pd.read_csv(tmp_path / "results/iris/metrics.csv").groupby("classifier")["accuracy"]
    assert scores.mean()["knn"] > 0.9
    assert (tmp_path / "results/mlflow.db").exists()
    assert "kNN" in (tmp_path / "reports/iris.html").read_text("utf-8")
    (log,) = tmp_path.glob(".snakemake/log/*.log")
    assert str(package) in log.read_text("utf-8")

    call([programs / "drivebench", "init", "study"], tmp_path, 0, ENV)
    dry_run = [programs / "python", "-m", "snakemake", "--dry-run"]
    assert "reports/sensorless.html" in call(dry_run, tmp_path / "study", 0, ENV)
