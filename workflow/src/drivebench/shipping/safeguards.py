"""Fitting all that an exported model knows about its own limits, on held-out answers."""

import math
import sys

import numpy as np
import pandas as pd
from sklearn.pipeline import Pipeline

from drivebench.core.stakes import Stakes
from drivebench.decide import novelty
from drivebench.decide.calibration import by_rule
from drivebench.decide.doubt import DOUBTED_SHARE, SMALLEST_LIMIT, Checks, levels_of
from drivebench.decide.held_out import HeldOut
from drivebench.decide.plausible import Sets, coverage
from drivebench.decide.ranges import Ranges
from drivebench.decide.sensors import Sensor
from drivebench.decide.votes import Votes
from drivebench.records.dataset import Dataset
from drivebench.records.folds import Fold
from drivebench.shipping.card import Card, Safeguards
from drivebench.shipping.checks import checks_from_card
from drivebench.shipping.seen import remembered

MOST_FOLDS = 10
"""What must be fitted again for each fold uses no more than this many."""
SOUND_SHARE, MARGIN = 0.95, 1.5
"""The limit is this many times the distance within which that share of held-out samples lay."""
MOST_LIMIT = 1
"""However much a few held-out groups differed, a tenfold gain must not pass."""
USUAL = 0.2
"""A gap or a flat channel in this share of the training samples is a usual state."""
STRETCHES = 20


def fit_safeguards(
    card: Card, pipeline: Pipeline, held: HeldOut, data: Dataset, folds: list[Fold], stakes: Stakes
) -> Safeguards:
    made = Safeguards(seen=remembered(card, data.X))
    if held.kind != "label":
        made.sets = _sets(held, stakes)
    if data.recordings is not None:
        voted = Votes(held, data, stakes).verdicts()
        made.recording_sets = _sets(voted, stakes) if made.sets else None
        made.recording_rows = int(voted.table["windows"].min()), int(voted.table["windows"].max())
    some = folds[:: math.ceil(len(folds) / MOST_FOLDS)]
    if card.used:
        made.detector = novelty.calibrated(data, card.used, some)
    once = held.without_repeats()
    predicted = np.full(len(data.y), -1)
    predicted[once.places(data)] = once.table["prediction"]
    if card.rule:
        predicted[once.places(data)] = card.rule.choose(card.rule.chances(once.values))
    made.checks = _checks(card, pipeline, data, predicted, some, stakes.healthy)
    return made


def detector_safeguards(card: Card, pipeline: Pipeline, data: Dataset) -> Safeguards:
    """Its score says how far out a sample lies, so no range puts it in doubt."""
    checks = checks_from_card(card, pipeline)
    checks.limit = sys.float_info.max
    _allow_the_usual(checks, card, data)
    return Safeguards(checks=checks, seen=remembered(card, data.X))


def _sets(held: HeldOut, stakes: Stakes) -> Sets:
    measured = coverage(by_rule(held, stakes)[0])
    return Sets.fit(held.without_repeats()).model_copy(update={"measured": measured})


def _checks(
    card: Card,
    pipeline: Pipeline,
    data: Dataset,
    predicted: np.ndarray,
    folds: list[Fold],
    healthy: int | None,
) -> Checks:
    """`predicted` is each sample's class when it was held out, or -1 if it never was."""
    checks = checks_from_card(card, pipeline)
    names = checks.ranges.names
    values, is_healthy = data.X[names].to_numpy(float), data.y == healthy

    def learnt_from(rows: np.ndarray) -> Checks:
        ranges = Ranges.of(names, values[rows], bool(card.signal))
        fine = rows[is_healthy[rows]]
        return Checks(ranges, ranges.narrowed(values[fine]) if len(fine) else None)

    distances = np.full(len(values), np.nan)
    for train, test in folds:
        known = test[np.isin(data.y[test], data.y[train])]  # a class that it lacks is truly new
        distances[known] = learnt_from(train).distances(values[known], predicted[known] == healthy)
    checks.limit = _limit(distances, data.recordings)
    checks.healthy_ranges = learnt_from(np.arange(len(values))).healthy_ranges
    _allow_the_usual(checks, card, data)
    if not card.signal:
        checks.sensors = _sensors(data, names, predicted)
    return checks


def _allow_the_usual(checks: Checks, card: Card, data: Dataset) -> None:
    gaps = data.X.isna().mean()
    checks.trials = {name: each for name, each in checks.trials.items() if gaps[name] < USUAL}
    if data.signals is not None:
        checks.quietest = _quietest(card, data.signals)


def _limit(distances: np.ndarray, recordings: np.ndarray | None) -> float:
    """A recording counts once, with the distance that would put it in doubt."""
    found = pd.Series(distances)
    if recordings is not None:
        found = found.groupby(recordings).quantile(1 - DOUBTED_SHARE, interpolation="higher")
    return float(np.fmax(SMALLEST_LIMIT, MARGIN * found.quantile(SOUND_SHARE)).clip(max=MOST_LIMIT))


def _quietest(card: Card, signals: np.ndarray) -> dict[str, float]:
    assert card.signal
    levels = dict(zip(card.signal.channels, levels_of(signals).T, strict=True))
    return {
        name: float(levels[name][levels[name] > 0].min())
        for name in card.used_channels
        if np.mean(levels[name] == 0) < USUAL
    }


def _sensors(data: Dataset, names: list[str], predicted: np.ndarray) -> dict[str, Sensor]:
    """Each recording or group stands for a new file. If they are few, their stretches do."""
    at, keys = np.flatnonzero(predicted >= 0), data.recordings
    keys = data.groups if keys is None else keys
    units = np.zeros(len(at), dtype=int) if keys is None else pd.factorize(keys[at])[0]
    order = np.lexsort((at, at if data.time is None else data.time[at], units))
    at, units = at[order], units[order]
    place = pd.Series(units).groupby(units).rank(method="first", pct=True).to_numpy()
    stretch = np.ceil(place * math.ceil(STRETCHES / (units.max() + 1))).astype(int)
    parts, classes = units * (STRETCHES + 1) + stretch, len(data.info.classes)
    fitted = {
        name: Sensor.fit(data.X[name].to_numpy()[at], predicted[at], parts, classes)
        for name in names
    }
    return {name: sensor for name, sensor in fitted.items() if sensor}
