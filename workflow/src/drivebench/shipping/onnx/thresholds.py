"""Keeping each training value on its side of a tree's thresholds.

The file takes float32, so a scaled value can differ from the model's in its last bits. XGBoost
splits exactly at training values, and readings in whole steps meet those values again and again.
"""

import numpy as np
from onnx import ModelProto

_DOWN, _UP = np.float32(-np.inf), np.float32(np.inf)


def align(piece: ModelProto, exact: np.ndarray, rounded: np.ndarray) -> None:
    """The training rows reach the model's trees as `exact`, and the file's as `rounded`."""
    trees = [node for node in piece.graph.node if node.op_type.startswith("TreeEnsemble")]
    if not trees:
        return
    order = exact.argsort(axis=0)
    exact, rounded = (np.take_along_axis(X, order, 0).astype(np.float32) for X in (exact, rounded))
    # With k rows to the left of a split, these are the nearest values on its two sides.
    edge = np.ones_like(rounded[:1])
    left = np.vstack([_DOWN * edge, np.maximum.accumulate(rounded)])
    right = np.vstack([np.minimum.accumulate(rounded[::-1])[::-1], _UP * edge])
    for node in trees:
        fields = {attribute.name: attribute for attribute in node.attribute}
        cuts = np.array(fields["nodes_values"].floats, np.float32)
        columns = np.array(fields["nodes_featureids"].ints)
        # `x < cut` is `x <= the float below it`.
        strict = np.array(fields["nodes_modes"].strings) == b"BRANCH_LT"
        cuts = np.where(strict, np.nextafter(cuts, _DOWN), cuts)
        for column in np.unique(columns):
            here = columns == column
            k = np.searchsorted(exact[:, column], cuts[here], side="right")
            cuts[here] = np.clip(cuts[here], left[k, column], np.nextafter(right[k, column], _DOWN))
        fields["nodes_values"].floats[:] = np.where(strict, np.nextafter(cuts, _UP), cuts).tolist()
