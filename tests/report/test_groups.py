"""What the report says of each pump, against counts made from the stored predictions."""

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import balanced_accuracy_score, confusion_matrix

from drivebench.report.parts.blocks import Facts, Figure, Gallery, Table
from drivebench.report.sections import criteria, finding, groups, mistakes, protocols, verdicts
from drivebench.scoring.lookup import rows_of
from support import study


def pumps(folder, count, **entry):
    """Pump 0 never fails, and pump 1 has most faults, which hardly show. Pump 2 is noisy."""
    random, pump = np.random.default_rng(0), np.arange(count).repeat(100)
    faulty = random.random(len(pump)) < np.select([pump == 0, pump == 1], [0, 0.3], 0.1)
    level = random.normal(0, 1 + 4 * (pump == 2)) + faulty * np.where(pump == 1, 0.3, 6)
    table = pd.DataFrame({"level": level, "pump": [f"P{number}" for number in pump]})
    table["state"], table["day"] = (
        np.where(faulty, "worn", "ok"),
        table["pump"] + faulty.astype(str),
    )
    table.to_csv(folder / "pumps.csv", index=False)
    entry |= {"path": "pumps.csv", "label": "state", "group": "pump"}
    ranking = {"metric": "balanced_accuracy"}
    return study(folder, datasets=[entry], classifiers=["lda"], protocols=None, ranking=ranking)


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    return pumps(tmp_path_factory.mktemp("pumps"), 6, healthy="ok", ignore=["day"])


def of_kind(kind, section, results):
    return [block for block in section.blocks(results) if isinstance(block, kind)]


def test_each_class_is_counted_in_each_pump(results):
    table = of_kind(Figure, groups, results)[0].table.frame.set_index(["Pump", "True class"])
    for pump, rows in results.predictions(*results.best()).groupby("group"):
        counts = confusion_matrix(rows["truth"], rows["prediction"], labels=["ok", "worn"])
        tested, right = sum(counts[0]), counts[0, 0]
        assert table.loc[pump, "ok"].tolist() == pytest.approx([tested, right, right / tested, 0])
        if pump != "P0":
            worn = table.loc[pump, "worn"]
            assert worn[["Called healthy", "Recognised"]].tolist() == list(counts[1])
    assert table.index[0] == ("P1", "worn")


def test_the_finding_names_the_pump_with_most_misses_and_keeps_to_one_measure(results):
    facts, rows = of_kind(Facts, finding, results)[0].values, results.predictions(*results.best())
    missed = rows.query("truth == 'worn' and prediction == 'ok'")["group"]
    said = f"“P1” holds {(missed == 'P1').sum()} of the {len(missed)} faulty rows"
    assert facts["The pump with most misses"].startswith(said)
    mixed = rows.query("group != 'P0'").groupby("group")
    scores = [balanced_accuracy_score(own["truth"], own["prediction"]) for _, own in mixed]
    assert f"{min(scores):.1%} to {max(scores):.1%} balanced" in facts["A single new pump"]


def test_the_deciding_protocols_matrix_comes_first(results):
    first, second = of_kind(Gallery, mistakes, results)[0].figures
    assert "pumps held out" in first.caption and "shuffled" in second.caption


def test_only_the_criteria_that_were_measured_are_promised(results):
    text = next(criteria.blocks(results)).text
    assert text.endswith("by balanced accuracy, speed and interpretability.")


@pytest.fixture(scope="module")
def few_pumps(tmp_path_factory):
    return pumps(tmp_path_factory.mktemp("pumps"), 3, recording="day")


def test_the_curve_of_verdicts_ends_at_their_score_by_the_metric_that_ranks(few_pumps):
    whole, curve = (
        rows_of(few_pumps.table(name), few_pumps.best())
        for name in ("recordings", "recording_curve")
    )
    expected = balanced_accuracy_score(whole["truth"], whole["prediction"])
    assert curve["score"].iloc[-1] == pytest.approx(expected) != curve["accuracy"].iloc[-1]


def test_a_withheld_range_is_in_no_table_or_figure(few_pumps):
    results = few_pumps
    deciding = results.leaderboard.query("protocol == 'grouped'")
    assert deciding["accuracy_low"].notna().all()
    for table in (*of_kind(Table, verdicts, results), *of_kind(Table, mistakes, results)):
        assert not any("interval" in header for header in table.shown)
    for section in (finding, protocols):
        lines = of_kind(Figure, section, results)[0].figure.axes[0].collections[0].get_segments()
        assert not len(lines[0])
