"""A chat model as the reader of the commands, the API and the dashboard."""

import pandas as pd
import pytest
from chat_server import completion, error, is_proposal, serving, texts_of

import dmsc_core
from dmsc_core.errors import DmscWarning
from dmsc_core.pipeline import reader_pass, reader_trial
from dmsc_core.pipeline.topic_pass import finder_of
from dmsc_core.reader.client import ChatModel

BOTH = "Mail ann@example.com: my late crushed parcel was no use."
TEXTS = [
    BOTH,
    *(f"Box {n} came late." for n in "ABCDE"),
    *(f"I love lamp {n}." for n in "ABCD"),
]
COUNTS = {"Parcels come late": 6, "The box is crushed": 1}


@pytest.fixture
def server(tmp_path, monkeypatch):
    monkeypatch.setattr(reader_pass, "user_cache_path", lambda _: tmp_path / "user-cache")
    with serving() as own:
        yield own


@pytest.fixture
def topics(server):
    def run(texts=TEXTS, **more):
        return dmsc_core.topics(texts, reader=server.url, reader_model="mock", **more)

    return run


def counts(table):
    return table[table.topic >= 0].groupby("name").row.nunique().to_dict()


def test_verdicts_are_counted_with_their_quotes_and_only_masked_text_is_sent(
    server, dmsc, tmp_path
):
    pd.DataFrame({"review": TEXTS, "author": "Zebedee"}).to_csv("in.csv", index=False)
    flags = "--reader", server.url, "--reader-model", "mock"
    printed = dmsc("topics", "in.csv", "-o", "out.csv", *flags)
    assert "The text of 10 reviews goes to mock at 127.0.0.1" in printed.err
    table = pd.read_csv("out.csv")
    assert counts(table) == COUNTS and table.reader.str.startswith("mock at 127.0.0.1").all()
    own = table[(table.row == 0) & (table.topic >= 0)]
    assert [BOTH[at.start : at.end] for at in own.itertuples()] == ["my late", "late crushed"]
    assert "ann@" not in str(server.requests) and "Zebedee" not in str(server.requests)
    kept = "".join(path.read_text() for path in (tmp_path / "user-cache").rglob("*.json"))
    assert "Parcels come late" in kept and "lamp" not in kept
    assert "both" in dmsc("topics", "in.csv", "-o", "out.csv", *flags[:2], code=2).err


def test_a_rerun_sends_nothing_and_a_later_export_only_what_is_new(server, topics):
    first = topics()
    server.judged()
    assert topics().equals(first) and not server.requests
    new = [f"Order {n} was late." for n in range(reader_pass.FEWEST_NEW)]
    assert counts(topics([*new, *TEXTS]))["Parcels come late"] == 36
    assert {text for request in server.requests for text in texts_of(request)} == set(new)


def test_a_later_statement_is_asked_only_of_the_likeliest_earlier_reviews(
    server, topics, monkeypatch
):
    monkeypatch.setattr(reader_pass, "NEAREST", 1)
    monkeypatch.setattr(reader_pass, "FEWEST_NEW", 1)
    topics([*TEXTS, "The driver was rude."])
    more = {"statements": [{"kind": "problem", "aspect": "Staff", "text": "Drivers are rude"}]}
    server.fault, server.requests = lambda own: is_proposal(own) and completion(more), []
    table = topics([*TEXTS, "The driver was rude.", "Such a rude man."])
    assert counts(table) == COUNTS | {"Drivers are rude": 2}
    assert sorted(server.judged()) == ["Such a rude man.", "The driver was rude."]


def test_an_unread_review_is_in_no_count_and_the_report_says_so(server):
    server.fault = lambda own: not is_proposal(own) and BOTH[-20:] in str(own) and error(400, "no")
    with pytest.warns(DmscWarning, match="1 review could not be read"):
        html = dmsc_core.report(TEXTS, "hotels", reader=server.url, reader_model="<b>mock")
    assert "&lt;b&gt;mock at 127.0.0.1" in html and "<b>mock" not in html
    assert "could not read 1 review" in html and "9 of these 10 reviews" in html


def test_past_the_budget_a_sample_is_read_whatever_the_order_of_the_file(server, topics):
    table = topics(reader_budget=4)
    assert table.row.nunique() == len(server.judged()) == 4
    assert counts(topics(TEXTS[::-1], reader_budget=4)) == counts(table) and not server.requests


def test_find_asks_only_the_likeliest_reviews_and_only_once(server, monkeypatch):
    monkeypatch.setattr(reader_pass, "NEAREST", 1)
    chat = {"reader": server.url, "reader_model": "mock"}
    found = dmsc_core.find(TEXTS, ["My parcel was late"], **chat)
    assert len(found) == len(TEXTS) and sorted(found.row[found.chance >= 0.5]) == [0, 1, 2, 3, 4, 5]
    assert len(server.judged()) == 6
    assert dmsc_core.find(TEXTS, ["My parcel was late"], **chat).equals(found)
    assert not server.requests


def test_a_model_that_reads_nothing_is_an_error(server, topics):
    server.fault = lambda own: not is_proposal(own) and completion("Hello!")
    with pytest.raises(dmsc_core.DmscError, match="did not reply in the form"):
        topics()


def test_the_trial_scores_both_readers_on_the_catalogues_problems(server, general):
    statements = finder_of(general).statements(reader_trial.LISTED)
    number = {s.key.partition("/")[2]: n for n, s in enumerate(statements, 1)}
    true = [[number[key] for key in keys.split()] for keys in reader_trial.KEYS]
    given = [[*true[0], number["wrong_item"]], *true[1:4], *[[]] * (len(true) - 4)]
    reviews = [
        {"id": row + 1, "says": [{"quote": text, "statement": n} for n in given[row]]}
        for row, text in enumerate(reader_trial.TEXTS)
    ]
    server.fault = lambda _: completion({"reviews": reviews})
    chat, built_in = reader_trial.run_trial(ChatModel(server.url, "mock"), general)
    assert chat == (5 / 6, 5 / sum(map(len, true)), 0)
    assert built_in.right > 0.4 and built_in.found > 0.2


def test_a_review_with_no_words_is_not_called_unread(server):
    texts = [*TEXTS, "👍", "...", "12345", TEXTS[1], "ok"]
    html = dmsc_core.report(texts, "hotels", reader=server.url, reader_model="mock")
    assert "by the chat model mock" in html and "could not read" not in html
