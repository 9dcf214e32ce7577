"""An exported model on new labelled data: its answers, its promise, and how the data drifted."""

import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from drivebench.core.errors import InputError
from drivebench.core.words import quoted
from drivebench.models.needs import Role, role_of
from drivebench.scoring.measures import COST, RECORDING, Measure
from drivebench.shipping.card import Card
from drivebench.shipping.detector import DetectorModel
from drivebench.shipping.model import Model
from drivebench.shipping.samples import Data, Samples, recordings_of
from drivebench.shipping.seen import was_trained_on
from drivebench.sources.tables.labels import canonical, read_labels

SMALLEST_DRIFT, CHANCE = 0.5, 5
"""In standard deviations within a class, and in standard errors."""
FALSE_ALARMS = "false_alarm_share"
ENDS = ("", "_low", "_high")


class Promise(NamedTuple):
    metric: str
    sign: int
    """-1 if lower is better."""
    score: float | None = None
    low: float | None = None
    high: float | None = None


@dataclass
class Trial:
    """Of a classifier. The label, group and recording default to the `first` model's columns."""

    model: Model
    name: str
    samples: Samples
    first: Card

    def answered(
        self, label: str | None, group: str | None
    ) -> tuple[pd.DataFrame, dict[str, float]]:
        """A line for each labelled row or recording, and the features that have drifted.

        The lines have `truth`, `group`, `unit` and `prediction`, which is NaN where it is withheld.
        `judged` is false where the model had nothing to go by, as with a dead channel.
        """
        model, samples, first, sheet = self.model, self.samples, self.first, self.samples.sheet
        if samples.recordings is None and first.recording and sheet.named(first.recording):
            samples.recordings = recordings_of(first, sheet, first.recording)
        measured = samples.X if samples.measured is None else samples.measured
        if was_trained_on(model.card, model.safeguards, measured):
            raise InputError(
                f"{self.name} was trained on some of these samples, so their score would say "
                "nothing about new ones. Give data that it has not seen."
            )
        lines = pd.DataFrame({"truth": self._truth(label or first.label)})
        if group:
            group = sheet.find(group, "group")
        elif first.groups:
            group = sheet.named(first.groups[0])
        lines["group"] = sheet.text(group) if group else None
        truth = lines["truth"].iloc[samples.lines]
        if samples.recordings is not None and samples.listed is None:
            runs = lines.groupby(samples.recordings, sort=False)
            lines = runs.first().assign(truth=runs["truth"].agg(_truth_of, first.healthy))
        answers = model.answers(samples, None, False, False)
        lines["prediction"] = canonical(answers["prediction"]).array
        values = answers.filter(regex="^(score$|probability_)")
        lines["judged"] = (values.notna().any(axis="columns") | values.empty).array
        lines["unit"] = "row" if samples.recordings is None else "recording"
        return lines.dropna(subset="truth"), self._drifted(truth, len(lines))

    def promise(self, deciding: Measure, unit: str) -> Promise:
        """What `export` said to expect, for a row or a recording. It may have said nothing."""
        card, name, sign = self.model.card, deciding.name, deciding.sign
        wanted = RECORDING + name if unit == "recording" else name
        if expected := next((each for each in card.expected if each.metric == wanted), None):
            return Promise(name, sign, expected.score, expected.low, expected.high)
        if name == card.metric and not card.rule:
            return Promise(name, sign, card.score)
        if name == COST and card.rule and unit == "row":
            return Promise(name, sign, card.decisions.get(COST) or 0)
        return Promise(name, sign)

    def _truth(self, label: str) -> pd.Series:
        sheet, label = self.samples.sheet, label or "label"
        column = label if "," in label else sheet.find(label, "label")
        return canonical(read_labels(sheet, column, True))

    def _drifted(self, truth: pd.Series, count: int) -> dict[str, float]:
        classes = pd.Index(canonical(pd.Series(self.model.card.labels))).get_indexer(truth)
        drifted = dict[str, float]()
        for moved, size in self._shifts(classes):
            units = max(1, count * size / len(truth))  # a recording counts once
            limit = np.hypot(SMALLEST_DRIFT, CHANCE / units**0.5)
            for name, by in moved[moved.abs() > limit].items():
                drifted[str(name)] = max(by, drifted.get(str(name), 0), key=abs)
        return dict(sorted(drifted.items(), key=lambda item: -abs(item[1])))

    def _shifts(self, classes: np.ndarray) -> Iterator[tuple[pd.Series, int]]:
        """How far the columns moved, and in how many samples.

        Each value is held against its own class, so that more faults are no drift.
        """
        X, moved = self.samples.X, pd.Series(dtype=float)
        for column in self.model.card.columns:
            if column.used and column.spread:
                usual = np.array([*column.class_medians, None], dtype=float)[classes]
                moved[column.name] = (X[column.name] - usual).median() / column.spread
        yield moved, len(classes)


class DetectorTrial(Trial):
    model: DetectorModel

    def promise(self, deciding: Measure, unit: str) -> Promise:
        measured = self.model.card.decisions
        return Promise(FALSE_ALARMS, -1, *(measured[FALSE_ALARMS + end] for end in ENDS))

    def _truth(self, label: str) -> pd.Series:
        """A detector has one name for all faults."""
        healthy, alarm = canonical(pd.Series(self.model.labels))
        if not (label or self.samples.sheet.named("label")):
            warnings.warn("Without --label, all samples count as healthy.", stacklevel=2)
            return pd.Series(healthy, self.samples.sheet.values.index, dtype="str")
        truth = super()._truth(label)
        if not (truth == healthy).any():
            raise InputError(f"No sample has the healthy label of {self.name}, {quoted(healthy)}.")
        return truth.where((truth == healthy) | truth.isna(), alarm)

    def _shifts(self, classes: np.ndarray) -> Iterator[tuple[pd.Series, int]]:
        """Each machine's healthy samples are held against its own baseline."""
        model, rows = self.model, classes == self.model.decider.healthy
        X, names = model.values(self.samples)[rows], self.samples.given["groups"][rows]
        numeric = [each.name for each in model.card.columns if each.used and each.kind == "numeric"]
        for name, baseline in model.baselines.items():
            own = baseline.scale.deviations(X[names == name])
            yield pd.DataFrame(own, columns=model.owners())[numeric].median(), len(own)


_TRIALS: dict[Role, type[Trial]] = {"detector": DetectorTrial}


def trial_of(model: Model, name: str, data: Data, first: Card, options: dict[str, Any]) -> Trial:
    """`options` are those of `Model.predict` that say what the input is."""
    options = dict(options)
    about = {key: options.pop(key, None) for key in ("reference", "machine", "recording")}
    model, samples = model.open(data, options, **about)
    return _TRIALS.get(role_of(model.card), Trial)(model, name, samples, first)


def _truth_of(labels: pd.Series, healthy: str | None) -> str | None:
    """A recording's commonest fault, or else its commonest label."""
    commonest = labels.value_counts().index
    return next(iter([*commonest.drop(healthy, errors="ignore"), *commonest]), None)
