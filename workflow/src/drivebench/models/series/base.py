"""scikit-learn's contract, for windows of a signal."""

from typing import Any

import numpy as np
from sklearn.utils import Tags, check_array, check_X_y
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted

from drivebench.models.tabular.base import ProbabilisticClassifier

_WINDOWS = {"dtype": np.float32, "allow_nd": True}


class SeriesClassifier(ProbabilisticClassifier):
    """Sees each channel less its training mean and over its training spread, so units drop out."""

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.two_d_array, tags.input_tags.three_d_array = False, True
        return tags

    def _training_rows(self, X: Any, y: Any) -> tuple[np.ndarray, np.ndarray]:
        self._validate_params()
        X, y = check_X_y(X, y, **_WINDOWS)
        if X.ndim != 3 or not X.size:
            raise ValueError(
                f"{type(self).__name__} learns from windows of recordings, shaped (cases, "
                f"channels, samples), and was given an array shaped {X.shape}."
            )
        check_classification_targets(y)
        self.classes_, codes = np.unique(y, return_inverse=True)
        self.n_channels_, self.n_samples_ = X.shape[1:]
        self.mean_ = X.mean(axis=(0, 2), dtype=float)[:, None]
        spread = np.sqrt(np.mean([np.square(case - self.mean_).mean(axis=1) for case in X], axis=0))
        self.scale_ = np.where(spread > 0, spread, 1)[:, None]
        return self._scaled(X), codes

    def _new_rows(self, X: Any) -> np.ndarray:
        check_is_fitted(self)
        X, trained = check_array(X, **_WINDOWS), (self.n_channels_, self.n_samples_)
        if X.shape[1:] != trained:
            raise ValueError(
                f"{type(self).__name__} was trained on windows whose (channels, samples) are "
                f"{trained}, and was given {X.shape[1:]}."
            )
        return self._scaled(X)

    def _scaled(self, X: np.ndarray) -> np.ndarray:
        scaled = np.subtract(X, self.mean_.astype(np.float32), order="C")
        scaled /= self.scale_.astype(np.float32)
        return scaled
