"""What every part of the config is made of."""

import csv
import math
import re
from dataclasses import dataclass
from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, ConfigDict, PlainSerializer


def _typed(value: Any) -> Any:
    """Read numbers and switches that arrive as text: YAML's `1e-3`, and all in `--config`."""
    if isinstance(value, dict):
        return {str(key): _typed(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_typed(item) for item in value]
    if isinstance(value, float) and not math.isfinite(value):
        raise ValueError(f"{value} cannot be stored. Give a large number, such as 1e12")
    if isinstance(value, str):
        if re.fullmatch(r"[+-]?\d+", value):
            return int(value)
        if re.fullmatch(r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?", value):
            return _typed(float(value))
        return {"true": True, "false": False, "null": None}.get(value, value)
    return value


Value = Annotated[Any, BeforeValidator(_typed)]

OneOrMore = Annotated[
    list[str],
    BeforeValidator(
        lambda names: (
            [] if names in (None, "") else [names] if isinstance(names, str | int) else names
        ),
        json_schema_input_type=str | list[str] | None,
    ),
    PlainSerializer(lambda names: names[0] if len(names) == 1 else names or None),
]
"""A list of names. A config may give a single one without brackets, and is saved so."""


@dataclass(frozen=True)
class Flag:
    """Makes a field an option of the commands too. Its type decides how the option is typed."""

    metavar: str | None = None
    repeated: bool = False
    """Each item of the list takes a flag of its own, so that a comma is part of a name."""


def column_names(text: str) -> list[str]:
    """Names between commas. One that holds a comma is put in double quotes, as in a CSV file."""
    names = next(csv.reader([" ".join(text.splitlines())], skipinitialspace=True), [])
    return [name.strip() for name in names if name.strip()]


def join_names(names: list[str]) -> str:
    return ",".join(
        n if {",", '"'}.isdisjoint(n) else '"' + n.replace('"', '""') + '"' for n in names
    )


class Settings(BaseModel):
    """Part of the config. A field's docstring is its entry in the reference."""

    model_config = ConfigDict(
        extra="forbid", use_attribute_docstrings=True, coerce_numbers_to_str=True
    )
