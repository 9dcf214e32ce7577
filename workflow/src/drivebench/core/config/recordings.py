"""The entry of the config's `datasets` list for raw recordings."""

import re
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import BeforeValidator, ValidationError, field_validator
from pydantic import model_validator as validator

from drivebench.core.bearing import comma_list, read_bearing, read_orders
from drivebench.core.config.base import Flag
from drivebench.core.config.datasets import Reading, TableEntry
from drivebench.core.errors import InputError, suggest
from drivebench.core.names import FAMILIES

SHORTEST_WINDOW = 16
USUAL_FAMILIES = ["time", "spectrum", "envelope", "defects"]
DIAGNOSE_KEYS = [
    *Reading.model_fields,
    *("signal", "pattern", "channels", "time", "rate", "rpm", "orders", "bearing"),
]
HERTZ = {"": 1.0, "hz": 1.0, "k": 1e3, "khz": 1e3, "mhz": 1e6}
RPM = {"": 1.0, "rpm": 1.0, "hz": 60.0}
"""The units that a rate and a speed may be written with."""
_SECONDS = {"s": 1.0, "ms": 1e-3}
_QUANTITY = re.compile(r"\s*([+-]?(?:\d+\.?\d*|\.\d+)(?:e[+-]?\d+)?)\s*([a-z]*)\s*")


def is_series(path: object) -> bool:
    """A .ts file holds many recordings with their labels, so it needs no manifest."""
    return str(path).lower().endswith(".ts")


def _number_or_name(units: dict[str, float]) -> BeforeValidator:
    def read(given: Any) -> Any:
        parts = _QUANTITY.fullmatch(str(given).lower())
        if not parts or parts[2] not in units:
            if isinstance(given, str | None):
                return given
            raise ValueError("give a number, or the name of a column or variable")
        if not 0 < (number := float(parts[1]) * units[parts[2]]) < 1e12:
            raise ValueError("give a number above 0")
        return number

    return BeforeValidator(read)


def _length(given: Any) -> Any:
    if given is None:
        return None
    parts = _QUANTITY.fullmatch(str(given).lower())
    if parts and 0 < (number := float(parts[1])) < 1e12:
        if parts[2] in _SECONDS:
            return parts[1] + parts[2]
        if not parts[2] and number.is_integer():
            return int(number)
    raise ValueError("give a whole number of samples, such as 2048, or a time, such as 0.2s")


def samples(length: int | str, rate: float) -> int:
    """A window's or a stride's length in samples."""
    parts = _QUANTITY.fullmatch(str(length))
    assert parts
    return round(float(parts[1]) * _SECONDS[parts[2]] * rate) if parts[2] else int(length)


_Names = Annotated[list[str], BeforeValidator(comma_list)]
_Length = Annotated[int | str | None, BeforeValidator(_length)]
_ByName = dict[str, float | str]


class RecordingsEntry(TableEntry):
    """Raw recordings: a manifest with one row for each file, or a folder of files."""

    signal: Annotated[str | None, Flag("COL")] = None
    """The manifest's column of files. Their paths start at the manifest's folder."""
    pattern: Annotated[str | None, Flag("PATTERN")] = None
    """Turns the paths in a folder into columns, as in `{fault}/{load}_{}.mat`."""
    channels: Annotated[_Names, Flag("NAME,...")] = []
    """The columns, variables or channels to read. Dots lead into structs and groups, and `*` is a
    wildcard. By default, every signal that all files have."""
    rate: Annotated[float | str | None, _number_or_name(HERTZ), Flag("HZ|COL")] = None
    """Samples a second: a number, a column of the manifest or a variable in each file."""
    rpm: Annotated[float | str | None, _number_or_name(RPM), Flag("RPM|COL")] = None
    """The shaft's speed: a number, a column of the manifest or a variable in each file."""
    orders: Annotated[_ByName, BeforeValidator(read_orders), Flag("NAME=X,...")] = {}
    """The defects' frequencies as multiples of the shaft's speed. Each is a number or a column
    of the manifest."""
    bearing: Annotated[_ByName, BeforeValidator(read_bearing), Flag("balls=N,ball=D,pitch=D")] = {}
    """The number of balls, their diameter and the pitch diameter in one unit, and any contact
    `angle` in degrees. Each is a number or a column. It gives the orders `outer`, `inner`, `ball`
    and `cage`."""
    window: Annotated[_Length, Flag("SAMPLES|0.2s")] = None
    """The length of a window. By default about 0.2 seconds, or five turns of the slowest shaft if
    that is longer, as a power of two."""
    stride: Annotated[_Length, Flag("SAMPLES|0.1s")] = None
    """The step from one window to the next. By default, windows do not overlap."""
    features: Annotated[_Names, Flag("FAMILY,...")] = USUAL_FAMILIES
    """Families of features: `time`, `spectrum`, `envelope`, `defects` (where orders are known),
    `wavelet`, `emd`, or the import path of your own function."""

    def places(self) -> list[str]:
        """The manifest or folder, and that of the blind set."""
        return super().files()

    def files(self) -> list[str]:
        """Which recordings are needed, only reading the manifest or the folder shows."""
        return [] if self.pattern else self.places()

    def holds_series(self) -> bool:
        """Whether each line of the file is a recording, so that it needs no manifest."""
        return not (self.signal or self.pattern) and (is_series(self.path) or self.layout == "rows")

    def changed(self, options: dict[str, Any]) -> Self:
        try:
            return self.model_validate(self.model_dump(exclude_unset=True) | options)
        except ValidationError as invalid:
            first = invalid.errors()[0]
            place = "".join(f"{key}: " for key in first["loc"][:1])
            raise InputError(f"{place}{first['msg'].removeprefix('Value error, ')}.") from None

    @field_validator("features")
    @classmethod
    def _known_families(cls, names: list[str]) -> list[str]:
        for name in names or [""]:
            if name not in FAMILIES and not re.fullmatch(r"\w+(\.\w+)+", name):
                raise ValueError(f"{name!r} is no family. {suggest(name, FAMILIES).rstrip('.')}")
        return list(dict.fromkeys(names))

    @validator(mode="after")
    def _one_way(self) -> Self:
        if self.orders and self.bearing:
            raise ValueError("--bearing gives the orders, so give either it or --orders")
        if self.holds_series() and not Path(self.path).is_dir():
            self.label = self.label or ("label" if is_series(self.path) else "")
        elif bool(self.signal) == bool(self.pattern):
            raise ValueError(
                "for recordings, give either --signal (a manifest's column of files), --pattern "
                "(for a folder) or --layout rows (for one table with a signal in each row)"
            )
        return self
