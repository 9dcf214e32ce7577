"""Groups at several levels, and recordings."""

import pandas as pd
import pytest

from drivebench.core.errors import InputError
from drivebench.sources.tables.keys import nested
from table_cases import assert_holds, clean, read

PLANT = clean().assign(
    machine=["A"] * 6 + ["B"] * 6, run=[1, 1, 1, 2, 2, 2] * 2, shot=[1, 1, 2] * 4
)


def test_later_levels_and_the_recording_lie_within_those_before(tmp_path):
    data = read(tmp_path, PLANT, group=["machine", "run"], recording="shot")
    assert_holds(data, clean())
    assert (data.info.group, data.info.levels, data.info.recording) == ("machine", ["run"], "shot")
    assert list(data.groups) == list(PLANT["machine"])
    assert list(data.levels["run"][::3]) == ["A/1", "A/2", "B/1", "B/2"]
    assert list(data.recordings[:4]) == ["A/1/1", "A/1/1", "A/1/2", "A/2/1"]


def test_a_crossed_level_means_the_same_in_every_group(tmp_path):
    data = read(tmp_path, PLANT, group=["machine", "run"], crossed=["RUN"])
    assert list(data.levels["run"][::3]) == ["1", "2", "1", "2"]
    with pytest.raises(InputError, match="'shot', which is no group or recording"):
        read(tmp_path, PLANT, group="machine", crossed=["shot"])


def test_names_that_are_unique_already_stay(tmp_path):
    frame = PLANT.assign(file=[f"dir/{row // 2}.wav" for row in range(12)])
    data = read(tmp_path, frame, group="machine", recording="file")
    assert list(data.recordings) == list(frame["file"])


def test_the_label_names_the_recording_only_within_a_group(tmp_path):
    assert len(set(read(tmp_path, PLANT, group="machine", recording="fault").recordings)) == 6
    with pytest.raises(InputError, match="is the label"):
        read(tmp_path, PLANT, recording="fault")


def test_a_slash_in_a_name_joins_no_two_runs():
    _, runs = nested([pd.Series(["a/b", "a", "x"]), pd.Series(["c", "b/c", "c"])])
    assert len(set(runs)) == 3
