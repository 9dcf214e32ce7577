"""The model of an exported program. It answers through the same steps as `drivebench predict`."""

import re
import warnings
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from drivebench.core.errors import InputError
from drivebench.core.words import counted, listed, quoted
from drivebench.decide.doubt import is_another_rig, levels_of, levels_on_another_rig
from drivebench.decide.gaps import Columns
from drivebench.shipping.program.files import numbers
from drivebench.shipping.program.scorers import Scorer
from drivebench.shipping.verdicts import Decider
from drivebench.signals.extract import Batch, extract
from drivebench.sources.tables.markers import find_markers

Answer = dict[str, Any]
"""A row of what `predict` prints. None stands for an empty value."""


@dataclass
class Program:
    scorer: Scorer
    decider: Decider
    signal: Any
    """The fields of `core.signal.Signal`, and `defects`. None for a model of tables."""
    quantiles: dict[str, list[float]]
    """For each numeric column that the model uses, those of training."""
    spellings: dict[str, dict[str, str]]
    """For each categorical one, a regular expression for each category."""
    missing: tuple[str, ...]
    group: str | None
    """The column that names the machine, if each has a baseline of its own."""
    machines: dict[str, str]
    """A regular expression for the name of each that has one."""

    def predict(self, samples: Any, rate: float | None = None, **given: Any) -> Answer:
        """The verdict on one recording, which is an array of samples or of samples × channels.

        `given` may hold `rpm`, `orders` and `machine`.
        """
        return self.recording([samples], rate, **given)[0]

    def recording(
        self, blocks: Iterable[Any], rate: float | None = None, windows: bool = False, **given: Any
    ) -> list[Answer]:
        """The same for a recording that comes in blocks, or an answer for each of its `windows`."""
        machine = given.pop("machine", None)
        found = [_measured(batch) for batch in self._batches(blocks, rate, **given)]
        starts, features, parts = zip(*found, strict=True)
        columns = {name: np.concatenate([own[name] for own in features]) for name in features[0]}
        levels = np.concatenate(parts)
        if is_another_rig(self.signal, rate, given.get("orders") or {}):
            levels = levels_on_another_rig(levels, columns)
        answers = self._answers(columns, machine, levels, pooled=not windows)
        return _placed(np.concatenate(starts), answers) if windows else answers

    def stream(
        self, blocks: Iterable[Any], rate: float | None = None, **given: Any
    ) -> Iterator[Answer]:
        """An answer for each window, as soon as the blocks hold it. They may have any size."""
        machine = given.pop("machine", None)
        for starts, columns, levels in map(_measured, self._batches(blocks, rate, **given)):
            if is_another_rig(self.signal, rate, given.get("orders") or {}):
                for place in range(len(starts)):  # a stream has no whole recording to go by
                    own = {name: values[[place]] for name, values in columns.items()}
                    levels[place] = levels_on_another_rig(levels[place], own)
            yield from _placed(starts, self._answers(columns, machine, levels))

    def predict_table(
        self, table: Mapping[str, Sequence[Any]], machine: str | None = None
    ) -> list[Answer]:
        """An answer for each row of a table, which is given by column."""
        found = {str(name).strip().casefold(): name for name in table}
        wanted = [*self.quantiles, *self.spellings]
        if self.group and machine is None and self.group.casefold() in found:
            wanted.append(self.group)
        names = {name: name if name in table else found.get(name.casefold()) for name in wanted}
        if absent := [quoted(name) for name, own in names.items() if own is None]:
            raise InputError(f"It lacks columns that the model needs: {listed(absent, 20)}.")
        columns = {name: self._read(name, table[str(own)]) for name, own in names.items()}
        machines = columns.get(self.group or "", machine)
        return self._answers(columns, machines)

    def _read(self, name: str, cells: Sequence[Any]) -> np.ndarray:
        if name in self.quantiles:
            values = numbers(name, cells, self.missing)
            marked = find_markers(values, self.quantiles[name]) if not self.signal else False
            return np.where(marked, np.nan, values)
        known = self.spellings.get(name, self.machines)

        def spelt(cell: Any) -> str | None:
            text = "" if cell is None or cell != cell else str(cell).strip()
            if text in ("", *self.missing):
                return None
            return next((own for own, form in known.items() if re.fullmatch(form, text)), text)

        return np.array([spelt(cell) for cell in cells], dtype=object)

    def _batches(
        self,
        blocks: Iterable[Any],
        rate: float | None,
        rpm: float | None = None,
        orders: dict[str, float] | None = None,
    ) -> Iterator[Batch]:
        """The rate and the speed of training are never assumed."""
        if not (signal := self.signal):
            raise InputError("This model takes a table. Give it to predict_table.")
        if not (rate and 0 < rate < np.inf):
            raise InputError(f"Give the samples' rate. In training it was {signal.rate:.10g} Hz.")
        if signal.rpm_from and not (rpm and 0 < rpm < np.inf):
            raise InputError("The model needs the shaft's speed. Give it with --rpm, or rpm=.")
        if rpm and not signal.rpm_from:
            warnings.warn("--rpm has no effect: this model does not use it.", stacklevel=2)
        if orders and not signal.defects:
            raise InputError("This model uses no defect orders.")
        orders = orders or signal.orders
        if absent := [quoted(name) for name in signal.defects if name not in orders]:
            raise InputError(f"The model needs the order of {listed(absent)}. Give --orders.")
        if not all(0 < order < 1e6 for order in orders.values()):
            raise InputError("An order must be a multiple of the shaft's speed, above 0.")
        rates, orders = [rate] * len(signal.channels), {k: orders[k] for k in signal.defects}
        rpm = rpm if signal.rpm_from else None
        windows = 0
        for batch in extract(
            map(self._channels, blocks), rates, signal, rpm, orders, keep_flat=True
        ):
            if len(batch.starts):
                windows += len(batch.starts)
                yield batch
        if not windows:
            raise InputError(f"It holds no whole window of {signal.window:,} samples.")

    def _channels(self, block: Any) -> list[np.ndarray]:
        values, channels = np.asarray(block, dtype=float), self.signal.channels
        values = values[:, None] if values.ndim == 1 else values
        if values.shape[1:] != (len(channels),):
            raise InputError(
                f"The model takes samples × {counted(len(channels), 'channel')}: "
                f"{listed(map(quoted, channels))}. These have the shape {np.shape(block)}."
            )
        return list(values.T)

    def _answers(
        self, columns: Columns, machines: Any, levels: Any = None, pooled: bool = False
    ) -> list[Answer]:
        files = [np.arange(len(next(iter(columns.values()))))]
        if not len(files[0]):
            return []
        score = partial(self.scorer.score, columns, self.scorer.machines(machines, len(files[0])))
        named = {} if levels is None else dict(zip(self.signal.channels, levels.T, strict=True))
        choice, doubts = self.decider.judge(columns, score, named, files)
        table = self.decider.answers(choice, doubts, files if pooled else None)
        rows = zip(*(values.tolist() for values in table.values()), strict=True)
        return [dict(zip(table, row, strict=True)) for row in rows]


def _measured(batch: Batch) -> tuple[np.ndarray, Columns, np.ndarray]:
    """Where the windows start, their features, and each one's level in each channel."""
    features = dict(zip(batch.names, batch.features.T, strict=True))
    return batch.starts, features, levels_of(batch.values.astype(np.float32))


def _placed(starts: np.ndarray, answers: list[Answer]) -> list[Answer]:
    return [{"start": start} | each for start, each in zip(starts.tolist(), answers, strict=True)]
