"""The dashboard sends nothing to a chat model without a yes."""

import pandas as pd
import pytest
from reader.chat_server import error, is_proposal, serving
from test_pages import address, content, opened, widget  # noqa: F401
from test_topics_page import asked, click

from dmsc_core.intake import read_reviews
from dmsc_core.reader import reading
from dmsc_core.reader.client import KEY, ChatModel
from dmsc_core.topics import edits
from dmsc_core.topics.catalogue import Statement
from dmsc_core.topics.state import Answer, topic_of
from dmsc_core.ui import access, markup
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
    table = current.topics.listed("problem")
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
    topics, server.requests = current.topics, []
    late = topics.by_id[topics.listed("problem").topic[0]]
    no = Answer(late.statements[0].key, int(topics.quotes(late.id).key.iloc[0]), False, True)
    current.topic_store.edit("No", lambda state: edits.answer(state, late, no))
    current.topic_store.edit("Rename", lambda state: edits.rename(state, late, "Slow post"))
    assert analyse(current) == {"Slow post": 4, "The box is crushed": 1} and not server.requests


def test_an_answer_is_saved_and_checked_and_nothing_is_sent_twice(current, server, monkeypatch):
    forms = []
    monkeypatch.setattr(markup, "yes_no", lambda *given: forms.append(given))
    agree(current, server)
    analyse(current)
    server.requests = []
    app = asked("My order was late")
    assert not server.requests
    click(app, "Send and answer")
    assert "About 5 reviews" in content(app) and sorted(server.judged()) == sorted(REVIEWS)
    click(app, "Save as a topic")
    click(app.run(), "Check")
    while (form := forms[-1][0])["sentence"]:
        says = form["before"] in ("Box A ", "Box B ", "Box C ", "It ")
        forms[-1][1]({"turn": form["turn"], "action": "Yes" if says else "No"})
        app.run()
    click(app, "Done")
    assert "4, checked" in content(app) and "by the chat model mock" in content(app)
    counts = {"Parcels come late": 5, "My order was late": 4, "The box is crushed": 1}
    assert analyse(current) == counts and not server.requests


def test_a_saved_question_is_asked_apart_from_the_list(current, server):
    question = Statement("asked/1", "problem", "Delivery", "My order was late")
    current.topic_store.edit("Save", lambda old: edits.save_question(old, topic_of(question, 0)))
    agree(current, server)
    counts = analyse(current)
    assert counts["My order was late"] == counts["Parcels come late"] == 5
    (alone,) = (str(own) for own in server.requests if question.text in str(own))
    assert "Parcels come late" not in alone


def test_a_fault_in_an_answer_is_a_message_and_no_count(current, server):
    agree(current, server)
    app = asked("My order was late")
    server.fault = lambda _: error(401, "No")
    click(app, "Send and answer")
    assert "refused the key" in app.error[0].value and "Nobody says" not in content(app)


def test_both_halves_of_a_split_topic_stay_on_its_list(current, server):
    agree(current, server)
    analyse(current)
    topics, corpus = current.topics, current.corpus
    late = topics.by_id[topics.listed("problem").topic[0]]
    current.topic_store.edit("Split", lambda old: edits.split(old, late, topics, corpus))
    server.requests = []
    counts = analyse(current)
    halves = current.topic_store.load()[0].statements.added[-2:]
    assert "Parcels come late" in counts and len(halves) == 2
    assert all(half.text in server.requests[0]["messages"][0]["content"] for half in halves)


def test_a_question_takes_the_aspect_of_the_quotes_that_its_own_overlap(current, server):
    agree(current, server)
    analyse(current)
    said = pd.DataFrame({"row": [0, 1], "start": 0, "end": 15})  # the topic's start at 6
    assert edits.question_topic("It was slow", said, current.topics).aspect == "Delivery"
