"""A copy of a model's pipeline as an ONNX graph, which spares `predict` loading scikit-learn.

Loading it and skops takes most of the time that one recording's answer needs.
"""

import json
from collections.abc import Collection
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from drivebench.core.errors import InputError
from drivebench.decide.gaps import Columns
from drivebench.decide.rule import Kind
from drivebench.shipping import archive
from drivebench.shipping.card import Card, Safeguards
from drivebench.shipping.model import Model, load_model

GRAPH, OUTPUTS = "pipeline.onnx", "outputs.json"
MOST_BYTES = 30_000_000
"""Converting a larger pipeline takes long, and loading its graph saves little."""
TOLERANCE = 1e-5


class QuickModel(Model):
    """It has no pipeline, and only predicts."""

    def __init__(
        self, card: Card, safeguards: Safeguards, parts: dict[str, bytes], trust: Collection[str]
    ) -> None:
        from drivebench.shipping.program.scorers import Scorer

        assert safeguards.checks
        outputs = json.loads(parts[OUTPUTS])
        self.card, self.safeguards, self._trust = card, safeguards, trust
        self.decider = self._deciding(outputs["known"], outputs["probable"], safeguards.checks)
        names = [column.name for column in card.columns]
        self._scorer = Scorer(parts[GRAPH], names, {}, outputs["kind"])
        self._scorer.session.get_inputs()  # a damaged graph fails here, and not at its first use

    def _score(
        self, X: pd.DataFrame, given: Any, rows: np.ndarray, changes: Columns
    ) -> tuple[np.ndarray, Kind, np.ndarray | None]:
        if not len(rows):
            return super()._score(X, given, rows, changes)
        return self._scorer.score(dict(zip(X, X.to_numpy().T, strict=True)), rows, rows, changes)


def quick_parts(model: Model, X: pd.DataFrame, size: int) -> dict[str, bytes]:
    """What to add to the file of a model of recordings, if its graph gives the same answers."""
    card, decider = model.card, model.decider
    can_convert = all(map(find_spec, ("onnxmltools", "onnxruntime")))
    if not card.signal or size > MOST_BYTES or not can_convert:
        return {}
    from drivebench.shipping.onnx.check import mixed_rows
    from drivebench.shipping.onnx.pipeline import build_for_program

    try:
        graph, kind = build_for_program(model, X)
    except InputError:  # it takes more than features, or there is no converter for it
        return {}
    outputs = {"known": decider.known, "probable": decider.has_probabilities, "kind": kind}
    parts = {GRAPH: graph.SerializeToString(), OUTPUTS: json.dumps(outputs).encode()}
    rows = pd.concat([X[:: 1 + len(X) // 1000], mixed_rows(X)], ignore_index=True)
    quick = QuickModel(card, Safeguards(checks=decider.checks), parts, ())
    (chosen, chances), (expected, wanted) = quick.decide(rows), model.decide(rows)
    is_close = chances is None or wanted is None or np.allclose(chances, wanted, 0, TOLERANCE)
    return parts if np.array_equal(chosen, expected) and is_close else {}


def load_quickly(path: Path, trust: Collection[str]) -> Model:
    """As `load_model`, which also takes over where the graph is absent or cannot be run."""
    with suppress(Exception):
        card, safeguards, parts = archive.read_parts(path, [GRAPH, OUTPUTS])
        return QuickModel(card, safeguards, parts, trust)
    return load_model(path, trust)
