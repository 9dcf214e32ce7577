"""Real MLflow servers on loopback: one as the remote store, and `drivebench ui` in Chromium."""

import json
import os
import shutil
import socket
import subprocess
import time
from contextlib import contextmanager

import pandas as pd
import pytest
from playwright.sync_api import expect, sync_playwright

from drivebench import load_model
from drivebench.cli import main
from drivebench.tracking.runs import log_studies
from support import BIN, study

CHROMIUM = shutil.which("chromium") or shutil.which("google-chrome")
WAIT = 120_000
ONLY_LOOPBACK = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"


@contextmanager
def serving(folder, *command):
    """The server's address, once it listens. Its standard output is in `folder/output`."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        address = free.getsockname()
    env = os.environ | {"MLFLOW_SERVER_ENABLE_JOB_EXECUTION": "false"}
    with (
        (folder / "output").open("w") as output,
        subprocess.Popen(
            [*command, f"--port={address[1]}"], cwd=folder, env=env, stdout=output
        ) as server,
    ):
        try:
            for _ in range(1000):
                assert server.poll() is None
                with socket.socket() as probe:
                    if not probe.connect_ex(address):
                        break
                time.sleep(0.2)
            yield f"http://127.0.0.1:{address[1]}"
        finally:
            server.terminate()


def track(results, folder):
    log_studies([results], folder, folder / "receipt.json")
    receipt = json.loads((folder / "receipt.json").read_text())
    assert receipt["logged"], receipt["message"]


def expect_rows(page, names):
    """The table moves its rows on the screen, and not in the document."""
    expect(page.get_by_text(f"{len(names)} matching runs")).to_be_visible(timeout=WAIT)
    for place, name in enumerate(names):
        link = page.locator(f"[row-index='{place}']").get_by_role("link")
        expect(link).to_have_text([name], timeout=WAIT)


def test_a_remote_server_takes_the_runs_once_and_the_model(tmp_path, monkeypatch, capfd):
    import mlflow

    results, remote = study(tmp_path), tmp_path / "remote"
    remote.mkdir()
    store = "--backend-store-uri=sqlite:///remote.db"
    with serving(remote, BIN / "mlflow", "server", "--host=127.0.0.1", "--workers=1", store) as url:
        monkeypatch.setenv("MLFLOW_TRACKING_URI", url)
        for _ in range(2):
            track(results, tmp_path)
        assert main(["export", str(tmp_path / "m"), "--from", str(tmp_path)]) == 0
        (address,) = (word for word in capfd.readouterr().out.split() if "models:/" in word)
        runs = mlflow.search_runs(experiment_names=["synthetic"], order_by=["metrics.accuracy"])
        model = mlflow.pyfunc.load_model(address)

    assert list(runs["params.classifier"]) == ["majority", "knn"]
    assert list(runs["metrics.accuracy"]) == pytest.approx(sorted(results.leaderboard["accuracy"]))
    assert len(list(remote.rglob("confusion_matrix.csv"))) == 2
    X = results.dataset().X[:20]
    assert list(model.predict(X)) == list(load_model(tmp_path / "m").predict(X)["prediction"])
    assert not (tmp_path / "results" / "mlflow.db").exists()


@pytest.mark.skipif(not CHROMIUM, reason="needs Chromium")
def test_the_printed_link_leads_to_runs_that_sort_filter_and_compare(tmp_path):
    results = study(tmp_path, scalers=["standard", "raw"])
    track(results, tmp_path)
    metrics = pd.read_csv(results.folder / "metrics.csv")
    means = metrics.groupby(["protocol", "scaler", "selector", "classifier"])["accuracy"].mean()
    ranked = ["/".join(cell) for cell in means.sort_values(ascending=False).index]
    knn = [name for name in ranked if name.endswith("knn")]

    with serving(tmp_path, BIN / "drivebench", "ui"), sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM, args=[ONLY_LOOPBACK])
        page = browser.new_page(viewport={"width": 1500, "height": 700}, reduced_motion="reduce")
        page.set_default_timeout(WAIT)

        page.goto((tmp_path / "output").read_text().splitlines()[1].split()[-1])
        expect_rows(page, ranked)

        search = page.get_by_placeholder("metrics.rmse")
        search.fill("params.classifier = 'knn'")
        search.press("Enter")
        page.get_by_role("button", name="Sort: accuracy").click()
        page.get_by_test_id("sort-select-asc").click()
        page.keyboard.press("Escape")
        expect_rows(page, knn[::-1])

        page.get_by_role("checkbox", name="Select all runs").check()
        page.get_by_role("button", name="Compare", exact=True).click()
        scalers = page.get_by_role("row", name="scaler raw standard")
        expect(scalers).to_be_visible(timeout=WAIT)
