"""What can be wrong with the samples of a recording."""

from collections.abc import Iterator

import numpy as np

from drivebench.core.errors import InputError, Unusable
from drivebench.core.info import Notice
from drivebench.core.signal import Signal
from drivebench.core.words import counted, listed, quoted
from drivebench.signals import gaps
from drivebench.signals.resampling import rate_ratio
from drivebench.sources.recordings.source import Recording

_STUCK = 64
"""So many repeats of a sample are no chance."""


def resampled(recording: Recording, rate: float) -> Iterator[Notice]:
    try:
        others = sorted({own for own in recording.rates if rate_ratio(rate, own) != 1})
    except InputError as problem:
        raise Unusable("conflicting-rates", str(problem)) from None
    if others:
        message = f"Resampled from {listed(f'{own:g} Hz' for own in others)} to {rate:g} Hz."
        if others[0] < rate:
            message += f" It holds nothing above {others[0] / 2:g} Hz."
        yield Notice(code="resampled", message=message)


def uneven(recording: Recording) -> Iterator[Notice]:
    """Loggers may stop one channel a block earlier than another. More than that is a doubt."""
    lengths = gaps.lengths(recording.values, recording.rates)
    if min(lengths) < 0.99 * max(lengths):
        sizes = zip(recording.variables, map(len, recording.values), strict=True)
        said = f"Its channels differ in length: {listed(f'{quoted(k)} ({n:,})' for k, n in sizes)}."
        if min(lengths) < 0.9 * max(lengths):
            raise Unusable("uneven-channels", f"{said} Choose channels of one rate and length.")
        yield Notice(code="uneven-channels", message=f"{said} They are cut to the shortest.")


def broken(recording: Recording) -> Iterator[Notice]:
    length = min(gaps.lengths(recording.values, recording.rates))
    whole, causes = gaps.stretches(recording.values, recording.rates, recording.jumps), []
    if missing := length - sum(end - first for first, end in whole):
        causes.append(f"{counted(missing, 'sample is', 'samples are')} missing")
    if jumps := int(np.count_nonzero(recording.jumps < length)):
        causes.append(f"its time jumps in {counted(jumps, 'place')}")
    if causes:
        place = whole[0][1] if whole and whole[0][0] == 0 else 0
        message = f"It has gaps: {listed(causes)}, first at sample {place:,}."
        yield Notice(code="gaps", message=f"{message} No window spans a gap.")


def too_short(recording: Recording, signal: Signal) -> Notice:
    rate, length = recording.rates[0], min(gaps.lengths(recording.values, recording.rates))
    is_short = length * rate_ratio(signal.rate, rate) <= signal.window - 1
    message = (
        f"{'It is' if is_short else 'Every stretch between its gaps is'} shorter than a window "
        f"({signal.window / signal.rate:.3g} s). It has {length:,} samples at {rate:g} Hz."
    )
    return Notice(code="too-short", message=message)


def clipped(recording: Recording) -> Iterator[Notice]:
    shares = dict(zip(recording.variables, map(_at_limit, recording.values), strict=True))
    if some := [f"{quoted(name)} ({share:.2%})" for name, share in shares.items() if share]:
        message = (
            f"It is clipped: samples pile up at the limit in {listed(some)}. Its peaks, kurtosis "
            "and high frequencies are not the machine's."
        )
        yield Notice(code="clipped", message=message)


def _at_limit(values: np.ndarray) -> float:
    """The share of samples at an extreme that more of them reach than come near.

    A sine lingers at its peaks too, but it lingers as long just below them.
    """
    values = values if (known := np.isfinite(values)).all() else values[known]
    if not len(values):
        return 0
    low, high = float(values.min()), float(values.max())
    counts = np.histogram(values, np.linspace(low, high, 101))[0]
    if np.count_nonzero(counts) < 50:
        return 0  # a switch or a coarse signal has few levels, and is often at its highest
    piled = 0
    for limit, near in ((low, counts[:2].sum()), (high, counts[-2:].sum())):
        at = int(np.count_nonzero(values == limit))
        if at >= 5 and 2 * at > near:
            piled += at
    return piled / len(values)


def stuck(recording: Recording) -> Iterator[Notice]:
    """Loggers fill a lost block with zeros or with the last value, which no whole window shows."""
    for name, values in zip(recording.variables, recording.values, strict=True):
        same = values[1:] == values[:-1]
        # Any long run covers one of these pieces. A switch or a coarse signal often stands still.
        pieces = same[: len(same) - len(same) % (_STUCK // 2)].reshape(-1, _STUCK // 2)
        if not pieces.all(axis=1).any() or same.mean() > 0.5:
            continue
        starts, ends = np.flatnonzero(np.diff(same, prepend=False, append=False)).reshape(-1, 2).T
        long = ends - starts >= _STUCK
        long &= (values[starts] > np.nanmin(values)) & (values[starts] < np.nanmax(values))
        if long.any():
            message = (
                f"{quoted(name)} holds one value for {(ends - starts + 1)[long].sum():,} samples, "
                f"first at sample {starts[long][0]:,}. Did the logger fill a gap?"
            )
            yield Notice(code="flat", message=message)


def flat(names: list[str], still: np.ndarray) -> Iterator[Notice]:
    """`still` says for each window and channel whether it holds a single value."""
    if dead := int(still.all(axis=1).sum()):
        part = "" if dead == len(still) else f" in {counted(dead, 'window')}, which are left out"
        yield Notice(code="flat", message=f"It is flat{part}: all its samples are the same.")
    counts = still[~still.all(axis=1)].sum(axis=0)
    if some := [f"{quoted(name)} ({n:,})" for name, n in zip(names, counts, strict=True) if n]:
        message = f"A channel is flat in some windows: {listed(some)}. Was its sensor connected?"
        yield Notice(code="flat", message=message)
