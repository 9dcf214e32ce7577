"""XGBoost's training time on each feature set."""

from collections.abc import Iterator

import pandas as pd

from drivebench.core import words
from drivebench.records.results import StudyResults
from drivebench.report.parts import plots
from drivebench.report.parts.analysed import absences
from drivebench.report.parts.blocks import Block, Figure, Paragraph, Table
from drivebench.report.parts.columns import Shown
from drivebench.scoring import caveats
from drivebench.scoring.names import Names, capital

TITLE = "Training time"
ORDER = 220


def blocks(results: StudyResults) -> Iterator[Block]:
    yield from absences(results, "timing", "xgboost in shuffled folds")
    if (sets := feature_sets(results)).empty:
        return
    folds = results.table("timing")
    rounds, timed = folds["rounds"].iloc[0], words.counted(folds["fold"].nunique(), "fold")
    summary = _summary(sets, Names(results.run.study), rounds)
    yield Paragraph(summary)
    caption = (
        f"The XGBoost library's time for {rounds} rounds on one thread. The feature sets were "
        f"timed back to back, in {timed} of the shuffled ones. Selection is timed apart."
    )
    if results.run.config.engine == "fast" and sets.index.str.startswith("stable").any():
        caption += " The stable selector runs on drivebench's own kernel."
    parts = {"fit_seconds": "training", "select_seconds": "choosing the features"}
    times = sets[list(parts)].rename(columns=parts)
    times.index = sets["title"] + sets["accuracy"].map(", accuracy {:.3f}".format)
    figure, axes = plots.bars(times, times.map(words.seconds))
    axes.set_xlabel(caveats.marked(results, "CPU seconds per fold"))
    columns = {
        "Feature set": sets["title"],
        "Features": Shown(sets["n_features"], "{:.3g}"),
        "Accuracy": Shown(sets["accuracy"], "{:.4f}"),
        "Training (s)": Shown(sets["fit_seconds"], words.seconds),
        "Selection (s)": Shown(sets["select_seconds"], words.seconds),
        "Ratio": Shown(sets["ratio"], "{:.2f}"),
    }
    note = f"Means over {timed}. A ratio is the training time over that on all features."
    yield Figure("training-time", figure, summary, caption, Table("training-time", columns, note))


def feature_sets(results: StudyResults) -> pd.DataFrame:
    """The means by selector, quickest first. Empty if nothing was timed."""
    if "timing" not in results.tables:
        return pd.DataFrame()
    means = ["n_features", "accuracy", "fit_seconds", "select_seconds"]
    sets = results.table("timing").groupby("selector")[means].mean().sort_values("fit_seconds")
    return sets.assign(
        title=sets.index.map(Names(results.run.study).selectors).map(capital),
        ratio=sets["fit_seconds"] / sets["fit_seconds"].get("all", float("nan")),
    )


def _summary(sets: pd.DataFrame, names: Names, rounds: int) -> str:
    def measured(selector: str) -> str:
        row = sets.loc[selector]
        return (
            f"{words.seconds(row['fit_seconds'])} s on {names.selectors[selector]}, for "
            f"{words.score(row['accuracy'])} accuracy"
        )

    text = f"XGBoost's {rounds} rounds take {measured(sets.index[-1])}"
    if len(sets) == 1:
        return f"{text}."
    text += f", and {measured(sets.index[0])}."
    if "all" in sets.index:
        total = sets["fit_seconds"] + sets["select_seconds"]
        if slower := [names.selectors[name] for name in sets.index[total > total["all"]]]:
            text += f" For a single training, choosing the features of {words.listed(slower)}"
            text += " costs more time than it saves."
    return text
