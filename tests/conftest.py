import sys

import pytest

from dmsc_core.cli import main
from dmsc_core.intake import read_reviews
from dmsc_core.models import load_rating_model, load_term_model
from dmsc_core.paths import SAMPLE
from dmsc_core.pipeline.passes import Wanted, analyze
from dmsc_core.workspace import store

MAIN = sys.modules["__main__"]


@pytest.hookimpl(tryfirst=True)
def pytest_runtest_setup():
    """AppTest leaves its page as `__main__`, which a spawned Dask worker would then run."""
    sys.modules["__main__"] = MAIN


@pytest.fixture(autouse=True)
def workspace(tmp_path, monkeypatch):
    """No test touches the user's own workspace."""
    monkeypatch.setenv(store.VARIABLE, str(tmp_path / "workspace"))
    monkeypatch.delenv("DMSC_PASSWORD", raising=False)
    return store.Workspace()


@pytest.fixture
def dmsc(monkeypatch, capsys, tmp_path):
    """Runs a command in an empty folder, checks its exit code, and returns what it printed."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments, code=0):
        monkeypatch.setattr(sys, "argv", ["dmsc", *map(str, arguments)])
        with pytest.raises(SystemExit) as stopped:
            main()
        printed = capsys.readouterr()
        assert stopped.value.code == code, printed.err
        return printed

    return run


@pytest.fixture(scope="session")
def hotels():
    return load_rating_model("hotels")


@pytest.fixture(scope="session")
def terms_model():
    return load_term_model("terms")


@pytest.fixture(scope="session")
def sample():
    return read_reviews(SAMPLE)


@pytest.fixture(scope="session")
def analysed(sample, hotels):
    return analyze(sample, hotels, Wanted(tagger="tagger", rivals=True))


@pytest.fixture(autouse=True)
def no_component_scan(monkeypatch):
    """AppTest reads every installed package's metadata on each run, for components we don't use."""
    scan = "streamlit.components.v2.manifest_scanner.scan_component_manifests"
    monkeypatch.setattr(scan, lambda *_, **__: [])
