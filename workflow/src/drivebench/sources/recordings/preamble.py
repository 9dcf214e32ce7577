"""What stands above the samples of a table: settings, the columns' names and their units."""

import csv
import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import pairwise

from drivebench.core.errors import InputError
from drivebench.sources.recordings import units
from drivebench.sources.recordings.clock import is_time
from drivebench.sources.tables.layout import COMMENT
from drivebench.sources.tables.numbers import GAP_WORDS

Row = list[str]
_RUN = 16
"""So many rows of numbers on end are the data."""
_NUMERIC = re.compile(r"[-+−(]? ?[.,]?\d[\d .．,:/'+\-eEdDTZ]*\)?")
"""A number, a date or a time."""
_NUMBER = r"[-+]?(?:\d+(?:[.,]\d+)*\.?|[.,]\d+)(?:[eE][-+]?\d+)?"
_GAP = re.compile(
    rf"(?i)|{'|'.join(map(re.escape, GAP_WORDS))}|[-+]?(nan|inf)|-+|\*+|#[A-Z/0]+[!?A]"
    r"|ovld|over(load|flow|range)|invalid|(?-i:ERR|ERROR|OVER|OL|BAD)"
)
"""What stands for a sample that could not be taken."""
_TYPE = re.compile(r"(?i)u?(int|float)\d*|double|smp|avg|ts|rn|sequence|counts?|°.|%|-|[(\[].*")
"""What stands under a name, besides the units that are known."""
_SETTING = re.compile(
    rf"""([^\W\d](?:[^\W\d]|[ ()\[\]/.-]){{0,60}}?) [\s:=;,|"]+ ({_NUMBER})  # a name and a number
    (?=[\s;,|"]* ([^\s;,|"]*) (\s*[:=])?)  # then its unit, or the next name""",
    re.VERBOSE,
)


@dataclass(frozen=True)
class Head:
    start: int
    """The position of the first row of samples."""
    width: int
    needed: int
    """How many values a row of samples usually has, and how many it must have."""
    names: list[str]
    """As they are written: some or all may be empty."""
    units: list[str]
    settings: dict[str, str]
    """Each is a number with a decimal point, and perhaps a unit after a space."""
    skipped: list[Row]
    """The rows above the names."""


def marks(last: list[str], start: str) -> tuple[str, str]:
    """The separator and the decimal mark of some lines of samples, given the file's start."""
    lines = [line.strip(" ") for line in last if line.strip()]

    def most(pattern: str) -> bool:
        return sum(bool(re.search(pattern, line)) for line in lines) > len(lines) / 2

    separator = next((mark for mark in "\t;|" if most(re.escape(mark))), None)
    if not separator and most(rf"^{_NUMBER}( +{_NUMBER})+$"):
        separator = " "
    # No whole number is written as -0 or 07, and two columns would have two names.
    elif not separator and most(r"^[-+]?\d+,\d+([eE][-+]?\d+)?$"):
        one_name = re.search(r"(?m)^[^\W\d][^,\n]*\n[-+]?\d+,", start)
        separator = "\t" if one_name or re.search(r"-0,|,0\d", " ".join(lines)) else ","
    separator = separator or ("," if most(",") else " " if most(r"\d +[-+.\d]") else "\t")
    has_comma = any(re.search(r"\d,\d", cell) for line in lines for cell in cells(line, separator))
    return separator, "," if has_comma else "."


def cells(line: str, separator: str) -> Row:
    if separator == " ":  # a unit in brackets belongs to the name before it
        found = re.findall(r'"[^"]*"|\S+(?: [(\[][^)\]]*[)\]])?', line)
        return [cell.strip('"') for cell in found]
    found = next(csv.reader([line], delimiter=separator, skipinitialspace=True))
    return [cell.strip() for cell in found]


def find_head(
    rows: Iterable[Row], last: list[Row], decimal: str, skip: int, header: bool | None
) -> Head | None:
    """`last` are rows near the end, which show what samples look like. None if they hold none.

    The first `skip` rows are known to lie above the table.
    """
    last = [row for row in last if any(row)]
    places = (p for row in last for p, cell in enumerate(row[:16]) if _NUMERIC.fullmatch(cell))
    if not (dense := sorted(p for p, count in Counter(places).items() if count > 0.6 * len(last))):
        return None
    width = Counter(map(len, last)).most_common(1)[0][0]
    top, start = _samples_start(rows, dense, skip)
    above = [place for place in range(skip, start) if any(top[place])]
    names, stated, used = _names(top, above, dense) if header is not False else ([], [], [])
    first = [cell for cell in top[start] if cell] if start < len(top) else []
    counting = len(first) > 1 and first == [str(place) for place in range(len(first))]
    if not names and header is not False and (header or counting):
        names, start = top[start], start + 1
    # Some oscilloscopes write their settings beside the first samples.
    beside = [[cell for p, cell in enumerate(row) if p not in dense] for row in top[start:]]
    notes = [row for place, row in enumerate(top[:start]) if place not in used]
    names += [""] * (width - len(names))
    stated += [""] * (len(names) - len(stated))
    for place, name in enumerate(names):
        is_clock = is_time(name) or (name.lower() in ("t", "x") and place == dense[0])
        stated[place] = stated[place] or _unit_in(notes, name, place, is_clock)
    settings = _settings([*notes, *beside], [top[place] for place in above], decimal)
    skipped = [top[place] for place in above if place not in used]
    return Head(start, width, dense[-1] + 1, names, stated, settings, skipped)


