"""What the pages say, against the results that they are made from."""

import re
from collections import defaultdict

import numpy as np
import pandas as pd
import pytest
from bs4 import BeautifulSoup

import report_cases as cases
from drivebench.core import words
from drivebench.records.results import StudyResults
from drivebench.report.assets import Assets
from drivebench.report.pages import write_index, write_page, write_report
from drivebench.report.parts import plots, style
from drivebench.report.parts.blocks import Figure, Table
from drivebench.report.parts.columns import Shown
from drivebench.scoring import caveats, lookup
from support import study

UNREAD = {"<b>": "It has no column 'fault'."}


def page_of(results, folder):
    file = folder / "reports" / f"{results.run.study.name}.html"
    write_report(results, file)
    return BeautifulSoup(file.read_bytes(), "html.parser")


def text(page, anchor):
    return " ".join(page.find(id=anchor).get_text(" ").split())


@pytest.fixture(scope="module")
def drive(tmp_path_factory):
    base = tmp_path_factory.getbasetemp()
    file = cases.drive_page(base)
    return cases.drive(base), BeautifulSoup(file.read_bytes(), "html.parser"), file.parent


def test_the_opening_names_the_best_model_on_unseen_recordings(drive):
    results, page, _ = drive
    metrics = pd.read_csv(results.folder / "metrics.csv")
    means = metrics.groupby(["protocol", "scaler", "selector", "classifier"])["accuracy"].mean()
    scaler, _, classifier = means["grouped"].idxmax()
    title = {"knn": "kNN", "logreg": "logistic regression", "svm": "SVM"}[classifier]
    opening = text(page, "finding")
    assert opening.startswith("The finding Synthetic data.")
    assert re.search(rf"Pick {title}[^.]*{scaler.replace('minmax', 'min-max')}", opening)
    expected = results.table("choice")["score"].iloc[0]
    assert expected <= means["grouped"].max() + 1e-9
    assert f"Expect about {expected:.1%} accuracy on unseen recording" in opening
    assert "In shuffled folds" in opening


def test_every_cell_is_on_the_leaderboard_and_unconverged_ones_are_marked(drive):
    results, page, _ = drive
    rows = page.select("table[data-name^=leaderboard] tbody tr")
    assert len(rows) == len(results.leaderboard)
    marked = ["†" in row.get_text() for row in rows]
    assert any(marked)
    assert marked == (results.leaderboard["folds_unconverged"] > 0).tolist()


def test_a_classifier_has_one_colour_in_every_figure(drive):
    results, colours = drive[0], defaultdict(set)
    for rows in (results.leaderboard[::-1], results.leaderboard.query("classifier != 'knn'")):
        axes = plots.by_classifier(results, rows, "fit_seconds", "accuracy")[1]
        for line, name in zip(*axes.get_legend_handles_labels(), strict=True):
            colours[name].add(line.get_color())
    assert [len(each) for each in colours.values()] == [1] * 6
    assert len(set.union(*colours.values())) == 6


def test_each_bar_has_its_own_value_and_text_and_a_missing_one_moves_no_other():
    values = pd.DataFrame({"raw": [0.2, np.nan], "scaled": [0.6, 0.9]}, index=["a", "b"])
    axes = plots.bars(values, values.map(str, "ignore").fillna("failed"))[1]
    bars = {str(bar.get_width()): bar.get_center()[1] for bar in axes.patches if bar.get_width()}
    texts = {text.get_text(): text.xy[1] for text in axes.texts}
    assert texts.pop("failed") == pytest.approx(0.8)
    assert bars == pytest.approx({"0.2": -0.2, "0.6": 0.2, "0.9": 1.2})
    assert texts == pytest.approx(bars)


def test_figures_have_text_alternatives_and_files_beside_the_page(drive):
    _, page, reports = drive
    sections = {section["id"] for section in page.find_all("section")}
    assert {"scaling", "timing", "feature_count", "selection", "protocols", "groups"} <= sections
    assert {"mistakes", "fit", "criteria", "data", "provenance"} <= sections
    assert "study" not in sections  # synthetic data is never set beside the published values
    assert all(len(image["alt"]) > 20 for image in page.find_all("img"))
    links = [link["download"].removesuffix(".gz") for link in page.select(".files a")]
    assert len(links) == 2 * len(page.find_all("img")) + len(page.find_all("table"))
    assert sorted(file.name for file in reports.glob("synthetic/?*.*")) == sorted(links)


def test_the_abbreviations_that_a_page_uses_are_spelt_out(drive):
    spelt = text(drive[1], "abbreviations")
    for meaning in ("multilayer perceptron", "principal component", "Matthews correlation"):
        assert meaning in spelt
    assert "QDA" not in spelt


