"""Scores on fewer features, and how often each feature was chosen."""

from collections.abc import Iterator

import pandas as pd

from drivebench.core import words
from drivebench.records.results import StudyResults
from drivebench.report.parts import plots
from drivebench.report.parts.blocks import Block, Figure, Paragraph, Table
from drivebench.report.parts.columns import Shown, cell_columns, footnote, score_texts
from drivebench.scoring import caveats, lookup
from drivebench.scoring.names import Names, capital

TITLE = "Feature selection"
ORDER = 210
MOST_FEATURES, MOST_SELECTORS = 30, 6
_ROW = ["protocol", "scaler", "classifier"]


def blocks(results: StudyResults) -> Iterator[Block]:
    names = Names(results.run.study)
    swept = [place for rows in lookup.sweeps(results) for place in rows.index]
    board = lookup.models(results).drop(swept, errors="ignore")
    selected = board[board["selector"] != "all"]
    if (selected["status"] == "ok").any():
        cells = board.merge(selected[_ROW].drop_duplicates())
        yield Paragraph(_effect(results, names, cells))
        yield _scores(results, names, cells)
    if "selections" in results.tables:
        yield from _frequencies(results, names, set(selected["selector"]))


def _effect(results: StudyResults, names: Names, cells: pd.DataFrame) -> str:
    metric = results.run.study.metric
    text = "Every selector was fitted inside each fold, on its training rows alone."
    plain = cells["selector"] == "all"
    pairs = cells[~plain].merge(cells.loc[plain, [*_ROW, metric]], on=_ROW, suffixes=("", "_all"))
    gains = (pairs[metric] - pairs[f"{metric}_all"]).dropna()
    if gains.empty:
        return text
    for place, noun, sign in [(gains.idxmax(), "gain", 1), (gains.idxmin(), "loss", -1)]:
        if gains[place] * sign > 1e-12:
            row = pairs.loc[place]
            before, after = (words.score(row[metric + end], metric) for end in ("_all", ""))
            text += (
                f" The largest {noun} against all features is that of "
                f"{names.phrase(lookup.cell_of(row))}, {names.under(row['protocol'])}: from "
                f"{before} to {after}."
            )
    return text


def _scores(results: StudyResults, names: Names, cells: pd.DataFrame) -> Table:
    metric = results.run.study.metric
    selectors = [name for name in names.selectors if name in set(cells["selector"])]
    cells = cells.assign(text=score_texts(cells, cells[metric].map("{:.4f}".format)))
    scores, texts = (
        cells.pivot(index=_ROW, columns="selector", values=v) for v in (metric, "text")
    )
    rows = scores.index.to_frame(index=False).assign(selector="all")
    columns, under = cell_columns(rows, names), ""
    if rows["protocol"].nunique() == 1:
        del columns["Protocol"]
        under = f", {names.under(rows['protocol'][0])}"
    for selector in selectors:
        columns[capital(names.selectors[selector])] = Shown(scores[selector], texts[selector])
    caption = f"Mean {names.metric} on each feature set{under}.{footnote(cells)}"
    return Table("selection", columns, caption, csv=cells.drop(columns="text"))


def _frequencies(results: StudyResults, names: Names, wanted: set[str]) -> Iterator[Block]:
    """A selector's choice does not depend on the scaler or the classifier."""
    chosen = results.table("selections").drop(columns=["scaler", "classifier"]).drop_duplicates()
    protocol = max(chosen["protocol"].unique(), key=lambda name: name == results.run.study.protocol)
    under = chosen[chosen["protocol"] == protocol]
    folds = int(under["folds"].iloc[0])
    counts = under.pivot(index="feature", columns="selector", values="folds_chosen").fillna(0)
    present = [name for name in names.selectors if name in counts]
    # Of a sweep over many sizes, the middle one stands for the rest.
    rest = [name for name in present if name not in wanted]
    shown = [name for name in present if name in wanted] + rest[len(rest) // 2 :][:1]
    counts = counts[shown[:MOST_SELECTORS]].rename(columns=names.selectors)
    totals = counts.sum(axis="columns").sort_values(ascending=False, kind="stable")
    counts = counts.loc[totals.index[totals > 0]]

    always = counts.index[(counts == folds).all(axis="columns")]
    who = words.listed(counts.columns, MOST_SELECTORS)
    summary = (
        f"In every fold, {who} chose {words.listed(always, 8)}."
        if len(always)
        else f"No feature was chosen in every fold by {who}."
    )
    yield Paragraph(summary)
    caption = (
        f"In how many of the {folds} folds each feature was kept ({names.protocols[protocol]})."
    )
    if len(counts) > MOST_FEATURES:
        caption += f" These are the {MOST_FEATURES} chosen most often, of {len(counts):,}."
    drawn = counts.head(MOST_FEATURES)
    figure, axes = plots.heatmap(drawn, drawn.map("{:.0f}".format))
    axes.set_ylabel(caveats.marked(results, "Feature"))
    frame = counts.astype(int).reset_index(names="Feature")
    note = "Folds in which each feature was kept. The file has every selector."
    table = Table("selection-frequency", frame, note, csv=chosen, most=60)
    yield Figure("selection-frequency", figure, summary, caption, table)
