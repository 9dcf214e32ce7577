"""Missed faults, false alarms and their cost."""

import shlex
from collections.abc import Iterator

import numpy as np
import pandas as pd

from drivebench.core.stakes import Stakes, stakes_of
from drivebench.records.results import CELL, StudyResults
from drivebench.report.parts import plots, style
from drivebench.report.parts.analysed import healthy_class
from drivebench.report.parts.blocks import Block, Collapsible, Figure, Note, Paragraph, Table
from drivebench.report.parts.columns import Shown
from drivebench.scoring import caveats, lookup
from drivebench.scoring.decisions import outcome
from drivebench.scoring.measures import COST
from drivebench.scoring.names import Names

TITLE = "Missed faults and false alarms"
ORDER = 103
MOST_CURVES = 5
MISSED, ALARMS = "missed_share", "false_alarm_share"
_PLAIN = "Cost without the rule"


def blocks(results: StudyResults) -> Iterator[Block]:
    if "decisions" not in results.tables or results.ranked().empty:
        return
    run, names = results.run, Names(results.run.study)
    stakes, labels = stakes_of(run.config, run.info), list(run.info.classes)
    table = results.ranked()[CELL].merge(results.table("decisions"))
    table["model"] = names.models(table)
    if stakes.has_costs:
        plain = table[CELL].merge(results.table("decisions_without_rule"))
        table[_PLAIN] = plain[COST]
    best, healthy = table.iloc[0], healthy_class(results)
    leader = lookup.cell_of(best)
    tested = lookup.rows_of(results.table("per_class"), leader)
    fixed = _fixed_answers(tested, pd.Index(labels), stakes)

    yield Paragraph(
        f"On {caveats.unseen(results, leader.protocol)}, {names.phrase(leader)} "
        f"{_said(best, stakes)}.{_terms(stakes, labels)}"
    )
    if pd.notna(best[MISSED]):
        faults = tested.loc[tested["label"] != healthy, "support"].sum()
        missed = f"The model calls {best[MISSED] * faults:,.0f} of {faults:,} faulty test rows"
        yield Paragraph(f"{missed} healthy.", f"Class “{healthy}” is the healthy one.")
    if stakes.has_costs:
        yield from _against_others(best, fixed)
        yield from _blind(results, stakes)
    else:
        flag = shlex.join(["--healthy", labels[stakes.healthy or 0], "--miss-cost", "50"])
        yield Paragraph(
            "The models are not yet tuned to alarms. Say what a missed fault costs in false "
            f"alarms, as in {flag}, and each gets its cheapest threshold. That trains nothing."
        )
    if table[ALARMS].notna().any():
        caption = (
            "Each line follows a classifier's best model as its alarm threshold moves, and the "
            "marker shows the threshold in use. Lower and further left is better."
        )
        yield Figure("trade-off", _trade_off(results, table, fixed), caption, caption)

    yield from _tables(pd.concat([table, fixed]), stakes, labels, names.under(leader.protocol))


def _tables(rows: pd.DataFrame, stakes: Stakes, labels: list[str], under: str) -> Iterator[Block]:
    columns = {
        "Model": rows["model"],
        "Faults missed": Shown(rows[MISSED], "{:.1%}"),
        "False alarms, of healthy rows": Shown(rows[ALARMS], "{:.1%}"),
    }
    if stakes.has_costs:
        columns["Cost per 1,000"] = Shown(rows[COST], "{:,.1f}")
        columns[_PLAIN] = Shown(rows[_PLAIN], "{:,.1f}")
    yield Table("decisions", columns, f"Single rows, tested {under}.")
    if stakes.has_costs:
        matrix = pd.DataFrame(stakes.costs, columns=labels)
        columns = {f"Called “{label}”": Shown(costs, "{:g}") for label, costs in matrix.items()}
        table = Table("costs", {"True class": labels, **columns}, "What each answer costs.")
        yield Collapsible("The costs", [table])


def _said(row: pd.Series | dict[str, float], stakes: Stakes) -> str:
    cost = f"costs {row[COST]:,.1f} per 1,000 rows"
    if np.isnan(row[MISSED]):
        return cost
    text = f"misses {row[MISSED]:.1%} of the faults"
    if pd.notna(row[ALARMS]):
        text += f" and raises a false alarm on {row[ALARMS]:.1%} of the healthy rows"
    return f"{text}. That {cost}" if stakes.has_costs else text


