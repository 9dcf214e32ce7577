import os

import pytest

from support import study

# Before any numerical library loads: test processes share the cores, and several of them fork.
for variable in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"):
    os.environ[variable] = "1"
os.environ.pop("MLFLOW_TRACKING_URI", None)


@pytest.fixture
def run_study(tmp_path):
    """Runs a config's jobs in this process, and gives the results of its first dataset."""
    return lambda **config: study(tmp_path, **config)
