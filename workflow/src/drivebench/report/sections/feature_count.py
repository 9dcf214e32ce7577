"""The score against the number of features kept by importance."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from drivebench.core import words
from drivebench.core.recipe import Cell
from drivebench.records.results import StudyResults
from drivebench.report.parts import plots, style
from drivebench.report.parts.blocks import Block, Figure, Paragraph, Table
from drivebench.report.parts.columns import Shown
from drivebench.scoring import caveats, lookup
from drivebench.scoring.evidence import ALPHA
from drivebench.scoring.measures import fold_counts, fold_values
from drivebench.scoring.names import Names, capital
from drivebench.scoring.paired_folds import compare

TITLE = "How many features are needed"
ORDER = 230
MOST_CURVES = 3


def blocks(results: StudyResults) -> Iterator[Block]:
    names = Names(results.run.study)
    sweeps = [rows.query("status == 'ok'") for rows in lookup.sweeps(results)]
    # The leaderboard's order puts the deciding protocol's best model first.
    sweeps = sorted((rows for rows in sweeps if len(rows) > 1), key=lambda rows: rows.index[0])
    for rows in sweeps[:MOST_CURVES]:
        yield from _curve(results, names, rows.sort_values("n_features"))


def _curve(results: StudyResults, names: Names, rows: pd.DataFrame) -> Iterator[Block]:
    metric, rope = results.run.study.metric, results.run.config.ranking.rope
    cells = [lookup.cell_of(row) for _, row in rows.iterrows()]
    plain = cells[0]._replace(selector="all")
    reference = plain if lookup.standing(results, plain) is not None else cells[-1]
    full = lookup.rows_of(results.metrics, reference)
    against = "all features" if reference == plain else names.selectors[reference.selector]
    ratio = full["n_test"].mean() / full["n_train"].mean()

    counts = rows["n_features"].round().astype(int).to_numpy()
    whole, *scores = (_fold_scores(results, cell) for cell in (reference, *cells))
    tests = pd.DataFrame([compare(each, whole, ratio, rope) for each in scores])
    tested = len(full) > 1
    as_good = (tests["p_worse"] <= ALPHA if tested else tests["difference"] >= -rope).to_numpy()
    enough = int(counts[as_good][0]) if as_good.any() else None

    summary = f"On {against}, {names.phrase(plain)} scores {words.score(whole.mean(), metric)}. "
    margin = words.margin(rope, metric)
    rule = f"at most {margin} worse" + (", with 95% probability" if tested else "")
    if enough is None:
        summary += f"No set that was tried is as good ({rule})."
    else:
        reached = words.score(rows[metric].to_numpy()[as_good][0], metric)
        summary += (
            f"The smallest set tried that is as good ({rule}) has "
            f"{words.counted(enough, 'feature')}, and scores {reached}."
        )
    yield Paragraph(summary)

    folds = pd.DataFrame({"features": counts, "score": scores}).explode("score").astype(float)
    folds["name"] = "mean, and range of the folds"
    figure, axes = plots.lines(folds, "features", "score", plots.LARGE, errorbar=("pi", 100))
    axes.axhline(whole.mean(), color=style.INK, linestyle=":", label=against)
    if enough is not None:
        axes.axvline(enough, color=style.RED, ls="--", label=f"smallest set as good: {enough}")
    label = caveats.marked(results, capital(names.metric))
    axes.set(xlabel="Features kept", ylabel=label, xlim=(0, None))
    axes.locator_params("x", nbins=10, integer=True, steps=[1, 2, 5, 10])
    caption = (
        f"{capital(names.metric)} {names.under(plain.protocol)}, against the number of "
        "features kept. Each fold ranks them by XGBoost's importance on its own training rows."
    )
    name = f"feature-count-{plain.protocol}-{plain.scaler}-{plain.classifier}"
    columns = {
        "Features": counts,
        "Mean": Shown(rows[metric], "{:.4f}"),
        "Standard deviation": Shown(rows[f"{metric}_std"], "{:.4f}"),
        "Difference": Shown(tests["difference"], "{:+z.4f}"),
        "P(worse)": tests["p_worse"],
    }
    note = f"Against {against}. P(worse) is the probability of a loss of more than {margin}."
    yield Figure(name, figure, summary, caption, Table(name, columns, note))


def _fold_scores(results: StudyResults, cell: Cell) -> np.ndarray:
    return fold_values(fold_counts(results.record(cell)), results.run.study.metric)
