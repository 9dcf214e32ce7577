"""The user's own tables. See docs/tables.md.

files -> text, delimited, bulk, arff, workbook -> grid -> layout -> sheet
sheet -> labels, features, keys -> dataset, matching
"""

from drivebench.sources.tables.dataset import read_dataset, read_like
from drivebench.sources.tables.files import read_sheet
from drivebench.sources.tables.keys import Keys, nested
from drivebench.sources.tables.matching import (
    conform,
    match,
    read_features,
    read_numbers,
    read_rows,
)
from drivebench.sources.tables.sheet import Sheet

__all__ = [
    "Keys",
    "Sheet",
    "conform",
    "match",
    "nested",
    "read_dataset",
    "read_features",
    "read_like",
    "read_numbers",
    "read_rows",
    "read_sheet",
]
