"""The user's own tables. See docs/tables.md.

files -> text, delimited, bulk, arff, workbook -> grid -> layout -> sheet
sheet -> labels, features, keys -> dataset, matching
"""

from drivebench.sources.tables.dataset import read_dataset, read_like
from drivebench.sources.tables.files import read_sheet
from drivebench.sources.tables.keys import Keys
from drivebench.sources.tables.matching import match, read_rows
from drivebench.sources.tables.sheet import Sheet

__all__ = ["Keys", "Sheet", "match", "read_dataset", "read_like", "read_rows", "read_sheet"]
