"""An exported model, ready to predict. Importing this does not load scikit-learn."""

from __future__ import annotations

import warnings
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from drivebench.core.errors import InputError
from drivebench.core.imports import import_path
from drivebench.core.words import counted
from drivebench.decide.doubt import Checks, Doubts
from drivebench.decide.gaps import Columns
from drivebench.decide.rule import Kind
from drivebench.models.needs import ROWS, Role, lacking, role_of
from drivebench.shipping import archive, output
from drivebench.shipping.card import Card, Safeguards
from drivebench.shipping.checks import checks_from_card
from drivebench.shipping.samples import Data, File, Samples, read_samples, with_keys
from drivebench.shipping.verdicts import Choice, Decider

if TYPE_CHECKING:
    from sklearn.pipeline import Pipeline

    from drivebench.models.contract import Given

_CLASSES: dict[Role, str] = {
    "classifier": "model.Model",
    "referenced": "referenced.ReferencedModel",
    "detector": "detector.DetectorModel",
}


class Model:
    """A whole pipeline with its decision rule, from the table's columns to its labels.

    This class serves a plain classifier. A model with another role overrides what differs.
    """

    answers_with = "labels"
    """Only models that answer alike can be compared."""
    takes_reference = False
    _decider: type[Decider] = Decider

    def __init__(
        self,
        card: Card,
        pipeline: Pipeline,
        safeguards: Safeguards | None = None,
        trust: Collection[str] = (),
    ) -> None:
        self.card, self.pipeline, self.safeguards = card, pipeline, safeguards or Safeguards()
        self._trust = trust
        checks = self.safeguards.checks or checks_from_card(card, pipeline)
        probable = hasattr(pipeline[-1], "predict_proba")
        self.decider = self._deciding(pipeline.classes_.tolist(), probable, checks)

    def __repr__(self) -> str:
        card = self.card
        return (
            f"<Model of {card.dataset!r}: {card.scaler}/{card.selector}/{card.classifier}, "
            f"{card.metric} {card.score:.3f} under {card.protocol}>"
        )

    @property
    def info(self) -> dict[str, Any]:
        """The score, protocol, versions and so on. The keys are listed in docs/shipping.md."""
        return self.card.model_dump()

    @property
    def columns(self) -> list[str]:
        """The columns that a table must have."""
        return self.card.used

    @property
    def labels(self) -> list[str]:
        """The labels that it can predict, as the training table spelled them."""
        return [self.card.labels[position] for position in self.decider.known]

    @property
    def machine_column(self) -> str | None:
        """The column that says whose baseline scores a sample, if the model has several."""
        return None

    @property
    def takes_only_columns(self) -> bool:
        """Whether all that it can use of its input is in `columns`."""
        return not (self.card.signal or self.card.keys)

    def predict(
        self,
        table: Data,
        *,
        plausible: float | None = None,
        novelty: bool = False,
        recording: str | None = None,
        keep: str | Sequence[str] = (),
        windows: bool = False,
        reference: Data | None = None,
        machine: str | None = None,
        **reading: Any,
    ) -> pd.DataFrame:
        """`prediction` for each row, `probability_<label>` if there are any, and `doubt`.

        `table` is a file or a DataFrame. A model of recordings also takes raw files, or an array
        of samples or of samples × channels. Those, and `recording`, give one row for each
        recording, unless `windows`. `plausible`, `novelty` and `keep` add columns. `reading` says
        how the input is read (`sheet`, `decimal`, `rate`, `rpm`, `orders`, ...). A detector
        gives `score` too. `reference` is healthy data of the machines, and `machine` names one.
        """
        keep = [keep] if isinstance(keep, str) else keep
        model, samples = self.open(table, reading, reference, machine, keep, recording)
        return model.answers(samples, plausible, novelty, windows)

    def answers(
        self, samples: Samples, plausible: float | None, novelty: bool, windows: bool
    ) -> pd.DataFrame:
        """As `predict`, for what `open` gave."""
        guards = self.safeguards
        output.check_wishes(guards, plausible, novelty)
        if windows and samples.recordings is None:
            raise InputError("--windows needs raw recordings, or a table with --recording.")
        choice, doubts = self.judge(samples)
        files = None if samples.recordings is None or windows else samples.files()
        more = self._novelty(samples, doubts, files) if novelty else {}
        members = partial(self._members, plausible, files is not None) if plausible else None
        answers = self.decider.answers(choice, doubts, files, members, more)
        if files is None:
            frame = output.by_sample(samples, answers)
        else:
            frame = output.by_recording(samples, answers)
            if guards.recording_rows and (self.card.recording_rule or plausible):
                _warn(output.other_lengths(frame, guards.recording_rows))
        _warn(output.doubts_in(frame))
        return frame

    def explain(
        self,
        table: Data,
        row: int | None = None,
        *,
        reference: Data | None = None,
        machine: str | None = None,
        **reading: Any,
    ) -> pd.DataFrame:
        """Each column's `contribution` to each row's prediction. `row` counts from 1."""
        if absent := lacking(self.card.needs, ROWS):
            raise InputError(f"{self.card.classifier} takes {absent}, and has no columns.")
        model, samples = self.open(table, reading, reference, machine)
        if row is not None and row not in range(1, len(samples.X) + 1):
            rows = counted(len(samples.X), "data row")
            raise InputError(f"There is no row {row}. The table has {rows}, counted from 1.")
        lines = model._contributions(samples, range(len(samples.X)) if row is None else [row - 1])
        _warn(output.doubts_in(lines.drop_duplicates("row")))
        return lines

    def remarks(self) -> Iterator[str]:
        """What the reader of an explanation must know."""
        if self.card.rule:
            yield (
                "The prediction is the label of least expected cost. It need not be the likeliest."
            )
        if self.card.healthy is None:
            yield "For healthy ranges, run the study with --healthy LABEL and export again."

    def history(self, samples: Samples, answers: pd.DataFrame, time: str | None) -> pd.DataFrame:
        """The scores in the order of time, for `predict --report`."""
        raise InputError("--report draws a detector's scores, and this model is a classifier.")

    def features(self, table: Data, **reading: Any) -> pd.DataFrame:
        """The table as the pipeline takes it."""
        return self.read(table, reading).X

    def read(
        self,
        table: Data,
        reading: dict[str, Any],
        keep: Sequence[str] = (),
        recording: str | None = None,
    ) -> Samples:
        """All input passes here on its way to the pipeline."""
        samples = read_samples(self.card, table, self._trust, reading, keep, recording)
        _warn(samples.notices)
        return samples

    def open(
        self,
        table: Data,
        reading: dict[str, Any],
        reference: Data | None = None,
        machine: str | None = None,
        keep: Sequence[str] = (),
        recording: str | None = None,
    ) -> tuple[Model, Samples]:
        """The model and the samples, each with what the machines' healthy reference changes."""
        if reference is not None or machine:
            raise InputError(
                "--reference and --machine are for a detector, or a model with a healthy reference."
            )
        return self, with_keys(self.card, self.read(table, reading, keep, recording))

    def judge(self, samples: Samples) -> tuple[Choice, Doubts]:
        """Each sample's answer, and the reason to doubt it."""
        X = samples.X
        columns = {
            each.name: X[each.name].to_numpy(na_value=np.nan if each.kind == "numeric" else None)
            for each in self.card.columns
            if each.used
        }
        score = partial(self._score, X, samples.given)
        return self.decider.judge(columns, score, samples.levels, samples.files())

    def decide(self, X: Any) -> tuple[np.ndarray, np.ndarray | None]:
        """Positions in the card's labels, and every label's probability if there are any."""
        choice = self.decider.choose(*self._score(X, {}, np.arange(len(X)), {}))
        probable = self.card.rule or self.decider.has_probabilities
        return choice.chosen, choice.chances if probable else None

    def _deciding(self, known: list[int], has_probabilities: bool, checks: Checks) -> Decider:
        card = self.card
        return self._decider(
            labels=card.labels,
            known=known,
            has_probabilities=has_probabilities,
            healthy=None if card.healthy is None else card.labels.index(card.healthy),
            checks=checks,
            pooling=card.pooling,
            rule=card.rule,
            recording_rule=card.recording_rule,
        )

    def _contributions(self, samples: Samples, places: Sequence[int]) -> pd.DataFrame:
        from drivebench.shipping.explain import shapley_values

        score, judged = partial(self._score, samples.X, samples.given), self.judge(samples)
        return shapley_values(
            self.card, self.pipeline, self.decider, samples, judged, score, places
        )

    def _score(
        self, X: pd.DataFrame, given: Given, rows: np.ndarray, changes: Columns
    ) -> tuple[np.ndarray, Kind, np.ndarray | None]:
        classes = len(self.card.labels)
        if not len(rows):
            return np.empty(0, dtype=int), "probability", np.empty((0, classes))
        from drivebench.training.answers import answer

        if not np.array_equal(rows, np.arange(len(X))):
            X = X.iloc[rows]
            given = {k: v[rows] if isinstance(v, np.ndarray) else v for k, v in given.items()}
        if changes:
            X = pd.DataFrame({name: changes.get(name, X[name].array) for name in X}).astype(
                X.dtypes
            )
        return answer(self.pipeline, X, classes, given)[:3]

    def _novelty(
        self, samples: Samples, doubts: Doubts, files: list[np.ndarray] | None
    ) -> dict[str, np.ndarray]:
        """A recording has the median novelty of its windows, and is unfamiliar if most are."""
        assert self.safeguards.detector
        if samples.lacks_speed:
            raise InputError("--novelty uses features that need the shaft's speed. Give --rpm.")
        novelty = self.safeguards.detector.score(samples.X)
        unfamiliar = (novelty > 1) | doubts.on_gaps
        if files is not None:
            novelty = np.array([np.median(novelty[rows]) for rows in files])
            unfamiliar = np.array([unfamiliar[rows].mean() > 0.5 for rows in files], dtype=bool)
        return {"novelty": novelty, "unfamiliar": unfamiliar}

    def _members(self, level: float, pooled: bool, choice: Choice) -> np.ndarray:
        sets, unit = self.safeguards.sets, "row"
        if pooled and self.safeguards.recording_sets:
            sets, unit = self.safeguards.recording_sets, "recording"
        elif pooled:
            said = (
                "The study had no recordings, so the plausible sets are calibrated on single rows."
            )
            _warn([f"{said} To calibrate them on verdicts, run it with --recording."])
        assert sets
        _warn(output.weak_sets(sets, level, unit))
        return sets.members(choice.shares, choice.chosen, level)


def model_class(role: Role) -> type[Model]:
    """The others are imported on demand, as they need scikit-learn."""
    kind: type[Model] = import_path(f"drivebench.shipping.{_CLASSES[role]}")
    return kind


def _warn(sentences: Iterable[str]) -> None:
    for sentence in sentences:
        warnings.warn(sentence, stacklevel=3)


def load_model(path: File, trust: Collection[str] = ()) -> Model:
    """Open a file from `drivebench export`. No code in the file is ever run.

    `trust` lists the import paths of your own classes and functions, if the model has any.
    """
    trust = [trust] if isinstance(trust, str) else trust
    card, pipeline, safeguards = archive.read(Path(path), trust)
    return model_class(role_of(card))(card, pipeline, safeguards, trust)
