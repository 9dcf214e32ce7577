"""Choosing the channels of a whole set of files."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from drivebench.core.config.recordings import RecordingsEntry
from drivebench.core.errors import InputError
from drivebench.core.info import Notice
from drivebench.core.words import listed, quoted
from drivebench.sources.recordings import channels, units
from drivebench.sources.recordings.layouts import MOST_CHANNELS


@dataclass(frozen=True)
class Trace:
    lengths: list[int]
    """One, or one for each row under the layout `rows`."""
    rate: float | None
    doubt: str
    """Why the rate is not known."""
    flat: bool
    aside: str
    """Why it is a channel only on request."""
    unit: str


Looks = dict[str, dict[str, Trace]]
"""By path, each signal of each file that can be read."""


def choose_channels(looks: Looks, entry: RecordingsEntry) -> tuple[list[str], list[Notice]]:
    every = {path: list(traces) for path, traces in looks.items()}
    names = dict.fromkeys(name for own in every.values() for name in own)
    for name in entry.use:
        if not channels.fitting(name, names):
            raise InputError(f"--use: no signal fits {quoted(name)}. {_choices(every)}")
    kept = {name for wanted in entry.use for name in channels.fitting(wanted, names)}
    # What is asked for by name is read, whatever it looks like.
    asked = (channels.fitting(own, names) for own in entry.channels if "*" not in own)
    aside = {name: why for name, why in _set_aside(looks).items() if name not in kept.union(*asked)}
    files = {path: [name for name in own if name not in aside] for path, own in every.items()}
    # Files that do not name their channels follow those that do, by position.
    files = {path: own for path, own in files.items() if not channels.are_unnamed(own)} or files
    strays = [name for name in entry.ignore if not channels.fitting(name, names)]
    message = f"--ignore has no effect on {listed(map(quoted, strays))}: no signal has that name."
    notices = [Notice(code="unused-channel", message=message)] if strays else []
    if entry.channels:
        wanted = (p for own in (*entry.channels, *entry.use) for p in _widened(own, files))
        if not (patterns := _not_ignored(dict.fromkeys(wanted), entry)):
            raise InputError("--ignore leaves none of the signals that --channels names.")
        return patterns, notices
    if len(usual := channels.usual_patterns(files)) > MOST_CHANNELS:
        many = f"The files have {len(usual):,} signals; at most {MOST_CHANNELS} can be channels."
        raise InputError(f"{many} {_choices(files)}")
    usual = _not_ignored(usual, entry)
    fits = [{p: channels.fitting(p, own) for p in usual} for own in files.values()]
    kin = [(path, own) for path, own in zip(files, fits, strict=True) if any(own.values())]
    traces = {p: [looks[path][own[p][0]] for path, own in kin if own[p]] for p in usual}
    longest = max((np.median([sum(t.lengths) for t in own]) for own in traces.values()), default=0)
    shared = [p for p in usual if len(traces[p]) == len(kin)] or usual
    speeds = channels.fitting(entry.rpm, usual) if isinstance(entry.rpm, str) else []
    reasons = {}
    for pattern, own in traces.items():
        if pattern not in shared:
            lacking = [Path(path).name for path, fit in kin if not fit[pattern]]
            reasons[pattern] = f"it is not in {listed(map(quoted, lacking))}"
        elif channels.fitting(pattern, kept):
            continue
        elif all(trace.flat for trace in own):
            reasons[pattern] = "it is constant in every file"
        elif np.median([sum(trace.lengths) for trace in own]) < 0.99 * longest:
            reasons[pattern] = "it has fewer samples than the others"
        elif pattern in speeds:
            reasons[pattern] = "it is the speed"
    if not (patterns := [pattern for pattern in usual if pattern not in reasons]):
        raise InputError(f"The files have no varying signal in common. {_choices(every)}")
    notices += [
        Notice(code="unused-channel", message=f"The signal {quoted(p)} is not used: {why}.")
        for p, why in reasons.items()
    ]
    if patterns == ["*"]:
        shown = listed(map(quoted, dict.fromkeys(own[0] for own in files.values())))
        message = f"Each file's only signal is taken as the same channel. They are named {shown}."
        notices = [Notice(code="renamed-channel", message=message)]
    for why in dict.fromkeys(aside.values()):
        unused = [name for name in aside if aside[name] == why and name not in entry.ignore]
        message = f"Left out {listed(map(quoted, unused))}: {why}. --use keeps such a signal."
        notices += [Notice(code="unused-channel", message=message)] if unused else []
    return patterns, notices + _rare_signals(files, [*usual, *entry.ignore])


def _not_ignored(patterns: Iterable[str], entry: RecordingsEntry) -> list[str]:
    return [p for p in patterns if not any(channels.fitting(name, [p]) for name in entry.ignore)]


def _set_aside(looks: Looks) -> dict[str, str]:
    """What is a signal in no file. An annotation is constant in the files that it does not mark."""
    traces = [(name, trace) for own in looks.values() for name, trace in own.items()]
    signals = {name for name, trace in traces if not (trace.aside or trace.flat)}
    return {name: trace.aside for name, trace in traces if trace.aside and name not in signals}


def common_units(looks: Looks, patterns: list[str]) -> tuple[list[str], list[Notice]]:
    """For each channel, the unit that all its files are brought to."""
    common, notices = [], []
    for pattern in patterns:
        written = (own[n].unit for own in looks.values() for n in channels.fitting(pattern, own))
        common.append(unit := units.common(stated := list(filter(units.known, written))))
        if unit and (bare := [path for path, own in looks.items() if _lacks_unit(own, pattern)]):
            said = f"{quoted(pattern)} has no known unit in {listed(quoted(p, 200) for p in bare)}"
            advice = "State it in the file, as the name `acc (mV)` does."
            if len(set(map(units.known, stated))) > 1:
                raise InputError(f"{said}. Others have {listed(sorted(set(stated)))}. {advice}")
            message = f"{said}, so it is taken to be in {unit}, as in the other files. {advice}"
            notices.append(Notice(code="assumed-unit", message=message))
    return common, notices


def _lacks_unit(own: dict[str, Trace], pattern: str) -> bool:
    return {units.known(trace.unit) for trace in _fitting(own, [pattern])} == {None}


def _fitting(own: dict[str, Trace], patterns: list[str]) -> list[Trace]:
    """A file without names is matched by position, so any of its signals may fit."""
    names = [name for pattern in patterns for name in channels.fitting(pattern, own)]
    return [own[name] for name in names or (own if channels.are_unnamed(own) else [])]


def _rare_signals(files: channels.Names, known: list[str]) -> list[Notice]:
    """Such as the second channel of one stereo file among mono files."""
    extras = []
    for path, own in files.items():
        taken = {name for pattern in known for name in channels.fitting(pattern, own)}
        if taken:  # a file with none of the channels has a notice of its own
            extras += [f"{quoted(n)} in {quoted(Path(path).name)}" for n in own if n not in taken]
    message = f"Signals that few of the files have are not used: {listed(extras)}."
    return [Notice(code="unused-channel", message=message)] if extras else []


def _widened(pattern: str, files: channels.Names) -> list[str]:
    """One pattern for each signal that it fits in most files."""
    fits = {path: fit for path, own in files.items() if (fit := channels.fitting(pattern, own))}
    if not fits:
        raise InputError(f"--channels: no signal fits {quoted(pattern)}. {_choices(files)}")
    counts = Counter(sorted(map(len, fits.values())))
    if counts.most_common(1)[0][0] == 1:
        return [pattern]
    if not (patterns := channels.usual_patterns(fits)):
        raise InputError(f"--channels: {quoted(pattern)} fits several signals. {_choices(fits)}")
    return patterns


def _choices(files: channels.Names) -> str:
    kinds = {tuple(names): path for path, names in reversed(files.items())}
    some = sorted(kinds.items(), key=lambda kind: kind[1])[:3]
    held = [f"\n{Path(path).name} holds {listed(map(quoted, own), 20)}." for own, path in some]
    return "Choose with --channels, where * is a wildcard." + "".join(held)


def fastest_channels(looks: Looks, patterns: list[str]) -> list[Trace]:
    """In each file, the channel with the highest rate."""
    fits = (_fitting(own, patterns) for own in looks.values())
    return [max(traces, key=lambda trace: trace.rate or 0) for traces in fits if traces]


def offered_signals(looks: Looks) -> dict[str, list[str]]:
    usual = channels.usual_patterns({path: list(own) for path, own in looks.items()})
    offered = {}
    for path, own in looks.items():
        known = {name: pattern for pattern in usual for name in channels.fitting(pattern, own)}
        general = (re.sub(r"\d{2,}", "*", name.replace(Path(path).stem, "*")) for name in own)
        offered[path] = sorted({known.get(n, form) for n, form in zip(own, general, strict=True)})
    return offered
