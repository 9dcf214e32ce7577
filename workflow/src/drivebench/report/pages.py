"""Writing the pages: one for each dataset, and the index."""

import pkgutil
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import Any, NamedTuple

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from drivebench.core import words
from drivebench.core.files import write_text
from drivebench.page.blocks import Block
from drivebench.page.style import theme
from drivebench.records.results import StudyResults
from drivebench.report import index_sections, sections
from drivebench.report.assets import Assets


class Section(NamedTuple):
    anchor: str
    title: str
    blocks: list[Block]
    opening: bool
    """Whether it stands above the table of contents."""


def write_report(results: StudyResults, path: Path) -> None:
    """Write a dataset's page, and its figures and tables into the folder of the same name."""
    info = results.run.info
    facts = [
        words.counted(info.rows, "row"),
        words.counted(len(info.features), "feature"),
        words.counted(len(info.classes), "class", "classes"),
        results.run.created[:10],
    ]
    _write(path, info.title, " · ".join(facts), sections, results)


def write_index(studies: list[StudyResults], path: Path) -> None:
    """Write the page that links and compares the datasets."""
    created = max(results.run.created for results in studies)[:10]
    subtitle = f"{words.counted(len(studies), 'dataset')} · {created}"
    _write(path, "All datasets", subtitle, index_sections, studies)


def _write(path: Path, title: str, subtitle: str, package: ModuleType, subject: Any) -> None:
    templates = Environment(
        loader=FileSystemLoader(Path(__file__).with_name("templates")),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters["kind"] = lambda block: type(block).__name__
    assets = Assets(path.with_suffix(""))
    with theme():
        found = [
            Section(module.__name__.rpartition(".")[2], module.TITLE, blocks, module.ORDER < 100)
            for module in _modules(package)
            if (blocks := list(module.blocks(subject)))
        ]
        page = templates.get_template("page.html").render(
            title=title, subtitle=subtitle, sections=found, assets=assets
        )
    assets.remove_stale()
    write_text(path, page)


def _modules(package: ModuleType) -> list[ModuleType]:
    found = pkgutil.iter_modules(package.__path__, f"{package.__name__}.")
    return sorted((import_module(each.name) for each in found), key=lambda module: module.ORDER)
