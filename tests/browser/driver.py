"""A real server on the loopback address, and a page in Chromium."""

import os
import shutil
import socket
import subprocess
import sys
import time
from contextlib import contextmanager

import pytest
from playwright.sync_api import expect

PATIENCE = 90_000
MENU = {
    "Data": ("Data", "Aspects"),
    "Findings": ("Overview", "Topics"),
    "Evidence": ("Reviews", "Keywords", "Terms"),
    "Improve": ("Uncertainty", "Label", "Models"),
}
expect.set_options(timeout=PATIENCE)


def lacking(what):
    (pytest.fail if os.environ.get("CI") else pytest.skip)(what)


def chromium():
    names = ("chromium-headless-shell", "chromium", "chromium-browser", "google-chrome")
    return next(filter(None, map(shutil.which, (os.environ.get("CHROMIUM", ""), *names))), None)


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as free:
        return free.getsockname()[1]


def _listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@contextmanager
def serving(*command, cwd=None, port_flag="--port", port=0, **environment):
    port = port or free_port()
    command = [*(command or (sys.executable, "-m", "dmsc_core")), port_flag, str(port)]
    # With one thread, a job does not spin against the browser for the cores of a small machine.
    defaults = {"STREAMLIT_SERVER_HEADLESS": "true", "OMP_NUM_THREADS": "1"}
    environment = os.environ | defaults | environment
    with subprocess.Popen(list(map(str, command)), cwd=cwd, env=environment) as server:
        try:
            deadline = time.monotonic() + 60
            while not _listening(port):
                assert server.poll() is None, "the server stopped"
                assert time.monotonic() < deadline, "the server never answered"
                time.sleep(0.1)
            yield f"http://127.0.0.1:{port}"
        finally:
            server.kill()


def settle(page):
    """Wait until the page's script has run to its end."""
    page.wait_for_timeout(250)
    expect(page.get_by_test_id("stApp")).to_have_attribute("data-test-script-state", "notRunning")
    expect(page.get_by_test_id("stException")).to_have_count(0, timeout=1000)


def go(page, title):
    """Open a page through the menu."""
    entry = next(entry for entry, titles in MENU.items() if title in titles)
    page.get_by_test_id("stTopNavSection").filter(has_text=entry, visible=True).first.click()
    page.get_by_test_id("stTopNavDropdownLink").filter(has_text=title).click()
    expect(page).to_have_title(f"{title} · DMSC Workbench")
    settle(page)


def press(page, name):
    page.locator("button:visible").filter(has=page.get_by_text(name, exact=True)).first.click()
    settle(page)


def upload(page, path):
    page.locator("input[type=file]").set_input_files(path)
    settle(page)


def download(page, name):
    with page.expect_download() as started:
        press(page, name)
    return started.value.path().read_bytes()
