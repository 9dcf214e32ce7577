import tarfile
from pathlib import Path

import pytest


@pytest.fixture(scope="module")
def stored(tmp_path_factory):
    """All that `make.py` stored with release 0.1.0, moved to another folder."""
    folder = tmp_path_factory.mktemp("released")
    with tarfile.open(Path(__file__).with_name("0.1.0.tar.xz")) as packed:
        packed.extractall(folder, filter="data")
    return folder


@pytest.fixture(scope="session")
def missing():
    """The pinned lines of one kind that are not among today's."""
    pinned = Path(__file__).with_name("0.1.0.txt").read_text(encoding="utf-8").splitlines()

    def lines(kind, today):
        wanted = {line for line in pinned if line.startswith(kind)}
        assert wanted
        return sorted(wanted - set(today))

    return lines
