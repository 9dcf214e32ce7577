"""What follows from the needs that a model declared. See `contract` for how it declares them.

Other folders ask here, and never which kind of model they have. No numerical library is imported.
"""

from collections.abc import Collection, Sequence
from typing import Literal, Protocol

from drivebench.core.recipe import Recipe

Role = Literal["classifier", "referenced", "detector"]
"""A model learns from labels, from labels and a healthy reference, or from healthy samples."""
ROWS = ("features", "defects")
"""What rows of features can give without their recordings."""
_ESSENTIAL = {
    "defects": "defect orders (--orders or --bearing) that the labels name",
    "signals": "raw recordings",
}


class Described(Protocol):
    """A cell's recipe, or the card of an exported model."""

    referenced: bool

    @property
    def false_alarms(self) -> float | None: ...


def role_of(model: Described) -> Role:
    if model.false_alarms:
        return "detector"
    return "referenced" if model.referenced else "classifier"


def lacking(needs: Collection[str], offered: Collection[str]) -> str | None:
    """In words, a need that is not offered and that no model can do without."""
    unmet = (words for name, words in _ESSENTIAL.items() if name in needs and name not in offered)
    return next(unmet, None)


def columns_read(needs: Collection[str], columns: list[str]) -> list[str]:
    """Those of the kept columns on which the model's answer depends."""
    return columns if "features" in needs else []


def channels_read(needs: Collection[str], columns: list[str], channels: Sequence[str]) -> list[str]:
    """The same for channels. A feature that is not named after a single one may come from any."""
    used = set(channels) if "signals" in needs else set()
    for name in columns:
        own = [each for each in channels if name.startswith(f"{each}_")]
        rest = name.removeprefix(channel := max(own, key=len, default=""))
        used.update([each for each in channels if each == channel or f"_{each}_" in rest])
        used.update([] if own else channels)
    return [each for each in channels if each in used]


def scales_itself(recipe: Recipe) -> bool:
    """Whether no scaler can be chosen for the classifier, so that none is worth naming."""
    return "feature_names" in recipe.needs or bool(recipe.threshold)


def shares_ranking(recipe: Recipe) -> bool:
    """Whether it keeps the best of the columns as they are, whose ranking serves many cells."""
    return bool(recipe.keep) and not recipe.referenced
