from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from topic_makers import FILLING, corpus, passages, said, vector

import dmsc_core
from dmsc_core.errors import InputError
from dmsc_core.schema import Aspect
from dmsc_core.topics import grouping, standing, topic_edits
from dmsc_core.topics.standing import Standing, extend
from dmsc_core.topics.topic_results import BRAND, MOOD, NEGATIVE, POSITIVE
from dmsc_core.topics.topic_search import search

BASE = [*said("battery", 60), *said("delivery", 40), *said("refund", 20)]


def found(texts, stands=None, encoder=0):
    own = corpus(texts, encoder)
    stands = extend(stands or Standing(), own)
    table = standing.tabulate(stands, own)
    return stands, standing.describe(table, stands.topics, np.ones(len(texts), dtype=bool))


def sizes(topics, polarity=NEGATIVE):
    table = topics.listed(polarity)
    return [(name.split()[2], n) for name, n in zip(table.name, table.reviews, strict=True)]


def test_a_fit_leaves_the_vector_itself_out():
    vectors = np.array([[1, 0], [0.6, 0.8], [0, 1], [1, 0]], dtype=np.float32)
    fits = grouping.fits(vectors, np.array([0, 0, 0, 1]))
    assert fits == pytest.approx([0.6 / 3.6**0.5, 1.4 / 2**0.5, 0.8 / 3.2**0.5, 0], abs=1e-6)


def test_each_problem_is_listed_once_and_apart_from_its_praise():
    _, topics = found([*BASE, *said("battery", 30, verb="good")])
    assert sizes(topics) == [("battery", 60), ("delivery", 40), ("refund", 20)]
    assert sizes(topics, POSITIVE) == [("battery", 30)]


def test_topics_do_not_depend_on_the_order_of_the_reviews():
    assert found(BASE)[0].topics == found(BASE[::-1])[0].topics


def test_a_review_counts_once_and_so_does_spam():
    twice = "A bad screen, for one. A bad screen, for two."
    spam = [f"So bad a screen that you must visit my site, code {n}." for n in range(70)]
    _, topics = found([*BASE, twice, *said("screen", 3), *spam, *["Very bad zip"] * 6])
    assert topics.listed(NEGATIVE).reviews.tolist() == [60, 40, 20, 6, 5]
    assert topics.members(topics.listed(NEGATIVE).topic).sum(0).tolist() == [60, 40, 20, 6, 5]


def test_boilerplate_is_trimmed_off():
    bodies = [" ".join(np.roll(FILLING, n)[:8]) for n in range(24)]
    texts = [f"{body} sent from my phone" for body in bodies]
    own = passages(texts)
    assert [texts[row][:end] for row, end in zip(own.row, own.end, strict=True)] == bodies
    assert own.key[0] == passages(bodies).key[0]


def test_moods_and_brands_are_set_apart_however_many():
    _, topics = found([*BASE, *said("day", 90), *said("Acme", 80)])
    assert topics.counts().apart.tolist()[:3] == [MOOD, BRAND, ""]
    assert sizes(topics)[0] == ("battery", 60)


def test_a_name_with_a_problem_of_its_own_stays_listed():
    assert found([*BASE, *said("Acme pairing", 70)])[1].listed(NEGATIVE).reviews[0] == 70


def test_names_and_first_quotes_are_in_the_main_language():
    own = corpus(BASE)
    language = np.where((np.arange(120) < 58) & (np.arange(120) > 1), "fr", "en")
    own = replace(own, reviews=replace(own.reviews, language=language))
    topics = standing.find(own, np.ones(120, dtype=bool))
    largest = topics.listed(NEGATIVE).iloc[0]
    assert largest.reviews == 60
    assert set(topics.quotes(largest.topic).row[:4]) == {0, 1, 58, 59}
    assert f"{largest['name']}." in [BASE[row] for row in (0, 1, 58, 59)]


