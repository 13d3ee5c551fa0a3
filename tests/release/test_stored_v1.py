"""What release 1.0.0 stored opens whole."""

import json
import shutil
import time

import pandas as pd
import pytest
import released
from checks import assert_alike, assert_no_module_path, content, opened, showing
from released import JUDGE, RATER, STAYS, TARGETS, V1
from streamlit import config

import dmsc_core


def test_a_rating_model_gives_what_it_gave():
    then = pd.read_parquet(V1 / "parts").drop(columns="source_file")
    assert then.pred_room.nunique() > 2
    assert_alike(dmsc_core.analyze(STAYS, RATER), then, 1e-3)
    informed = dmsc_core.analyze(STAYS, dmsc_core.load_model(RATER), overall=True)
    assert_alike(informed, pd.read_csv(V1 / "with-overall.csv"), 1e-3)


def test_a_term_model_gives_what_it_gave():
    """Up to int8 rounding, which differs between processors."""
    then = pd.read_csv(V1 / "terms.csv")
    assert then.confidence.max() - then.confidence.min() > 0.2
    assert_alike(dmsc_core.terms(STAYS, JUDGE, targets=TARGETS), then, 0.03)


def test_a_rerun_accepts_a_partitioned_result_and_leaves_each_row_once(tmp_path):
    folder = shutil.copytree(V1 / "parts", tmp_path / "parts")
    released.dmsc("analyze", STAYS.parent, "--model", RATER, "-o", folder)
    assert_alike(pd.read_parquet(folder), pd.read_parquet(V1 / "parts"), 1e-3)


@pytest.fixture(scope="module")
def copy(tmp_path_factory):
    """Shared, so that results which a later release computes again are computed once."""
    return shutil.copytree(V1 / "workspace", tmp_path_factory.mktemp("release") / "workspace")


@pytest.fixture
def old(copy, workspace, monkeypatch):
    monkeypatch.setenv("DMSC_WORKSPACE", str(copy))
    config.set_option("server.address", "127.0.0.1")
    return copy


def test_labels_and_audit_labels_are_there(old):
    shown = content(showing("label", "8 reviews labelled"))
    assert "3 of them for the audit" in shown
    assert "1 skipped review" in shown


def test_filters_are_there(old):
    table = pd.read_csv(STAYS)
    passing = table[
        table.review.str.contains("the", case=False)
        & table.trip_type.isin(["Couple", "Family"])
        & (table.overall >= 2)
        & table.date.between("2025-02-01", "2025-11-01")
    ]
    assert f"{len(passing)} of 40 reviews" in content(opened("reviews"))


def test_theme_edits_are_there(old):
    showing("terms", "Beds and people", press="Find terms")


def test_the_promoted_model_is_in_use_and_can_be_rolled_back(old):
    app = opened("models")
    assert app.subheader[0].value.replace("\\", "") == "stays-v1"
    assert "Roll back to hotels" in [button.label for button in app.button]


def test_nothing_stored_depends_on_a_modules_path():
    assert_no_module_path(V1)


def test_an_unfinished_training_resumes_to_its_end(old):
    status = old / "jobs" / "training-stays-v2" / "job.json"
    (first,) = json.loads(status.read_text(encoding="utf-8"))["curve"]["epochs"]
    (resume,) = (button for button in opened("models").button if button.label == "Resume")
    resume.click().run()
    deadline = time.monotonic() + 240
    while (job := json.loads(status.read_text(encoding="utf-8")))["state"] != "done":
        assert job["state"] in ("starting", "running") and time.monotonic() < deadline, job
        time.sleep(0.2)
    assert [epoch["number"] for epoch in job["curve"]["epochs"]] == [1, 2, 3]
    assert job["curve"]["epochs"][0] == first
    assert_no_module_path(old)
    assert opened("models").subheader[0].value.replace("\\", "") == "stays-v2"
    assert dmsc_core.analyze(STAYS, old / "models" / "stays-v2").pred_room.notna().all()