def _samples_start(rows: Iterable[Row], dense: list[int], skip: int) -> tuple[list[Row], int]:
    """The rows up to some way into the samples, and where these start."""
    top: list[Row] = []
    run: list[int] = []
    for place, row in enumerate(rows):
        top.append(row)
        if place < skip or not any(row) or (run and row[0].startswith(COMMENT)):
            continue
        if _holds_samples(row, dense):
            run.append(place)
            if len(run) == _RUN:
                break
        elif run and all(top[own][0] and not _NUMERIC.fullmatch(top[own][0]) for own in run):
            run = []  # settings, each after its name
        elif run and not skip and len(row) > dense[-1]:
            raise InputError(
                f"Line {run[0] + 1} holds numbers, but line {place + 1} does not. If the lines "
                f"above that are settings, give --skip-lines {run[-1] + 1}. If the word means no "
                "reading, name it with --missing."
            )
    return top, run[0] if run else len(top)


def _holds_samples(row: Row, dense: list[int]) -> bool:
    if len(row) <= dense[-1] or (row[0].startswith(COMMENT) and not _GAP.fullmatch(row[0])):
        return False
    numbers = [place for place in dense if _NUMERIC.fullmatch(row[place])]
    words = [place for place in dense if place not in numbers and not _GAP.fullmatch(row[place])]
    return dense[0] not in words and len(words) <= len(numbers) and not set(row) <= set("-–—")


def _names(top: list[Row], above: list[int], dense: list[int]) -> tuple[Row, Row, list[int]]:
    """The last row above the samples that holds no units or types, and the units below it."""
    block: list[tuple[int, Row]] = []
    for place in reversed(above):
        row = top[place][1:] if top[place][0] in COMMENT else top[place]
        row = [re.sub(r"^[#%] +", "", row[0]), *row[1:]] if row else row
        if len(row) <= dense[-1] or re.search(r":$|=|: *\d", row[0]):  # a setting
            break
        filled = [row[p] for p in dense if row[p]]
        has_numbers = len(filled) > 1 and all(map(_NUMERIC.fullmatch, filled[1:]))
        if has_numbers and place == above[-1]:
            continue  # a last setting, or a first row of samples with a flaw
        if not block and (2 * len(filled) < len(dense) or has_numbers):
            break
        block.append((place, row))
        kinds = sum(bool(units.known(cell) or _TYPE.fullmatch(cell)) for cell in filled)
        if 2 * kinds <= len(filled) and not (filled and units.size_in("s", filled[0])):
            break
    rows = [row for _, row in block] or [[]]
    stated = max(rows[:-1], key=lambda row: sum(bool(units.known(c)) for c in row), default=[])
    return rows[-1], stated, [place for place, _ in block]


def _settings(notes: list[Row], above: list[Row], decimal: str) -> dict[str, str]:
    """Numbers that stand after their names, or below them."""
    found: dict[str, str] = {}
    for upper, lower in pairwise(above):
        if not any(map(_NUMERIC.fullmatch, upper)):
            pairs = zip(upper, lower, strict=False)
            found |= {key: _pointed(n, decimal) for key, n in pairs if re.fullmatch(_NUMBER, n)}
    time_unit = _unit_in(notes, "time", 0, is_clock=True)
    for row in notes:
        # In `rate: 25,600 Hz`, the comma is no separator.
        line = re.sub(r"([:=] *\d+)\t(?=\d)", r"\1,", "\t".join(row))
        for key, number, word, is_key in _SETTING.findall(line):
            unit = word.rstrip(".") if units.known(word.rstrip(".")) and not is_key else ""
            key = re.sub(r"^\S+ (?=\S)", lambda w: "" if units.known(w[0]) else w[0], key)
            if not unit and re.search("(?i)interval|increment|period|step|delta", key):
                unit = units.split(key)[1] or time_unit
            found[key.replace(".", " ").strip()] = f"{_pointed(number, decimal)} {unit}".strip()
    return found


def _pointed(number: str, decimal: str) -> str:
    """The mark that is not the samples' parts thousands, if three digits follow it."""
    other = "," if decimal == "." else "."
    if re.fullmatch(rf"[1-9]\d{{0,2}}([{other}]\d{{3}})+([{decimal}]\d+)?", number):
        number = number.replace(other, "")
    return number.replace(",", ".")


def _unit_in(notes: list[Row], name: str, place: int, is_clock: bool) -> str:
    """From lines such as `# acc in mV`, `Vertical Units,V,mV` or `# Unit: g`."""
    word, text = r"[(\[]?([^\s,;:=()\[\]]+)", "\n".join(map(" ".join, notes))
    after_name = rf"(?i)\b{re.escape(name)}(?:[ _]units?)?(?: in | *[:=] *| *(?=[(\[])){word}"
    if name and (found := list(filter(units.known, re.findall(after_name, text)))):
        return found[0]
    for row in notes:
        if said := re.search(r"(?i)(?<![a-z/])units?(?![a-z]) *[:=]?([^=]*)$", " ".join(row)):
            found = list(filter(units.known, re.findall(word, said[1])))
            found = [each for each in found if bool(units.size_in("s", each)) == is_clock]
            if len(set(found)) == 1:
                return found[0]
            if place < len(row) and (cell := row[place].rpartition(":")[2].strip()) in found:
                return cell
    return ""