@pytest.mark.parametrize("encoder", [0, 1])
def test_new_passages_join_edited_topics_and_the_rest_form_new_ones(encoder):
    stands, _ = found(BASE)
    battery, delivery, refund = stands.topics
    stands = topic_edits.merge(stands, delivery, [refund], "The shop itself")
    stands = topic_edits.set_hidden(stands, battery, True)
    later = [*BASE, *said("refund", 9, 20), *said("battery", 12, 60), *said("screen", 8)]
    grown, topics = found(later, stands, encoder)
    assert grown.topics[:2] == stands.topics
    assert sizes(topics) == [("itself", 69), ("screen", 8)]
    assert topics.counts().reviews[0] == 72
    assert topics.new_in(np.arange(len(later)) >= len(BASE)) == [grown.topics[2].id]
    assert sizes(found(BASE, grown, encoder)[1]) == [("itself", 60)]
    assert extend(grown, corpus(later, encoder)) is grown


def test_a_split_parts_what_differs_and_later_passages_follow_it():
    stands, _ = found(BASE)
    stands = topic_edits.merge(stands, stands.topics[2], [stands.topics[1]], "Both")
    stands = topic_edits.split(stands, stands.topics[-1], corpus(BASE))
    _, topics = found([*BASE, *said("refund", 5, 20)], stands)
    assert sizes(topics) == [("battery", 60), ("delivery", 40), ("refund", 25)]


def test_edits_that_cannot_be_made_say_why():
    texts = [*BASE, *said("zip", 9, verb="good"), "A bad screen."]
    stands, _ = found(texts)
    first, praise = stands.topics[0], next(t for t in stands.topics if t.polarity == POSITIVE)
    with pytest.raises(InputError, match="only be merged with praise"):
        topic_edits.merge(stands, first, [praise], "Both")
    with pytest.raises(InputError, match="a name of 1 to"):
        topic_edits.merge(stands, first, [], "  ")
    with pytest.raises(InputError, match="changed meanwhile"):
        topic_edits.set_hidden(topic_edits.merge(stands, first, [], "Other"), first, True)
    alone, _ = found(texts[-1:])
    with pytest.raises(InputError, match="cannot be split"):
        topic_edits.split(alone, alone.topics[0], corpus(texts[-1:]))


def test_a_topic_is_under_the_aspect_whose_word_lies_in_its_passages():
    _, topics = found(BASE)
    rows = np.arange(len(BASE))
    at = np.full((len(BASE), 2), 3)
    at[60:, 1] = 500
    analysis = SimpleNamespace(
        aspects=(Aspect("power"), Aspect("money")),
        read=rows >= 0,
        mentioned=np.column_stack([rows < 65, rows >= 100]).astype(float),
        focus=at,
        complaint_at=at,
        praise_at=at,
    )
    assert [topic.aspect for topic in topics.under(analysis).topics] == ["power", None, None]


def test_search_gives_the_nearest_first():
    hits = search(corpus(BASE), vector(BASE[70], 0))
    assert hits.row[0] == 70
    assert sorted(hits.row) == list(range(60, 100))


@pytest.mark.parametrize("texts", [["bad"], ["bad", "good", "bad", "zip"], ["bad 👍. 👍👍"]])
def test_a_tiny_file_has_a_row_for_every_passage(texts):
    assert set(found(texts)[1].table().row) == set(range(len(texts)))


def test_a_file_with_nothing_to_read_has_no_passages():
    table = dmsc_core.topics(pd.DataFrame({"review": ["...", "!!"], "stars": [1, 2]}))
    assert (list(table), len(table)) == (["row", "start", "end", "polarity", "topic", "name"], 0)


def test_the_command_gathers_one_problem_across_languages(dmsc):
    """The complaints are model-written: four problems, each three times in English."""
    source = Path(__file__).with_name("complaints.csv")
    dmsc("topics", source, "-o", "out.csv", "--text", "review")
    table = pd.read_csv("out.csv").join(pd.read_csv(source), on="row")
    assert (table.polarity == NEGATIVE).mean() >= 0.8
    english = set(table.review[table.language == "en"].str.rstrip("."))
    names = []
    for _, own in table.groupby("problem"):
        names.append(name := own.name.mode()[0])
        assert own.language[own.name == name].nunique() >= 6
    assert len(set(names)) == 4
    assert set(names) <= english
