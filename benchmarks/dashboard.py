"""The dashboard in Chromium: launch time, the delay after a click, and the server's memory.

The stored results are those of 1,000 reviews, repeated: the pages hold and filter just as
much, and the benchmark is spared rating it all.
"""

from __future__ import annotations

import json
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import psutil
from playwright.sync_api import Locator, Page, expect, sync_playwright

from benchmarks.common import Results, hotel_reviews, main
from benchmarks.growth import analysed_dataset
from dmsc_core.workspace import datasets, requests, worker
from dmsc_core.workspace.store import VARIABLE, Workspace
from dmsc_core.workspace.topic_store import TopicStore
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


def with_topics(workspace: Workspace) -> None:
    """Do what a first visit starts, so that the launch finds everything stored."""
    (dataset,) = datasets.every(workspace)
    TopicStore.of(workspace, dataset.id).want()
    worker.finish(workspace, requests.encoding(workspace, dataset), lambda *_: None)


def at_checkout(data: Path, checkout: str, out: Path) -> Results:
    """This benchmark as it is in another commit."""
    command = [sys.executable, "-m", "benchmarks.dashboard", str(data.resolve()), str(out)]
    subprocess.run(command, cwd=checkout, env=os.environ | {"PYTHONPATH": checkout}, check=True)
    return json.loads(out.read_bytes())


def measure(data: Path, checkout: str = "") -> Results:
    """`checkout` is the whole path of an earlier commit's, to measure in the same run."""
    with tempfile.TemporaryDirectory() as scratch:
        workspace = Workspace(Path(scratch, "workspace"))
        analysed_dataset(workspace, hotel_reviews(data, 1000), 100)
        with_topics(workspace)
        with sync_playwright() as playwright:
            browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
            page = browser.new_page(viewport={"width": 1366, "height": 900})
            found = {"100000 reviews": walk(page, workspace)}
        if checkout:
            found["earlier"] = at_checkout(data, checkout, Path(scratch, "earlier.json"))
    return found


if __name__ == "__main__":
    main(measure)
