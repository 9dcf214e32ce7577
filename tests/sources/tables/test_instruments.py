"""Files of loggers and other programs give the table that they hold."""

import numpy as np
import pandas as pd
import pytest

from table_cases import ROWS, assert_holds, clean, notices, read

FRAME = clean().drop(columns="load").set_axis(["current", "temp", "fault"], axis=1)


@pytest.mark.parametrize("label", ["fault", "-1"])
@pytest.mark.parametrize("files", [1, 2])
def test_a_campbell_logger(tmp_path, label, files):
    head = [
        '"TOA5","Rig","CR1000","1","CR1000.Std.32","CPU:rig.CR1","1","Minute"',
        '"TIMESTAMP","RECORD","current","temp","fault"',
        '"TS","RN","A","Deg C",""',
        '"","","Avg","Smp","Smp"',
    ]
    rows = [f'"2026-03-02 08:{n:02}:00",{n},{a},{b},"{c}"' for n, a, b, c in FRAME.itertuples()]
    lines = head + rows[:6] + head * (files - 1) + rows[6:]
    data = read(tmp_path, "\r\n".join(lines), label=label)
    assert_holds(data, FRAME)
    assert list(data.info.left_out) == ["TIMESTAMP", "RECORD"]


@pytest.mark.parametrize("label", ["fault", "4"])
@pytest.mark.parametrize("mark", ".,")
def test_labview(tmp_path, label, mark):
    frame = FRAME.assign(fault=np.arange(ROWS) % 3)
    head = [
        "LabVIEW Measurement\t",
        "Separator\tTab",
        "***End_of_Header***\t",
        "\t",
        "Channels\t3\t\t\t",
        "Samples\t12\t12\t12\t",
        "Y_Unit_Label\tA\tDeg C\tcode\t",
        "***End_of_Header***\t\t\t\t",
        "X_Value\tcurrent\ttemp\tfault\tComment",
    ]
    rows = ["\t".join(f"{v:.6f}".replace(".", mark) for v in row) for row in frame.itertuples()]
    rows[0] += "\tcold start"
    data = read(tmp_path, "\n".join(head + rows), label=label)
    assert_holds(data, frame.astype({"fault": str}))
    assert list(data.info.left_out) == ["X_Value", "Comment"]


ARFF = """% Made up
@RELATION 'a rig'
@ATTRIBUTE\t'I [A]'\tREAL
@attribute gear {1, 2}   % declared, so no number
@attribute site string
@attribute fault {ok,'inner race',"it's, worn"}

@DATA
"""
DENSE = """0,1,north,ok
1.5, 2, 'Süd', 'inner race'
% a pause
?,1,north,'it\\'s, worn'
2e3,2,north,?
"""
SPARSE = """{2 north}
{0 1.5,1 2,2 'Süd',3 'inner race'}
{0 ?, 2 north, 3 "it's, worn"}
{0 2e3, 1 2, 2 north, 3 ?}
"""


@pytest.mark.parametrize("rows", [DENSE, SPARSE], ids=["dense", "sparse"])
def test_arff(tmp_path, rows):
    data = read(tmp_path, ARFF + rows)
    expected = {
        "I [A]": [0, 1.5, np.nan],
        "gear": ["1", "2", "1"],
        "site": ["north", "Süd", "north"],
        "fault": ["ok", "inner race", "it's, worn"],
    }
    assert_holds(data, pd.DataFrame(expected))
    assert set(notices(data)) == {"unlabelled-rows", "missing-values"}
