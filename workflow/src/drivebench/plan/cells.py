"""Which protocols, cells and analyses a config asks of a dataset."""

from collections.abc import Collection, Iterator
from itertools import product

from drivebench.analyses.catalog import Analysis
from drivebench.core.config.model import Config, MoreCells
from drivebench.core.config.parse import refusal
from drivebench.core.errors import suggest
from drivebench.core.info import DatasetInfo
from drivebench.core.names import BASELINE
from drivebench.core.plan import CellJob
from drivebench.core.recipe import Cell
from drivebench.plan.methods import TUNED
from drivebench.protocols import PROTOCOLS


def choose_protocols(config: Config, info: DatasetInfo, notices: Collection[str]) -> list[str]:
    if config.protocols:
        return config.protocols
    stricter = ["grouped"] * bool(info.group) + ["forward"] * bool(info.time)
    return ["shuffled", *stricter] + ["contiguous"] * (not info.group and "ordered-rows" in notices)


def deciding_protocol(config: Config, protocols: list[str]) -> str:
    if wanted := config.ranking.protocol:
        if wanted not in protocols:
            problem = f"{wanted!r} is not among `protocols`. {suggest(wanted, protocols)}"
            raise refusal("ranking.protocol", problem)
        return wanted
    # A user who brings a protocol of their own has a reason to trust it.
    return min(protocols, key=lambda name: [*PROTOCOLS].index(name) if name in PROTOCOLS else -1)


def choose_cells(config: Config, protocols: list[str]) -> list[Cell]:
    cells = []
    for grid in (MoreCells(), *config.extra_cells):
        for cell in product(
            grid.protocols or protocols,
            grid.scalers or config.scalers,
            grid.selectors or config.selectors,
            grid.classifiers or config.classifiers,
        ):
            cells.append(Cell(*cell))
            if cell[-1] in config.tuning.classifiers:
                cells.append(Cell(*cell[:-1], cell[-1] + TUNED))
    baselines = {cell.protocol for cell in cells if cell.classifier == BASELINE}
    cells += [
        Cell(cell.protocol, "raw", "all", BASELINE)
        for cell in cells
        if cell.protocol not in baselines
    ]
    return list(dict.fromkeys(cells))


def subjects(
    analysis: Analysis, jobs: list[CellJob], deciding: str, info: DatasetInfo
) -> Iterator[tuple[str, list[CellJob]]]:
    """A name and the candidate cells for each job of an analysis."""
    if analysis.features not in (None, len(info.features)):
        return
    if analysis.scope == "selector":
        yield from _feature_sets(jobs)
        return
    jobs = [job for job in jobs if job.cell.protocol == deciding]
    models = [job for job in jobs if job.cell.classifier != BASELINE]
    if analysis.scope == "dataset":
        yield "data", [job for job in jobs if job.cell.classifier == BASELINE][:1]
    elif analysis.scope == "leader":
        yield "leader", models or jobs
    else:
        for name in dict.fromkeys(job.cell.classifier for job in models):
            own = [job for job in models if job.cell.classifier == name]
            if not analysis.only or own[0].recipe.classifier.base in analysis.only:
                yield name, own


def _feature_sets(jobs: list[CellJob]) -> Iterator[tuple[str, list[CellJob]]]:
    """XGBoost on each selector but `top<k>`, standard-scaled if it runs so."""
    found: dict[str, CellJob] = {}
    for job in jobs:
        protocol, scaler, selector, classifier = job.cell
        wanted = (protocol, classifier) == ("shuffled", "xgboost")
        better = selector not in found or scaler == "standard"
        if wanted and better and job.recipe.selector.base != "top":
            found[selector] = job
    yield from ((selector, [job]) for selector, job in found.items())
