"""Renaming, merging, hiding, splitting and rewording, on made-up vectors."""

import pytest
from topic_makers import corpus, found, said, sizes, topic

from dmsc_core.errors import InputError
from dmsc_core.topics import edits

TEXTS = [*said("battery", 30), *said("hot battery", 20), *said("delivery", 40), *said("screen", 2)]
WEAK, LATE = "The battery is weak", "The delivery is late"


@pytest.fixture(scope="module")
def start():
    return found(TEXTS)


def test_renaming_merging_and_hiding_need_no_new_judging_and_twice_is_once(start):
    state, _ = start
    weak, late = topic(state, WEAK), topic(state, LATE)
    for edit, wanted in (
        (lambda old: edits.rename(old, weak, " Flat  cells "), {"Flat cells": 50, LATE: 40}),
        (lambda old: edits.merge(old, late, [weak], "Both"), {"Both": 90}),
        (lambda old: edits.set_hidden(old, weak, True), {LATE: 40}),
    ):
        edited = edit(state)
        assert edited.mark == state.mark
        assert edit(edited) == edited
        assert sizes(found(TEXTS, edited)[1]) == wanted


def test_a_name_that_is_taken_offers_a_merge(start):
    state, _ = start
    weak = topic(state, WEAK)
    with pytest.raises(edits.NameTakenError) as taken:
        edits.rename(state, weak, LATE.upper())
    merged = edits.merge(state, weak, [taken.value.other], LATE)
    assert sizes(found(TEXTS, merged)[1]) == {LATE: 90}


def test_a_merged_topic_comes_apart_and_keeps_its_name_and_its_hiding(start):
    state, topics = start
    state = edits.merge(state, topic(state, WEAK), [topic(state, LATE)], "Both")
    both = topic(state := edits.set_hidden(state, topic(state, "Both"), True), "Both")
    apart = edits.split(state, both, topics, corpus(TEXTS))
    assert edits.split(apart, both, topics, corpus(TEXTS)) == apart
    table = found(TEXTS, apart)[1].counts()
    assert table[["name", "hidden", "reviews"]].to_numpy().tolist() == [
        ["Both", True, 50],
        [LATE, True, 40],
    ]


def test_a_split_parts_what_differs_and_later_passages_follow_it(start):
    state, topics = start
    weak = topic(state, WEAK)
    halves = edits.split(state, weak, topics, corpus(TEXTS))
    assert halves.mark != state.mark
    assert edits.split(halves, weak, topics, corpus(TEXTS)) == halves
    hot = topic(halves, "hot")
    later = found([*TEXTS, *said("hot battery", 3, 20)], halves)[1]
    assert sizes(later) == {LATE: 40, WEAK: 30, hot.name: 23}
    assert (topic(halves, WEAK).id, hot.quoted, hot.aspect) == (weak.id, True, "Power")


def test_rewording_changes_what_a_topic_counts(start):
    state, _ = start
    late = topic(state, LATE)
    reworded = edits.reword(state, late, "The screen cracks", ["cracked screen", " "])
    assert edits.reword(reworded, late, "The screen cracks", ["cracked screen"]) == reworded
    after, topics = found(TEXTS, reworded)
    assert sizes(topics) == {WEAK: 50, "The screen cracks": 2}
    assert topic(after, "screen").id == late.id


def test_names_and_phrasings_are_stored_masked(start):
    state, _ = start
    edited = edits.reword(state, topic(state, LATE), "Ask sam@example.com", ["or kim@example.com"])
    assert "Ask" in repr(edited) and "example.com" not in repr(edited)


def test_edits_that_cannot_be_made_say_why(start):
    state, topics = start
    weak, late = topic(state, WEAK), topic(state, LATE)
    with pytest.raises(InputError, match="1 to 90 characters"):
        edits.rename(state, weak, " ")
    with pytest.raises(InputError, match="only be merged with praise"):
        edits.merge(state, weak, [topic(state, "good")], "All")
    with pytest.raises(InputError, match="merged or removed meanwhile"):
        edits.set_hidden(edits.merge(state, weak, [late], "Both"), late, True)
    with pytest.raises(InputError, match="too few different passages"):
        edits.split(state, topic(state, "refund"), topics, corpus(TEXTS))
