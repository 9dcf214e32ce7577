"""The reason to doubt each answer, in words. NumPy only. See docs/shipping.md."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from drivebench.core.words import counted, listed, quoted
from drivebench.decide.gaps import Columns, Decide, depends_on_gaps, gaps_in
from drivebench.decide.ranges import Ranges
from drivebench.decide.sensors import Sensor
from drivebench.signals.resampling import SAME_RATE

SMALLEST_LIMIT = 0.5
QUIET = 5
"""A channel is far quieter than any in training if it is below the quietest by this factor."""
DOUBTED_SHARE = 0.2
"""A recording is in doubt if this share of its windows is. Mere gaps must affect half of them."""

ALIVE_DB = 9
"""Noise does not reach this evidence for a defect."""
SAME_ORDER = 0.01

_Found = Iterator[tuple[int | np.integer, str]]
"""Positions of samples, each with a reason."""


@dataclass
class Doubts:
    """An entry for each sample, or for each recording."""

    reasons: np.ndarray
    """Text, which is empty where there is no doubt."""
    void: np.ndarray
    """Where no answer can be given at all."""
    on_gaps: np.ndarray
    """Where a sample's answer depends on a missing value."""

    def voters(self, recordings: list[np.ndarray]) -> list[np.ndarray]:
        """Each recording's samples, without those that give no answer, unless all are such."""
        return [rows if self.void[rows].all() else rows[~self.void[rows]] for rows in recordings]

    def pooled(self, recordings: list[np.ndarray]) -> "Doubts":
        """`recordings` are the positions of each one's samples."""
        reasons = np.full(len(recordings), "", dtype=object)
        for place, rows in enumerate(recordings):
            doubted = rows[self.reasons[rows] != ""]
            grave = np.count_nonzero(~self.on_gaps[doubted])
            if grave >= DOUBTED_SHARE * len(rows) or len(doubted) >= len(rows) / 2:
                reason = self.reasons[doubted[self.void[doubted].argmax()]]
                if len(doubted) < len(rows):
                    reason += f" (in doubt: {len(doubted):,} of {len(rows):,} windows)"
                reasons[place] = reason
        void = np.array([self.void[rows].all() for rows in recordings], dtype=bool)
        return Doubts(reasons, void, np.zeros_like(void))


