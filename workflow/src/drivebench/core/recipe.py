"""A cell of the study, and all that is needed to build its model."""

from __future__ import annotations

from typing import Annotated, Any, NamedTuple

from pydantic import BaseModel, BeforeValidator, model_validator

from drivebench.core.imports import import_path
from drivebench.core.moved import current_selector


class Cell(NamedTuple):
    protocol: str
    scaler: str
    selector: str
    classifier: str

    def __str__(self) -> str:
        return "/".join(self)


class Method(BaseModel):
    """A scaler, selector, classifier, protocol or analysis with its settings resolved."""

    name: str
    title: str
    path: str | None
    """Import path of the class or function; None for a step that changes nothing."""
    params: dict[str, Any] = {}
    members: list[Method] = []
    """The classifiers inside an ensemble."""
    base: str | None = None
    """The built-in name that this method is, or derives from."""

    def load(self) -> Any:
        assert self.path, f"{self.name} has nothing to import"
        return import_path(self.path)


class Search(BaseModel):
    """Nested tuning of a classifier."""

    space: dict[str, list[Any]]
    candidates: int
    metric: str
    protocol: Method
    """Makes the inner folds."""


class Threshold(BaseModel):
    """How a detector's threshold is set."""

    false_alarms: float
    later: bool
    """Whether the samples that set it are later than those learnt from, or else random ones."""


class Recipe(BaseModel):
    scaler: Method
    selector: Annotated[Method, BeforeValidator(current_selector)]
    keep: int | None = None
    """If set, the selector is a function that ranks columns, and this many are kept."""
    classifier: Method
    needs: list[str] = ["features"]
    """What its steps ask for, by the names in `models.contract`."""
    healthy: str | None = None
    """The normal class, if a step asks for it."""
    threshold: Threshold | None = None
    """If set, the classifier is a detector, of which each machine gets its own."""
    referenced: bool = False
    """Whether each machine's healthy median is subtracted from its features."""
    search: Search | None = None
    seed: int

    @model_validator(mode="before")
    @classmethod
    def _from_release_0_2(cls, stored: dict[str, Any]) -> dict[str, Any]:
        return stored | {"needs": ["signals"]} if stored.get("signal") else stored

    @property
    def false_alarms(self) -> float | None:
        return self.threshold.false_alarms if self.threshold else None

    def with_params(self, params: dict[str, Any]) -> Recipe:
        """The recipe with these hyperparameters fixed, and so with no search."""
        model = self.classifier.model_copy(update={"params": self.classifier.params | params})
        return self.model_copy(update={"classifier": model, "search": None})
