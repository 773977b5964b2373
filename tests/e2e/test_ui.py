"""MLflow's own UI, in Chromium, from the link that `dvfi ui` prints."""

import shutil
import signal

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.commands import BIN, dvfi, eventually, free_port, listening, started
from tests.runs import SMALL

pytestmark = pytest.mark.slow

OFFLINE = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]


@pytest.fixture
def page():
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=OFFLINE)
        page = browser.new_page(viewport={"width": 1900, "height": 1200})
        page.route(lambda url: not url.startswith(("http://127.0.0.1:", "blob:", "data:")), lambda route: route.abort())
        page.set_default_timeout(60_000)
        expect.set_options(timeout=60_000)
        yield page


def test_the_link_leads_to_runs_that_compare_and_to_their_report(folder, page):
    dvfi(folder, "run", "visits.csv", "--target", "outcome", "model=nb,lr", "scaler=standard", *SMALL)
    log, port = folder / "log", free_port()
    with started(folder, BIN / "dvfi", "ui", "--port", port, log=log) as server:
        eventually(lambda: "Ctrl-C" in log.read_text())
        page.goto(log.read_text().split()[0])
        page.get_by_role("row").filter(has_text="study: visits").locator("[col-id*='Run Name'] button").first.click()
        for model in ("nb", "lr"):
            page.get_by_role("row").filter(has_text=f"{model} / visits").locator(".ag-checkbox-input").check()
        page.get_by_role("button", name="Compare", exact=True).click()
        expect(page.get_by_text("Comparing 2 Runs").first).to_be_visible()
        expect(page.get_by_role("link", name="f1_weighted", exact=True)).to_have_count(1)

        run_id = page.get_by_role("row").filter(has_text="Run ID").get_by_role("link").first
        run_id.click()
        page.get_by_role("tab", name="Artifacts").click()
        page.get_by_text("report.html", exact=True).first.click()
        report = page.frame_locator("iframe")
        expect(report.get_by_role("heading", name="visits").first).to_be_visible()
        assert report.locator("img").first.evaluate("image => image.decode().then(() => image.naturalWidth)") > 500

        page.get_by_text("importance", exact=True).click()
        page.get_by_text("shap.csv", exact=True).click()
        expect(page.get_by_role("cell", name="dose").first).to_be_visible()

        server.send_signal(signal.SIGINT)
        assert server.wait(60) == 0
        eventually(lambda: not listening(port), 60)