@dataclass
class Checks:
    """What a model knows of sound input. It covers only the columns and channels that it uses."""

    ranges: Ranges
    healthy_ranges: Ranges | None = None
    """A healthy answer is held against the healthy training samples alone."""
    limit: float = SMALLEST_LIMIT
    """The greatest distance from those ranges that raises no doubt."""
    quietest: dict[str, float] = field(default_factory=dict)
    """By channel, the lowest standard deviation of a training window."""
    categories: dict[str, list[str]] = field(default_factory=dict)
    trials: dict[str, list[float | str]] = field(default_factory=dict)
    """By column, what a gap might have held."""
    sensors: dict[str, Sensor] = field(default_factory=dict)

    def doubts(
        self,
        columns: Columns,
        chosen: np.ndarray,
        healthy: int | None,
        decide: Decide,
        levels: Columns,
        files: list[np.ndarray],
    ) -> Doubts:
        """The first reason that holds for each sample.

        `chosen` are the predicted classes. `levels` gives each window's standard deviation by
        channel, if raw signals were read. `files` are the rows that were measured together.
        """
        doubts = Doubts(np.full(len(chosen), "", dtype=object), *np.zeros((2, len(chosen)), bool))

        def note(found: _Found) -> None:
            for row, reason in found:
                doubts.reasons[row] = doubts.reasons[row] or reason

        note(self._silent(levels))
        doubts.void = doubts.reasons != ""
        note(self._stuck(columns))
        note(self._outside(columns, np.equal(chosen, -1 if healthy is None else healthy)))
        note(self._unknown(columns))
        note(self._shifted(columns, chosen, decide, files))
        doubts.on_gaps = depends_on_gaps(columns, chosen, self.trials, decide)
        if names := [*self.ranges.names, *self.categories]:
            gaps = np.array([gaps_in(columns[name]) for name in names]).T
            if self.trials:
                doubts.on_gaps |= gaps.all(axis=1)
            for row in np.flatnonzero(doubts.on_gaps & (doubts.reasons == "")):
                missing = listed((quoted(names[each]) for each in np.flatnonzero(gaps[row])), 3)
                doubts.reasons[row] = f"the answer depends on the missing value of {missing}"
        return doubts

    def distances(self, values: np.ndarray, called_healthy: np.ndarray) -> np.ndarray:
        """`values` has a column for each name of the ranges."""
        distances = self.ranges.distance(values)
        if self.healthy_ranges:
            distances[called_healthy] = self.healthy_ranges.distance(values[called_healthy])
        return distances

    def _silent(self, levels: Columns) -> _Found:
        for name in filter(levels.__contains__, self.quietest):
            quietest, channel = self.quietest[name], f"channel {quoted(name)}"
            for row in np.flatnonzero(levels[name] < quietest / QUIET):
                if (level := levels[name][row]) < 1e-6 * quietest:
                    yield row, f"{channel} is dead: its samples do not change"
                else:
                    sizes = f"its standard deviation is {level:.3g} against {quietest:.3g} or more"
                    yield row, f"{channel} is far quieter than in training: {sizes}"

    def _outside(self, columns: Columns, called_healthy: np.ndarray) -> _Found:
        if not self.ranges.names:
            return
        values = np.column_stack([columns[name] for name in self.ranges.names])
        for row in np.flatnonzero(self.distances(values, called_healthy) > self.limit):
            ranges, kind = self.ranges, "training"
            if self.healthy_ranges and called_healthy[row]:
                ranges, kind = self.healthy_ranges, "healthy"
            excess = ranges.excess(values[row])
            worst, others = excess.argmax(), int((excess > self.limit).sum()) - 1
            reason = (
                f"{quoted(ranges.names[worst])} is {values[row, worst]:.4g} and far outside its "
                f"{kind} range of {ranges.low[worst]:.4g} to {ranges.high[worst]:.4g}"
            )
            if others:
                reason += f"; likewise {counted(others, 'other column')}"
            yield row, reason

    def _unknown(self, columns: Columns) -> _Found:
        for name, categories in self.categories.items():
            known = {None, *categories}
            for row, value in enumerate(columns[name]):
                if value not in known:
                    yield row, f"{quoted(name)} is {quoted(value)}, which training never saw"

    def _stuck(self, columns: Columns) -> _Found:
        for name, sensor in self.sensors.items():
            for row in np.flatnonzero(sensor.stuck(columns[name])):
                yield row, f"{quoted(name)} is stuck at {columns[name][row]:.4g}"

    def _shifted(
        self, columns: Columns, chosen: np.ndarray, decide: Decide, files: list[np.ndarray]
    ) -> _Found:
        """A modest shift may be a machine's own. It counts where undoing it changes the answer."""
        for name, sensor in self.sensors.items():
            for rows in files:
                values = columns[name][rows]
                if not (shift := sensor.shift(values, chosen[rows])):
                    continue
                mean, usual = shift
                matters = np.full(len(rows), not sensor.low <= mean <= sensor.high)
                # The answers moved with the shift, and `usual` with them: undo it twice.
                undone = [values + 2 * (usual - mean)]
                if mean * usual > 0:
                    undone.append(values * (usual / mean) ** 2)
                for each in undone:
                    matters |= decide(rows, {name: each}) != chosen[rows]
                sizes = f"its mean is {mean:.4g} against {usual:.4g} in training"
                yield from ((row, f"{quoted(name)} is shifted: {sizes}") for row in rows[matters])


def is_another_rig(signal: Any, rate: float | None, orders: Mapping[str, float]) -> bool:
    """Whether a recording's rate, or the orders that the user gave, are not those of training."""
    ratios = [orders[name] / order for name, order in signal.orders.items() if name in orders]
    is_other_bearing = not np.allclose(ratios, 1, SAME_ORDER) if ratios else bool(orders)
    return is_other_bearing or abs((rate or 0) / signal.rate - 1) > SAME_RATE


def levels_on_another_rig(levels: np.ndarray, features: Columns) -> np.ndarray:
    """One recording's levels, without those that say nothing.

    Another rig has its own gain. If a defect's lines show, its loudest channels are alive.
    """
    evidence = [features[name] for name in features if name.startswith("evidence_")]
    if not evidence or np.median(np.max(evidence, axis=0)) < ALIVE_DB:
        return levels
    return np.where(levels > levels.max() / QUIET, np.nan, levels)


def levels_of(windows: np.ndarray) -> np.ndarray:
    """The standard deviation of each window and channel. It is exactly 0 for a flat one."""
    levels = np.empty(windows.shape[:2])
    for place, window in enumerate(windows):  # they may be too many to copy at once
        levels[place] = np.std(window - window[:, :1], axis=1, dtype=float)
    return levels
