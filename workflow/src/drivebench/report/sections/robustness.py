"""The score under noise and under wrong labels."""

from collections.abc import Iterator

from drivebench.page.blocks import Block, Figure
from drivebench.page.names import Names
from drivebench.records.results import StudyResults
from drivebench.report.analysed import analysed, basis, failure_notes, styles, unconverged
from drivebench.report.figures import criteria as draw

TITLE = "Robustness"
ORDER = 510


def blocks(results: StudyResults) -> Iterator[Block]:
    yield from failure_notes(results, "robustness")
    if (table := analysed(results, "robustness")) is None:
        return
    metric = Names(results.run.study).metric
    means = table.groupby(["name", "kind", "level"], as_index=False)["score"].mean()
    yield Figure(
        "robustness",
        draw.robustness(means, styles(results), metric),
        f"Each classifier's {metric} as the disturbance grows.",
        "Each classifier's best model. Noise is Gaussian, drawn for each numeric feature on its "
        "own. A wrong label is another class, drawn at random; the test labels stay right. "
        f"{basis(results, table)}{unconverged(table)}",
    )
