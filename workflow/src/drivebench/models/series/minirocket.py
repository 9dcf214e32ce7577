"""MiniRocket, after Dempster, Schmidt and Webb (2021), doi:10.1145/3447548.3467231."""

from dataclasses import dataclass
from itertools import combinations
from numbers import Integral
from typing import Annotated, Any, Self

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils import check_random_state
from sklearn.utils._param_validation import Interval

from drivebench.models.fast.support import kernels_available
from drivebench.models.series.base import SeriesClassifier
from drivebench.models.tabular.base import Count, Positive

TAPS = 9
PEAKS = np.array(list(combinations(range(TAPS), 3)))
"""Each of the 84 kernels weighs these three taps with 2, and the other six with -1."""
KERNELS = len(PEAKS)
GOLDEN = (1 + 5**0.5) / 2


@dataclass(eq=False, repr=False)
class MiniRocket(SeriesClassifier):
    """Fixed kernels at many dilations, the share of each output above a bias, and a linear model.

    The paper's linear model is ridge regression, or logistic regression on large sets. Here it is
    always logistic regression, because decisions need probabilities.
    """

    n_features: Annotated[int, Interval(Integral, KERNELS, None, closed="left")] = 10_000
    max_dilations: Count = 32
    C: Positive = 1.0
    max_iter: Count = 300
    random_state: Any = None

    def fit(self, X: Any, y: Any) -> Self:
        X, codes = self._training_rows(X, y)
        if self.n_samples_ < TAPS:
            raise ValueError(f"MiniRocket needs windows of at least {TAPS} samples.")
        random = check_random_state(self.random_state)
        self.dilations_, self.counts_ = self._dilations()
        self.channels_ = self._draw_channels(random)
        self.biases_ = self._draw_biases(X, random)
        linear = LogisticRegression(C=self.C, max_iter=self.max_iter)
        self.head_ = make_pipeline(StandardScaler(copy=False), linear).fit(self._shares(X), codes)
        return self

    def transform(self, X: Any) -> np.ndarray:
        """The features, by dilation, then kernel, then bias."""
        return self._shares(self._new_rows(X))

    def predict_proba(self, X: Any) -> np.ndarray:
        shares = self.transform(X)
        return self.head_.predict_proba(shares.astype(float))

    def _dilations(self) -> tuple[np.ndarray, np.ndarray]:
        """Exponentially spaced up to the window's length, and a kernel's biases at each."""
        biases = self.n_features // KERNELS
        widest = np.log2((self.n_samples_ - 1) / (TAPS - 1))
        spaced = np.exp2(np.linspace(0, widest, min(biases, self.max_dilations))).astype(np.int64)
        dilations, repeats = np.unique(spaced, return_counts=True)
        counts = repeats * biases // len(spaced)
        counts[: biases - counts.sum()] += 1
        return dilations, counts

    def _draw_channels(self, random: np.random.RandomState) -> np.ndarray:
        """For each dilation and kernel, the channels that it sums: up to nine, more often few."""
        shape = (len(self.dilations_), KERNELS)
        sizes = (min(self.n_channels_, TAPS) + 1) ** random.random((*shape, 1))
        return random.random((*shape, self.n_channels_)).argsort() < sizes.astype(int)

    def _draw_biases(self, X: np.ndarray, random: np.random.RandomState) -> np.ndarray:
        """Quantiles of each kernel's output on one random case, spread by the golden ratio."""
        shares = np.arange(1, KERNELS * self.counts_.sum() + 1) * GOLDEN % 1
        places = iter(
            np.split(shares * (self.n_samples_ - 1), self.counts_.repeat(KERNELS).cumsum())
        )
        samples, biases = np.arange(self.n_samples_), []
        for dilation, used in zip(self.dilations_, self.channels_, strict=True):
            line = np.zeros(self.n_samples_ + (TAPS - 1) * dilation, np.float32)
            taps = np.lib.stride_tricks.sliding_window_view(line, self.n_samples_)[::dilation]
            for peaks, channels in zip(PEAKS, used, strict=True):
                line[TAPS // 2 * dilation :][: self.n_samples_] = X[
                    random.randint(len(X)), channels
                ].sum(axis=0)
                output = 3 * taps[peaks].sum(axis=0) - taps.sum(axis=0)
                biases.append(np.interp(next(places), samples, np.sort(output)))
        return np.concatenate(biases).astype(np.float32)

    def _shares(self, X: np.ndarray) -> np.ndarray:
        kernels_available()  # so that loading numba is not timed as the model's work
        from drivebench.models.series.minirocket_kernel import shares_above

        return shares_above(X, PEAKS, self.dilations_, self.counts_, self.channels_, self.biases_)
