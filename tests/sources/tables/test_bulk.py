"""The short cut for large files gives what reading them as text gives."""

import csv

import numpy as np
import pandas as pd
import pytest

from drivebench.core.errors import InputError
from drivebench.sources.tables import bulk, delimited
from table_cases import read

RANDOM = np.random.default_rng(0)
FRAME = pd.DataFrame(RANDOM.normal(size=(90, 3)).round(4), columns=list("abc")).assign(
    machine=np.resize(["01", "1.50"], 90), fault=np.resize(["007", "8", "9"], 90)
)
CSV = FRAME.to_csv(index=False)
HEADER, *LINES = CSV.splitlines()


def amid(*lines):
    return "\n".join([HEADER, *LINES[:45], *lines, *LINES[45:]])


SHORT_CUT = {
    "plain": CSV,
    "CRLF": CSV.replace("\n", "\r\n"),
    "quoted": FRAME.to_csv(index=False, quoting=csv.QUOTE_ALL),
    "German": FRAME.to_csv(index=False, sep=";", decimal=","),
    "spaces": CSV.replace(",", " "),
    "CR": CSV.replace("\n", "\r"),
    "byte-order mark": "\ufeff" + CSV,
    "spaces and CRLF": CSV.replace(",", " ").replace("\n", "\r\n"),
    "aligned": CSV.replace(",", "   ").replace("\n", " \n "),
    "title and total": f"Bench 4\n\n{CSV}Total,1,2,,\n",
    "gaps": amid(",NA,1,01,8", "inf,-999,2,01,"),
    "thousands": FRAME.assign(rpm=np.resize(["1,234", "987"], 90)).to_csv(index=False),
    "no group": amid("1,2,3,,8"),
}
AS_TEXT = {
    "blank line": amid(""),
    "empty row": amid(",,,,"),
    "comment": amid("# pause"),
    "second header": amid(HEADER),
    "word": amid("1,broken,3,01,8"),
    "short row": amid("1,2"),
    "line break": amid('1,2,3,"0\n1",8'),
    "point among commas": amid("1,1.234,3,01,8")
    .replace(",", ";")
    .replace(".", ",")
    .replace("1,234;", "1.234;"),
}


def outcome(folder, content):
    try:
        data = read(folder, content, group="4", missing=["-999"])
    except InputError as error:
        return str(error)
    return data.info, data.digest()


@pytest.mark.parametrize("form", SHORT_CUT | AS_TEXT)
def test_values_notices_and_errors_are_the_same(tmp_path, monkeypatch, form):
    content, real, taken = (SHORT_CUT | AS_TEXT)[form], bulk.read, []
    as_text = outcome(tmp_path, content)
    monkeypatch.setattr(bulk, "END_BYTES", 500)
    monkeypatch.setattr(delimited, "BLOCK_BYTES", 400)
    monkeypatch.setattr(bulk, "read", lambda *given: taken.append(real(*given)) or taken[0])
    assert outcome(tmp_path, content) == as_text
    assert bool(taken[0]) == (form in SHORT_CUT)
