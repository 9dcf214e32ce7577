"""Building the jobs of each dataset, and naming their files by fingerprint."""

import sys
from functools import cache
from importlib.metadata import distribution, packages_distributions
from pathlib import Path
from typing import Any

from drivebench.analyses.catalog import ANALYSES, BLIND
from drivebench.checks import run_checks
from drivebench.core.config.datasets import BuiltIn, TableEntry
from drivebench.core.config.model import Config
from drivebench.core.config.parse import refusal
from drivebench.core.plan import AnalysisJob, CellJob, Job, Plan, RankJob, SplitJob, Study
from drivebench.core.recipe import Cell, Method
from drivebench.plan import cells, methods
from drivebench.plan.cost import START_SECONDS, Size
from drivebench.plan.fingerprint import (
    PACKAGE,
    TRAINING_LIBRARIES,
    checksum,
    code_files,
    fingerprint,
    stamps,
    versions,
)
from drivebench.plan.load import load
from drivebench.plan.validate import check_class_weights, validate
from drivebench.protocols.splits import make_folds
from drivebench.records.dataset import Dataset
from drivebench.records.results import FORMAT_VERSION
from drivebench.studies.sensorless import data as sensorless

_TRAINING = "drivebench.evaluate.folds"


def build_plan(config: Config) -> Plan:
    """`config` has absolute paths."""
    tables = [entry for entry in config.datasets if isinstance(entry, TableEntry)]
    blind_files = [table.blind.path for table in tables if table.blind and table.blind.path]
    ours = [
        file for file in PACKAGE.rglob("*") if file.is_file() and "__pycache__" not in file.parts
    ]
    watched = stamps([*ours, *(table.path for table in tables), *blind_files])

    sys.path += [folder for folder in config.python_path if folder not in sys.path]
    validate(config)
    code = _Code()
    studies = {entry.name: _Planner(config, entry, code).study() for entry in config.datasets}
    drawing = [
        file for file in sorted(ours) if {"report", "figures"} & {*file.relative_to(PACKAGE).parts}
    ]
    return Plan(
        config=config,
        versions=versions() | code.releases,
        studies=studies,
        stage_code={
            "summary": checksum(code_files(["drivebench.summary.collect"])),
            "track": checksum(code_files(["drivebench.tracking.runs"])),
            "report": checksum([*drawing, *code_files(["drivebench.report.pages"])]),
        },
        watched=stamps(code.files) | watched,
    )


class _Code:
    """Fingerprints of code, which remember the files that they were made from."""

    def __init__(self) -> None:
        self.files: set[Path] = set()
        self.releases: dict[str, str] = {}
        """The versions of the libraries that the user's own methods come from."""
        self._libraries = {k: v for k, v in versions().items() if k in TRAINING_LIBRARIES}
        self._of_module = cache(self._fingerprint)

    def of(self, *parts: str | Method) -> list[str]:
        return [self._of_module(module) for part in parts for module in self._modules(part)]

    def _modules(self, part: str | Method) -> list[str]:
        if isinstance(part, str):
            return [part]
        kernel = part.params.get("kernel")
        paths = [path for path in (part.path, kernel) if isinstance(path, str) and "." in path]
        inner = [module for member in part.members for module in self._modules(member)]
        return [path.rpartition(".")[0] for path in paths] + inner

    def _fingerprint(self, module: str) -> str:
        files, top = code_files([module]), module.partition(".")[0]
        self.files.update(files)
        foreign = not files and top not in ("sklearn", "xgboost")
        releases = {}
        for name in packages_distributions().get(top, []) if foreign else []:
            library = distribution(name)
            releases[name] = library.version
            self.files.update(Path(f.locate()) for f in library.files or [] if f.name == "METADATA")
        self.releases |= releases
        return fingerprint(checksum(files), self._libraries, releases, FORMAT_VERSION)


