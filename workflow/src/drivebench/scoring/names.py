"""What figures and pages call the cells and their parts."""

from collections import Counter
from collections.abc import Iterable

import pandas as pd

from drivebench.core.plan import DatasetJobs
from drivebench.core.recipe import Cell, Method
from drivebench.core.words import counted, plural
from drivebench.models.needs import scales_itself

METRIC_TITLES = {
    "accuracy": "accuracy",
    "balanced_accuracy": "balanced accuracy",
    "f1_macro": "macro F1",
    "mcc": "MCC",
    "roc_auc": "ROC area",
}
_UNDER = {
    "shuffled": "in shuffled folds",
    "contiguous": "in contiguous stretches",
    "forward": "going forward in time",
    "holdout": "in the holdout split",
}


class Names:
    """Titles by config name, in the order of the config."""

    def __init__(self, study: DatasetJobs) -> None:
        recipes = [job.recipe for job in study.cells]
        protocols = [job.protocol for job in study.splits.values()]
        self.groups = {
            each.name: each.params.get("by") or study.group or "group"
            for each in protocols
            if each.base == "grouped"
        }
        """The column that each grouping protocol holds out."""
        held_out = {name: f"{plural(column)} held out" for name, column in self.groups.items()}
        self.protocols = _titles(
            each.model_copy(update={"title": held_out.get(each.name, each.title)})
            for each in protocols
        )
        self.scalers = _titles(recipe.scaler for recipe in recipes)
        self.selectors = _titles(recipe.selector for recipe in recipes)
        self.classifiers = _titles(recipe.classifier for recipe in recipes)
        self._unscaled = {each.classifier.name for each in recipes if scales_itself(each)}
        self.metric = METRIC_TITLES[study.metric]

    def under(self, protocol: str) -> str:
        """The protocol as a sentence names it: `with pumps held out`."""
        title = self.protocols[protocol]
        return _UNDER.get(protocol, f"{'with' if title.endswith(' held out') else 'under'} {title}")

    def units(self, protocol: str, unit: str, count: int | None = None) -> str:
        """What a protocol holds out, with a group called by its column: `pumps` or `12 pumps`."""
        noun = self.groups.get(protocol, unit) if unit == "group" else unit
        return plural(noun) if count is None else counted(count, noun, plural(noun))

    def model(self, cell: Cell) -> str:
        """Such as `kNN, min-max, RFE 25`. The protocol is not part of it."""
        parts = [self.classifiers[cell.classifier]]
        if cell.classifier not in self._unscaled:
            parts.append(self.scalers[cell.scaler])
        return ", ".join(
            parts if cell.selector == "all" else [*parts, self.selectors[cell.selector]]
        )

    def phrase(self, cell: Cell) -> str:
        """The model as a sentence names it: `kNN with min-max scaling and RFE 25`."""
        scaling = "no" if cell.scaler == "raw" else self.scalers[cell.scaler]
        selector = self.selectors[cell.selector]
        selector = f"the {selector} features" if selector.startswith("top ") else selector
        parts = [] if cell.classifier in self._unscaled else [f"{scaling} scaling"]
        if cell.selector != "all":
            parts.append(selector)
        noun = self.noun(cell.classifier)
        return f"{noun} with {' and '.join(parts)}" if parts else noun

    def noun(self, classifier: str) -> str:
        """Its title in the middle of a sentence. A user's own name stays as it is written."""
        title = self.classifiers[classifier]
        first = title.partition(" ")[0]
        common = first.istitle() and first.isalpha() and first != "Gaussian"
        return (
            title[0].lower() + title[1:] if common and not classifier.startswith(first) else title
        )

    def models(self, table: pd.DataFrame) -> list[str]:
        """The model of each row of a table that has the four columns of a cell."""
        return [self.model(Cell(*row)) for row in table[list(Cell._fields)].to_numpy()]


def _titles(methods: Iterable[Method]) -> dict[str, str]:
    """A title that two methods share gives way to their names."""
    titles = {method.name: method.title for method in methods}
    uses = Counter(titles.values())
    return {name: title if uses[title] == 1 else name for name, title in titles.items()}


def capital(text: str) -> str:
    """Unlike `str.capitalize`, this leaves the other letters alone, and a name such as `kNN`."""
    return text if text[1:2].isupper() else text[:1].upper() + text[1:]
