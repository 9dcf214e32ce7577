"""`XGBClassifier` with its later rounds grown by a kernel."""

import json
from itertools import islice
from typing import Any, Self

import numpy as np
import xgboost
from xgboost import XGBClassifier

from drivebench.models.fast.support import kernels_available

# With fewer rows, XGBoost is done before numba has loaded.
MIN_ROWS = 5000
# These bound the histograms' memory.
MAX_FEATURES, MAX_CLASSES, MAX_DEPTH = 256, 64, 6
OWN_ROUNDS = 2
SETTINGS = {"n_estimators", "max_depth", "learning_rate", "random_state", "n_jobs", "objective"}
_SHAPE = ("left_children", "split_indices", "split_conditions")


class FastXGBClassifier(XGBClassifier):
    """A drop-in `XGBClassifier` for three or more classes, which ends with an ordinary booster.

    XGBoost finds the bins and trains two rounds. The kernel repeats the second, and goes on only
    if it grew the same trees. Otherwise, XGBoost trains alone; `engine_` says which happened.
    """

    def fit(self, X: Any, y: Any, **options: Any) -> Self:
        if not options and self._has_fast_settings() and _suits(X, y) and self._fast_fit(X, y):
            self.engine_ = "fast"
        else:
            super().fit(X, y, **options)
            self.engine_ = "library"
        return self

    def _has_fast_settings(self) -> bool:
        defaults = XGBClassifier().get_params()
        return (
            all(
                name in SETTINGS or repr(value) == repr(defaults.get(name))
                for name, value in self.get_params().items()
            )
            and self.objective in ("binary:logistic", "multi:softprob")
            and self.max_depth in range(1, MAX_DEPTH + 1)
            and self.learning_rate is not None
            and self.get_num_boosting_rounds() > OWN_ROUNDS
        )

    def _fast_fit(self, X: np.ndarray, y: np.ndarray) -> bool:
        if not kernels_available():
            return False
        from drivebench.models.fast.boost_trees import boost

        X, classes, rounds = X.astype(np.float32), int(y.max()) + 1, self.get_num_boosting_rounds()
        data = xgboost.QuantileDMatrix(X, y, nthread=self.n_jobs)
        params = self.get_xgb_params() | {"objective": "multi:softprob", "num_class": classes}
        booster = xgboost.train(params, data, OWN_ROUNDS)
        starts, values = data.get_quantile_cut()
        cuts = [each[1:] for each in np.split(values, starts[1:-1].astype(int))]
        margins = booster.inplace_predict(X, iteration_range=(0, 1), predict_type="margin")
        rate = np.float32(self.learning_rate)
        grown = boost(X, y.astype(np.int32), cuts, margins, int(self.max_depth), rate)

        document = json.loads(booster.save_raw("json"))
        model = document["learner"]["gradient_booster"]["model"]
        trees = model["trees"]
        if not all(map(_same, trees[classes:], grown)):
            return False
        for tree in islice(grown, (rounds - OWN_ROUNDS) * classes):
            shape = trees[0]["tree_param"] | {"num_nodes": str(len(tree["parents"]))}
            trees.append(trees[0] | tree | {"id": len(trees), "tree_param": shape})
        model["gbtree_model_param"]["num_trees"] = str(len(trees))
        model["tree_info"] = [*range(classes)] * rounds
        model["iteration_indptr"] = [*range(0, len(trees) + 1, classes)]
        booster.load_model(bytearray(json.dumps(document), "ascii"))
        self._Booster, self.n_classes_, self.objective = booster, classes, "multi:softprob"
        return True


def _suits(X: Any, y: Any) -> bool:
    return (
        type(X) is np.ndarray
        and type(y) is np.ndarray
        and (X.ndim, X.dtype.kind, y.dtype.kind, y.shape) == (2, "f", "i", X.shape[:1])
        and len(X) >= MIN_ROWS
        and 0 < X.shape[1] <= MAX_FEATURES
        and bool(np.abs(X).max() < 1e37)  # also false with a gap
        and 2 < y.max() + 1 <= MAX_CLASSES
        and np.array_equal(np.unique(y), np.arange(y.max() + 1))
    )


def _same(first: dict[str, Any], second: dict[str, Any]) -> bool:
    return all(np.array_equal(np.float32(first[key]), np.float32(second[key])) for key in _SHAPE)
