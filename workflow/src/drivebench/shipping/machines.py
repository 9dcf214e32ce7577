"""Which machine each sample is of, and what a machine's healthy reference changes."""

import copy
import warnings
from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from drivebench.core.errors import InputError
from drivebench.core.names import ONLY_MACHINE
from drivebench.core.words import counted, quoted
from drivebench.decide.doubt import Checks
from drivebench.models.detectors.splits import Machine, machines
from drivebench.shipping.card import Card
from drivebench.shipping.model import Model
from drivebench.shipping.samples import Data, Samples, with_keys
from drivebench.sources.tables.labels import canonical

NEW_MACHINE = "new machine"


class MachineModel(Model, ABC):
    """A model whose answer depends on the machine, and on any healthy reference of that."""

    takes_reference = True

    def open(
        self,
        table: Data,
        reading: dict[str, Any],
        reference: Data | None = None,
        machine: str | None = None,
        keep: Sequence[str] = (),
        recording: str | None = None,
    ) -> tuple[Model, Samples]:
        if machine is not None and not self.card.groups:
            raise InputError("--machine is for a model that was trained with --group.")
        samples = self.read(table, reading, keep, recording)
        if reference is None:
            return self, with_keys(self.card, self._without_reference(samples, machine))
        healthy, model = self.read(reference, reading), copy.deepcopy(self)
        name_machines(self.card, samples, healthy, machine)
        _allow_levels(model.decider.checks, healthy)
        samples = model._with_reference(samples, healthy, _healthy_machines(self.card, healthy))
        return model, with_keys(self.card, samples)

    @abstractmethod
    def _without_reference(self, samples: Samples, machine: str | None) -> Samples:
        """The samples as the pipeline takes them, or a refusal."""

    @abstractmethod
    def _with_reference(self, samples: Samples, reference: Samples, new: list[Machine]) -> Samples:
        """The same with a reference of these machines. The model is a copy, and may change."""


def name_machines(
    card: Card, samples: Samples, reference: Samples | None, given: str | None
) -> None:
    """Set each sample's machine. Where only one side names a single machine, both are of that."""
    sides = [samples] if reference is None else [samples, reference]
    found = [side.text(card.groups[0]) if card.groups else None for side in sides]
    if given is not None:
        found[0], given = None, str(given)
    names = {name for each in found if each is not None for name in each}
    if given is None and any(each is None for each in found) and card.groups:
        if len(names) > 1:
            column = quoted(card.groups[0])
            raise InputError(f"Both the input and its reference need the column {column}.")
        if reference is None:
            raise InputError(
                "Each machine has its own baseline, and the input does not say which this is. "
                f"Add the column {quoted(card.groups[0])}, or give --machine NAME or --reference."
            )
        given = next(iter(names), NEW_MACHINE)
    for side, each in zip(sides, found, strict=True):
        one = np.full(len(side.X), given or ONLY_MACHINE, dtype=object)
        side.given["groups"] = one if each is None else each


def _healthy_machines(card: Card, reference: Samples) -> list[Machine]:
    """The machines of a reference, without any samples that its labels call faulty."""
    rows, labels = np.arange(len(reference.X)), reference.text(card.label)
    if labels is not None and card.healthy is not None:
        spellings = canonical(pd.Series([card.healthy, *labels], dtype="str")).to_numpy()
        rows = rows[np.isin(spellings[1:], [spellings[0], ""])]
        if others := len(labels) - len(rows):
            left = counted(others, "sample")
            said = f"Left out {left} of the reference, not labelled {quoted(card.healthy)}."
            warnings.warn(said, stacklevel=4)
    if not len(rows):
        raise InputError("The reference holds no healthy sample.")
    runs = reference.text(card.recording) if card.signal is None else reference.recordings
    return list(machines(rows, reference.given["groups"], runs, reference.times(card.time)))


def _allow_levels(checks: Checks, reference: Samples) -> None:
    """A new machine may be quieter than any in training."""
    for name in checks.quietest.keys() & reference.levels.keys():
        levels = reference.levels[name]
        checks.quietest[name] = levels[levels > 0].min(initial=checks.quietest[name])
