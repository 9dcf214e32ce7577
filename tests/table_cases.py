"""A small clean table, and ways to put a file before the reader."""

import io
import json
from contextlib import redirect_stderr, redirect_stdout

import numpy as np
import pandas as pd

from drivebench.cli import main
from drivebench.core.config.datasets import Reading, TableEntry
from drivebench.sources.tables import match, read_dataset, read_rows

ROWS = 12


def clean():
    random = np.random.default_rng(0)
    return pd.DataFrame(
        {
            "I [A]": random.normal(0, 3, ROWS).round(2),
            "µ/°C": random.normal(2500, 900, ROWS).round(1),
            "load": np.resize(["low", "high load"], ROWS),
            "fault": np.resize(["Lüfter", "inner race", "ok"], ROWS),
        }
    )


def write(folder, content, name="t.csv"):
    """`content` is a DataFrame, text or bytes."""
    if isinstance(content, pd.DataFrame):
        content = content.to_csv(index=False)
    path = folder / name
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def workbook(**sheets):
    """An Excel file's bytes. Each sheet is a DataFrame or a list of rows."""
    from openpyxl import Workbook

    book, file = Workbook(), io.BytesIO()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in [list(rows), *rows.values.tolist()] if isinstance(rows, pd.DataFrame) else rows:
            sheet.append(row)
    book.save(file)
    return file.getvalue()


def read(folder, content, label="fault", **options):
    return read_dataset(TableEntry(path=str(write(folder, content)), label=label, **options))


def features_of(table, features):
    """As `predict` takes them from a file or a DataFrame."""
    return match(read_rows(table, features, Reading()), features)


def labels(data):
    return [list(data.info.classes)[place] for place in data.y]


def notices(data):
    return {notice.code: notice.message for notice in data.info.warnings}


def assert_holds(data, frame):
    """The dataset has the frame's names, values and labels, exactly and in order."""
    expected = frame.drop(columns="fault")
    pd.testing.assert_frame_equal(data.X, expected, check_dtype=False, check_exact=True)
    assert labels(data) == list(frame["fault"])


def inspect(path, *options):
    """The command's exit status, standard output and standard error."""
    with redirect_stdout(io.StringIO()) as out, redirect_stderr(io.StringIO()) as error:
        status = main(["inspect", str(path), "--label=fault", *options])
    return status, out.getvalue(), error.getvalue()


def facts(path, *options):
    status, out, error = inspect(path, "--json", *options)
    assert (status, error) == (0, "")
    return json.loads(out)


def refusal(path, *options):
    status, out, error = inspect(path, *options)
    assert (status, out) == (2, "")
    assert error.startswith("Error: ") and len(error.splitlines()) <= 2
    return error
