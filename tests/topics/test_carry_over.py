"""Topics that a user edited when they were groups of passages, on made-up vectors."""

import json
from dataclasses import replace

import pyarrow as pa
import pyarrow.parquet as pq
from topic_makers import corpus, finder, found, passages, said, sizes, topic

from dmsc_core.pipeline.topic_pass import sentence_keys
from dmsc_core.topics import edits
from dmsc_core.topics.carry_over import carry_over
from dmsc_core.topics.state import EarlierTopic, TopicState
from dmsc_core.workspace.earlier_topics import edited_topics

BATTERY, DELIVERY, ZIP = said("battery", 30), said("delivery", 20), said("zip", 10)
TEXTS = [*BATTERY, *DELIVERY, *ZIP]


def earlier(name, texts, hidden=False):
    return EarlierTopic(name, "negative", hidden, tuple(passages(texts).key.tolist()))


def carried(*topics, state=None):
    state = replace(state or TopicState(), earlier=topics)
    own = corpus(TEXTS)
    return found(TEXTS, carry_over(state, own, sentence_keys(own), finder()))


def test_a_topic_takes_over_the_statements_it_held_and_makes_one_of_the_rest():
    state, topics = carried(earlier("Mine", BATTERY[:20] + ZIP), earlier("Off", DELIVERY, True))
    assert sizes(topics) == {"Mine": 40}
    mine = topic(state, "Mine")
    assert (mine.aspect, [s.from_file for s in mine.statements]) == ("Power", [False, True])
    assert topic(state, "Off").hidden and not state.earlier


def test_a_topic_keeps_the_passages_that_the_judge_would_put_elsewhere_until_it_is_reworded():
    state, topics = carried(earlier("Mine", ZIP + BATTERY[:3] + DELIVERY[:2]))
    assert sizes(topics) == {"The battery is weak": 27, "The delivery is late": 18, "Mine": 15}
    assert sizes(found(TEXTS, state, encoder=1)[1])["Mine"] == 15
    state = edits.reword(state, topic(state, "Mine"), "The zip jams")
    assert sizes(found(TEXTS, state)[1])["The battery is weak"] == 30


def test_a_topic_whose_reviews_are_gone_keeps_its_name_and_a_draft_gives_way():
    draft, _ = found(TEXTS[:40])
    topics = earlier("Cracked screen", said("screen", 3)), earlier("Late", DELIVERY)
    state, now = carried(*topics, state=draft)
    assert sizes(now)["Late"] == 20
    assert sizes(found([*TEXTS, "A bad screen."], state)[1])["Cracked screen"] == 1


def test_only_the_edited_topics_of_version_2_are_read(tmp_path):
    def save(number, edit, names, groups):
        topics = [
            {"id": n, "name": name, "polarity": "negative", "groups": [n], "apart": ""}
            for n, name in enumerate(names)
        ]
        about = {"state": json.dumps({"edit": edit, "topics": topics})}
        table = pa.table(
            {"key": list(range(10, 10 + len(groups))), "group": groups}, metadata=about
        )
        pq.write_table(table, tmp_path / f"state-{number:06}.parquet")

    def read():
        return [(own.name, own.keys) for own in edited_topics(tmp_path)]

    save(0, "", ["a", "b"], [0, 0, 1])
    assert read() == []
    save(1, "Split", ["a1", "b", "a2", "came with an export"], [0, 2, 1, 3])
    assert read() == [("a1", (10,)), ("a2", (11,))]
    save(2, "Grouped afresh", ["c", "d"], [0, 0, 1, 1])
    save(3, "Renamed", ["c", "mine"], [0, 0, 1, 1])
    assert read() == [("mine", (12, 13))]
