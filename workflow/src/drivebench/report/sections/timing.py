"""Figure 2: XGBoost's training time on each feature set."""

from collections.abc import Iterator

import pandas as pd

from drivebench.core import words
from drivebench.page import caveats
from drivebench.page.blocks import Block, Figure, Paragraph, Table
from drivebench.page.names import Names, capital
from drivebench.records.results import StudyResults
from drivebench.report.figures.features import training_times
from drivebench.studies.sensorless import published

TITLE = "Training time"
ORDER = 220
_HEADERS = {
    "title": "Feature set",
    "n_features": "Features",
    "accuracy": "Accuracy",
    "fit_seconds": "Training (s)",
    "select_seconds": "Selection (s)",
    "ratio": "Our ratio",
    "published_ratio": "Published ratio",
}


def blocks(results: StudyResults) -> Iterator[Block]:
    if "timing" not in results.tables:
        return
    names, folds = Names(results.run.study), results.table("timing")
    rounds = folds["rounds"].iloc[0]
    means = ["n_features", "accuracy", "fit_seconds", "select_seconds"]
    sets = folds.groupby("selector")[means].mean().sort_values("fit_seconds")
    is_study = results.run.info.origin == "study"
    minutes = pd.Series(published.MINUTES if is_study else {}, dtype=float)
    sets = sets.assign(
        title=[capital(names.selectors[name]) for name in sets.index],
        ratio=sets["fit_seconds"] / sets["fit_seconds"].get("all", float("nan")),
        published_ratio=minutes / published.MINUTES["all"],
    )
    summary = _summary(sets, names, rounds)
    yield Paragraph(summary)
    caption = (
        "Figure 2 of the study. "
        * is_study
        + f"XGBoost's time for {rounds} rounds in shuffled folds, as CPU seconds of one thread: "
        "waiting for other jobs does not count, though a busy processor may run slower. "
        "Selection is timed apart."
    )
    if results.run.config.engine == "fast":
        caption += " The library does this training; selection may use drivebench's fast path."
    figure = training_times(sets, caveats.marked(results, "Training"))
    yield Figure("training-time", figure, summary, caption)
    frame = sets[list(_HEADERS)].dropna(axis="columns", how="all").rename(columns=_HEADERS)
    caption = "Means over the folds. A ratio is the training time over that on all features."
    if is_study:
        caption += (
            " The published times come from another machine, so only ratios compare. The label of "
            "the larger published RFE set is unclear; we take it to be 25."
        )
    formats = dict.fromkeys(["Training (s)", "Selection (s)"], words.seconds)
    ratios = dict.fromkeys(["Our ratio", "Published ratio"], "{:.2f}")
    yield Table(
        "training-time",
        frame,
        caption,
        {"Features": "{:.3g}", "Accuracy": "{:.4f}", **formats, **ratios},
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
