"""Which of a file's signals are the channels, although their names differ from file to file."""

import re
from collections import Counter
from collections.abc import Collection, Iterable
from pathlib import PurePath

from drivebench.core.errors import Unusable
from drivebench.core.words import listed, quoted
from drivebench.sources.recordings import units

Names = dict[str, list[str]]
"""For each file, the names of its signals."""


def fitting(pattern: str, names: Iterable[str]) -> list[str]:
    """The names that fit best: whole, or else without the outer or the inner parts of their path.

    Letter case counts only if that leaves a fit. A number also finds `channel 2`, and
    `acc (V)` finds `acc (mV)`.
    """
    body, names = ".*".join(map(re.escape, re.split(r"\*+", pattern))), list(names)
    forms = [body, rf"(.*\.|channel ){body}", rf"(.*\.)?{body}\..*"]
    for form in (*forms, *(f"(?i){form}" for form in forms)):
        if found := [name for name in names if re.fullmatch(form, name)]:
            return found
    bare, unit = units.split(pattern)
    same = [name for name in names if units.split(name)[0] == bare]
    wanted = units.known(unit)
    return [name for name in same if not wanted or units.size_in(wanted.base, units.split(name)[1])]


def are_unnamed(names: Collection[str]) -> bool:
    """As in a WAV file, a bare array or a table without a header."""
    return all(re.fullmatch(r"channel \d+", name) for name in names)


def pick(
    names: list[str], patterns: list[str], stem: str, aside: Collection[str] = ()
) -> tuple[list[str], list[str]]:
    """The one signal that fits each pattern, and remarks. One `aside` fits if no other does."""
    picked, remarks = [], []
    usual = [name for name in names if name not in aside]
    fits = [fitting(pattern, usual) or fitting(pattern, names) for pattern in patterns]
    for some in (usual, names):
        if not all(fits) and are_unnamed(some) and len(some) == len(patterns):
            return some, []
    for pattern, found in zip(patterns, fits, strict=True):
        if not found:
            raise Unusable(
                "no-channel",
                f"No signal fits {quoted(pattern)}. Choose with --channels from "
                f"{listed(map(quoted, names), 20)}.",
            )
        own = [name for name in found if _numbers(stem) and _numbers(stem) <= _numbers(name)]
        if len(found) > 1:
            several = f"{listed(map(quoted, found), 20)} fit {quoted(pattern)}"
            if len(own) != 1:
                message = f"{several}, where one should. Narrow --channels, or save it without the "
                raise Unusable("ambiguous-channel", message + "variables that are not its own.")
            remarks.append(f"{several}. {quoted(own[0])} was read, since it has the file's number.")
        picked.append((own or found)[0])
    return picked, remarks


def usual_patterns(files: Names) -> list[str]:
    """The signals that most files have, each in its narrowest form: `X105_DE` becomes `X*_DE`."""
    forms = []
    for file, names in files.items():
        own = [_forms(name, file) for name in names]
        counts = Counter(form for some in own for form in some)
        forms += [[form for form in some if counts[form] == 1] for some in own]
    counts = Counter(form for some in forms for form in some)
    usual = (next((f for f in some if counts[f] > len(files) / 2), None) for some in forms)
    return list(dict.fromkeys(filter(None, usual)))


def _forms(name: str, file: str) -> list[str]:
    """Ever wider wildcards for what is particular to a file: its struct, number or name."""
    numbers = [f"{name[: run.start()]}*{name[run.end() :]}" for run in re.finditer(r"\d+", name)]
    inner = [name.partition(".")[2] or name, name.rpartition(".")[2]]
    inner = [form for form in inner if not form.isdigit()]
    stem = name.replace(PurePath(file).stem, "*")
    wider = [*numbers, stem, re.sub(r"\d+", "*", name), "*"]
    return list(dict.fromkeys([name, units.split(name)[0], *inner, *wider]))


def titles(patterns: list[str]) -> list[str]:
    """What the channels are called in the features' names: `*_DE_time` is `DE_time`."""
    pieces = [[piece.strip("._- ") for piece in pattern.split("*")] for pattern in patterns]
    short = [next(filter(None, reversed(some)), "signal") for some in pieces]
    short = [re.sub(r"^(?:channel )?(\d+)$", r"channel_\1", name) for name in short]
    return short if len(set(short)) == len(short) else patterns


def _numbers(text: str) -> set[int]:
    """Single digits are left out, since they number channels as often as files."""
    return {int(run) for run in re.findall(r"\d{2,}", text)}
