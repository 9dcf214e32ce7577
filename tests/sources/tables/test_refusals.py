"""What cannot be read is refused in one or two lines that name the cause, with exit status 2."""

import gzip
import io
import re
import zipfile

import numpy as np
import pandas as pd
import pytest
from openpyxl import load_workbook

from drivebench.sources.tables import limits
from support import ROOT
from table_cases import ROWS, clean, facts, refusal, workbook, write

FRAME = clean()
CSV = FRAME.to_csv(index=False)
TWO_SHEETS = workbook(first=FRAME, second=FRAME)


def archive(*names):
    with zipfile.ZipFile(file := io.BytesIO(), "w") as zipped:
        for name in names:
            zipped.writestr(name, CSV)
    return file.getvalue()


def far_value():
    book, file = load_workbook(io.BytesIO(TWO_SHEETS)), io.BytesIO()
    book["first"]["XFD1048576"] = 1
    book.save(file)
    return file.getvalue()


def labelled(labels):
    return pd.DataFrame({"x": np.sin(range(len(labels))), "fault": labels})


CASES = {
    "no bytes": ("", "", "is empty"),
    "only a BOM": ("\ufeff", "", "is empty"),
    "empty sheet": (workbook(a=[], b=FRAME), "--sheet a", "the sheet 'a' is empty"),
    "only blanks": ("\ufeff\n \n,,\n", "", "is empty"),
    "empty workbook": (workbook(data=[]), "", "is empty"),
    "only a header": ("a,b,fault\n", "", "no rows of data"),
    "one column": ("fault\na\nb\n", "", "single column"),
    "prose": ("Dear all,\nthe bench is closed.\nIt opens, we hope, soon.\n", "", "t.csv"),
    "picture": (b"\x89PNG\r\n\x1a\n" + bytes(range(256)), "", "is no table"),
    "noise": (np.random.default_rng(0).bytes(3000), "", "is no table"),
    "PDF": ("%PDF-1.7\n1 0 obj\n", "", "PDF"),
    "web page": ("<!DOCTYPE html>\n<p>a,b</p>", "", "HTML"),
    "JSON": (FRAME.to_json(orient="records"), "", "JSON"),
    "LFS pointer": ("version https://git-lfs.github.com/spec/v1\n", "", "Git LFS"),
    "ARFF without data": ("% made by Weka\n@RELATION drives\n", "", "no rows of data"),
    "short ARFF row": (
        "@relation r\n@attribute x real\n@attribute y real\n@data\n1",
        "",
        "line 5: 1 value, but",
    ),
    "nested ARFF": ("@relation r\n@attribute x relational\n", "", "line 2: only attributes"),
    "another encoding": (
        CSV.encode("cp1252"),
        "--encoding utf-8",
        "line 1: the byte 0xB5 is not utf-8",
    ),
    "one bad byte": (CSV.encode() + b"1,2,low,\xff", "--encoding utf-8", "line 14: the byte 0xFF"),
    "a column too few in every row": (CSV.replace("load", "load,kN", 1), "", "line 2: 4 values"),
    "a value far away": (far_value(), "", "limit of 100,000,000 values"),
    "text that is not Unicode": (CSV.encode("cp1252"), "", "--encoding cp1252"),
    "a layout of recordings": (CSV, "--layout long", "--layout long is for recordings"),
    "cut gzip": (gzip.compress(CSV.encode())[:-20], "", "damaged"),
    "cut workbook": (TWO_SHEETS[:-200], "", "damaged"),
    "cut Parquet": (FRAME.to_parquet()[:-20], "", "cannot be read as Parquet"),
    "Word document": (archive("[Content_Types].xml"), "", "cannot be read as an Excel"),
    "two files in a zip": (archive("a.csv", "b.csv"), "", "'a.csv' and 'b.csv'"),
    "two sheets": (TWO_SHEETS, "", "'first' and 'second'. Choose one with --sheet"),
    "unknown sheet": (TWO_SHEETS, "--sheet secnd", "Did you mean 'second'"),
    "sheet of a CSV": (CSV, "--sheet 1", "not an Excel workbook"),
    "short row": (CSV + "1.5,2", "", "line 14: 2 values, but the header has 4"),
    "long row": (CSV + "1,5,2,low,ok", "", "line 14: 5 values, but the header has 4"),
    "open quote": (CSV.replace("low", '"low', 1), "", "line 2: a value's quotes"),
    "header or data": ("50,60,kind\n" + "1,2,a\n3,4,b\n" * 3, "--label 3", "--no-header"),
    "words as header or data": ("lo,u,a\nhi,v,b\nlo,v,b\n" * 3, "--label 3", "--no-header"),
    "misspelt label": (CSV, "--label falt", "Did you mean 'fault'"),
    "unknown label": (CSV, "--label y", "Choose from I [A], µ/°C, load, fault"),
    "position too high": (CSV, "--label 5", "from 1 to 4"),
    "name without a header": ("1.5,2,1\n2.5,3,2\n" * 3, "", "no header: give a position"),
    "label twice": (CSV.replace("load", "fault", 1), "", "columns 3 and 4"),
    "label in two cases": (CSV.replace("load", "Fault", 1), "--label FAULT", "Spell it exactly"),
    "label as group": (CSV, "--group fault", "is the label"),
    "unknown ignored column": (CSV, "--ignore lod", "Did you mean 'load'"),
    "no labels": (FRAME.assign(fault=""), "", "'fault' is empty"),
    "one class": (FRAME.assign(fault="ok"), "", "single class, 'ok'"),
    "one class, and the way on": (FRAME.assign(fault="ok"), "", "add --detect"),
    "one class and NA": (labelled(["1", "NA"] * 3), "", "3 rows read as unlabelled"),
    "continuous label": (CSV, "--label 1", "looks continuous"),
    "rounded measurement": (labelled(np.arange(300) % 30 / 10), "", "looks continuous"),
    "identifier as label": (labelled([f"s{n}" for n in range(ROWS)]), "", "identifier"),
    "too many classes": (labelled([f"c{n // 2}" for n in range(2002)]), "", "limit is 1,000"),
    "too many columns": ("x," * 20_000 + "fault\n", "", "limit is 20,000"),
    "no features": (FRAME[["fault"]].assign(x=1), "", "no column to learn from"),
    "missing group": (FRAME.assign(m=["a", ""] * 6), "--group m", "data row 2 (line 3)"),
    "missing time": (FRAME.assign(t=["1", ""] * 6), "--time t", "the time is missing"),
    "word as time": (FRAME.assign(t=["1", "noon"] * 6), "--time t", "'noon' is not a time"),
    "day or month": (FRAME.assign(t=["01/02/2024", "02/01/2024"] * 6), "--time t", "2024-01-31"),
    "unknown encoding": (CSV, "--encoding klingon", "--encoding: 'klingon' is no encoding"),
    "long separator": (CSV, "--separator ::", "--separator: give one character"),
    "unknown healthy class": (CSV, "--healthy okay", "Did you mean 'ok'"),
    "one fold": (CSV, "--folds 1", "--folds"),
}


