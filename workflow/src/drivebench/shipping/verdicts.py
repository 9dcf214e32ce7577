"""All that follows a model's class values: the rule, the doubt, pooling and withholding.

This module needs only NumPy and SciPy, as an exported program carries it.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from drivebench.decide.doubt import Checks, Doubts
from drivebench.decide.gaps import Columns
from drivebench.decide.pooling import Pooling
from drivebench.decide.rule import Kind, Rule, as_shares, one_hot

Score = Callable[[np.ndarray, Columns], tuple[np.ndarray, Kind, np.ndarray | None]]
"""Runs the model on the rows at these positions, with some of their columns replaced.

It gives their classes, and the kind and the values of what it has for each class, if anything.
"""


class Choice(NamedTuple):
    chosen: np.ndarray
    chances: np.ndarray
    """As they are shown: calibrated if there is a rule."""
    shares: np.ndarray
    """As the model gave them, which is what votes and sets are made from."""


@dataclass
class Decider:
    labels: list[str]
    known: list[int]
    """The positions of the labels that the model was trained on."""
    has_probabilities: bool
    healthy: int | None
    checks: Checks
    pooling: Pooling
    rule: Rule | None = None
    recording_rule: Rule | None = None

    def choose(self, prediction: np.ndarray, kind: Kind, values: np.ndarray | None) -> Choice:
        if values is None:
            shares = one_hot(prediction, len(self.labels))
        else:
            shares = as_shares(kind, values)
        if not self.rule:
            return Choice(prediction, shares, shares)
        chances = self.rule.chances(self.rule.values(prediction, values))
        return Choice(self.rule.choose(chances), chances, shares)

    def judge(
        self, columns: Columns, score: Score, levels: Columns, files: list[np.ndarray]
    ) -> tuple[Choice, Doubts]:
        """Each sample's answer and doubt. `files` are the positions of each recording's samples,
        or one array of them all. `levels` is each window's standard deviation, by channel."""

        def decide(rows: np.ndarray, changes: Columns) -> np.ndarray:
            return self.choose(*score(rows, changes)).chosen

        choice = self.choose(*score(np.arange(sum(map(len, files))), {}))
        doubts = self.checks.doubts(columns, choice.chosen, self.healthy, decide, levels, files)
        return choice, doubts

    def pool(
        self, choice: Choice, doubts: Doubts, files: list[np.ndarray]
    ) -> tuple[Choice, Doubts]:
        """One verdict for each recording."""
        if not files:
            return choice, doubts
        voters = doubts.voters(files)
        rows, owners = np.concatenate(voters), np.arange(len(files)).repeat(list(map(len, voters)))
        shares = self.pooling.pool(choice.shares[rows], owners)
        if self.recording_rule:
            chances = self.recording_rule.chances(shares)
        else:
            chances = self.pooling.pool(choice.chances[rows], owners)
        rule = self.recording_rule or self.rule
        chosen = rule.choose(chances) if rule else chances.argmax(axis=1)
        return Choice(chosen, chances, shares), doubts.pooled(files)

    def answers(
        self,
        choice: Choice,
        doubts: Doubts,
        files: list[np.ndarray] | None,
        plausible: Callable[[Choice], np.ndarray] | None = None,
        more: Columns | None = None,
    ) -> dict[str, np.ndarray]:
        """The columns that `predict` prints: for each of the `files`, or else for each sample."""
        more = dict(more or {})
        if files is not None:
            choice, doubts = self.pool(choice, doubts, files)
            more["windows"] = np.array([len(rows) for rows in files], dtype=int)
        members = plausible(choice) if plausible else None
        return self.table(choice, doubts, members) | more | {"doubt": doubts.reasons}

    def withheld(self, choice: Choice, doubts: Doubts) -> np.ndarray:
        """A healthy answer in doubt is withheld, while an alarm in doubt stands."""
        return doubts.void | ((doubts.reasons != "") & (choice.chosen == self.healthy))

    def table(
        self, choice: Choice, doubts: Doubts, members: np.ndarray | None = None
    ) -> dict[str, np.ndarray]:
        """The columns of the answers, apart from the last one, `doubt`. Empty text is None.

        `members` says of each label whether it is plausible.
        """
        labels, withheld = np.array(self.labels, dtype=object), self.withheld(choice, doubts)
        table = {"prediction": labels[choice.chosen]}
        if self.has_probabilities:
            chances = np.where(doubts.void[:, None], np.nan, choice.chances)
            table |= {f"probability_{labels[each]}": chances[:, each] for each in self.known}
        if members is not None:
            table["plausible"] = self._plausible(choice.chances, members)
            table["plausible"][withheld] = None
        table["prediction"][withheld] = None
        return table

    def _plausible(self, chances: np.ndarray, members: np.ndarray) -> np.ndarray:
        """Labels joined by `|`, likeliest first. In a label, `|` and `\\` follow a backslash."""
        escaped = [label.replace("\\", "\\\\").replace("|", "\\|") for label in self.labels]
        members = members & np.isin(range(len(escaped)), self.known)
        sets = [
            "|".join(escaped[place] for place in order[among[order]])
            for order, among in zip(np.argsort(-chances, kind="stable"), members, strict=True)
        ]
        return np.array(sets, dtype=object)
