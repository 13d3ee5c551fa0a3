import sys
from functools import cache

import numpy as np
import pytest

from dmsc_core.cli import main
from dmsc_core.intake import read_reviews
from dmsc_core.models import load_general_model, load_rating_model, load_term_model
from dmsc_core.paths import SAMPLE
from dmsc_core.pipeline.passes import AnalyzeOptions, analyze
from dmsc_core.ratings.general_model import GeneralModel
from dmsc_core.runtime.checkpoint import read_manifest
from dmsc_core.terms.term_parts import to_part
from dmsc_core.workspace import jobs, store, worker

MAIN = sys.modules["__main__"]
SLOW = ("browser/", "pipeline/", "release/", "workspace/", "training/", "ui/", "test_")


def pytest_collection_modifyitems(items):
    """Long files start first, so that parallel processes end together."""
    items.sort(key=lambda item: [not item.nodeid.startswith(f"tests/{start}") for start in SLOW])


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
def jobs_run_here(monkeypatch):
    """A job that a page starts runs to its end at once, in this process."""
    monkeypatch.setattr(jobs, "start", lambda at, job: worker.finish(at, job, lambda *_: None))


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


@pytest.fixture(scope="session", autouse=True)
def general_loads_once():
    """It takes seconds, and most commands need it. Any other model of its kind is loaded anew."""
    load, shipped = GeneralModel.load, read_manifest("general")
    once = cache(lambda: load(shipped))

    def loaded(model):
        return once() if model.folder == shipped.folder else load(model)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(GeneralModel, "load", loaded)
        yield


@pytest.fixture(scope="session")
def general():
    return load_general_model()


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
    return analyze(sample, hotels, AnalyzeOptions(tagger="tagger", uncertainty_baselines=True))


@pytest.fixture(scope="session")
def sample_terms(sample, terms_model):
    """The sample's terms in parts. To save time, only every fifth review is given any."""
    rows = np.arange(len(sample))
    read, rest = rows[::5], rows[rows % 5 > 0]

    def part(rows, spans=None):
        texts = [sample.texts[row] for row in rows]
        return to_part(terms_model.read(texts, spans), texts, rows, "tagger")

    return [*map(part, np.array_split(read, 2)), part(rest, [[]] * len(rest))]


@pytest.fixture(autouse=True)
def no_component_scan(monkeypatch):
    """AppTest reads every installed package's metadata on each run, for components we don't use."""
    scan = "streamlit.components.v2.manifest_scanner.scan_component_manifests"
    monkeypatch.setattr(scan, lambda *_, **__: [])