def test_a_models_training_time_includes_choosing_its_features(drive):
    results = drive[0]
    board = results.leaderboard.query("selector == 'top5'")
    folds = results.metrics.query("selector == 'top5'")
    assert (folds["select_seconds"] > 0).all()
    expected = (folds["fit_seconds"] + folds["select_seconds"]).mean()
    assert lookup.training_seconds(board).item() == pytest.approx(expected)


def test_scalers_are_compared_only_where_a_classifier_has_several(tmp_path):
    other = {"scalers": ["raw"], "classifiers": ["tree"]}
    page = page_of(study(tmp_path, classifiers=["lda"], extra_cells=[other]), tmp_path)
    assert "Decision tree, raw" in text(page, "leaderboard")
    assert page.find(id="scaling") is None


def test_a_report_with_no_model_says_why(tmp_path):
    page = page_of(cases.hopeless(tmp_path), tmp_path)
    assert "No model succeeded" in text(page, "finding")
    assert "ValueError" in text(page, "failures")
    assert "Pick" not in text(page, "finding")


def test_the_index_links_the_datasets_and_says_when_they_are_too_few(tmp_path):
    names = ["xor", "moons"]
    study(tmp_path, datasets=names, classifiers=["knn", "lda"])
    file = tmp_path / "reports" / "index.html"
    write_index([StudyResults(tmp_path / "results" / name) for name in names], file, UNREAD)
    page = BeautifulSoup(file.read_bytes(), "html.parser")
    assert {"xor.html", "moons.html"} <= {link["href"] for link in page.find_all("a")}
    assert "Too few datasets" in text(page, "ranks")
    assert "<b>: It has no column 'fault'." in text(page, "unreadable")
    write_index([], file, UNREAD)
    assert "no column" in file.read_text()


def test_the_index_names_the_best_detector(tmp_path):
    healthy = pd.DataFrame(np.random.default_rng(0).normal(size=(200, 2)), columns=["x", "y"])
    healthy.to_csv(tmp_path / "t.csv", index=False)
    detect = {"detect": True, "scalers": ["raw"], "classifiers": ["neighbours"]}
    results = study(tmp_path, datasets=[{"path": "t.csv"}], **detect)
    write_index([results], file := tmp_path / "index.html", {})
    assert "Nearest neighbours" in file.read_text()


def test_a_page_without_a_study_is_one_file(tmp_path):
    def blocks():
        yield Figure("empty", style.new_figure()[0], "Nothing.", "An empty figure.")
        yield Table("verdicts", pd.DataFrame({"Recording": ["<a>"]}), "One row.")

    write_page(tmp_path / "page.html", "Title", ["1 recording"], {"Found": blocks(), "No": []})
    assert [path.name for path in tmp_path.iterdir()] == ["page.html"]
    page = BeautifulSoup((tmp_path / "page.html").read_bytes(), "html.parser")
    assert [heading.text for heading in page.find_all("h2")] == ["Found"]
    assert page.td.text == "<a>" and page.img["alt"] == "Nothing."
    assert "All datasets" not in page.body.text


def test_a_table_shows_its_columns_row_by_row_and_leaves_out_the_empty_ones(tmp_path):
    columns = {
        "Rows": pd.Series([1200, None], index=[7, 3], dtype="Int64"),
        "Share": Shown(pd.Series([0.12345, np.nan], index=[3, 7]), "{:.1%}"),
        "Empty": [np.nan, np.nan],
        "Score": Shown([np.nan, np.nan], ["failed", None]),
    }
    first, second = Assets(tmp_path).grid(Table("t", columns, "")).rows
    assert [each.text for each in first + second] == ["1,200", "12.3%", "failed", "–", "–", "–"]
    assert [each.key for each in first] == [1200, 0.12345, None]
    assert (tmp_path / "t.csv").read_text().split()[:2] == [
        "Rows,Share,Empty,Score",
        "1200,0.12345,,",
    ]


def test_feature_sets_are_timed_in_turn_within_each_fold(drive):
    timing = drive[0].table("timing")
    assert timing["fold"].tolist() == [0, 0, 2, 2]
    assert timing.groupby("fold")["selector"].agg(set).tolist() == [{"all", "pca95"}] * 2


def test_times_say_which_come_from_our_kernels(drive):
    results = drive[0]
    assert not caveats.engines(results, results.leaderboard)
    board = results.leaderboard.assign(
        engine=np.where(results.leaderboard["classifier"] == "knn", "fast", "library")
    )
    assert "The times of kNN are those of drivebench's own" in caveats.engines(results, board)


@pytest.mark.parametrize(
    ("value", "expected"), [(1, "100.0%"), (0.99999, "99.99%"), (0.9994, "99.94%"), (0.5, "50.0%")]
)
def test_only_a_perfect_score_reads_as_one(value, expected):
    assert words.score(value) == expected
