"""The user's own tables. See docs/tables.md.

files -> delimited, workbook -> layout -> sheet -> labels, features, times -> dataset, matching
"""

from drivebench.sources.tables.dataset import read_dataset, read_like
from drivebench.sources.tables.matching import conform, read_features

__all__ = ["conform", "read_dataset", "read_features", "read_like"]
