"""What the plan needs to know about an analysis."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Analysis:
    about: str
    path: str
    """A function from a `Subject` to a table. Its keyword arguments are the analysis's settings."""
    scope: Literal["classifier", "selector", "leader", "dataset"] = "classifier"
    """What each job looks at.

    `classifier`: that classifier's best cell under the deciding protocol. `selector`: XGBoost on
    that feature set in shuffled folds. `leader`: the best cell of all. `dataset`: the baseline.
    """
    only: tuple[str, ...] = ()
    """The built-in classifiers that it applies to, with their variants; empty for all."""
    features: int | None = None
    """It applies only to tables with just this many features."""
    fits: float = 1
    """Rough cost, in fits of one fold."""
