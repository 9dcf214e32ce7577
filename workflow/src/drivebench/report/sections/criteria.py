"""The criteria side by side, and the score against its cost."""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np
import pandas as pd

from drivebench.core import words
from drivebench.models.classifiers import CLASSIFIERS
from drivebench.records.results import StudyResults
from drivebench.report.parts import plots, style
from drivebench.report.parts.analysed import TIMES, analysed, failures
from drivebench.report.parts.blocks import (
    Block,
    Collapsible,
    Facts,
    Figure,
    Gallery,
    Note,
    Paragraph,
    Table,
)
from drivebench.report.parts.columns import Shown, footnote, score_texts
from drivebench.scoring import caveats, lookup
from drivebench.scoring.names import Names, capital

TITLE = "More than accuracy"
ORDER = 500
USUAL_LEVELS = {"noise": 0.25, "wrong_labels": 0.2}
"""The table shows the measured level that is nearest to these."""
_CRITERIA = {"robustness": "Robustness", "learning_curve": "Scalability"}
"""Those that an analysis measures."""
_SHARES = ("accuracy", "balanced_accuracy")
Measured = tuple[str, pd.Series | float, Callable[[float], str]]
"""A column's header, its values by classifier, and how they are written."""


def blocks(results: StudyResults) -> Iterator[Block]:
    models = _models(results)
    if models.empty:
        return
    study = results.run.study
    names = Names(study)
    off = {key: name for key, name in _CRITERIA.items() if key not in results.run.config.analyses}
    legend = {
        name: text for name, text in _legend(names.metric).items() if name not in off.values()
    }
    yield Paragraph(
        f"This compares each classifier's best model, {names.under(study.protocol)}, by "
        f"{words.listed([names.metric, *map(str.lower, legend)])}."
    )
    yield _table(results, models)
    yield Collapsible("What the columns mean", [Facts(legend)])
    if off:
        yield Note(
            f"Some criteria need more training and were not measured. Add {words.listed(off)} "
            "to --analyses, or to the list of that name in the config."
        )
    if len(models) > 1:
        yield Gallery(list(_costs(results, models)))


def _models(results: StudyResults) -> pd.DataFrame:
    """The deciding protocol's models with a score, best first."""
    models, metrics = results.ranked(), results.metrics
    tested = metrics.loc[metrics["protocol"] == results.run.study.protocol, "n_test"].mean()
    return models.assign(
        score=models[results.run.study.metric],
        seconds=lookup.training_seconds(models),
        microseconds=1e6 * models["predict_seconds"] / tested,
    )


def _table(results: StudyResults, models: pd.DataFrame) -> Table:
    study = results.run.study
    names, board = Names(study), lookup.models(results, study.protocol)
    first = board.drop_duplicates("classifier")  # a classifier with no score keeps its row
    best = models.reindex(first.index).set_axis(first["classifier"])
    scores = score_texts(first, (words.score(score, study.metric) for score in best["score"]))
    columns = {
        "Model": names.models(first),
        capital(names.metric): Shown(best["score"], scores),
        "Training (s)": Shown(best["seconds"], _amount),
        "Prediction (µs)": Shown(best["microseconds"], _amount),
    }
    caption = "Times are CPU time on one thread."
    if measured := [name for name in _CRITERIA if name in results.run.config.analyses]:
        caption += " The columns “With …” are changes in score"
        caption += ", in percentage points." if study.metric in _SHARES else "."
    for analysis in measured:
        measure = _robustness if analysis == "robustness" else _scalability
        ended = failures(results, analysis).set_index("classifier")["status"].map(words.STATUS)
        for header, values, form in measure(analysed(results, analysis), study.metric):
            values = pd.Series(values, best.index, float)
            texts = values.map(form, "ignore").astype("str").fillna(ended).fillna("not measured")
            columns[header] = Shown(values, texts)
    bases = [
        study.cell_job(lookup.cell_of(row)).recipe.classifier.base for _, row in first.iterrows()
    ]
    columns["Interpretability"] = [
        CLASSIFIERS[base].interpretability if base else "not stated" for base in bases
    ]
    columns["Size (kB)"] = Shown(best["model_bytes"] / 1000, _amount)
    return Table("criteria", columns, caption + footnote(first) + caveats.engines(results, first))


