"""Our results beside the published ones."""

from collections.abc import Iterator

import pandas as pd

from drivebench.analyses.timing.section import feature_sets
from drivebench.core import words
from drivebench.records.results import StudyResults
from drivebench.report.parts.blocks import Block, Heading, Items, Paragraph, Reproduction, Table
from drivebench.report.parts.columns import Shown
from drivebench.scoring import lookup
from drivebench.scoring.names import Names
from drivebench.studies.sensorless import published

TITLE = "Beside the published study"
ORDER = 240
CLOSE = 0.03


def blocks(results: StudyResults) -> Iterator[Block]:
    names, shuffled = Names(results.run.study), results.ranked("shuffled")
    if shuffled.empty:
        return
    yield Paragraph(
        f"The study is {published.CITATION}. It scores its models in shuffled folds. We have its "
        "figures as A. Theissler's lecture on classification shows them, not its text, so its "
        "hyperparameters are unknown. Below each figure that redraws one of them, this page gives "
        "the published values that are known."
    )
    yield from _quoted(shuffled, names)
    yield Heading("Why the numbers differ")
    yield Items(list(_reasons(results, _bars(results), names)))


def reproduced(results: StudyResults) -> dict[str, Reproduction]:
    names = Names(results.run.study)
    third = Reproduction("Figure 3", [Paragraph("No published values of Figure 3 are legible.")])
    return {
        "scaling-shuffled": Reproduction("Figure 1", list(_sorted_lists(_bars(results), names))),
        "training-time": Reproduction("Figure 2", list(_ratios(feature_sets(results)))),
        **{f"feature-count-shuffled-{scaler}-xgboost": third for scaler in names.scalers},
    }


def _bars(results: StudyResults) -> pd.DataFrame:
    """The cells of Figure 1, best first."""
    shuffled = results.ranked("shuffled")
    return shuffled[
        shuffled["classifier"].isin(published.CLASSIFIERS)
        & shuffled["scaler"].isin(published.SCALERS)
        & (shuffled["selector"] == "all")
    ].sort_values("accuracy", ascending=False, kind="stable")


def _sorted_lists(bars: pd.DataFrame, names: Names) -> Iterator[Block]:
    if len(bars) != len(published.ACCURACIES):
        return
    ours = bars["accuracy"].to_numpy()
    gaps = ours - published.ACCURACIES
    widest = int(abs(gaps).argmax())
    yield Paragraph(
        f"The 15 published accuracies of Figure 1 run from {min(published.ACCURACIES):.2f} to "
        f"{max(published.ACCURACIES):.2f}, and ours from {ours.min():.2f} to {ours.max():.2f}. "
        f"With both lists sorted, {(abs(gaps) <= CLOSE).sum()} of the 15 pairs lie within {CLOSE} "
        f"of each other. The widest gap is {abs(gaps[widest]):.2f}, at place {widest + 1}."
    )
    columns = {
        "Rank": range(1, len(bars) + 1),
        "Our model": names.models(bars),
        "Ours": ours,
        "Published, same place": Shown(published.ACCURACIES, "{:.2f}"),
        "Difference": Shown(gaps, "{:+z.3f}"),
    }
    caption = (
        "Two sorted lists of accuracies in shuffled folds. We do not know which bar each published "
        "value belongs to: it shares a row with our model by its place alone."
    )
    yield Table("published-figure-1", columns, caption)


def _ratios(sets: pd.DataFrame) -> Iterator[Table]:
    if "all" not in sets.index or len(sets := sets.filter(published.MINUTES, axis="index")) < 2:
        return
    minutes = sets.index.map(published.MINUTES)
    columns = {
        "Feature set": sets["title"],
        "Ours (s)": Shown(sets["fit_seconds"], "{:.3g}"),
        "Published (min)": Shown(minutes, "{:.1f}"),
        "Our ratio": Shown(sets["ratio"], "{:.2f}"),
        "Published ratio": Shown(minutes / published.MINUTES["all"], "{:.2f}"),
    }
    caption = (
        "A ratio is the training time over that on all features. The published times come from "
        "another machine, so only the ratios compare. The label of the larger published RFE set "
        "is unclear; we take it to be 25."
    )
    yield Table("published-figure-2", columns, caption)


def _quoted(shuffled: pd.DataFrame, names: Names) -> Iterator[Table]:
    quoted = pd.DataFrame(published.QUOTED, columns=["classifier", "selector", "quoted"])
    best = shuffled.sort_values("accuracy", ascending=False, kind="stable")
    rows = quoted.merge(best.drop_duplicates(["classifier", "selector"]))
    if len(rows):
        columns = {
            "Our model": names.models(rows),
            "Ours": Shown(rows["accuracy"], "{:.4f}"),
            "Quoted": Shown(rows["quoted"], "{:.4f}"),
            "Difference": Shown(rows["accuracy"] - rows["quoted"], "{:+z.4f}"),
        }
        caption = (
            "Accuracies that other papers quote from the study, so second-hand. The quotations "
            "name no scaling; ours is the best that ran."
        )
        yield Table("published-quoted", columns, caption)


def _reasons(results: StudyResults, bars: pd.DataFrame, names: Names) -> Iterator[str]:
    info = results.run.info
    if info.sampled_from:
        yield f"This run used only {info.rows:,} of the {info.sampled_from:,} rows."
    yield (
        "The paper's hyperparameters are unknown. Ours are listed under “Provenance”; by default "
        "they are the lecture's, or else the library's. None was chosen to match a published value."
    )
    stopped = bars[bars["folds_unconverged"] > 0]
    if len(stopped):
        who = words.listed(names.phrase(lookup.cell_of(row)) for _, row in stopped.iterrows())
        yield (
            f"Training stopped before converging for {who}. Such "
            "a score depends on the solver and its limit of iterations, which change with releases."
        )
    folds = results.leaderboard.query("protocol == 'shuffled'")["folds"].iloc[0]
    if folds != 5:
        yield f"This run has {folds} folds, and the paper has 5."
    yield "The paper's folds and seeds are unknown, and its Figure 1 gives only two decimals."
    if any(name.startswith("rfe") for name in names.selectors):
        yield (
            "We do not know how the paper's RFE ranked the features. Ours asks XGBoost, inside "
            "each training fold, so the two may keep different features."
        )
    if "timing" in results.tables:
        yield (
            "The times of Figure 2 come from another machine and an XGBoost of 2020 or before. "
            "The number of principal components also depends on the scaling, which we do not know."
        )
