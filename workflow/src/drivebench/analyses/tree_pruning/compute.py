"""A tree's accuracy when it is cut off at a depth, or pruned by cost and complexity.

Each fold grows one full tree, and every smaller tree is read from it.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from drivebench.analyses.subject import Subject

LEAF = -1
MOST_DEPTHS = 30


def tree_pruning(subject: Subject) -> pd.DataFrame:
    if subject.recipe.classifier.params.get("multiclass"):
        return pd.DataFrame()
    grown = [_Grown(subject, fold) for fold in range(len(subject.folds))]
    deepest = max(1, *(tree.depth.max() for tree in grown))
    depths = np.unique(np.geomspace(1, deepest, 2 * MOST_DEPTHS).round())
    depths = np.arange(1, deepest + 1) if deepest <= MOST_DEPTHS else depths
    # No split is worth less than about one row's share of the impurity.
    alphas = [step * 10.0**power for power in range(-9, 0) for step in (1, 2, 5)]
    alphas = [float(f"{alpha:g}") for alpha in alphas if alpha > 0.1 / subject.data.info.rows]
    rows = [
        {"setting": setting, "value": float(value), "fold": fold, **tree.scores(ends(value))}
        for fold, tree in enumerate(grown)
        for setting, values, ends in (
            ("max_depth", depths, tree.ends_at_depth),
            ("ccp_alpha", alphas, tree.ends_when_pruned),
        )
        for value in values
    ]
    return pd.DataFrame(rows)


class _Grown:
    """One fold's full tree. A smaller one is given by `ends`: the nodes that do not split."""

    def __init__(self, subject: Subject, fold: int) -> None:
        fitted = subject.fit(fold, max_depth=None, ccp_alpha=0.0)
        tree = fitted.estimator.tree_
        self.left, self.right = tree.children_left, tree.children_right
        self.depth = tree.compute_node_depths() - 1
        self.risk = tree.impurity * tree.weighted_n_node_samples / tree.weighted_n_node_samples[0]
        self.answer = fitted.pipeline.classes_[tree.value[:, 0].argmax(axis=1)]
        self.rows = {
            name: (fitted.estimator.apply(fitted.pipeline[:-1].transform(data.X)), data.y)
            for name, data in (("train", subject.train(fold)), ("test", subject.test(fold)))
        }

    def ends_at_depth(self, depth: float) -> np.ndarray:
        return self.depth >= depth

    def ends_when_pruned(self, alpha: float) -> np.ndarray:
        """Breiman's smallest subtree that minimises impurity plus `alpha` for each leaf."""
        cost, ends = self.risk + alpha, np.zeros(len(self.risk), bool)
        for nodes in reversed(list(self._levels())):
            split = cost[self.left[nodes]] + cost[self.right[nodes]]
            ends[nodes] = cost[nodes] <= split
            cost[nodes] = np.minimum(cost[nodes], split)
        return ends

    def scores(self, ends: np.ndarray) -> dict[str, Any]:
        stop = np.arange(len(ends))
        for nodes in self._levels():
            closed = nodes[ends[stop[nodes]]]
            stop[self.left[closed]] = stop[self.right[closed]] = stop[closed]
        accuracies = {
            f"{name}_accuracy": np.mean(self.answer[stop[leaves]] == y)
            for name, (leaves, y) in self.rows.items()
        }
        return {"leaves": len(np.unique(stop[self.left == LEAF])), **accuracies}

    def _levels(self) -> Iterator[np.ndarray]:
        """The nodes that split, from the root down."""
        nodes = np.array([0])
        while len(nodes := nodes[self.left[nodes] != LEAF]):
            yield nodes
            nodes = np.concatenate([self.left[nodes], self.right[nodes]])