def _robustness(table: pd.DataFrame | None, metric: str) -> Iterator[Measured]:
    for kind, usual in USUAL_LEVELS.items():
        noun = kind.replace("_", " ")
        if table is None or (rows := table[table["kind"] == kind]).empty:
            yield f"With {noun}", np.nan, str
            continue
        means = rows.pivot_table("score", "classifier", "level")
        level = min(means.columns[1:], key=lambda level: abs(level - usual))
        yield f"With {100 * level:g}% {noun}", means[level] - means[0], partial(_change, metric)


def _scalability(table: pd.DataFrame | None, metric: str) -> Iterator[Measured]:
    """From the point nearest to a tenth of the rows to all of them."""
    if table is None or not (shares := sorted({*table["share"]} - {1})):
        yield "With more rows", np.nan, str
        yield "Time with more rows", np.nan, str
        return
    share = min(shares, key=lambda share: abs(np.log(share / 0.1)))
    means = table.groupby(["share", "classifier"])[["score", "fit_seconds"]].mean(skipna=False)
    few, whole = means.loc[share], means.loc[1.0]
    more = f"{1 / share:.3g}× the rows"
    growth = whole["fit_seconds"] / few["fit_seconds"].where(few["fit_seconds"] > 0)
    yield f"With {more}", whole["score"] - few["score"], partial(_change, metric)
    yield f"Time with {more}", growth, "×{:.1f}".format


def _change(metric: str, value: float) -> str:
    return f"{100 * value:+z.1f}" if metric in _SHARES else f"{value:+z.3f}"


def _amount(value: float) -> str:
    if value >= 10:
        return f"{value:,.0f}"
    return np.format_float_positional(value, 2, unique=False, fractional=False, trim="-")


def _legend(metric: str) -> dict[str, str]:
    return {
        "Speed": "Training is the time for one fold, with any selection and tuning. Prediction "
        "is the time for a test fold, divided by its rows. A single row takes longer.",
        "Robustness": f"The change in {metric} when noise of that share of each feature's "
        "spread is added to the test rows, and when that share of training labels is wrong.",
        "Scalability": f"The change in {metric}, and the factor on training time, from a "
        "sample of the training rows to all of them.",
        "Interpretability": "Stated for the kind of model, not measured. High: a person can "
        "read it, if it is small. Medium: it shows examples or importances. Low: neither. "
        "Size is that of the pickled pipeline.",
    }


def _costs(results: StudyResults, models: pd.DataFrame) -> Iterator[Figure]:
    names = Names(results.run.study)
    for (cost, label), noun in zip(TIMES.items(), ("training", "prediction"), strict=True):
        if (timed := models[models[cost] > 0]).empty:
            continue
        points = {"linestyle": "", "estimator": None, "markersize": 6}
        figure, axes = plots.by_classifier(results, timed, cost, "score", **points)
        front = pareto_front(timed, cost)
        axes.step(front[cost], front["score"], where="post", color=style.GREY, zorder=1)
        axes.scatter(front[cost], front["score"], s=130, facecolors="none", edgecolors=style.INK)
        axes.set(xlabel=label, ylabel=capital(names.metric), xmargin=0.1, ymargin=0.08)
        style.log_axis(axes, "x")
        who = words.listed(names.phrase(lookup.cell_of(row)) for _, row in front.iterrows())
        yield Figure(
            f"score-against-{noun}-time",
            figure,
            f"Each model's {names.metric} against its {noun} time.",
            f"Ringed: {who}. No other model is both faster in {noun} and better, though the "
            f"scores are uncertain.{caveats.engines(results, timed)}",
        )


def pareto_front(table: pd.DataFrame, cost: str) -> pd.DataFrame:
    """The rows that score higher than every cheaper row, cheapest first."""
    ordered = table.sort_values([cost, "score"], ascending=[True, False], kind="stable")
    best_before = ordered["score"].cummax().shift(fill_value=-float("inf"))
    return ordered[ordered["score"] > best_before]