class _Planner:
    def __init__(self, config: Config, entry: TableEntry | BuiltIn, code: _Code) -> None:
        self.config, self.entry, self.code = config, entry, code
        # The drive data is known in advance, so that planning never has to download it.
        is_study = isinstance(entry, BuiltIn) and entry.name == sensorless.INFO.name
        self.data: Dataset | None = None
        self.blind: Dataset | None = None
        if not is_study:
            self.data, self.blind = load(entry, config)
        self.info = self.data.info if self.data else sensorless.INFO
        self.size = Size(
            min(self.info.rows, config.sample or self.info.rows), len(self.info.features)
        )
        self.digest = self.data.digest() if self.data else None
        notices = run_checks(self.data, config.splits.folds) if self.data else []
        codes = {notice.code for notice in notices}
        self.protocols = cells.choose_protocols(config, self.info, codes)
        balanced = "balanced_accuracy" if "imbalance" in codes else "accuracy"
        self.metric = config.ranking.metric or balanced
        self.table = self._table("table", self.digest)
        self.splits: dict[str, SplitJob] = {}
        self.fold_counts: dict[str, int] = {}
        self.rankings: dict[str, RankJob] = {}

    def study(self) -> Study:
        jobs = [self._cell(cell) for cell in cells.choose_cells(self.config, self.protocols)]
        deciding = cells.deciding_protocol(self.config, self.protocols)
        asked = [
            (methods.analysis(self.config, name), ANALYSES[name]) for name in self.config.analyses
        ]
        blind = None
        if self.entry.blind:
            blind = self._table("blind", self.blind.digest() if self.blind else None)
            blind.inputs = [self.table.file]  # which leaves any download in the cache
            asked.append((Method(name="blind", title=BLIND.about, path=BLIND.path), BLIND))
        analyses = [
            self._analysis(
                method, analysis.fits, name, candidates, blind if analysis is BLIND else None
            )
            for method, analysis in asked
            for name, candidates in cells.subjects(analysis, jobs, deciding, self.info)
        ]
        return Study(
            name=self.entry.name,
            protocol=deciding,
            metric=self.metric,
            table=self.table,
            blind=blind,
            digest=self.digest,
            splits=self.splits,
            rankings=list(self.rankings.values()),
            cells=jobs,
            analyses=list({job.file: job for job in analyses}.values()),
        )

    def _file(self, stage: str, name: str, *decisive: Any) -> str:
        return f"results/{self.entry.name}/{stage}/{name}.{fingerprint(*decisive)}.parquet"

    def _table(self, name: str, digest: str | None) -> Job:
        config = self.config
        if digest is None:
            loading = [PACKAGE / "plan" / "load.py", PACKAGE / "studies/sensorless/data.py"]
            digest = fingerprint(
                self.info, self.entry, config.sample, config.seed, checksum(loading)
            )
        whole = Size(self.info.sampled_from or self.info.rows, self.size.features)
        return Job(
            file=self._file("data", name, name, digest, FORMAT_VERSION),
            seconds=4 * whole.pass_seconds(),
            mem_mb=whole.memory(),
        )

    def _split(self, name: str) -> SplitJob:
        if name not in self.splits:
            protocol, seed = methods.protocol(self.config, name), self.config.seed
            rows = self.data or sensorless.outline()
            self.fold_counts[name] = len(make_folds(protocol, rows, seed))
            code = self.code.of("drivebench.protocols.splits", protocol)
            self.splits[name] = SplitJob(
                file=self._file("folds", name, self.table.fingerprint, protocol, seed, code),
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
        code = self.code.of(_TRAINING, ranker)
        job = RankJob(
            file=self._file("rankings", f"{protocol}-{family}", split.fingerprint, ranker, code),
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
        ranking = self._ranking(split, recipe.selector).file if recipe.keep else None
        code = self.code.of(_TRAINING, recipe.scaler, recipe.selector, recipe.classifier)
        return CellJob(
            file=self._file("cells", "-".join(cell), split.fingerprint, recipe, code),
            inputs=[self.table.file, split.file, *filter(None, [ranking])],
            seconds=START_SECONDS + self.fold_counts[cell.protocol] * self.size.fit_seconds(recipe),
            mem_mb=self.size.memory(recipe),
            cell=cell,
            recipe=recipe,
            ranking=ranking,
        )

    def _analysis(
        self, method: Method, fits: float, name: str, candidates: list[CellJob], blind: Job | None
    ) -> AnalysisJob:
        sources = [*candidates, *filter(None, [blind])]
        code = self.code.of("drivebench.jobs.training", method)  # which picks among the candidates
        decisive = [job.fingerprint for job in sources], method, self.metric, code
        return AnalysisJob(
            file=self._file("analyses", f"{method.name}-{name}", *decisive),
            inputs=[job.file for job in sources],
            seconds=START_SECONDS + fits * self.size.fit_seconds(candidates[0].recipe),
            mem_mb=max(job.mem_mb for job in candidates),
            analysis=method,
            candidates=[job.cell for job in candidates],
        )
