"""pip, uv and conda install the same versions, from whichever index the user has."""

import tomllib
from pathlib import Path

import pytest
import yaml
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

ROOT = Path(__file__).parents[2]
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))
LINES = (ROOT / "constraints.txt").read_text("utf-8").splitlines()


@pytest.fixture
def pins():
    return [Requirement(line) for line in LINES]


def test_uv_has_the_same_pins():
    assert PROJECT["tool"]["uv"]["constraint-dependencies"] == LINES, "Run `make pins`."


def test_a_pin_is_a_name_and_one_version(pins):
    for pin in pins:
        assert pin.url is None
        assert [clause.operator for clause in pin.specifier] == ["=="]


def test_every_dependency_is_pinned_within_its_range(pins):
    project = PROJECT["project"]
    extras = [line for extra in project["optional-dependencies"].values() for line in extra]
    for wanted in map(Requirement, project["dependencies"] + extras):
        if wanted.name == project["name"]:  # an extra that is made of others
            continue
        own = [pin for pin in pins if pin.name == canonicalize_name(wanted.name)]
        assert own, f"{wanted} is not pinned. Run `make pins`."
        assert all(clause.version in wanted.specifier for pin in own for clause in pin.specifier)


def test_no_gpu_library_is_installed(pins):
    assert not [pin for pin in pins if pin.name.startswith(("nvidia", "cuda", "cupy", "torch"))]


def test_conda_takes_the_pins_through_pip():
    environment = yaml.safe_load((ROOT / "environment.yml").read_bytes())
    assert environment["channels"] == ["conda-forge", "nodefaults"]
    assert "--constraint constraints.txt" in environment["dependencies"][-1]["pip"]


def test_the_citation_names_this_release():
    citation = yaml.safe_load((ROOT / "CITATION.cff").read_bytes())
    assert citation["version"] == PROJECT["project"]["version"]
