"""The report of an awkward table, in headless Chromium."""

import shutil

import pandas as pd
import pytest
from playwright.sync_api import sync_playwright

import report_cases as cases
from drivebench.report.pages import write_report

CHROMIUM = shutil.which("chromium") or shutil.which("google-chrome")


@pytest.mark.skipif(not CHROMIUM, reason="needs Chromium")
def test_the_page_works_alone_offline_and_on_a_phone(tmp_path):
    results, table = cases.pumps(tmp_path)
    made = tmp_path / "reports" / "pumps & fans.html"
    write_report(results, made)
    alone = tmp_path / "sent.html"
    shutil.copy(made, alone)

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM)
        page = browser.new_context(offline=True, viewport={"width": 375, "height": 700}).new_page()
        troubles, requests = [], []
        for event in ("dialog", "pageerror", "console"):
            page.on(event, lambda trouble: troubles.append(trouble))
        page.on("request", lambda request: requests.append(request.url))
        page.goto(alone.as_uri())
        assert [url for url in requests if not url.startswith("data:")] == [alone.as_uri()]
        assert page.evaluate("[...document.images].every(image => image.naturalWidth > 0)")
        assert page.evaluate("document.documentElement.scrollWidth") == 375

        board = page.locator("table[data-name=leaderboard-grouped]")
        orders = []
        for _ in range(2):
            board.get_by_role("button", name="Balanced accuracy").click()
            orders.append(board.locator("tbody td:nth-child(3)").all_inner_texts())
        for order, descending in zip(orders, (False, True), strict=True):
            assert order[-2:] == ["–", "–"]  # the failed cells come last either way
            means = [float(cell.partition(" ")[0]) for cell in order[:-2]]
            assert means == sorted(means, reverse=descending)

        page.evaluate("dispatchEvent(new Event('beforeprint'))")
        shown = page.inner_text("body")
        assert not troubles

    for written in (cases.FAULT, cases.HEALTHY, *table.columns[:4]):
        assert written in shown
    for said in ("balanced accuracy", "blind rows", "did not finish", "ValueError", "ROC"):
        assert said in shown
    assert "secret" not in made.read_text()
    cells = [
        cell
        for file in made.with_suffix("").glob("*.csv")
        for cell in pd.read_csv(file, header=None, dtype=str).fillna("").to_numpy().ravel()
    ]
    assert f"'{cases.FAULT}" in cells
    assert not [cell for cell in cells if cell.startswith("=")]
