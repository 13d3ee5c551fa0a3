from contextlib import suppress
from urllib.parse import urlsplit

import psutil
import pytest
from driver import PATIENCE, chromium, lacking
from playwright.sync_api import sync_playwright

FLAGS = [
    "--disable-background-networking",
    "--no-proxy-server",
    # Playwright's own blocking would switch the cache off, and pass each request through Python.
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE *.localhost",
    "--disable-gpu",
]
# Without a GPU, drawing spinners takes more time than the work that they wait for.
STILL = """
const still = new CSSStyleSheet();
still.replaceSync("* { animation: none !important; transition: none !important }");
document.adoptedStyleSheets.push(still);
"""


@pytest.fixture(scope="module")
def browser():
    path = chromium()
    if path is None:
        lacking("Needs Chromium on PATH, or its path in the variable CHROMIUM.")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=FLAGS)


@pytest.fixture
def page(browser):
    """Fails the test if the page asks any other host for anything, or opens an alert."""
    context = browser.new_context(viewport={"width": 1366, "height": 900})
    context.set_default_timeout(PATIENCE)
    context.add_init_script(STILL)
    page, asked, alerts = context.new_page(), [], []
    context.on("request", lambda request: asked.append(request.url))
    page.on("dialog", lambda dialog: (alerts.append(dialog.message), dialog.dismiss()))
    yield page
    context.close()
    assert [url for url in asked if urlsplit(url).hostname not in ("127.0.0.1", None)] == []
    assert alerts == []


@pytest.fixture(autouse=True)
def no_job_outlives_its_test(workspace):
    """A worker carries on when its server has stopped."""
    yield
    for process in psutil.process_iter(["cmdline"]):
        if str(workspace.folder) in (process.info["cmdline"] or ()):
            with suppress(psutil.NoSuchProcess):
                process.kill()
