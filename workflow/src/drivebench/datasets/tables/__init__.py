"""The user's own tables. See docs/tables.md.

files -> delimited, workbook -> layout -> sheet -> labels, features, times -> dataset, matching
"""

from drivebench.datasets.tables.dataset import read_dataset, read_like
from drivebench.datasets.tables.matching import conform, read_features

__all__ = ["conform", "read_dataset", "read_features", "read_like"]
