"""What release 2.0.0 stored opens whole. The tests share one copy of its workspace, in order."""

import io
import json
import shutil

import numpy as np
import pandas as pd
import pytest
import released
import streamlit as st
from checks import assert_alike, assert_no_module_path, content, opened, showing
from streamlit import config

import dmsc_core
from dmsc_core.schema import SENTIMENT, Aspect
from dmsc_core.workspace import aspect_lists, datasets, labels
from dmsc_core.workspace.store import Workspace

V2 = released.V1.with_name("v2")
EXPORTS = V2 / "exports"
EXPECTED = json.loads((V2 / "expected.json").read_text(encoding="utf-8"))
DOORBELLS, TOPICS = EXPECTED["dataset"], EXPECTED["topics"]
NAMES = ["battery", "video quality", "subscription"]


@pytest.fixture(scope="module")
def copy(tmp_path_factory):
    return shutil.copytree(V2 / "workspace", tmp_path_factory.mktemp("release") / "workspace")


@pytest.fixture
def old(copy, workspace, monkeypatch):
    monkeypatch.setenv("DMSC_WORKSPACE", str(copy))
    config.set_option("server.address", "127.0.0.1")
    return Workspace(copy)


def saved_labels(workspace):
    """Each labelled row's ratings by aspect, with None for "not mentioned"."""
    aspects = [Aspect(name, SENTIMENT) for name in NAMES]
    found = labels.load(workspace, datasets.get(workspace, DOORBELLS), aspects)
    assert found.given[found.done].all()
    ratings = np.where(np.isnan(found.rating), None, found.rating)
    rows = np.flatnonzero(found.done)
    return {str(row): dict(zip(NAMES, ratings[row], strict=True)) for row in rows}


def test_the_reviews_are_those_of_both_exports_with_the_edit(old):
    first, second = (pd.read_csv(EXPORTS / name) for name in ("doorbells.csv", "second.csv"))
    table = pd.concat([first[:70], second])
    reviews = datasets.load_reviews(old, datasets.get(old, DOORBELLS))
    assert list(reviews.texts) == table.review.tolist()
    assert list(reviews.ids) == table.review_id.tolist()
    assert reviews.overall.values.tolist() == table.stars.tolist()
    assert pd.DatetimeIndex(reviews.dates).strftime("%Y-%m-%d").tolist() == table.date.tolist()


def test_the_named_aspects_keep_their_phrases_and_answers(old):
    battery, *others = aspect_lists.load(old, datasets.get(old, DOORBELLS))
    assert [aspect.name for aspect in (battery, *others)] == NAMES
    assert battery.phrases == ("charge",)
    assert {answer.sentence: answer.yes for answer in battery.answers} == {
        "The box says six months on a charge.": True,
        "Battery died in the first frost.": True,
        "Got this for Christmas and had it on the wall in fifteen minutes.": False,
    }


def test_every_label_keeps_its_review_and_its_rating(old):
    assert saved_labels(old) == EXPECTED["labels"]


def test_the_audit_the_skip_and_the_second_look_are_there(old):
    shown = content(showing("label", "7 reviews labelled"))
    assert "2 of them for the audit" in shown
    assert "1 edited since" in shown
    assert "1 skipped review" in shown


def test_the_last_addition_is_shown_and_can_be_undone(old):
    app = opened("data")
    assert "20 new, 9 already there, 1 edited" in content(app).replace("\\", "")
    assert "Undo this addition" in [button.label for button in app.button]


def test_a_hidden_topic_stays_off_the_list(old):
    app = showing("topics", TOPICS["renamed"]["name"])
    shown = " ".join(str(node.proto) for node in app.get("bidi_component"))
    assert TOPICS["merged"]["name"] in shown
    assert TOPICS["hidden"]["name"] not in shown


def test_renamed_merged_and_split_topics_keep_their_names_and_reviews(old, monkeypatch):
    """Most of their reviews: a later model may read a passage as praise, and not count it."""
    downloads = {}
    monkeypatch.setattr(
        st, "download_button", lambda label, data, *_, **__: downloads.update({label: data})
    )
    showing("topics", TOPICS["renamed"]["name"])
    passages = pd.read_csv(io.BytesIO(downloads["Passages"]()))
    for edit in ("renamed", "merged", "split", "split off"):
        then = {row for row, _ in TOPICS[edit]["passages"]}
        now = set(passages.row[passages.name == TOPICS[edit]["name"]])
        assert len(then & now) > len(then) / 2, edit


def test_term_group_edits_are_there(old):
    showing("terms", "Power and app", press="Find terms")


def test_a_saved_list_gives_what_it_gave(old):
    """Up to int8 rounding, which differs between processors."""
    then = pd.read_csv(V2 / "cafes-rated.csv")
    assert np.ptp(then.mentioned_coffee) > 0.03
    assert_alike(dmsc_core.analyze(EXPORTS / "cafes.csv", old.models / "cafes-v1"), then, 0.005)


def test_a_saved_list_is_still_its_datasets_model(old):
    cafes = datasets.by_title(old, "cafes.csv")
    assert (cafes.model, cafes.previous_model) == ("cafes-v1", "general")
    listed = [(aspect.name, aspect.phrases) for aspect in aspect_lists.load(old, cafes)]
    assert listed == [("coffee", ()), ("seating", ("chairs",))]


def test_a_label_on_an_undone_addition_returns_with_its_review(old):
    printed = released.dmsc("add", EXPORTS / "undone.csv", "--to", "doorbells.csv")
    assert "3 new" in printed
    assert saved_labels(old) == EXPECTED["labels"] | EXPECTED["parked labels"]


def test_nothing_stored_depends_on_a_modules_path():
    assert_no_module_path(V2)
