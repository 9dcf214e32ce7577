"""The result tables of decisions. They derive from stored answers, so a new cost trains nothing."""

from collections.abc import Iterator

import pandas as pd

from drivebench.core.recipe import Method
from drivebench.core.stakes import Stakes
from drivebench.decide.calibration import by_rule
from drivebench.decide.held_out import HeldOut
from drivebench.decide.plausible import coverage
from drivebench.decide.votes import Votes
from drivebench.records.dataset import Dataset
from drivebench.records.outcome import CellResult
from drivebench.scoring import costs
from drivebench.scoring.measures import COST, MEASURES, RECORDING, Measure, confusion


class Decisions:
    """What one cell decides on rows and on recordings, without the cost rule and with it."""

    def __init__(self, result: CellResult, protocol: Method, data: Dataset, stakes: Stakes) -> None:
        self._stakes, self._labels, self._protocol = stakes, pd.Index(data.info.classes), protocol
        self._rows = HeldOut.of(result, len(self._labels), protocol)
        self._ruled_rows, self._chances = by_rule(self._rows, stakes)
        self._votes = None if data.recordings is None else Votes(self._rows, data, stakes)
        if self._votes:
            self._verdicts = self._votes.verdicts()
            self._ruled_verdicts, _ = by_rule(self._verdicts, stakes)

    def measured(self, metric: str) -> Iterator[tuple[Measure, pd.DataFrame]]:
        """Each further measure, with the predictions that it judges."""
        matrix = self._stakes.costs if self._stakes.has_costs else None
        if matrix:
            yield costs.cost_measure(matrix), self._ruled_rows.table
        if self._votes:
            yield MEASURES[metric]._replace(name=RECORDING + metric), self._verdicts.table
        if self._votes and matrix:
            yield costs.cost_measure(matrix, RECORDING + COST), self._ruled_verdicts.table

    def tables(self, metric: str, deciding: bool) -> Iterator[tuple[str, pd.DataFrame]]:
        """Curves and plausible sets are only for the deciding protocol."""
        stakes = self._stakes
        if stakes.costs:
            yield "decisions", self._outcome(self._ruled_rows)
        if stakes.has_costs:
            yield "decisions_without_rule", self._outcome(self._rows)
        if deciding and stakes.healthy is not None:
            yield "trade_off", costs.trade_off(self._rows.truth, self._chances, stakes.healthy)
        # Among shuffled rows, sets hold the truth as often as asked whatever the model is worth.
        tests_sets = deciding and self._protocol.base not in ("shuffled", "holdout")
        if tests_sets and (measured := coverage(self._ruled_rows)):
            yield "plausible", pd.DataFrame([each.model_dump() for each in measured])
        if not self._votes:
            return
        lines = self._ruled_verdicts.table
        named = lines.assign(**{key: self._labels[lines[key]] for key in ("truth", "prediction")})
        yield "recordings", named[["recording", "truth", "prediction", "windows"]]
        if stakes.costs:
            yield "recording_decisions", self._outcome(self._ruled_verdicts)
        if deciding:
            score, classes = MEASURES[metric].score, len(self._labels)
            curve = self._votes.growth(
                score=lambda y, said: float(score(confusion(y, said, classes)))
            )
            yield "recording_curve", curve

    def _outcome(self, held: HeldOut) -> pd.DataFrame:
        prediction = held.table["prediction"].to_numpy()
        return pd.DataFrame([costs.outcome(held.truth, prediction, self._stakes)])
