"""What the default model is made of."""

from collections.abc import Iterator

import pandas as pd

from drivebench.core import words
from drivebench.models.auto import SHARES
from drivebench.records.results import StudyResults
from drivebench.report.parts.blocks import Block, Paragraph, Table
from drivebench.report.parts.columns import Shown
from drivebench.scoring.lookup import cell_of, champions
from drivebench.scoring.names import Names, capital

TITLE = "What auto is made of"
ORDER = 135


def blocks(results: StudyResults) -> Iterator[Block]:
    study = results.run.study
    for _, row in champions(results).iterrows():
        folds = results.outcomes(cell_of(row))
        if weights := [fold.made_of for fold in folds if fold.made_of]:
            yield from _parts(pd.DataFrame(weights), Names(study).under(study.protocol))
            return


def _parts(weights: pd.DataFrame, under: str) -> Iterator[Block]:
    total = sum(SHARES.values())
    members = words.listed([f"{name} ({share / total:.0%})" for name, share in SHARES.items()], 9)
    yield Paragraph(
        f"auto blends five models in fixed shares: {members}. Each counts all classes alike, "
        "however rare."
    )
    if len(weights.columns) == 1:
        return
    yield Paragraph(
        "The blend is trained on each view of the features below. A view's weight comes from its "
        "score on held-out training samples, and shrinks for a sample that is strange in that view."
    )
    if "defect rule" in weights:
        yield Paragraph(
            "The defect rule is not trained. The more often it is right, the more it counts."
        )
    columns = {
        "Part": weights.columns.map(capital),
        "Weight": Shown(weights.mean(), "{:.0%}"),
        "Lowest": Shown(weights.min(), "{:.0%}"),
        "Highest": Shown(weights.max(), "{:.0%}"),
    }
    yield Table("auto", columns, f"The mean and the range over the folds, {under}.")
