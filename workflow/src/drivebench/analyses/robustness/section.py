"""The score under noise and under wrong labels."""

from collections.abc import Iterator

from drivebench.analyses.robustness.figure import disturbed
from drivebench.page.analysed import absences, analysed, basis, styles, unconverged
from drivebench.page.blocks import Block, Figure, Gallery, Paragraph
from drivebench.page.names import Names, capital
from drivebench.records.results import StudyResults

TITLE = "Robustness"
ORDER = 510
_CAPTIONS = {
    "noise": "The noise is Gaussian, and drawn for each numeric feature on its own.",
    "wrong_labels": "A wrong label is another class, drawn at random. The test labels stay right.",
}


def blocks(results: StudyResults) -> Iterator[Block]:
    yield from absences(results, "robustness")
    if (table := analysed(results, "robustness")) is None:
        return
    metric = Names(results.run.study).metric
    means = table.groupby(["name", "kind", "level"], as_index=False)["score"].mean()
    yield Paragraph(
        "This is each classifier's best model when its data is disturbed. "
        f"{basis(results, table)}{unconverged(table)}"
    )
    yield Gallery(
        [
            Figure(
                f"robustness-{kind}",
                disturbed(rows, kind, styles(results), capital(metric)),
                f"Each classifier's {metric} as the disturbance grows.",
                _CAPTIONS[kind],
            )
            for kind, rows in means.groupby("kind")
        ]
    )
