"""How much is read. docs/tables.md states the same figures."""

from drivebench.core.errors import InputError

MOST_BYTES = 1_000_000_000
"""Of the file, and of what it unpacks to."""
MOST_COLUMNS = 20_000
MOST_VALUES = 100_000_000
MOST_CLASSES = 1000


def check_bytes(source: str, size: int) -> None:
    if size > MOST_BYTES:
        raise InputError(
            f"{source} holds more than the limit of {MOST_BYTES / 1e6:,g} MB. Bring a sample of it."
        )


def check_shape(source: str, rows: int, columns: int) -> None:
    if columns > MOST_COLUMNS:
        raise InputError(
            f"{source} has {columns:,} columns; the limit is {MOST_COLUMNS:,}. "
            "Each row should be one measurement, and each column one feature."
        )
    if rows * columns > MOST_VALUES:
        raise InputError(
            f"{source} spans more than the limit of {MOST_VALUES:,} values. Bring a sample of it."
        )
