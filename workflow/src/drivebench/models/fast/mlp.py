"""`MLPClassifier` with each epoch in one compiled float32 kernel."""

import warnings
from typing import Any

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPClassifier
from sklearn.neural_network._stochastic_optimizers import AdamOptimizer

from drivebench.models.fast.support import kernels_available

# Beyond this, float32 loses the detail of a column with a large offset.
MAX_VALUE = 1e6
# The kernel drops gradients below 1e-15, which is harmless only if Adam's epsilon dwarfs them.
MIN_EPSILON = 1e-10
# Larger layers and batches leave the processor's cache, where BLAS is the better tool.
MAX_WIDTH = 512
MAX_BATCH = 1024


class FastMLPClassifier(MLPClassifier):
    """A drop-in `MLPClassifier` with the same initial weights, batches and stopping rule.

    Rounding differs, and training amplifies that as it would a change of seed. `engine_` says
    whether the kernel or the library's loop ran. Validation and prediction are inherited.
    """

    coefs_: list[np.ndarray]
    intercepts_: list[np.ndarray]

    def _fit_lbfgs(self, *args: Any, **kwargs: Any) -> None:
        self.engine_ = "library"
        super()._fit_lbfgs(*args, **kwargs)

    def _fit_stochastic(self, X: Any, y: np.ndarray, sample_weight: Any, *rest: Any) -> None:
        incremental = rest[-1]
        if sample_weight is None and not incremental and self._applies(X):
            self.engine_ = "fast"
            self._fast_fit(X, y)
        else:
            self.engine_ = "library"
            super()._fit_stochastic(X, y, sample_weight, *rest)

    def _applies(self, X: Any) -> bool:
        return (
            (self.solver, self.activation) == ("adam", "relu")
            and not (self.early_stopping or self.warm_start or self.verbose)
            and self.epsilon >= MIN_EPSILON
            and len(self.classes_) > 1
            and self._label_binarizer.y_type_ in ("binary", "multiclass")
            and max(max(matrix.shape) for matrix in self.coefs_) <= MAX_WIDTH
            and isinstance(X, np.ndarray)
            and (self.batch_size == "auto" or self.batch_size <= min(len(X), MAX_BATCH))
            and max(X.max(), -X.min()) <= MAX_VALUE
            and kernels_available()
        )

    def _fast_fit(self, X: np.ndarray, y: np.ndarray) -> None:
        from drivebench.models.fast.mlp_kernel import Settings, train_epoch
        from drivebench.models.fast.mlp_layout import build, views

        batch_size = min(200, len(X)) if self.batch_size == "auto" else int(self.batch_size)
        adam = [float(v) for v in (self.learning_rate_init, self.beta_1, self.beta_2, self.epsilon)]
        max_loss = -float(np.log(np.finfo(X.dtype).eps))
        settings = Settings._make((batch_size, float(self.alpha), *adam, max_loss))
        net = build(self.coefs_, self.intercepts_, batch_size)
        inputs = np.array(X, np.float32, order="C")
        # With two classes, unit 0 is the positive one and unit 1 stands for the other.
        targets = (y.argmax(axis=1) if self.n_outputs_ > 1 else ~y[:, 0]).astype(np.int32)

        order, steps = np.arange(len(X)), 0
        for epoch in range(1, self.max_iter + 1):
            if self.shuffle:
                order = order[self._random_state.permutation(len(X))]
            self.loss_ = train_epoch(net, settings, inputs, targets, order, steps)
            steps += len(range(0, len(X), batch_size))
            self.n_iter_, self.t_ = epoch, epoch * len(X)
            self.loss_curve_.append(self.loss_)
            self._update_no_improvement_count(False, None, None, None)
            if self._no_improvement_count > self.n_iter_no_change:
                break
        else:
            warnings.warn(
                f"Stochastic Optimizer: Maximum iterations ({self.max_iter}) reached and the "
                "optimization hasn't converged yet.",
                ConvergenceWarning,
                stacklevel=2,
            )

        sizes = [X.shape[1], *map(len, self.intercepts_)]
        parameters, means, squares = (
            [view.astype(X.dtype) for view in views(net, flat, sizes)]
            for flat in (net.parameters, net.mean, net.square)
        )
        self.coefs_, self.intercepts_ = parameters[: len(sizes) - 1], parameters[len(sizes) - 1 :]
        # A later partial_fit continues from this state.
        self._optimizer = AdamOptimizer(parameters, *adam)
        self._optimizer.t, self._optimizer.ms, self._optimizer.vs = steps, means, squares
