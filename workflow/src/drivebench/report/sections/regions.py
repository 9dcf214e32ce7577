"""Decision regions of a table with two features, and the Bayes limit where it is known."""

from collections.abc import Iterator

from drivebench.page.blocks import Block, Figure
from drivebench.page.names import Names
from drivebench.records.results import StudyResults
from drivebench.report.explained import limit_figure, nothing_to_show, region_panels
from drivebench.report.figures import regions

TITLE = "Decision regions"
ORDER = 600


def blocks(results: StudyResults) -> Iterator[Block]:
    names = Names(results.run.study)
    yield from nothing_to_show(results, "decision_regions", "a table with just two features")
    if found := region_panels(results):
        alike = len({cell[1:3] for cell in found}) == 1
        panels = {
            names.classifiers[cell.classifier] if alike else names.model(cell): panel
            for cell, panel in found.items()
        }
        yield Figure(
            "decision-regions",
            regions.by_classifier(results.dataset(), panels),
            "For each classifier, the plane of the two features, coloured by predicted class.",
            "The background is the class that each model predicts there, once trained on all "
            f"rows. Dots are the rows, at most {regions.MOST_POINTS} and without far outliers or "
            "empty cells. The corner gives the cross-validated accuracy "
            f"({names.protocols[results.run.study.protocol]}).",
        )
        yield from limit_figure(results)
