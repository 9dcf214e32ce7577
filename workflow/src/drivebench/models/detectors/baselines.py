"""A baseline for each machine, with a threshold from samples that it did not learn from."""

from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, clone

from drivebench.core.names import ONLY_MACHINE
from drivebench.models.detectors.distances import DistanceDetector
from drivebench.models.detectors.splits import Machine, Splits, machines
from drivebench.models.detectors.strangeness import (
    Baseline,
    Scale,
    samples_needed,
    score_by_machine,
    threshold,
)

FEWEST_SAMPLES = 10
"""A machine with fewer healthy samples gets no baseline."""
FOLDS, EARLIER_SHARES = 5, (0.5, 0.75)


def fit_baseline(detector: Any, X: np.ndarray) -> Baseline:
    scale, detector = Scale.fit(X), clone(detector)
    if "novelty" in detector.get_params():  # or LocalOutlierFactor scores no new sample
        detector.set_params(novelty=True)
    detector.fit(scale(X))
    if isinstance(detector, DistanceDetector):
        return Baseline(scale, detector.distance_)
    scores = -detector.score_samples(scale(X))
    return Baseline(scale, detector, usual=(float(scores.mean()), float(scores.std()) or 1))


def held_out_scores(detector: Any, X: np.ndarray, splits: Splits) -> np.ndarray:
    """A column that moves only in the held-out samples is left out of their scores.

    It has no spread to be measured by, and would raise the threshold for all other columns.
    """
    scores = []
    for train, test in splits:
        if len(test):
            moves = np.fmax.reduce(X[train]) > np.fmin.reduce(X[train])
            scores.append(fit_baseline(detector, X[train]).score(np.where(moves, X[test], np.nan)))
    return np.concatenate(scores)


class Baselines(BaseEstimator):
    """Fits `estimator` to each machine's samples, which must all be healthy.

    With `later`, thresholds come from later samples than those learnt from, and otherwise from
    random ones.
    """

    def __init__(
        self, estimator: Any, false_alarms: float = 0.01, later: bool = False, random_state: int = 0
    ) -> None:
        self.estimator = estimator
        self.false_alarms = false_alarms
        self.later = later
        self.random_state = random_state

    def fit(
        self,
        X: np.ndarray,
        y: Any = None,
        groups: np.ndarray | None = None,
        recordings: np.ndarray | None = None,
        time: np.ndarray | None = None,
    ) -> Self:
        self.baselines_: dict[str, Baseline] = {}
        self.margin_: float | None = None
        self.add(X, list(machines(np.arange(len(X)), groups, recordings, time)))
        return self

    def add(self, X: np.ndarray, new: list[Machine]) -> list[str]:
        """Give these machines their baselines, and name those that have too few samples.

        Their thresholds are their own median scores times `margin_`, which all machines set.
        """
        X, short = np.asarray(X, dtype=float), []
        splits = [self._splits(machine) for machine in new]
        scores = [held_out_scores(self.estimator, X, each) for each in splits]
        medians = [threshold(each, 0.5) for each in scores]
        if self.margin_ is None:
            ratios = [each / median for each, median in zip(scores, medians, strict=True)]
            self.margin_ = threshold(np.concatenate(ratios), self.false_alarms)
        for machine, own, median in zip(new, scores, medians, strict=True):
            baseline = self.baselines_[machine.name] = fit_baseline(self.estimator, X[machine.rows])
            if len(machine.rows) >= healthy_needed(self.false_alarms, self.later):
                baseline.threshold = threshold(own, self.false_alarms)
            else:
                baseline.threshold = median * self.margin_
                short.append(machine.name)
        return short

    def decision_function(self, X: np.ndarray, groups: np.ndarray | None = None) -> np.ndarray:
        """Above 1 for an alarm, and NaN for a machine that has no baseline."""
        names = ONLY_MACHINE if groups is None else groups
        return score_by_machine(self.baselines_, np.asarray(X, dtype=float), names)

    def predict(self, X: np.ndarray, groups: np.ndarray | None = None) -> np.ndarray:
        return self.predict_with_values(X, groups)[0]

    def predict_with_values(
        self, X: np.ndarray, groups: np.ndarray | None = None
    ) -> tuple[np.ndarray, np.ndarray]:
        """1 for an alarm, and the scores. A machine with no baseline is never called healthy."""
        scores = self.decision_function(X, groups)
        return np.where(scores <= 1, 0, 1), scores

    def _splits(self, machine: Machine) -> Splits:
        if self.later:
            return machine.later(EARLIER_SHARES)
        return machine.at_random(FOLDS, self.random_state)


def healthy_needed(false_alarms: float, later: bool) -> int:
    """The healthy samples that a threshold needs. In time, only the later half is held out."""
    return max(FEWEST_SAMPLES, samples_needed(false_alarms) * (2 if later else 1))
