"""The dashboard in Chromium: launch time, the delay after a click, and the server's memory.

The stored results are those of 1,000 reviews, repeated: the pages hold and filter just as
much, and the benchmark is spared rating it all.
"""

from __future__ import annotations

import shutil
import statistics
import tempfile
import time
from pathlib import Path

import psutil
from playwright.sync_api import Locator, Page, expect, sync_playwright

from benchmarks.common import Results, hotel_reviews, main
from benchmarks.growth import analysed_dataset
from dmsc_core.workspace.store import VARIABLE, Workspace
from tests.browser.driver import go, press, serving

VIEWS = ("What to fix first", "Trends", "Segments", "Summary")


def delay(page: Page, targets: Locator, changing: str) -> float:
    """The median time from a click until the page shows something new."""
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
    began = time.perf_counter()
    with serving(**{VARIABLE: str(workspace.folder)}) as url:
        page.goto(url)
        expect(page.get_by_text("Mentioned by")).to_be_visible()
        found: Results = {"launch_to_overview": time.perf_counter() - began}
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


def measure(data: Path, keep: str = "") -> Results:
    """With `keep`, the workspaces are made in that folder and left there."""
    table, found = hotel_reviews(data, 1000), {}
    with tempfile.TemporaryDirectory() as scratch, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        for copies in (10, 100):
            workspace = Workspace(Path(keep or scratch, str(copies)))
            whole = analysed_dataset(workspace, table, copies)
            found[f"{len(whole)} reviews"] = walk(
                browser.new_page(viewport={"width": 1366, "height": 900}), workspace
            )
    return found


if __name__ == "__main__":
    main(measure)
