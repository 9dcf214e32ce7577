"""The protocols side by side: each model's drop, and the change of order."""

from collections.abc import Iterator

import pandas as pd

from drivebench.core import words
from drivebench.core.recipe import Cell
from drivebench.records.results import StudyResults
from drivebench.report.comparison import across_protocols
from drivebench.report.parts.blocks import Block, Facts, Figure, Paragraph, Table
from drivebench.report.parts.columns import Columns, Shown, footnote, spread_texts
from drivebench.scoring import caveats, lookup
from drivebench.scoring.names import Names, capital

TITLE = "The protocols side by side"
ORDER = 110
MOST_MODELS = 24
_MEANINGS = {
    "shuffled": "Rows are dealt to the folds at random. A test row's neighbours are in training.",
    "holdout": "A random share of the rows is tested. A test row's neighbours are in training.",
    "grouped": "Each {group} is tested whole, by a model that saw none of its rows.",
    "contiguous": "The rows are cut, in file order, into stretches that are tested whole.",
    "forward": "Each fold trains on the past and is tested on the rows that follow.",
}


def blocks(results: StudyResults) -> Iterator[Block]:
    study, names = results.run.study, Names(results.run.study)
    scores = lookup.side_by_side(results, study.metric)
    if len(scores.columns) < 2:
        return
    other = next(name for name in scores if name != study.protocol)
    pair = scores[[other, study.protocol]].dropna()
    if pair.empty:
        return
    places = pair.round(12).rank(ascending=False, method="min").astype(int)
    drops = pair[other] - pair[study.protocol]
    summary = _summary(results, names, drops, places)
    yield Facts({capital(names.protocols[name]): _meaning(results, name) for name in scores})
    yield Paragraph(summary)
    models = pair.index[:MOST_MODELS].to_frame().assign(protocol=study.protocol)
    order = list(dict.fromkeys([study.protocol, *scores]))
    (figure, _), intervals = across_protocols(results, models, order, study.metric)
    caption = f"Each model's {names.metric} under each protocol. {intervals}"
    if len(pair) > MOST_MODELS:
        caption += f" These are the best {MOST_MODELS} of {len(pair)} models."
    if len(pair) < len(scores):
        caption += " A model that lacks one of the two scores is only in the table."
    yield Figure("protocols", figure, summary, caption, _table(results, scores, drops, places))


def _meaning(results: StudyResults, protocol: str) -> str:
    info, study = results.run.info, results.run.study
    method = study.splits[protocol].protocol
    text = _MEANINGS.get(method.base or "", "Folds made by {path}.")
    if info.signal and caveats.is_random(results, protocol):
        text = "A leak: other windows of each tested recording are in training."
    decides = " This decides the ranking." if protocol == study.protocol else ""
    return text.format(group=Names(study).groups.get(protocol), path=method.path) + decides


def _summary(results: StudyResults, names: Names, drops: pd.Series, places: pd.DataFrame) -> str:
    metric, (other, deciding) = results.run.study.metric, places.columns
    text = (
        f"From {names.protocols[other]} to {names.protocols[deciding]}, {names.metric} "
        f"{'falls' if drops.mean() > 0 else 'rises'} by {words.gap(drops.mean(), metric)}"
    )
    if len(drops) == 1:
        return f"{text}."
    moved = (places[other] != places[deciding]).sum()
    text += f" on average, and {moved} of the {len(drops)} models that ran under both change place."
    old = places[other].idxmin()
    model = names.phrase(Cell(other, *old))
    if (place := places.loc[old, deciding]) > 1:
        return f"{text} {capital(model)} goes from first of these to place {place}."
    return f"{text} {capital(model)} is the first of these under both."


def _table(
    results: StudyResults, scores: pd.DataFrame, drops: pd.Series, places: pd.DataFrame
) -> Table:
    study, board = results.run.study, lookup.models(results)
    names, board = Names(study), board.assign(text=spread_texts(board, study.metric))
    texts = board.pivot(index=lookup.MODEL, columns="protocol", values="text").loc[scores.index]
    columns: Columns = {"Model": [names.model(Cell(study.protocol, *m)) for m in scores.index]}
    for name in scores:
        columns[capital(names.protocols[name])] = Shown(scores[name], texts[name])
    columns["Change"] = Shown(0 - drops.reindex(scores.index), "{:+z.3f}")
    for name, own in places.reindex(scores.index).astype("Int64").items():
        columns[f"Place in {names.protocols[name]}"] = own
    caption = f"{capital(names.metric)}, as mean ± standard deviation over the folds."
    return Table("protocols", columns, caption + footnote(board))
