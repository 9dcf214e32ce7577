"""An awkward table's way through a run."""

import numpy as np
import pytest
from sklearn.metrics import balanced_accuracy_score

from table_cases import write


def test_two_uneven_classes_with_gaps_and_unseen_categories(run_study, tmp_path):
    random = np.random.default_rng(0)
    truth = random.permutation(["None"] * 54 + ["=1+1"] * 9)
    cells = [f"{value:.3f}" for value in random.normal(size=63) + 3 * (truth != "None")]
    cells[3:5] = ["", "inf"]
    sites = ["lone", *random.choice(["north", "south"], 62)]
    rows = [",".join(row) for row in zip(cells, sites, truth, strict=True)]
    write(tmp_path, "\n".join(["I [A],site,fault", "0.5,north,", *rows]))

    results = run_study(datasets=[{"path": "t.csv", "label": "fault"}], classifiers=["logreg"])
    assert not results.has_failures()
    assert results.run.study.metric == "balanced_accuracy"
    codes = {notice.code for notice in results.run.info.warnings}
    assert {"imbalance", "missing-values", "unlabelled-rows", "ambiguous-label"} <= codes
    assert len(results.table("curves"))

    found = results.predictions("shuffled", "standard", "all", "logreg").sort_values("row")
    assert list(found["row"]) == list(range(1, 64))
    assert list(found["truth"]) == list(truth)
    assert set(found["prediction"]) == {"None", "=1+1"}
    scores = results.metrics.query("classifier == 'logreg'")["balanced_accuracy"]
    assert scores.mean() == pytest.approx(balanced_accuracy_score(truth, found["prediction"]))
