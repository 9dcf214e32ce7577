"""Small pieces of the sentences that notices and errors are made of."""

from collections.abc import Iterable


def quoted(value: object, most: int = 60) -> str:
    """The user's text in quotes, on one line and cut short."""
    text = str(value)
    return repr(text if len(text) <= most else f"{text[:most]}…")


def listed(items: Iterable[str], most: int = 5) -> str:
    """`a, b and c`, or `a, b and 7 more`."""
    words = list(items)
    if len(words) > most:
        words = [*words[:most], f"{len(words) - most:,} more"]
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def counted(count: int, noun: str, plural: str = "") -> str:
    return f"1 {noun}" if count == 1 else f"{count:,} {plural or noun + 's'}"
