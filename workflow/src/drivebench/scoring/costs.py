"""Missed faults, false alarms and their cost."""

import numpy as np
import pandas as pd

from drivebench.core.stakes import Stakes
from drivebench.scoring.measures import COST, Measure, confusion, share

CURVE_POINTS = 120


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
