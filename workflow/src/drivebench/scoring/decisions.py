"""Misses, false alarms and costs. They derive from stored answers, so a new cost trains nothing."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from drivebench.core.recipe import Method
from drivebench.core.stakes import Stakes
from drivebench.decide.calibration import by_rule
from drivebench.decide.held_out import HeldOut
from drivebench.decide.plausible import coverage
from drivebench.decide.votes import Votes
from drivebench.records.dataset import Dataset
from drivebench.records.outcome import CellResult
from drivebench.scoring.measures import COST, MEASURES, RECORDING, Measure, confusion, share

CURVE_POINTS = 120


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
            yield cost_measure(matrix), self._ruled_rows.table
        if self._votes:
            yield MEASURES[metric]._replace(name=RECORDING + metric), self._verdicts.table
        if self._votes and matrix:
            yield cost_measure(matrix, RECORDING + COST), self._ruled_verdicts.table

    def tables(self, metric: str, deciding: bool) -> Iterator[tuple[str, pd.DataFrame]]:
        """Curves and plausible sets are only for the deciding protocol."""
        stakes = self._stakes
        if stakes.costs:
            yield "decisions", self._outcome(self._ruled_rows)
        if stakes.has_costs:
            yield "decisions_without_rule", self._outcome(self._rows)
        if deciding and stakes.healthy is not None:
            yield "trade_off", trade_off(self._rows.truth, self._chances, stakes.healthy)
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
        return pd.DataFrame([outcome(held.truth, prediction, self._stakes)])


def cost_measure(costs: list[list[float]], name: str = COST) -> Measure:
    matrix = np.array(costs)

    def per_1000(counts: np.ndarray) -> np.ndarray:
        return 1000 * share(np.einsum("...ij,ij->...", counts, matrix), counts.sum(axis=(-2, -1)))

    cheapest_mistake = matrix[matrix > 0].min()
    return Measure(name, per_1000, 0, 1000 * matrix.max(), sign=-1, unit=1000 * cheapest_mistake)


def outcome(truth: np.ndarray, prediction: np.ndarray, stakes: Stakes) -> dict[str, float]:
    """Rates per 1,000 count all samples. The shares are of the faulty and of the healthy ones."""
    assert stakes.costs
    counts = confusion(truth, prediction, len(stakes.costs))
    missed = alarms = alarm_share = np.nan
    if (healthy := stakes.healthy) is not None:
        faults, alarms = (
            np.delete(counts, healthy, axis=0),
            np.delete(counts[healthy], healthy).sum(),
        )
        missed = faults[:, healthy].sum() / faults.sum() if faults.any() else np.nan
        alarm_share = alarms / counts[healthy].sum() if counts[healthy].any() else np.nan
    return {
        "missed_share": missed,
        "false_alarms_per_1000": 1000 * alarms / counts.sum(),
        COST: float(cost_measure(stakes.costs).score(counts)),
        "false_alarm_share": alarm_share,
    }


def trade_off(truth: np.ndarray, chances: np.ndarray, healthy: int) -> pd.DataFrame:
    """What each threshold on the chance of being healthy gives, from never to always alarming."""
    order = np.argsort(chances[:, healthy], kind="stable")
    fine = truth[order] == healthy
    ends = np.r_[0, np.flatnonzero(np.diff(chances[order, healthy])) + 1, len(order)]
    alarms, caught = (np.r_[0, np.cumsum(kind)][ends] for kind in (fine, ~fine))
    missed = 1 - caught / max(1, caught[-1])
    # Evenly along the curve, so that its steep start keeps its shape.
    way = np.log1p(alarms) / max(1, np.log1p(alarms[-1])) + 1 - missed
    kept = np.unique(np.searchsorted(way, np.linspace(0, way[-1], CURVE_POINTS)))
    return pd.DataFrame(
        {
            "missed_share": missed[kept],
            "false_alarms_per_1000": 1000 * alarms[kept] / len(truth),
            "false_alarm_share": alarms[kept] / max(1, alarms[-1]),
        }
    )
