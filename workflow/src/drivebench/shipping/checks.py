"""What a model's card says of sound input, and what files of formats 1 and 2 add to that."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from drivebench.decide.doubt import Checks
from drivebench.decide.ranges import Ranges
from drivebench.decide.sensors import SMALLEST_SHIFT, Sensor
from drivebench.models.needs import columns_read
from drivebench.shipping.card import Card

if TYPE_CHECKING:
    from sklearn.pipeline import Pipeline


def checks_from_card(card: Card, pipeline: Pipeline) -> Checks:
    numeric = [each for each in card.columns if each.used and each.low is not None]
    low, high = np.array([(each.low, each.high) for each in numeric], float).reshape(-1, 2).T
    checks = Checks(Ranges.between([each.name for each in numeric], low, high, bool(card.signal)))
    read = set(columns_read(card.needs, card.used))
    for each, ends in zip(numeric, zip(low, high, strict=True), strict=True):
        if each.name in read:
            checks.trials[each.name] = list(each.quantiles or np.linspace(*ends, 9))
    if categorical := [each for each in card.columns if each.kind == "categorical"]:
        encoder = pipeline["prepare"].named_transformers_["categorical"]
        for each, known in zip(categorical, encoder.categories_, strict=True):
            if each.used:
                checks.categories[each.name] = list(known[pd.notna(known)])
            if each.used and pd.notna(known).all():  # else training saw a gap as a category
                checks.trials[each.name] = list(known)
    lowest = {each.name: each.low for each in card.columns}
    for channel in card.used_channels:
        if quietest := lowest.get(f"{channel}_std"):
            checks.quietest[channel] = quietest
    return checks


def earlier_checks(card: Card, pipeline: Pipeline, sensors: dict[str, dict[str, Any]]) -> Checks:
    """`sensors` is what release 0.2.0 stored for each column, to warn of a broken sensor."""
    checks = checks_from_card(card, pipeline)
    ranges, columns = checks.ranges, {each.name: each for each in card.columns}
    if not card.signal:
        checks.sensors = {name: _sensor(**own) for name, own in sensors.items() if own["run"]}
    elif card.healthy and ranges.names:
        # The card has only the middle 95% of the healthy samples.
        middle = [(columns[name].healthy_low, columns[name].healthy_high) for name in ranges.names]
        low, high = np.array(middle, dtype=float).T
        widened = np.array([low - (high - low) / 2, high + (high - low) / 2])
        checks.healthy_ranges = ranges.narrowed(widened.clip(ranges.low, ranges.high))
    return checks


def _sensor(
    low: float, high: float, levels: list[float], wander: float, noise: float, run: int
) -> Sensor:
    """That release stored a range twice as wide, and narrower margins, as it only warned."""
    quarter, spread = (high - low) / 4, noise / 3
    wander = max(1.5 * wander, SMALLEST_SHIFT * spread)
    return Sensor(low + quarter, high - quarter, levels, spread, wander, round(1.5 * run))
