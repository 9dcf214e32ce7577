"""Rough estimates of a job's time and memory, scaled from the drive data."""

from dataclasses import dataclass

from drivebench.core.recipe import Method, Recipe
from drivebench.models.classifiers import CLASSIFIERS, Classifier
from drivebench.models.detectors import DETECTORS

START_SECONDS = 0.5
_DRIVE_ROWS, _DRIVE_FEATURES = 58_509, 48
_BEARINGS = 720 * 6000
_UNKNOWN = Classifier("", "", "low", seconds=20)
_LIBRARY_SLOWDOWN = 8


@dataclass(frozen=True)
class Size:
    rows: int
    features: int
    window: int = 0
    """The values in one sample's signal, over all its channels."""

    def memory(self, recipe: Recipe | None = None) -> int:
        """In MB: the libraries, some copies of the table, and a kernel machine's cache."""
        if recipe and "signals" in recipe.needs:  # JAX, copies of the windows, MiniRocket's output
            return round(1000 + self.rows * (16 * self.window + 120_000) / 1e6)
        table = self.rows * self.features * 8 / 1e6
        quadratic = recipe and _entry(recipe.classifier).growth > 1
        return round(600 + 8 * table + (min(1000, self.rows**2 / 2e5) if quadratic else 0))

    def pass_seconds(self) -> float:
        """Going through the table once."""
        return START_SECONDS + self.rows * self.features / 2e6

    def fit_seconds(self, recipe: Recipe) -> float:
        """Training and testing one fold."""
        seconds = self._model_seconds(
            recipe.classifier, min(recipe.keep or self.features, self.features)
        )
        if "signals" in recipe.needs:
            models = recipe.classifier.members or [recipe.classifier]
            seconds = sum(_entry(m).seconds for m in models) * self.rows * self.window / _BEARINGS
        if recipe.search:
            seconds *= (
                1 + recipe.search.candidates * recipe.search.protocol.params.get("folds", 5) / 2
            )
        return seconds

    def rank_seconds(self, ranker: Method) -> float:
        step = ranker.params.get("step", self.features)
        steps = self.features / max(1, step * self.features if step < 1 else step)
        boosting = CLASSIFIERS["xgboost"].seconds * self.rows / _DRIVE_ROWS
        return boosting * self._width(self.features) * max(1, 0.7 * steps)

    def _model_seconds(self, model: Method, features: int) -> float:
        if model.members:
            return sum(self._model_seconds(member, features) for member in model.members)
        entry = _entry(model)
        slowdown = _LIBRARY_SLOWDOWN if entry.fast and model.path != entry.fast else 1
        length = (self.rows / _DRIVE_ROWS) ** entry.growth
        return entry.seconds * slowdown * length * self._width(features)

    @staticmethod
    def _width(features: int) -> float:
        return 0.3 + 0.7 * features / _DRIVE_FEATURES


def _entry(model: Method) -> Classifier:
    return (CLASSIFIERS | DETECTORS)[model.base] if model.base else _UNKNOWN
