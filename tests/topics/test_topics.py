"""Counting statements, on made-up vectors."""

from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest
from topic_makers import FILLING, corpus, found, passages, said, sizes, topic

from dmsc_core.schema import Aspect

BASE = [*said("battery", 60), *said("delivery", 40), *said("refund", 20)]
WEAK, LATE, REFUND = "The battery is weak", "The delivery is late", "No refund comes"


def test_each_problem_is_listed_once_and_apart_from_its_praise():
    _, topics = found([*BASE, *said("battery", 9, verb="good")])
    assert list(sizes(topics).items()) == [(WEAK, 60), (LATE, 40), (REFUND, 20)]
    assert sizes(topics, "praise") == {"The battery is good": 9}
    table = topics.table()
    assert table.iloc[0, 3:8].tolist() == ["negative", 0, WEAK, "problem", "Power"]
    assert table.iloc[-1, 3:8].tolist() == ["positive", 3, "The battery is good", "praise", "Power"]
    assert table.groupby("name").row.nunique()[LATE] == 40


def test_what_the_catalogue_lacks_is_named_by_a_quotation():
    zips = said("zip", 12)
    state, topics = found([*BASE, *zips])
    new = topic(state, "zip")
    assert (new.quoted, new.kind, f"{new.name}." in zips) == (True, "problem", True)
    assert sizes(topics)[new.name] == 12
    assert not topic(state, "battery").quoted


def test_topics_do_not_depend_on_the_order_of_the_reviews():
    texts = [*BASE, *said("zip", 12)]
    assert found(texts)[0] == found(texts[::-1])[0]


def test_a_review_counts_once_and_advertising_and_copies_do_not_count():
    twice = " ".join(said("refund", 2, 50))
    copied = "Bax cax dax bad refund fax bex cex."
    _, topics = found([*BASE, twice, *[copied] * 5, *said("refund", 6, verb="buy")])
    assert sizes(topics)[REFUND] == 20 + 1 + 1
    assert topics.coverage() == (122, 122)


def test_the_list_covers_some_complaining_reviews_and_the_rest_are_shown():
    _, topics = found([*BASE, "Ugh never again.", "A bad screen.", "A good battery."])
    assert topics.coverage() == (120, 122)
    assert topics.rest().row.tolist() == [121, 120]
    later = np.arange(123) >= 110
    assert topics.coverage(later) == (10, 12)
    assert topics.rest(~later).empty


def test_quotes_are_the_surest_among_the_reviews_in_view():
    state, topics = found(BASE)
    quotes = topics.quotes(topic(state, WEAK).id, np.arange(120) % 2 == 0)
    assert sorted(quotes.row) == list(range(0, 60, 2))
    assert quotes.chance.is_monotonic_decreasing and quotes.chance.nunique() > 1


@pytest.mark.parametrize("encoder", [0, 1])
def test_topics_hold_from_month_to_month_and_a_new_one_is_marked(encoder):
    may = [*BASE, *said("zip", 12)]
    june = [*said("zip", 5, 12), *said("battery", 10, 60), *said("screen", 15)]
    before, _ = found(may)
    after, topics = found(may + june, before, encoder)
    *same, new = after.topics
    assert tuple(same) == before.topics
    assert [sizes(topics)[t.name] for t in (topic(before, "zip"), new)] == [17, 15]
    assert topics.new_in(np.arange(len(may + june)) >= len(may)) == [new.id]


def test_boilerplate_is_trimmed_off():
    bodies = [" ".join(np.roll(FILLING, n)[:8]) for n in range(24)]
    texts = [f"{body} sent from my phone" for body in bodies]
    own = passages(texts)
    assert [texts[row][:end] for row, end in zip(own.row, own.end, strict=True)] == bodies
    assert own.key[0] == passages(bodies).key[0]


def test_a_topic_is_linked_to_the_rated_aspect_of_its_name_or_whose_word_lies_in_its_passages():
    _, topics = found(BASE)
    rows = np.arange(len(BASE))
    at = np.full((len(BASE), 2), 3)
    at[60:, 1] = 500
    analysis = SimpleNamespace(
        aspects=(Aspect("charge"), Aspect("money")),
        read=rows >= 0,
        mentioned=np.column_stack([rows < 65, rows >= 100]).astype(float),
        focus=at,
        complaint_at=at,
        praise_at=at,
    )
    linked = [(own.aspect, own.rated_aspect) for own in topics.under(analysis).topics[:3]]
    assert linked == [("Power", "charge"), ("Delivery", None), ("Money", "money")]


@pytest.mark.parametrize(
    "texts", [["bad"], ["bad", "good", "bad", "zip"], ["bad 👍. 👍👍"], ["Buy now"], ["👍"]]
)
def test_a_tiny_file_has_a_row_for_every_passage(texts):
    assert set(found(texts)[1].table().row) == set(range(len(texts)))


def test_three_words_that_are_repeated_on_one_day_are_a_copy():
    own = corpus(["Bad battery here."] * 3)
    days = np.array(["2024-01-01", "2024-01-01", "2024-01-02"], "datetime64[s]")
    assert not own.copied.any()
    dated = replace(own, reviews=replace(own.reviews, dates=days))
    assert dated.copied.tolist() == [False, True, False]
