"""The classifiers on signals, and selection by name, through the workflow's jobs."""

import pytest

from drivebench.records.outcome import CellResult
from recording_cases import manifest
from support import study

SMALL = {
    "minirocket": {"n_features": 168},
    "cnn": {"filters": [4], "learning_rate": 0.02, "max_iter": 3},
}


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("signals")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("JAX_PLATFORMS", "cpu")
        results = study(
            folder,
            datasets=[manifest(folder / "files")],
            protocols=["by_recording"],
            selectors=["only_crossings", "only_skewness", "only_absent"],
            classifiers=["lda", "minirocket", "cnn"],
            hyperparameters=SMALL,
            tuning={"classifiers": ["minirocket"], "folds": 2},
        )
    folds = {
        job.cell[2:]: CellResult.load(folder / job.file).folds for job in results.run.study.cells
    }
    return results.leaderboard.set_index(["selector", "classifier"]), folds


def test_each_runs_once_on_the_raw_windows_of_unseen_recordings(run):
    board = run[0].loc["all"].drop("majority")
    assert set(board.index) == {"minirocket", "minirocket_tuned", "cnn"}
    assert set(board["scaler"]) == {"raw"}
    assert board["accuracy"].min() > 0.9


def test_a_network_records_its_losses_and_that_it_was_cut_short(run):
    for fold in run[1]["all", "cnn"]:
        assert {key: len(curve) for key, curve in fold.losses.items()} == {
            "train": 3,
            "validation": 3,
        }
        assert fold.converged is False
    assert run[1]["all", "minirocket"][0].losses == {}


def test_a_selector_by_name_keeps_just_those_columns(run):
    board, folds = run
    assert folds["only_crossings", "lda"][0].n_features == 2
    assert board["accuracy"]["only_crossings", "lda"] == 1
    assert board["accuracy"]["only_skewness", "lda"] < 0.8
    assert "no numeric column has 'absent'" in board["cause"]["only_absent", "lda"]
