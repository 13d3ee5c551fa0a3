"""The dashboard in Chromium: launch time, the delay after a click, and the server's memory.

The stored results are those of 1,000 reviews, repeated: the pages hold and filter just as
much, and the benchmark is spared rating it all.
"""

from __future__ import annotations

import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import psutil
from playwright.sync_api import Browser, Locator, Page, ViewportSize, expect, sync_playwright

from benchmarks.common import Results, hotel_reviews, main
from benchmarks.growth import analysed_dataset
from dmsc_core.paths import ROOT
from dmsc_core.workspace import datasets, requests, worker
from dmsc_core.workspace.store import VARIABLE, Workspace
from dmsc_core.workspace.topic_store import TopicStore
from tests.browser.driver import PATIENCE, chromium, go, press, serving

VIEWS = ("What to fix first", "What changed", "How we compare", "Summary")
LAUNCHES, DRAWN = 5, "Mentioned by"
WINDOW = ViewportSize(width=1366, height=900)


def delay(page: Page, targets: Locator, changing: str) -> float:
    """Return the median time from a click until the page shows something new."""
    times = []
    for at in range(1, 6):
        shown = page.locator(changing).first
        before = shown.inner_html()
        began = time.perf_counter()
        targets.nth(at).dispatch_event("click")
        while shown.inner_html() == before:
            time.sleep(0.005)
        times.append(time.perf_counter() - began)
        page.wait_for_timeout(800)
    return statistics.median(times)


def walk(page: Page, workspace: Workspace) -> Results:
    """Time a first visit to every page."""
    began = time.perf_counter()
    with serving(**{VARIABLE: str(workspace.folder)}) as url:
        page.goto(url)
        expect(page.get_by_text(DRAWN)).to_be_visible()
        found: Results = {"first_launch": time.perf_counter() - began}
        for view in VIEWS:
            press(page, view)
        go(page, "Reviews")
        found["switch_review"] = delay(page, page.locator(".row"), "div.text")
        found["switch_aspect"] = delay(page, page.locator(".card"), ".cards")
        go(page, "Keywords")
        pills = page.get_by_test_id("stButtonGroup").first.locator("button")
        found["switch_cloud"] = delay(page, pills.filter(has_not_text="Room"), "svg.cloud")
        for title in ("Uncertainty", "Label", "Terms", "Data"):
            go(page, title)
        (server,) = (p for p in psutil.Process().children() if "dmsc_core" in p.cmdline())
        status = Path(f"/proc/{server.pid}/status").read_text()
        return found | {"peak_gb": int(status.split("VmHWM:")[1].split()[0]) * 1024 / 1e9}


def launch(browser: Browser, checkout: Path, workspace: Path) -> float:
    """Return the seconds from the command to the Overview's last table, with a cold browser."""
    with browser.new_page(viewport=WINDOW) as page:
        began = time.perf_counter()
        with serving(cwd=checkout, **{VARIABLE: str(workspace)}) as url:
            page.goto(url)
            while not page.get_by_text(DRAWN).count():  # Playwright's own waits back off
                assert time.perf_counter() - began < PATIENCE / 1000, "the Overview never came"
                time.sleep(0.05)
            return time.perf_counter() - began


def with_topics(workspace: Workspace) -> None:
    """Run the job that a first visit starts."""
    (dataset,) = datasets.every(workspace)
    TopicStore.of(workspace, dataset.id).want()
    worker.finish(workspace, requests.analysis(dataset), lambda *_: None)


def workspace_of_version_1(data: Path, checkout: Path, folder: Path) -> Path:
    """Return a workspace of 100,000 reviews, made by version 1's own benchmark."""
    arguments = data.resolve(), folder / "first.json", folder
    command = [sys.executable, "-m", "benchmarks.dashboard", *map(str, arguments)]
    subprocess.run(command, cwd=checkout, check=True)
    return folder / "10"


def measure(data: Path, version_1: str = "") -> Results:
    """Time the dashboard. `version_1` is a checkout of 5b2f692, to launch by turns with this."""
    with tempfile.TemporaryDirectory() as scratch:
        workspace = Workspace(Path(scratch, "workspace"))
        analysed_dataset(workspace, hotel_reviews(data, 1000), 100)
        with_topics(workspace)
        releases = {"now": (ROOT, workspace.folder)}
        if version_1:
            old = Path(version_1)
            releases["version 1"] = old, workspace_of_version_1(data, old, Path(scratch))
        with sync_playwright() as playwright:
            browser = playwright.chromium.launch(executable_path=chromium())
            with browser.new_page(viewport=WINDOW) as page:
                found = walk(page, workspace)
            turns = [[launch(browser, *one) for one in releases.values()] for _ in range(LAUNCHES)]
    return found | {"launches": dict(zip(releases, zip(*turns, strict=True), strict=True))}


if __name__ == "__main__":
    main(measure)
