"""Building the jobs of a dataset, and naming their files by fingerprint."""

import re
from functools import cache
from typing import Any

from drivebench.analyses import ANALYSES, BLIND, Analysis
from drivebench.core.config.model import Config
from drivebench.core.config.parse import refusal
from drivebench.core.info import Notice
from drivebench.core.plan import AnalysisJob, CellJob, DatasetJobs, Job, RankJob, SplitJob
from drivebench.core.recipe import Cell, Method
from drivebench.core.stakes import stakes_of
from drivebench.models.contract import available
from drivebench.models.cost import START_SECONDS, Size
from drivebench.models.needs import lacking, shares_ranking
from drivebench.models.pipeline import needs_of
from drivebench.records.dataset import Dataset
from drivebench.records.results import FORMAT_VERSION
from drivebench.training.splits import make_folds
from drivebench.workflow import cells, methods
from drivebench.workflow import fingerprint as marks
from drivebench.workflow.validate import check_class_weights

_TRAINING = "drivebench.training.cross_validation"


class Planner:
    def __init__(self, config: Config, name: str, data: Dataset, notices: list[Notice]) -> None:
        self.config, self.name, self.data, self.info = config, name, data, data.info
        signal = self.info.signal
        window = len(signal.channels) * signal.window if signal else 0
        self.size = Size(self.info.rows, len(self.info.features), window)
        codes = {notice.code for notice in notices}
        self.protocols = cells.choose_protocols(config, self.info, codes)
        balanced = "balanced_accuracy" if "imbalance" in codes else "accuracy"
        self.metric = "roc_auc" if config.detect else config.ranking.metric or balanced
        self.digest = data.digest()
        self.table = self._table("table", self.digest)
        self.splits: dict[str, SplitJob] = {}
        self.fold_counts: dict[str, int] = {}
        self.rankings: dict[str, RankJob] = {}
        self._code_of = cache(marks.code_of)

    def study(self, blind_rows: Dataset | None) -> DatasetJobs:
        config = self.config
        jobs = [self._cell(cell) for cell in cells.choose_cells(config, self.protocols, self.info)]
        deciding = cells.deciding_protocol(config, self.protocols, self.info.time)
        asked = [(methods.analysis(config, name), ANALYSES[name]) for name in config.analyses]
        blind = self._table("blind", blind_rows.digest()) if blind_rows else None
        if blind:
            asked.append((Method(name="blind", title=BLIND.about, path=BLIND.path), BLIND))
        analyses = [
            self._analysis(method, analysis, name, candidates, blind if analysis is BLIND else None)
            for method, analysis in asked
            for name, candidates in cells.subjects(analysis, jobs, deciding, self.info)
        ]
        study = DatasetJobs(
            name=self.name,
            protocol=deciding,
            metric=self.metric,
            group=self.info.group,
            table=self.table,
            blind=blind,
            digest=self.digest,
            splits=self.splits,
            rankings=list(self.rankings.values()),
            cells=jobs,
            analyses=list({job.file: job for job in analyses}.values()),
        )
        _prioritise(study.jobs())
        return study

    def file(self, stage: str, name: str, *decisive: Any) -> str:
        """A protocol may be named after a user's column, and that can hold any character."""
        name = re.sub(r"[^\w.-]", "_", name, flags=re.ASCII)[:150]
        return f"results/{self.name}/{stage}/{name}.{marks.fingerprint(*decisive)}.parquet"

    def _code(self, module: str, *settings: Any) -> list[Any]:
        """Of that module, of all that the settings name by import path, and of the libraries."""
        libraries = [marks.versions().get(name) for name in marks.TRAINING_LIBRARIES]
        modules = [module, *marks.named_modules(*settings)]
        return [FORMAT_VERSION, libraries, *map(self._code_of, modules)]

    def _table(self, name: str, digest: str) -> Job:
        file = self.file("data", name, name, digest, FORMAT_VERSION)
        return Job(file=file, seconds=4 * self.size.pass_seconds(), mem_mb=self.size.memory())

    def _split(self, name: str) -> SplitJob:
        if name not in self.splits:
            protocol, seed = methods.protocol(self.config, name), self.config.seed
            self.fold_counts[name] = len(make_folds(protocol, self.data, seed))
            code = self._code("drivebench.training.splits", protocol)
            self.splits[name] = SplitJob(
                file=self.file("folds", name, self.table.fingerprint, protocol, seed, code),
                inputs=[self.table.file],
                seconds=self.size.pass_seconds(),
                mem_mb=self.size.memory(),
                protocol=protocol,
            )
        return self.splits[name]

    def _ranking(self, split: SplitJob, selector: Method) -> RankJob:
        protocol, family = split.protocol.name, str(selector.base)
        if family == "stable" and not self.info.group:
            raise refusal("selectors", f"{selector.name} needs a group column (--group).")
        ranker = selector.model_copy(update={"name": family, "title": family})
        code = self._code(_TRAINING, ranker)
        job = RankJob(
            file=self.file("rankings", f"{protocol}-{family}", split.fingerprint, ranker, code),
            inputs=[self.table.file, split.file],
            seconds=START_SECONDS + self.fold_counts[protocol] * self.size.rank_seconds(ranker),
            mem_mb=self.size.memory(),
            protocol=protocol,
            family=family,
            ranker=ranker,
        )
        return self.rankings.setdefault(job.file, job)

    def _cell(self, cell: Cell) -> CellJob:
        recipe, split = methods.recipe(self.config, cell, self.metric), self._split(cell.protocol)
        check_class_weights(recipe, self.info)
        recipe.needs = needs_of(recipe)
        if absent := lacking(recipe.needs, available(self.info)):
            problem = f"{cell.classifier} learns from {absent}, and {self.name} has none."
            raise refusal("classifiers", problem)
        if "healthy" in recipe.needs:
            place = stakes_of(self.config, self.info).healthy
            recipe.healthy = None if place is None else list(self.info.classes)[place]
        ranking = self._ranking(split, recipe.selector).file if shares_ranking(recipe) else None
        code = self._code(_TRAINING, recipe)
        return CellJob(
            file=self.file("cells", "-".join(cell), split.fingerprint, recipe, code),
            inputs=[self.table.file, split.file, *filter(None, [ranking])],
            seconds=START_SECONDS + self.fold_counts[cell.protocol] * self.size.fit_seconds(recipe),
            mem_mb=self.size.memory(recipe),
            cell=cell,
            recipe=recipe,
            ranking=ranking,
        )

    def _analysis(
        self,
        method: Method,
        kind: Analysis,
        name: str,
        candidates: list[CellJob],
        blind: Job | None,
    ) -> AnalysisJob:
        sources = [*candidates, *filter(None, [blind])]
        stakes = stakes_of(self.config, self.info)
        # All that picks among the candidates decides the result too.
        picks = len(sources) > 1
        code = self._code(f"drivebench.scoring.{'contest' if picks else 'measures'}", method)
        choice = [*stakes, self.config.ranking.rope] if picks else None
        decisive = [job.fingerprint for job in sources], method, self.metric, code, choice
        costs = stakes.costs if blind and stakes.has_costs else None
        together = kind.scope == "selector"
        fit = sum(
            self.size.fit_seconds(job.recipe) for job in candidates[: None if together else 1]
        )
        return AnalysisJob(
            file=self.file("analyses", f"{method.name}-{name}", *decisive),
            inputs=list(dict.fromkeys(file for job in sources for file in (job.file, *job.inputs))),
            seconds=START_SECONDS + kind.fits * fit,
            mem_mb=max(job.mem_mb for job in candidates),
            analysis=method,
            candidates=[job.cell for job in candidates],
            together=together,
            costs=costs,
        )


def _prioritise(jobs: list[Job]) -> None:
    """Long chains start first. `jobs` lists each job after those that it needs."""
    waiting: dict[str, float] = {}
    for job in reversed(jobs):
        job.priority = round(job.seconds + waiting.get(job.file, 0), 1)
        for file in job.inputs:
            waiting[file] = max(waiting.get(file, 0), job.priority)
