"""Text, numbers and lists as they stand in sentences."""

import re
from collections.abc import Iterable, Mapping
from math import isnan
from typing import Any

MISSING = "–"
STATUS = {"ok": "finished", "failed": "failed", "timeout": "timed out"}


def score(value: float, metric: str = "accuracy") -> str:
    """A percentage where the metric is a share of rows. Only a perfect score reads as 100%."""
    if metric not in ("accuracy", "balanced_accuracy"):
        return f"{value:z.3f}"
    return f"{min(value, 0.9999):.2%}" if 0.995 <= value < 1 else f"{value:.1%}"


def whole_percent(share: float) -> str:
    """Without its sign, for a narrow cell. Only none reads as 0, and only all as 100."""
    return "<1" if 0 < share <= 0.005 else ">99" if 0.995 <= share < 1 else f"{100 * share:.0f}"


def gap(value: float, metric: str = "accuracy") -> str:
    """The size of a difference between two scores."""
    if metric not in ("accuracy", "balanced_accuracy"):
        return f"{abs(value):.3f}"
    return f"{abs(value) * 100:.{2 if 0 < abs(value) < 0.001 else 1}f} points"


def margin(rope: float, metric: str) -> str:
    """The difference below which two scores are practically equivalent."""
    if metric not in ("accuracy", "balanced_accuracy"):
        return f"{rope:g}"
    return "1 point" if rope == 0.01 else f"{rope * 100:g} points"


def spread(mean: float, deviation: float) -> str:
    if isnan(mean):
        return MISSING
    return f"{mean:.4f}" if isnan(deviation) else f"{mean:.4f} ± {deviation:.4f}"


def span(low: float, high: float) -> str:
    return MISSING if isnan(low) else f"{low:z.3f} to {high:z.3f}"


def p_value(value: float) -> str:
    return "< 0.001" if value < 0.001 else f"{value:.3f}"


def chance(value: float) -> str:
    """A probability, which never reads as a certainty."""
    return "over 99%" if value > 0.99 else "under 1%" if value < 0.01 else f"{value:.0%}"


def seconds(value: float) -> str:
    decimals = sum(value < limit for limit in (100, 10, 0.1))
    return "< 0.001" if 0 < value < 0.001 else f"{value:,.{decimals}f}"


def counted(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def plural(noun: str) -> str:
    """Of a column's name, such as `pumps`. A name that takes no English ending is kept."""
    if re.search(r"(x|ch|sh|ss)$", noun):
        return f"{noun}es"
    if re.search(r"[^aeiou]y$", noun):
        return f"{noun[:-1]}ies"
    return f"{noun}s" if re.search(r"[a-rt-zA-RT-Z]$", noun) else noun


def listed(names: Iterable[object], most: int = 5) -> str:
    """`a, b and c`, or `a, b and 7 more`."""
    texts = [str(name) for name in names]
    if len(texts) > most + 1:
        texts = [*texts[:most], f"{len(texts) - most:,} more"]
    comma = "; " if any("," in text for text in texts) else ", "
    last = "; and " if comma == "; " and len(texts) > 2 else " and "
    return last.join(filter(None, [comma.join(texts[:-1]), *texts[-1:]]))


def quoted(value: object, most: int = 60) -> str:
    """The user's text in quotes, on one line and cut short."""
    text = str(value)
    return repr(text if len(text) <= most else f"{text[:most]}…")


def alarms(decisions: Mapping[Any, Any], units: str) -> str:
    """A sentence on a row of the table `decisions`. It is empty without a healthy class."""
    parts = []
    if (missed := decisions.get("missed_share")) is not None:
        parts.append(f"missed {score(missed)} of the faulty {units}")
    if (false := decisions.get("false_alarm_share")) is not None:
        parts.append(f"raised a false alarm on {score(false)} of the healthy {units}")
    return f"In the tests it {listed(parts)}." if parts else ""


def printable(text: object) -> str:
    """The user's text without the codes that steer a terminal or break a line."""
    return "".join(letter if letter.isprintable() else " " for letter in str(text))
