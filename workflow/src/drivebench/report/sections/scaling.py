"""Each classifier on each scaling."""

from collections.abc import Iterator

import pandas as pd

from drivebench.core import words
from drivebench.records.results import CELL, StudyResults
from drivebench.report.parts import plots, style
from drivebench.report.parts.blocks import Block, Figure, Paragraph
from drivebench.report.parts.columns import footnote, score_texts
from drivebench.scoring import caveats, lookup
from drivebench.scoring.names import Names, capital

TITLE = "Classifiers and scaling"
ORDER = 200
MOST_BARS = 18


def blocks(results: StudyResults) -> Iterator[Block]:
    study, names = results.run.study, Names(results.run.study)
    configured = pd.DataFrame([job.cell for job in study.cells], columns=CELL)
    board = configured.merge(lookup.models(results)).query("selector == 'all'")
    for protocol in lookup.protocols(results):
        cells = board[board["protocol"] == protocol]
        if cells["scaler"].nunique() > 1 and cells["classifier"].is_unique:
            continue  # each classifier has a scaler of its own, so the scalers do not compare
        if len(cells) > 1 and (cells["status"] == "ok").any():
            if effect := _effect(results, names, cells):
                yield Paragraph(effect)
            yield _figure(results, names, cells)


def _effect(results: StudyResults, names: Names, cells: pd.DataFrame) -> str:
    metric, rope = results.run.study.metric, results.run.config.ranking.rope
    scores = cells.pivot(index="classifier", columns="scaler", values=metric).dropna(thresh=2)
    if scores.empty:
        return ""
    ranges = scores.max(axis="columns") - scores.min(axis="columns")
    under = capital(names.under(cells["protocol"].iloc[0]))
    margin = words.margin(rope, metric)
    if ranges.max() < rope:
        return f"{under}, the scaling moves no classifier by as much as {margin}."
    row = scores.loc[ranges.idxmax()]
    low, high = (
        f"{words.score(row[scaler], metric)} on {names.scalers[scaler]} data"
        for scaler in (row.idxmin(), row.idxmax())
    )
    text = f"{under}, scaling matters most to {names.noun(row.name)}: from {low} to {high}."
    if steady := [names.noun(name) for name in ranges.index[ranges < rope]]:
        text += f" It moves {words.listed(steady)} by less than {margin}."
    return text


def _figure(results: StudyResults, names: Names, cells: pd.DataFrame) -> Figure:
    metric, protocol = results.run.study.metric, cells["protocol"].iloc[0]
    cells = cells.assign(
        row=cells["classifier"].map(names.classifiers),
        column=cells["scaler"].map(names.scalers),
        text=score_texts(cells, cells[metric].map("{:.3f}".format)),
    )
    order = cells["row"].unique(), cells["column"].unique()
    means, spreads, texts = (
        cells.pivot(index="row", columns="column", values=name).loc[order]
        for name in (metric, f"{metric}_std", "text")
    )
    caption = f"{capital(names.metric)} with all features, {names.under(protocol)}."
    if means.size > MOST_BARS:
        figure, axes = plots.heatmap(means, texts)
    else:
        figure, axes = plots.bars(means, texts, means - spreads, means + spreads)
        if (floor := lookup.baseline(results, protocol)) is not None:
            axes.axvline(floor[metric], color=style.INK, linestyle=":", label="majority baseline")
        axes.set_xlabel(capital(names.metric))
        if spreads.notna().any(axis=None):
            caption += " Lines show ± one standard deviation."
    figure.suptitle(caveats.marked(results, capital(names.protocols[protocol])))
    values = words.listed(cells["row"] + ", " + cells["column"] + ": " + cells["text"], MOST_BARS)
    alt = f"{capital(names.metric)} by classifier and scaling. {values}."
    return Figure(f"scaling-{protocol}", figure, alt, caption + footnote(cells))
