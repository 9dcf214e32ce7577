"""A labelled table, whatever its source."""

from __future__ import annotations

import hashlib
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from drivebench.formats.files import read_header, read_parquet, write_parquet
from drivebench.formats.info import DatasetInfo

_ROW, _LABEL, _GROUP, _TIME = (f"drivebench:{role}" for role in ("row", "label", "group", "time"))


@dataclass(frozen=True)
class Dataset:
    """The rows that have a label, in the order of their source."""

    info: DatasetInfo
    X: pd.DataFrame
    """Features, as in `info.features`: float64 or text, NaN where missing, never infinite.

    The index is each row's number among the source's data rows, counted from 0.
    """
    y: np.ndarray
    """Each row's class, as a position in `info.classes`."""
    groups: np.ndarray | None = None
    """Each row's group, as text."""
    time: np.ndarray | None = None
    """A number for each row that grows with time."""

    def take(self, positions: np.ndarray) -> Dataset:
        """Some of the rows. The classes keep their positions, even those left without a row."""
        X, y = self.X.iloc[positions], self.y[positions]
        counts = np.bincount(y, minlength=len(self.info.classes)).tolist()
        missing = X.isna().sum()
        changes = {
            "rows": len(y),
            "classes": dict(zip(self.info.classes, counts, strict=True)),
            "features": [
                feature.model_copy(update={"missing": int(missing[feature.name])})
                for feature in self.info.features
            ],
        }
        return Dataset(
            self.info.model_copy(update=changes),
            X,
            y,
            None if self.groups is None else self.groups[positions],
            None if self.time is None else self.time[positions],
        )

    def digest(self) -> str:
        """A checksum of the values and of their description."""
        rows = pd.util.hash_pandas_object(self._frame(), index=False).to_numpy()
        return hashlib.sha256(rows.tobytes() + self.info.model_dump_json().encode()).hexdigest()

    def save(self, path: Path) -> None:
        write_parquet(path, self._frame(), self.info.model_dump())

    @classmethod
    def load(cls, path: Path) -> Dataset:
        info = DatasetInfo.model_validate(read_header(path))
        frame = read_parquet(path).set_index(_ROW).rename_axis(None)
        y = frame.pop(_LABEL).to_numpy()
        groups = frame.pop(_GROUP).to_numpy(dtype=object) if _GROUP in frame else None
        time = frame.pop(_TIME).to_numpy() if _TIME in frame else None
        return cls(info, frame, y, groups, time)

    def _frame(self) -> pd.DataFrame:
        roles = {_ROW: self.X.index, _LABEL: self.y, _GROUP: self.groups, _TIME: self.time}
        present = {name: values for name, values in roles.items() if values is not None}
        return pd.concat([self.X, pd.DataFrame(present, index=self.X.index)], axis=1)
