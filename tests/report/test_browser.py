"""The page in Chromium, inside a frame that is sandboxed as MLflow's artifact viewer does it."""

import shutil

import numpy as np
import pytest
from playwright.sync_api import expect, sync_playwright

from dvfi.report.run import run_files
from tests.report.findings import HOSTILE, features, findings, hostile_findings

CHROMIUM = shutil.which("chromium")
OFFLINE = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]
VIEWER = """html => {
    const frame = Object.assign(document.createElement("iframe"), {width: 900, height: 600, sandbox: "allow-scripts"});
    frame.src = URL.createObjectURL(new Blob([html], {type: "text/html"}));
    return new Promise(done => { frame.onload = () => done(); document.body.append(frame); });
}"""

pytestmark = [pytest.mark.slow, pytest.mark.skipif(CHROMIUM is None, reason="needs chromium")]


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=OFFLINE)


@pytest.fixture
def view(browser):
    """Opens a run's report. The test fails if the page asks for anything, or if the browser complains of it."""
    page, problems = browser.new_page(offline=True), []
    page.on("request", lambda request: request.url.startswith(("blob:", "data:")) or problems.append(request.url))
    page.on("console", lambda message: problems.append(message.text))
    page.on("pageerror", lambda error: problems.append(error.message))

    def show(run):
        page.evaluate(VIEWER, run_files(run)["report.html"].decode())
        return page.frames[1]

    yield show
    page.close()
    assert problems == []


def names(frame):
    return frame.locator("#all-features tbody tr:visible th").all_text_contents()


def test_a_click_on_a_heading_sorts_with_missing_numbers_last(view):
    table = features(["x10", "x9", "b", "a", "c"], cov=[9, np.inf, -2, np.nan, 1200], shap=[1, 2, 2000, 4, np.nan])
    frame = view(findings(table))
    for heading, order in [
        ("CoV", ["x9", "c", "x10", "b", "a"]),
        ("CoV", ["b", "x10", "c", "x9", "a"]),
        ("SHAP", ["b", "a", "x9", "x10", "c"]),
        ("Feature", ["a", "b", "c", "x9", "x10"]),
    ]:
        frame.locator(f"#all-features thead th:text-is('{heading}')").click()
        assert names(frame) == order


def test_the_filter_and_the_links_work_in_the_frame(view):
    frame = view(findings(features(["age", "bed", "bed type"])))
    frame.get_by_role("link", name="All features").click()
    expect(frame.locator("#features")).to_be_in_viewport()
    frame.get_by_role("searchbox").fill("BED")
    assert sorted(names(frame)) == ["bed", "bed type"]


def test_no_name_runs_as_a_script_or_widens_the_page(view):
    frame = view(hostile_findings())
    assert frame.evaluate("window.hacked") is None
    assert sorted(names(frame)) == sorted(HOSTILE)
    assert frame.evaluate("[...document.images].map(image => image.naturalWidth > 0)") == [True, True]
    assert frame.evaluate("document.documentElement.scrollWidth <= innerWidth")
