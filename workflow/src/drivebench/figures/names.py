"""What figures and pages call the cells and their parts."""

import pandas as pd

from drivebench.formats.plan import Study
from drivebench.formats.recipe import Cell

METRIC_TITLES = {
    "accuracy": "accuracy",
    "balanced_accuracy": "balanced accuracy",
    "f1_macro": "macro F1",
    "mcc": "MCC",
}


class Names:
    """Titles by config name, in the order of the config."""

    def __init__(self, study: Study) -> None:
        self.protocols = {name: job.protocol.title for name, job in study.splits.items()}
        self.scalers = {job.cell.scaler: job.recipe.scaler.title for job in study.cells}
        self.selectors = {job.cell.selector: job.recipe.selector.title for job in study.cells}
        self.classifiers = {job.cell.classifier: job.recipe.classifier.title for job in study.cells}
        self.metric = METRIC_TITLES[study.metric]

    def model(self, cell: Cell) -> str:
        """Such as `kNN, min-max, RFE 25`. The protocol is not part of it."""
        parts = [self.classifiers[cell.classifier], self.scalers[cell.scaler]]
        return ", ".join(parts + [self.selectors[cell.selector]] * (cell.selector != "all"))

    def phrase(self, cell: Cell) -> str:
        """The model as a sentence names it: `kNN with min-max scaling and RFE 25`."""
        scaling = "no" if cell.scaler == "raw" else self.scalers[cell.scaler]
        selection = f" and {self.selectors[cell.selector]}" * (cell.selector != "all")
        classifier = self.classifiers[cell.classifier]
        return f"{classifier} with {scaling} scaling{selection}"

    def models(self, table: pd.DataFrame) -> list[str]:
        """The model of each row of a table that has the four columns of a cell."""
        return [self.model(Cell(*row)) for row in table[list(Cell._fields)].to_numpy()]


def capital(text: str) -> str:
    """Unlike `str.capitalize`, this leaves the other letters alone."""
    return text[:1].upper() + text[1:]
