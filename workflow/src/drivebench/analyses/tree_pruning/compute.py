"""A tree's score when it is cut off at a depth, or pruned by cost and complexity.

Each fold grows one full tree, and every smaller tree is read from it.
"""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from drivebench.analyses.subject import Subject
from drivebench.scoring.measures import confusion, fold_values

LEAF = -1
MOST_DEPTHS = 30


def tree_pruning(subject: Subject) -> pd.DataFrame:
    if subject.recipe.classifier.params.get("multiclass"):  # a tree for each class, or each pair
        return pd.DataFrame()
    grown = [_Grown(subject, fold) for fold in range(len(subject.folds))]
    deepest = max(1, *(tree.depth.max() for tree in grown))
    depths = np.unique(np.geomspace(1, deepest, 2 * MOST_DEPTHS).round())
    depths = np.arange(1, deepest + 1) if deepest <= MOST_DEPTHS else depths
    # No split is worth less than about one row's share of the impurity.
    alphas = [step * 10.0**power for power in range(-9, 0) for step in (1, 2, 5)]
    alphas = [float(f"{alpha:g}") for alpha in alphas if alpha > 0.1 / subject.data.info.rows]
    trials = [
        _trial(subject, grown, setting, float(value))
        for setting, values in (("max_depth", depths), ("ccp_alpha", alphas))
        for value in values
    ]
    return pd.concat(trials).sort_values("fold", kind="stable", ignore_index=True)


def _trial(subject: Subject, grown: list["_Grown"], setting: str, value: float) -> pd.DataFrame:
    """A row for each fold."""
    stops = [tree.stops(setting, value) for tree in grown]
    table = pd.DataFrame({"setting": setting, "value": value, "fold": range(len(grown))})
    table["leaves"] = [tree.leaves(stop) for tree, stop in zip(grown, stops, strict=True)]
    for side in ("train", "test"):
        counts = np.stack(
            [tree.counts(stop, side) for tree, stop in zip(grown, stops, strict=True)]
        )
        table[f"{side}_accuracy"] = fold_values(counts, "accuracy")
        table[f"{side}_score"] = fold_values(counts, subject.metric)
    return table


class _Grown:
    """One fold's full tree. A smaller one is given by `stop`: the leaf that replaces each node."""

    def __init__(self, subject: Subject, fold: int) -> None:
        fitted = subject.fit(fold, max_depth=None, ccp_alpha=0.0)
        tree = fitted.estimator.tree_
        self.classes = len(subject.data.info.classes)
        self.left, self.right = tree.children_left, tree.children_right
        self.depth = tree.compute_node_depths() - 1
        self.risk = tree.impurity * tree.weighted_n_node_samples / tree.weighted_n_node_samples[0]
        self.answer = fitted.pipeline.classes_[tree.value[:, 0].argmax(axis=1)]
        self.rows = {
            name: (fitted.estimator.apply(fitted.pipeline[:-1].transform(data.X)), data.y)
            for name, data in (("train", subject.train(fold)), ("test", subject.test(fold)))
        }

    def _ends_when_pruned(self, alpha: float) -> np.ndarray:
        """Breiman's smallest subtree that minimises impurity plus `alpha` for each leaf."""
        cost, ends = self.risk + alpha, np.zeros(len(self.risk), bool)
        for nodes in reversed(list(self._levels())):
            split = cost[self.left[nodes]] + cost[self.right[nodes]]
            ends[nodes] = cost[nodes] <= split
            cost[nodes] = np.minimum(cost[nodes], split)
        return ends

    def stops(self, setting: str, value: float) -> np.ndarray:
        ends = self.depth >= value if setting == "max_depth" else self._ends_when_pruned(value)
        stop = np.arange(len(ends))
        for nodes in self._levels():
            closed = nodes[ends[stop[nodes]]]
            stop[self.left[closed]] = stop[self.right[closed]] = stop[closed]
        return stop

    def leaves(self, stop: np.ndarray) -> int:
        return len(np.unique(stop[self.left == LEAF]))

    def counts(self, stop: np.ndarray, side: str) -> np.ndarray:
        leaves, y = self.rows[side]
        return confusion(y, self.answer[stop[leaves]], self.classes)

    def _levels(self) -> Iterator[np.ndarray]:
        """The nodes that split, from the root down."""
        nodes = np.array([0])
        while len(nodes := nodes[self.left[nodes] != LEAF]):
            yield nodes
            nodes = np.concatenate([self.left[nodes], self.right[nodes]])
