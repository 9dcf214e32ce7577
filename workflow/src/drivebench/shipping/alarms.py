"""What follows a detector's scores. It needs only NumPy and SciPy, as `verdicts` does."""

from dataclasses import replace

import numpy as np

from drivebench.decide.alarms import recording_score
from drivebench.decide.doubt import Doubts
from drivebench.decide.gaps import Columns
from drivebench.decide.rule import Kind
from drivebench.shipping.verdicts import Choice, Decider, Score

NO_BASELINE = "this machine has no baseline; give its healthy data with --reference"


class AlarmDecider(Decider):
    """`known` are the healthy label and the alarm. A choice holds scores in place of chances."""

    def choose(self, prediction: np.ndarray, kind: Kind, values: np.ndarray | None) -> Choice:
        assert values is not None
        scores = values[:, self.known[1]]
        return Choice(prediction, scores, scores)

    def judge(
        self, columns: Columns, score: Score, levels: Columns, files: list[np.ndarray]
    ) -> tuple[Choice, Doubts]:
        choice, doubts = super().judge(columns, score, levels, files)
        unknown = np.isnan(choice.chances)
        doubts.reasons[unknown] = NO_BASELINE
        return choice, replace(doubts, void=doubts.void | unknown)

    def pool(
        self, choice: Choice, doubts: Doubts, files: list[np.ndarray]
    ) -> tuple[Choice, Doubts]:
        scores = np.array([recording_score(choice.chances[rows]) for rows in doubts.voters(files)])
        return Choice(np.where(scores <= 1, *self.known), scores, scores), doubts.pooled(files)

    def table(
        self, choice: Choice, doubts: Doubts, members: np.ndarray | None = None
    ) -> dict[str, np.ndarray]:
        scores = np.where(doubts.void, np.nan, choice.chances)
        return super().table(choice, doubts) | {"score": scores}
