"""Estimators as a user would write them: some watch what they are given, and some misbehave."""

import json
import os
import signal
import time
from pathlib import Path

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin, TransformerMixin
from threadpoolctl import threadpool_info

from drivebench.models.classifiers import CLASSIFIERS

ON_FEATURES = [name for name, entry in CLASSIFIERS.items() if ".series." not in entry.path]
ON_FEATURES.remove("defect_rule")
"""The built-in classifiers that any table will do for."""


class Spy(TransformerMixin, BaseEstimator):
    """Notes the first column of the rows that it is fitted on."""

    def __init__(self, log="spy.jsonl"):
        self.log = log

    def fit(self, X, y=None):
        threads = max(pool["num_threads"] for pool in threadpool_info())
        with Path(self.log).open("a") as log:
            print(json.dumps({"seen": np.asarray(X)[:, 0].tolist(), "threads": threads}), file=log)
        self.fitted_ = True
        return self

    def transform(self, X):
        return X


class Moody(ClassifierMixin, BaseEstimator):
    """Misbehaves for as long as the file `trouble` exists."""

    def __init__(self, mood="raise", trouble="trouble"):
        self.mood = mood
        self.trouble = trouble

    def fit(self, X, y):
        self.classes_ = np.unique(y)
        while Path(self.trouble).exists():
            Path(f"{self.trouble}.met").touch()
            if self.mood == "raise":
                raise ValueError("the <b>matrix</b> is singular")
            if self.mood == "die":
                os.kill(os.getpid(), signal.SIGKILL)
            time.sleep(0.1)
        return self

    def predict(self, X):
        return np.full(len(X), self.classes_[0])


class Pitch(ClassifierMixin, BaseEstimator):
    """Tells raw windows apart by their strongest frequency. It declares only the tag."""

    def __sklearn_tags__(self):
        tags = super().__sklearn_tags__()
        tags.input_tags.three_d_array = True
        return tags

    def fit(self, X, y):
        self.classes_ = np.unique(y)
        self.pitches_ = np.array([np.median(self._pitch(X[y == each])) for each in self.classes_])
        return self

    def predict(self, X):
        return self.classes_[np.abs(self._pitch(X)[:, None] - self.pitches_).argmin(axis=1)]

    def _pitch(self, X):
        return np.abs(np.fft.rfft(X[:, 0])).argmax(axis=1)


def spied(log):
    return [json.loads(line) for line in Path(log).read_text().splitlines()]


class ByKeys(ClassifierMixin, BaseEstimator):
    """Answers from the machine and the time alone."""

    def fit(self, X, y):
        self.classes_ = np.unique(y)
        return self

    def predict(self, X, groups=None, time=None):
        return ((groups == "b") ^ (time % 2 == 1)).astype(int)
