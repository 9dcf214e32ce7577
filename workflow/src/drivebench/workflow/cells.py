"""Which protocols, cells and analyses a config asks of a dataset."""

from collections.abc import Collection, Iterator
from functools import cache
from itertools import product

from drivebench.analyses import Analysis
from drivebench.core.config.model import Config, MoreCells
from drivebench.core.config.parse import refusal
from drivebench.core.errors import suggest
from drivebench.core.info import DatasetInfo
from drivebench.core.names import BASELINE, REFERENCED, TUNED
from drivebench.core.plan import CellJob
from drivebench.core.recipe import Cell
from drivebench.models.build import build
from drivebench.models.contract import available, needs
from drivebench.models.needs import ROWS, columns_read, lacking
from drivebench.models.pipeline import as_it_runs
from drivebench.training.protocols import PROTOCOLS
from drivebench.workflow.methods import BY, classifier, protocol


def choose_protocols(config: Config, info: DatasetInfo, notices: Collection[str]) -> list[str]:
    if config.protocols:
        return config.protocols
    # A built-in table names its recordings only for their verdicts.
    recordings = bool(info.recording and (info.signal or info.origin == "table"))
    wanted = {
        "shuffled": True,
        "by_recording": recordings,
        "grouped": info.group,
        **{BY + level: True for level in info.levels},
        "forward": info.time,
        "contiguous": "ordered-rows" in notices and not (info.group or recordings),
    }
    return [name for name in wanted if wanted[name]]


def deciding_protocol(config: Config, protocols: list[str], time: str | None) -> str:
    if wanted := config.ranking.protocol:
        if wanted not in protocols:
            problem = f"{wanted!r} is not among `protocols`. {suggest(wanted, protocols)}"
            raise refusal("ranking.protocol", problem)
        return wanted
    if config.detect and not time and "shuffled" in protocols:
        return "shuffled"  # the order of the data may not be one in time
    order = list(dict.fromkeys(["grouped", "by_recording", BY, *PROTOCOLS]))

    def standing(name: str) -> int:
        """A user who brings a protocol of their own has a reason to trust it."""
        if not protocol(config, name).base:
            return -1
        return order.index(name if name in order else BY)

    return min(protocols, key=standing)


def choose_cells(config: Config, protocols: list[str], info: DatasetInfo) -> list[Cell]:
    cells, needs_of = [], cache(lambda name: needs(build(classifier(config, name), seed=0)))
    offered, features = available(info), [feature.name for feature in info.features]
    for grid in (MoreCells(), *config.extra_cells):
        for *steps, name in product(
            grid.protocols or protocols,
            grid.scalers or config.scalers,
            grid.selectors or config.selectors,
            grid.classifiers or config.classifiers,
        ):
            if lacking(needs_of(name), offered) and len(config.datasets) > 1:
                continue  # it is there for another dataset
            cell = as_it_runs(Cell._make([*steps, name]), needs_of(name))
            names = [name, name + TUNED] if name in config.tuning.classifiers else [name]
            if (
                config.reference_share
                and name != BASELINE
                and columns_read(needs_of(name), features)
            ):
                names += [each + REFERENCED for each in names]
            cells += [cell._replace(classifier=each) for each in names]
    if config.detect:
        return list(dict.fromkeys(cells))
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
        if sets := _feature_sets(jobs):
            yield "selectors", sets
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
            recipe = own[0].recipe
            general = not analysis.only and not lacking(recipe.needs, ROWS)
            if general or recipe.classifier.base in analysis.only:
                yield name, own


def _feature_sets(jobs: list[CellJob]) -> list[CellJob]:
    """XGBoost on each selector but `top<k>`, standard-scaled if it runs so."""
    found: dict[str, CellJob] = {}
    for job in jobs:
        _, scaler, selector, _ = job.cell
        wanted = (job.cell.protocol, job.cell.classifier) == ("shuffled", "xgboost")
        better = selector not in found or scaler == "standard"
        if wanted and better and job.recipe.selector.base != "top":
            found[selector] = job
    return list(found.values())