def _terms(stakes: Stakes, labels: list[str]) -> str:
    if stakes.healthy is None:
        return ""
    text = f" Any prediction other than “{labels[stakes.healthy]}” is an alarm."
    costs = np.array(stakes.costs)
    misses, alarms = (
        set(np.delete(each[stakes.healthy], stakes.healthy)) for each in (costs.T, costs)
    )
    if stakes.has_costs and len(misses) == 1 and alarms == {1}:
        text += f" A missed fault costs {misses.pop():g} false alarms."
    return text


def _fixed_answers(tested: pd.DataFrame, labels: pd.Index, stakes: Stakes) -> pd.DataFrame:
    """What it would cost to give every tested row the same answer."""
    truth = np.repeat(labels.get_indexer(tested["label"]), tested["support"])
    table = pd.DataFrame(
        outcome(truth, np.full_like(truth, each), stakes) for each in range(len(labels))
    )
    if stakes.healthy is None:
        cheapest = table[COST].idxmin()
        return table.loc[[cheapest]].assign(model=f"Always “{labels[cheapest]}”")
    alarm = table[COST].drop(stakes.healthy).idxmin()
    return table.loc[[stakes.healthy, alarm]].assign(model=["Never alarm", "Always alarm"])


def _against_others(best: pd.Series, fixed: pd.DataFrame) -> Iterator[Block]:
    others = " and ".join(f"“{row['model']}” costs {row[COST]:,.1f}" for _, row in fixed.iterrows())
    yield Paragraph(
        "Each model's values are calibrated on the other folds, and it then gives the answer of "
        f"least expected cost. Without that rule, the best one would cost {best[_PLAIN]:,.1f}. "
        f"{others}. The exported model follows the rule. Accuracy, mistakes and curves elsewhere "
        "in this report describe the models without it."
    )
    if best[COST] >= fixed[COST].min():
        yield Note("No model costs less than always giving the same answer.", "warning")


def _blind(results: StudyResults, stakes: Stakes) -> Iterator[Block]:
    if "blind" in results.tables:
        rows, labels = results.table("blind"), pd.Index(results.run.info.classes)
        truth, prediction = (labels.get_indexer(rows[name]) for name in ("truth", "prediction"))
        if (known := truth >= 0).any():
            said = _said(outcome(truth[known], prediction[known], stakes), stakes)
            yield Paragraph(f"On the blind test set, the best model {said}.")


def _trade_off(results: StudyResults, table: pd.DataFrame, fixed: pd.DataFrame) -> style.Drawing:
    drawn = table.drop_duplicates("classifier").head(MOST_CURVES)
    curves = drawn[CELL].merge(results.table("trade_off"))
    # Steps, because no threshold reaches a point between two others.
    curve = {"drawstyle": "steps-post", "estimator": None, "sort": False, "markers": False}
    figure, axes = plots.by_classifier(results, curves, ALARMS, MISSED, size=plots.LARGE, **curve)
    titles = drawn["classifier"].map(Names(results.run.study).classifiers)
    colours = list(titles.map(plots.classifier_looks(results)["palette"].get))
    axes.scatter(drawn[ALARMS], drawn[MISSED], 50, colours, edgecolors="white", zorder=3)
    for (_, row), side in zip(fixed.iterrows(), ("left", "right"), strict=True):
        point, shift = (row[ALARMS], row[MISSED]), (5, 6) if side == "left" else (4, -13)
        axes.plot(*point, "X", c=style.INK, ms=7)
        axes.annotate(row["model"].lower(), point, shift, textcoords="offset points", ha=side)
    axes.set_xscale("symlog", linthresh=0.001, linscale=0.4)
    axes.set_xticks([0, 0.001, 0.01, 0.1, 1], ["0", "0.1%", "1%", "10%", "100%"])
    axes.yaxis.set_major_formatter("{x:.0%}")
    axes.set(xlim=(-0.0002, 1.4), ylim=(-0.11, 1.1), ylabel="Faults missed")
    axes.set_xlabel("Healthy rows that raise an alarm (logarithmic)")
    figure.suptitle(caveats.marked(results, "Misses against false alarms"))
    return figure
