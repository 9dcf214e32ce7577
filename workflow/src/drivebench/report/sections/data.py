"""The data's profile: where it comes from, its classes and its columns."""

from collections.abc import Iterator

import pandas as pd

from drivebench.core import words
from drivebench.core.info import DatasetInfo
from drivebench.records.results import StudyResults
from drivebench.report.parts.blocks import Block, Collapsible, Facts, Paragraph, Table
from drivebench.report.parts.columns import Shown

TITLE = "The data"
ORDER = 900
_HEADERS = {
    "feature": "Feature",
    "kind": "Kind",
    "missing": "Empty or infinite",
    "distinct": "Distinct",
    "min": "Minimum",
    "median": "Median",
    "max": "Maximum",
    "mean": "Mean",
    "std": "Standard deviation",
}


def blocks(results: StudyResults) -> Iterator[Block]:
    info, profile = results.run.info, results.table("profile")
    yield _facts(info, profile)
    sizes = pd.Series({label: rows for label, rows in info.classes.items() if rows})
    if sizes.nunique() > 1:
        columns = {"Class": sizes.index, "Rows": sizes, "Share": Shown(sizes / info.rows, "{:.1%}")}
        yield Collapsible("The classes", [Table("classes", columns, "Rows per class.", most=60)])
    gaps = profile[profile["missing"] > 0].sort_values("missing", ascending=False, kind="stable")
    if len(gaps):
        yield from _imputed(gaps, info)
    if info.left_out:
        frame = pd.DataFrame(info.left_out.items(), columns=["Column", "Reason"])
        yield Table("left-out", frame, "Columns that are not features.", most=30)
    columns = {
        _HEADERS[name]: Shown(values, "{:.4g}") if values.dtype == float else values
        for name, values in profile.items()
    }
    yield Collapsible("The features", [Table("features", columns, "Before any scaling.")])


def _facts(info: DatasetInfo, profile: pd.DataFrame) -> Facts:
    sizes = [rows for rows in info.classes.values() if rows]
    each = " to ".join(f"{size:,}" for size in sorted({min(sizes), max(sizes)}))
    rows = f"{info.rows:,}" + (f", a sample of {info.sampled_from:,}" if info.sampled_from else "")
    if info.unlabelled_rows:
        rows += f"; {words.counted(info.unlabelled_rows, 'row')} without a label left out"
    features = words.listed(f"{n:,} {kind}" for kind, n in profile["kind"].value_counts().items())
    spreads = profile.loc[profile["std"] > 0, "std"]
    if len(spreads) > 1:
        features += f"; standard deviations from {spreads.min():.3g} to {spreads.max():.3g}"
    best, classes = info.bayes_accuracy, words.counted(len(sizes), "class", "classes")
    return Facts(
        {
            "Source": info.source,
            "Credit": info.citation,
            "Licence": info.licence,
            "SHA-256": info.checksum,
            "Rows": rows,
            "Features": features,
            "Label": info.label and f"{info.label}: {classes}, each of {each} rows",
            "Groups": ". ".join(filter(None, [info.group, info.group_note])),
            "Further groups": ", ".join(info.levels),
            "Recordings": info.recording or "",
            "Time": info.time or "",
            "Best accuracy possible": "" if best is None else words.score(best),
        }
    )


def _imputed(gaps: pd.DataFrame, info: DatasetInfo) -> Iterator[Block]:
    total = int(gaps["missing"].sum())
    text = (
        f"{words.counted(total, 'value')} in {words.counted(len(gaps), 'column')} "
        f"{'was' if total == 1 else 'were'} empty or infinite. No row was dropped for that."
    )
    if (gaps["kind"] == "numeric").any():
        text += " Numbers were imputed inside each fold, with the median of its training rows."
    if (gaps["kind"] != "numeric").any():
        text += " In a categorical column, an empty value is a category of its own."
    yield Paragraph(text)
    shares = Shown(gaps["missing"] / info.rows, "{:.1%}")
    columns = {"Feature": gaps["feature"], "Values": gaps["missing"], "Share of rows": shares}
    yield Table("imputed", columns, "Empty or infinite values.", most=30)