@pytest.mark.parametrize("case", CASES)
def test_the_cause_is_named_and_the_file_is_untouched(tmp_path, case):
    content, options, cause = CASES[case]
    path = write(tmp_path, content)
    before = path.read_bytes()
    assert cause in refusal(path, *options.split())
    assert path.read_bytes() == before
    assert list(tmp_path.iterdir()) == [path]


def test_a_wrong_byte_is_found_among_mixed_line_ends(tmp_path):
    path = write(tmp_path, b"x,fault\n1,a\r\n2,b\r3,a\n4,\xfc\r")
    assert "line 5: the byte 0xFC" in refusal(path, "--encoding=utf-8")


def test_a_path_that_is_no_file(tmp_path):
    assert "does not exist" in refusal(tmp_path / "gone.csv")
    assert "is a folder" in refusal(tmp_path)


def test_codes_that_look_continuous_can_be_declared_classes(tmp_path):
    path = write(tmp_path, labelled(np.arange(90) % 30 / 10))
    assert len(facts(path, "--categorical=fault")["classes"]) == 30


def test_a_file_past_the_size_limit(tmp_path):
    with (path := tmp_path / "huge.csv").open("wb") as file:
        file.truncate(limits.MOST_BYTES + 1)  # sparse, so it takes no room
    assert "limit of 1,000 MB" in refusal(path)


def test_the_size_limit_holds_for_what_a_file_unpacks_to(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "MOST_BYTES", 10_000)
    assert "limit of" in refusal(write(tmp_path, gzip.compress(CSV.encode() * 100)))


@pytest.mark.parametrize("content", [CSV, workbook(data=FRAME), FRAME.to_parquet()], ids=range(3))
def test_the_limit_on_values_holds_in_each_format(tmp_path, monkeypatch, content):
    monkeypatch.setattr(limits, "MOST_VALUES", 40)
    assert "limit of 40 values" in refusal(write(tmp_path, content))


@pytest.mark.parametrize("pack", [bytes, gzip.compress, lambda text: text.replace(b"\n", b"\r")])
def test_text_with_too_many_values_is_refused_before_it_is_decoded(tmp_path, monkeypatch, pack):
    monkeypatch.setattr(limits, "MOST_VALUES", 40)
    path = write(tmp_path, pack(CSV.encode("cp1252")))
    assert "limit of 40 values" in refusal(path, "--encoding=utf-8")


def test_the_docs_state_the_limits():
    section = (ROOT / "docs" / "tables.md").read_text("utf-8").partition("## Limits")[2]
    stated = [int(figure.replace(",", "")) for figure in re.findall(r"\d[\d,]*", section)]
    sizes = [limits.MOST_COLUMNS, limits.MOST_VALUES, limits.MOST_CLASSES]
    assert stated == [limits.MOST_BYTES / 1e6, *sizes]
