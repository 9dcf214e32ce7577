"""Writing the pages: one for each dataset, the index, and those that belong to no study."""

from collections.abc import Iterable, Mapping
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from drivebench.core import words
from drivebench.core.files import write_text
from drivebench.records.results import StudyResults
from drivebench.report.abbreviations import abbreviations
from drivebench.report.assets import Assets
from drivebench.report.outline import Section, index_outline, report_outline
from drivebench.report.parts.analysed import healthy_class
from drivebench.report.parts.blocks import Block
from drivebench.report.parts.style import theme

INDEX = "All datasets"


def write_report(results: StudyResults, path: Path) -> None:
    """Write a dataset's page, and its figures and tables into the folder of the same name."""
    info = results.run.info
    healthy = f", of which “{label}” is healthy" if (label := healthy_class(results)) else ""
    facts = [
        words.counted(info.rows, "window" if info.signal else "row"),
        words.counted(len(info.features), "feature"),
        words.counted(sum(map(bool, info.classes.values())), "class", "classes") + healthy,
        results.run.created[:10],
    ]
    _write(path, info.title, facts, report_outline(results), Assets(path.with_suffix("")))


def write_index(studies: list[StudyResults], path: Path, unreadable: Mapping[str, str]) -> None:
    """Write the page that links and compares the datasets. `unreadable` gives causes by name."""
    facts = [words.counted(len(studies) + len(unreadable), "dataset")]
    facts += sorted(results.run.created[:10] for results in studies)[-1:]
    _write(path, INDEX, facts, index_outline(studies, unreadable), Assets(path.with_suffix("")))


def write_page(
    path: Path, title: str, facts: Iterable[str], sections: Mapping[str, Iterable[Block]]
) -> None:
    """Write a page that belongs to no study, as a single file. `sections` has blocks by title.

    Give each section as a generator, so that its figures are drawn in the page's style.
    """
    outline = (
        Section(f"section-{number}", heading, list(blocks), opening=number == 1)
        for number, (heading, blocks) in enumerate(sections.items(), start=1)
    )
    _write(path, title, facts, (section for section in outline if section.blocks), Assets(None))


def _write(
    path: Path, title: str, facts: Iterable[str], sections: Iterable[Section], assets: Assets
) -> None:
    templates = Environment(
        loader=FileSystemLoader(Path(__file__).with_name("templates")),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters["kind"] = lambda block: type(block).__name__
    templates.filters["abbreviations"] = abbreviations
    with theme():
        page = templates.get_template("page.html").render(
            title=title,
            subtitle=" · ".join(facts),
            sections=list(sections),
            assets=assets,
            index=INDEX if assets.folder and path.name != "index.html" else None,
            place=f"/{path.absolute().parent.name}/{path.name}",
        )
    write_text(path, page)
    assets.remove_stale()
