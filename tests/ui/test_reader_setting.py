"""The dashboard sends nothing to a chat model without a yes."""

import pandas as pd
import pytest
from reader.chat_server import is_proposal, serving
from test_pages import address, content, opened, widget  # noqa: F401

from dmsc_core.intake import read_reviews
from dmsc_core.reader import reading
from dmsc_core.reader.client import KEY, ChatModel
from dmsc_core.topics import edits
from dmsc_core.topics.state import Answer
from dmsc_core.ui import access, topic_source
from dmsc_core.ui.current import Current
from dmsc_core.workspace import consent, datasets, jobs, requests
from dmsc_core.workspace.consent import FIXED_URL, Consent

REVIEWS = [f"Box {n} came late." for n in "ABCDE"] + ["It arrived crushed.", "I love the lamp."]


@pytest.fixture
def server():
    with serving() as own:
        yield own


@pytest.fixture
def current(workspace, jobs_run_here):
    dataset = datasets.add(workspace, "few.csv", read_reviews(pd.DataFrame({"review": REVIEWS})))
    Current(workspace, dataset).topic_store.want()
    return Current(workspace, dataset)


def analyse(current):
    jobs.start(current.workspace, requests.analysis(current.dataset))
    table = topic_source.load(current).listed("problem")
    return dict(zip(table.name, table.reviews, strict=True))


def agree(current, server, budget=None):
    given = Consent.of(ChatModel(server.url, "mock", budget), current.pipeline)
    consent.save(current.topic_store, given)
    return given


def dialog(app):
    """AppTest runs a whole page, so the dialog's button is clicked with each step."""
    widget(app.button, "Read by the built\\-in reader").click()
    return app


def test_the_page_names_what_will_go_and_waits_for_a_yes(current, server, monkeypatch):
    monkeypatch.setenv(KEY, "sk-secret")
    app = dialog(opened("topics")).run()
    widget(app.text_input, "Address").input(server.url)
    widget(app.text_input, "Model").input("mock")
    dialog(app).run()
    assert "The text of 7 reviews goes to mock at 127" in app.info[-1].value
    assert not server.requests
    widget(app.button, "Send and read").click()
    dialog(app).run()
    shown = content(opened("topics"))
    assert "Parcels come late" in shown and "by the chat model mock" in shown
    assert sorted(server.judged()) == sorted(REVIEWS)
    files = [path for path in current.workspace.folder.rglob("*") if path.is_file()]
    assert not any(b"sk-secret" in path.read_bytes() for path in files)


def test_other_reviews_than_those_agreed_to_wait_for_a_new_yes(current, server):
    consent.save(current.topic_store, Consent(ChatModel(server.url, "mock"), "earlier reviews"))
    assert "waits for your yes" in content(opened("topics")) and not server.requests


def test_a_shared_dashboard_takes_no_address_from_a_visitor(current, server, monkeypatch):
    agree(current, server)
    monkeypatch.setenv(FIXED_URL, f"{server.url}/fixed")
    assert widget(dialog(opened("topics")).run().text_input, "Address").disabled
    assert not server.requests
    monkeypatch.delenv(FIXED_URL)
    consent.save(current.topic_store, None)
    monkeypatch.setattr(access, "is_configured", lambda: True)
    assert "Address" not in [box.label for box in dialog(opened("topics")).run().text_input]


def test_a_sample_within_the_budget_is_scaled_and_its_job_is_over(current, server):
    agree(current, server, budget=4)
    analyse(current)
    app = opened("topics")
    assert "only 4 of these 7" in content(app) and not app.get("progress")


def test_taking_the_yes_back_stops_the_sending(current, server, monkeypatch):
    monkeypatch.setattr(reading, "BATCH_TEXTS", 2)
    agree(current, server)
    server.fault = lambda own: None if is_proposal(own) else consent.save(current.topic_store, None)
    assert "Parcels come late" not in analyse(current) and len(server.judged()) == 2


def test_a_persons_answers_and_edits_outrank_it(current, server):
    agree(current, server)
    assert analyse(current) == {"Parcels come late": 5, "The box is crushed": 1}
    topics, server.requests = topic_source.load(current), []
    late = topics.by_id[topics.listed("problem").topic[0]]
    no = Answer(late.statements[0].key, int(topics.quotes(late.id).key.iloc[0]), False, True)
    current.topic_store.edit("No", lambda state: edits.answer(state, late, no))
    current.topic_store.edit("Rename", lambda state: edits.rename(state, late, "Slow post"))
    assert analyse(current) == {"Slow post": 4, "The box is crushed": 1} and not server.requests
