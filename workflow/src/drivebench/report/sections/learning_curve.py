"""The score and the times against the number of training rows."""

from collections.abc import Iterator

from drivebench.core.words import counted
from drivebench.page.blocks import Block, Figure, Note
from drivebench.page.names import Names
from drivebench.records.results import StudyResults
from drivebench.report.analysed import analysed, failure_notes, styles, unconverged
from drivebench.report.figures import criteria as draw

TITLE = "Learning curves"
ORDER = 520


def blocks(results: StudyResults) -> Iterator[Block]:
    yield from failure_notes(results, "learning_curve")
    if (table := analysed(results, "learning_curve")) is None:
        return
    if table["share"].nunique() == 1:
        yield Note("There are too few rows for a curve: no sample holds two for each class.")
        return
    refused = table[table["status"] != "ok"].sort_values("n_train")
    for _, row in refused.drop_duplicates("name", keep="last").iterrows():
        yield Note(row["cause"], "warning", f"{row['name']} failed on {row['n_train']:,} rows.")
    metric = Names(results.run.study).metric
    points = table.assign(microseconds=1e6 * table["predict_seconds"] / table["n_test"])
    means = points.groupby(["name", "share"], as_index=False)[["n_train", "score", *draw.COSTS]]
    groups = " Every sample draws on all training groups, so it adds rows but no groups."
    yield Figure(
        "learning-curves",
        draw.learning_curves(means.mean(skipna=False), styles(results), metric),
        f"Each classifier's {metric}, training time and prediction time against training rows.",
        "Each classifier's best model, trained on growing samples of a fold's training rows. "
        f"Means over {counted(table['fold'].nunique(), 'fold')}."
        f"{groups * bool(results.run.info.group)}{unconverged(table)}",
    )
