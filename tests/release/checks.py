"""Checks that the tests of every release's stored files share."""

import pickletools
import re
import time
import zipfile

import pandas as pd
from released import V1
from streamlit.testing.v1 import AppTest


def opened(page):
    app = AppTest.from_file(V1.parents[2] / "pages" / f"{page}.py", default_timeout=120).run()
    assert not app.exception
    return app


def content(app):
    return " ".join(str(getattr(node, "proto", "")) for node in (*app.main, *app.sidebar))


def showing(page, wanted, *, press=()):
    """The page once it shows `wanted`, which may wait for a job that it or a button starts."""
    deadline = time.monotonic() + 240
    while wanted not in content(app := opened(page)):
        buttons = [button for button in app.button if button.label.startswith(press)]
        if buttons:
            buttons[0].click().run()
        else:
            assert app.get("progress"), f"no {wanted!r}, and nothing is running: {content(app)}"
        assert time.monotonic() < deadline, content(app)
        time.sleep(1)
    return app


def assert_no_module_path(folder):
    """Settings name no module of ours, and a pickle holds only tensors and plain containers."""
    for path in folder.rglob("*"):
        if path.suffix in (".json", ".sqlite", ".parquet"):
            assert b"dmsc_core" not in path.read_bytes(), path
        elif path.suffix == ".pt":
            with zipfile.ZipFile(path) as archive:
                pickled = archive.read(next(n for n in archive.namelist() if n.endswith(".pkl")))
            used = [name for op, name, _ in pickletools.genops(pickled) if "GLOBAL" in op.name]
            assert used and all(re.match(r"(torch|collections)\b", name) for name in used), used
        elif path.is_file():
            assert path.suffix in (".safetensors", ".md", ".csv", ".txt", ""), path


def assert_alike(now, then, within):
    pd.testing.assert_frame_equal(now[then.columns], then, check_dtype=False, atol=within, rtol=0)
