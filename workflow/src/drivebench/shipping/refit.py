"""Training a cell once more on all its rows, and finding what its model must know of itself."""

from collections.abc import Iterator
from functools import cached_property
from typing import ClassVar

import numpy as np

from drivebench.core import words
from drivebench.core.errors import InputError
from drivebench.core.imports import search_in
from drivebench.core.recipe import Cell
from drivebench.core.stakes import stakes_of
from drivebench.decide.calibration import fit_rule
from drivebench.decide.held_out import HeldOut
from drivebench.decide.pooling import Pooling
from drivebench.decide.votes import USUAL_SHARE, Votes
from drivebench.models.needs import Role, role_of
from drivebench.models.reference import amounts, seen_by
from drivebench.records.dataset import Dataset
from drivebench.records.results import StudyResults
from drivebench.shipping.card import QUANTILES, Card, Safeguards
from drivebench.shipping.describe import describe, rows_of
from drivebench.shipping.model import Model, model_class
from drivebench.shipping.safeguards import detector_safeguards, fit_safeguards
from drivebench.shipping.seen import remembered
from drivebench.training.fit import Fitted, fit
from drivebench.training.healthy_splits import is_healthy


class Refit:
    """Of a plain classifier. A model with another role overrides what differs."""

    refusals: ClassVar[dict[str, str]] = {}
    """By the suffix of a file that cannot hold it, the reason and what to do."""
    options: ClassVar[list[str]] = []
    """What `predict` cannot do without."""

    def __init__(self, results: StudyResults, cell: Cell) -> None:
        self.results, self.cell = results, cell
        self.recipe = results.run.study.cell_job(cell).recipe
        self.whole = results.dataset(signals=True)
        self.stakes = stakes_of(results.run.config, self.whole.info)
        self.data = self._training_rows()

    def model(self) -> Model:
        """Without its safeguards."""
        search_in(self.results.run.config.python_path)
        try:
            fitted = fit(self.recipe, self.data)
        except Exception as error:  # a model may raise anything
            raise InputError(f"{self.cell} could not be refitted: {in_words(error)}") from None
        card = describe(self.results, self.cell, self.data, fitted)
        self._complete(card, fitted)
        return model_class(role_of(self.recipe))(card, fitted.pipeline)

    def safeguards(self, model: Model) -> Safeguards:
        held, folds = self._held_out, self.results.folds(self.cell.protocol)
        return fit_safeguards(model.card, model.pipeline, held, self.data, folds, self.stakes)

    def measured(self, card: Card) -> Iterator[str]:
        """Its scores in the study, in sentences."""
        spread = "" if card.score_std is None else f" ± {card.score_std:.3f}"
        how = f"{card.protocol}, before the costs' rule" if card.rule else card.protocol
        yield f"Measured {card.metric.replace('_', ' ')}: {card.score:.3f}{spread} ({how})."
        if alarms := words.alarms(card.decisions, "rows"):
            yield alarms
        if card.rule:
            cost = f"{card.decisions['cost_per_1000']:,.1f} per 1,000 rows"
            yield f"Its predictions minimise the expected cost, measured as {cost}."
        yield from (each.sentence() for each in card.expected)

    def _training_rows(self) -> Dataset:
        return seen_by(self.recipe, self.whole, self.whole.X)

    def _complete(self, card: Card, fitted: Fitted) -> None:
        """Add how the model decides."""
        held, stakes = self._held_out, self.stakes
        votes = None if self.data.recordings is None else Votes(held, self.data, stakes)
        card.pooling = votes.pooling() if votes else Pooling(stakes.healthy, USUAL_SHARE)
        if stakes.costs and stakes.has_costs:
            card.rule = fit_rule(held.without_repeats(), stakes.costs)
            if votes:
                card.recording_rule = fit_rule(votes.verdicts(card.pooling), stakes.costs)

    @cached_property
    def _held_out(self) -> HeldOut:
        protocol = self.results.run.study.splits[self.cell.protocol].protocol
        return HeldOut.of(self.results.record(self.cell), len(self.whole.info.classes), protocol)


class ReferencedRefit(Refit):
    refusals: ClassVar = dict.fromkeys(
        [".onnx", ".pyz"],
        "It needs `predict --reference`. Choose another --classifier, or export a .model file.",
    )
    options: ClassVar = ["--reference", "HEALTHY"]

    def safeguards(self, model: Model) -> Safeguards:
        """With another reference, the same samples give other differences."""
        seen = remembered(model.card, self.whole.X)
        return super().safeguards(model).model_copy(update={"seen": seen})

    def _complete(self, card: Card, fitted: Fitted) -> None:
        super()._complete(card, fitted)
        card.referenced, card.amounts = True, amounts(self.whole.X)
        measured = self.whole.X.select_dtypes("number").quantile(QUANTILES)
        card.readings = measured.dropna(axis="columns").to_dict("list")


class DetectorRefit(Refit):
    refusals: ClassVar = {
        ".onnx": "It has a baseline for each machine. Export to a name that ends in .pyz or .model."
    }

    def safeguards(self, model: Model) -> Safeguards:
        return detector_safeguards(model.card, model.pipeline, self.data)

    def measured(self, card: Card) -> Iterator[str]:
        share, low, high = (card.decisions[f"false_alarm_share{e}"] for e in ("", "_low", "_high"))
        yield f"Measured false alarms: {share:.1%} ({low:.1%} to {high:.1%}, {card.protocol})."
        if (found := card.decisions["found_share"]) is not None:
            yield f"With its final thresholds, it finds {found:.1%} of the study's faulty samples."

    def _training_rows(self) -> Dataset:
        return self.whole.take(np.flatnonzero(is_healthy(self.whole)))

    def _complete(self, card: Card, fitted: Fitted) -> None:
        (row,) = rows_of(self.results, "leaderboard", self.cell)
        card.false_alarms = fitted.estimator.false_alarms
        card.decisions = {name: value for name, value in row.items() if "_share" in name}
        faulty = self.whole.take(np.flatnonzero(~is_healthy(self.whole)))
        if len(faulty.y):  # more healthy data may have moved the thresholds
            card.decisions["found_share"] = float(np.mean(fitted.predict(faulty) != self.data.y[0]))


_REFITS: dict[Role, type[Refit]] = {"referenced": ReferencedRefit, "detector": DetectorRefit}


def refit_of(results: StudyResults, cell: Cell) -> Refit:
    return _REFITS.get(role_of(results.run.study.cell_job(cell).recipe), Refit)(results, cell)


def in_words(error: Exception) -> str:
    return f"{type(error).__name__} {words.quoted(error, 200)}."
