"""An exported classifier that takes features less their machine's healthy median."""

from collections.abc import Iterator
from dataclasses import replace

import pandas as pd

from drivebench.core.errors import InputError
from drivebench.core.words import listed, quoted
from drivebench.models.detectors.splits import Machine
from drivebench.models.reference import less_reference
from drivebench.shipping.machines import MachineModel
from drivebench.shipping.samples import Samples


class ReferencedModel(MachineModel):
    def remarks(self) -> Iterator[str]:
        yield from super().remarks()
        yield "Each value is the difference from the machine's healthy reference."
        if amounts := list(map(quoted, self.card.amounts)):
            yield f"For {listed(amounts)}, it is the natural logarithm of the ratio to it."

    def _without_reference(self, samples: Samples, machine: str | None) -> Samples:
        raise InputError(
            "This model compares each machine with its own healthy data. Give some of that with "
            "--reference."
        )

    def _with_reference(self, samples: Samples, reference: Samples, new: list[Machine]) -> Samples:
        groups, features = samples.given["groups"], reference.X.select_dtypes("number")
        medians = pd.DataFrame({each.name: features.iloc[each.rows].median() for each in new}).T
        if lacking := listed(map(quoted, sorted(set(groups).difference(medians.index)))):
            raise InputError(f"The reference has no healthy samples of {lacking}.")
        X = less_reference(samples.X, groups, medians, self.card.amounts)
        return replace(samples, X=X, measured=samples.X)
