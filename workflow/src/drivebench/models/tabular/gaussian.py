"""Bayes' rule with a Gaussian, or a mixture of them, as each class's density."""

from dataclasses import dataclass
from typing import Annotated, Any, Self

import numpy as np
from scipy.special import softmax
from sklearn.mixture import GaussianMixture
from sklearn.preprocessing import StandardScaler
from sklearn.utils._param_validation import StrOptions

from drivebench.models.tabular.base import Count, NotNegative, Positive, ProbabilisticClassifier

Priors = Annotated[Any, "array-like", StrOptions({"uniform"}), None]


class _ClassDensities(ProbabilisticClassifier):
    reg_covar: float
    priors: Any

    def _mixture(self, rows: np.ndarray) -> GaussianMixture:
        raise NotImplementedError

    def fit(self, X: Any, y: Any) -> Self:
        X, codes = self._training_rows(X, y)
        self.priors_ = self._priors(np.bincount(codes))
        # In standard units `reg_covar` is a share of each feature's variance, whatever its unit.
        self.scaler_ = StandardScaler().fit(X)
        X = self.scaler_.transform(X)
        classes = [X[codes == code] for code in range(len(self.classes_))]
        # GaussianMixture wants two rows. A lone row twice has the same mean and covariance.
        classes = [rows if len(rows) > 1 else rows.repeat(2, axis=0) for rows in classes]
        self.mixtures_ = [self._mixture(rows).fit(rows) for rows in classes]
        return self

    def _priors(self, counts: np.ndarray) -> np.ndarray:
        if self.priors is None:
            return counts / counts.sum()
        uniform = isinstance(self.priors, str)
        given = np.ones(len(counts)) if uniform else np.asarray(self.priors)
        if given.shape != counts.shape or not (given > 0).all():
            raise ValueError(f"priors must be 'uniform' or {len(counts)} positive numbers.")
        return given / given.sum()

    def predict_proba(self, X: Any) -> np.ndarray:
        X = self._new_rows(X)
        X = self.scaler_.transform(X)
        densities = np.column_stack([mixture.score_samples(X) for mixture in self.mixtures_])
        return softmax(densities + np.log(self.priors_), axis=1)


@dataclass(eq=False, repr=False)
class RegularisedQDA(_ClassDensities):
    """Quadratic discriminant analysis, with `reg_covar` of each feature's variance added to it.

    Unlike scikit-learn's, it does not depend on the features' units, and it accepts a class with
    fewer rows than there are features.
    """

    reg_covar: Positive = 1e-4
    priors: Priors = None

    def _mixture(self, rows: np.ndarray) -> GaussianMixture:
        return GaussianMixture(1, reg_covar=self.reg_covar, init_params="random", random_state=0)


@dataclass(eq=False, repr=False)
class GaussianMixtureBayes(_ClassDensities):
    """A Gaussian mixture per class, fitted by EM. A small class gets fewer components."""

    n_components: Count = 3
    covariance_type: Annotated[str, StrOptions({"full", "tied", "diag", "spherical"})] = "full"
    reg_covar: Positive = 1e-4
    priors: Priors = None
    max_iter: Count = 100
    tol: NotNegative = 0.01
    random_state: Any = None

    def fit(self, X: Any, y: Any) -> Self:
        super().fit(X, y)
        self.n_iter_ = max(mixture.n_iter_ for mixture in self.mixtures_)
        return self

    def _mixture(self, rows: np.ndarray) -> GaussianMixture:
        # A covariance matrix has full rank only with more distinct rows than features.
        needed = rows.shape[1] + 1 if self.covariance_type == "full" else 2
        supported = max(1, len(np.unique(rows, axis=0)) // needed)
        return GaussianMixture(
            min(self.n_components, supported),
            covariance_type=self.covariance_type,
            reg_covar=self.reg_covar,
            max_iter=self.max_iter,
            tol=self.tol,
            random_state=self.random_state,
        )
