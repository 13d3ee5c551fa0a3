"""Release 1.0.0's names, arguments, commands, flags, columns and addresses. Additions are free."""

import json

import pytest
import released
from released import STAYS, V1

import dmsc_core

PROMISED = json.loads((V1 / "promises.json").read_text(encoding="utf-8"))


@pytest.mark.parametrize("name", PROMISED["names"])
def test_every_call_that_worked_still_binds(name):
    then, now = PROMISED["names"][name], released.arguments(name)
    assert name in dmsc_core.__all__
    assert now["positional"][: len(then["positional"])] == then["positional"]
    assert set(then["keyword"]) <= {*now["positional"], *now["keyword"]}
    assert set(now["required"]) <= set(then["required"])


def test_a_mistake_is_still_a_dmsc_error(tmp_path):
    with pytest.raises(dmsc_core.DmscError):
        dmsc_core.load_model(tmp_path)


def test_reviews_keep_their_documented_attributes():
    reviews = dmsc_core.read_reviews(STAYS)
    assert len(reviews.texts) == len(reviews.ids) == len(reviews.status) == len(reviews.table) == 40
    assert not reviews.warnings


@pytest.mark.parametrize("name", ["hotels", "beer", "doctors", "terms"])
def test_every_shipped_model_keeps_its_name(name):
    assert dmsc_core.load_model(name) is not None


@pytest.mark.parametrize("command", PROMISED["commands"])
def test_every_command_takes_its_flags(command):
    """An unknown command or flag is refused before --help is looked at."""
    flags = PROMISED["commands"][command].items()
    given = [f"{flag}=1" if takes_value else flag for flag, takes_value in flags]
    assert "Usage" in released.dmsc(*command.split(), *given, "--help")


@pytest.mark.parametrize("case", PROMISED["columns"])
def test_every_output_keeps_its_columns_in_their_order(case, tmp_path):
    then = PROMISED["columns"][case]
    assert [column for column in released.columns(case, tmp_path) if column in then] == then


def test_every_page_keeps_its_address(monkeypatch):
    import streamlit as st
    from streamlit.testing.v1 import AppTest

    addresses = []

    def record(pages, **_):
        sections = pages.values() if isinstance(pages, dict) else [pages]
        addresses.extend(page.url_path for section in sections for page in section)
        st.stop()

    monkeypatch.setattr(st, "navigation", record)
    AppTest.from_file(V1.parents[2] / "app.py", default_timeout=120).run()
    assert set(PROMISED["pages"]) <= set(addresses)
