"""Checking a count and saving a question, on made-up vectors."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from topic_makers import corpus, finder, found, said, sizes, topic

from dmsc_core.errors import InputError
from dmsc_core.insights import count_ranges
from dmsc_core.insights.count_ranges import count_range, estimate, unseen
from dmsc_core.records import from_data, to_data
from dmsc_core.topics import edits
from dmsc_core.topics.ask import SAYS, ask
from dmsc_core.topics.check import ENOUGH, FAR, NEAR, SURE, UNSURE
from dmsc_core.topics.questions import by_review, clean_question
from dmsc_core.topics.state import Answer, TopicState, check_of, with_answers

TEXTS = [*said("battery", 60), *said("hot battery", 60), *said("delivery", 8), *said("screen", 2)]
WEAK, LATE = "The battery is weak", "The delivery is late"
OWN = corpus(TEXTS)


@pytest.fixture(scope="module")
def start():
    return found(TEXTS)


def answered(state, topics, name, truth, most=ENOUGH):
    """The state after a person has answered, who says yes to the rows in `truth`."""
    chosen = topic(state, name)
    for _ in range(most):
        for at in check_of(chosen, topics, state, OWN).waiting().head(1).itertuples():
            state = edits.answer(state, chosen, Answer(at.statement, at.key, at.row in truth, True))
    return state


def count_of(topics, name, rows=None):
    number, rows = topic(topics, name).id, topics.read if rows is None else rows
    return estimate(len(topics.quotes(number, rows)), rows, check=topics.checks.get(number))


def test_a_small_topic_is_read_to_the_end_and_its_answers_outrank_the_judge(start):
    state, topics = start
    pool = check_of(topic(state, LATE), topics, state, OWN).pool
    missed = int(pool.row[pool.stratum == NEAR].iloc[0])
    truth = {*range(120, 126), missed}
    checked = answered(state, topics, LATE, truth)
    assert (len(checked.answers), checked.mark) == (8 + 10, state.mark)
    after = with_answers(topics, checked, OWN)
    assert set(after.quotes(topic(state, LATE).id).row) == truth
    assert count_of(after, LATE).shown == "7, checked"
    assert count_of(after, LATE, np.isin(np.arange(130), [120, 121, 127])).shown == "2, checked"
    assert sizes(after)[WEAK] == 120
    assert not after.table().duplicated(["row", "start", "topic"]).any()


def test_answers_are_stored_and_survive_a_new_encoder_and_order(start):
    state = answered(*start, LATE, {120, 121, 128})
    state = edits.answer(
        state,
        late := topic(state, LATE),
        Answer("common/delivery", OWN.passages.key[128].item(), True, True),
    )
    texts = TEXTS[::-1]
    state, topics = found(texts, from_data(TopicState, to_data(state)), encoder=1)
    rows = with_answers(topics, state, corpus(texts, 1)).quotes(late.id).row
    assert {texts[row] for row in rows} == {TEXTS[120], TEXTS[121], TEXTS[128]}


def test_a_sample_corrects_a_large_count_and_moves_similar_passages(start):
    state, topics = start
    after = with_answers(topics, answered(state, topics, WEAK, range(60)), OWN)
    before, now = count_of(topics, WEAK), count_of(after, WEAK)
    assert (before.shown, now.answers, now.exact) == ("about 120", 30, False)
    assert now.low < 60 < now.high and abs(now.value - 60) < 15
    assert now.high - now.low < before.high - before.low
    rows = after.quotes(topic(state, WEAK).id).row
    assert (rows < 60).sum() > 50 and (rows >= 60).sum() < 5


def test_what_is_drawn_does_not_depend_on_what_was_taught(start):
    state, topics = start
    weak = topic(state, WEAK)
    yes, no = (answered(state, topics, WEAK, truth, 12) for truth in (range(130), ()))
    assert [one.passage for one in yes.answers] == [one.passage for one in no.answers]
    pool = with_answers(topics, no, OWN).checks[weak.id].pool
    assert pool.equals(check_of(weak, topics, state, OWN).pool)
    assert set(pool.stratum.head(12)) == {SURE, UNSURE, NEAR, FAR}


def test_a_few_answers_do_not_mark_a_count_and_can_be_taken_back(start):
    state, topics = start
    once = answered(state, topics, LATE, (), 1)
    count = count_of(with_answers(topics, once, OWN), LATE)
    assert (count.shown, count[1:3]) == ("about 7", count_range(7))
    (given,) = once.answers
    assert edits.answer(once, topic(state, LATE), given) == once
    assert edits.without_answer(once, given.statement, given.passage) == state
    reworded = edits.reword(once, topic(state, LATE), "The screen cracks")
    assert not reworded.checked
    with pytest.raises(InputError, match="changed meanwhile"):
        edits.answer(reworded, topic(state, LATE), given)


def test_a_no_for_one_topic_does_not_take_a_passage_from_another_that_is_merged_with_it(start):
    state = answered(*start, LATE, range(120, 128))
    state = edits.merge(state, topic(state, LATE), [topic(state, WEAK)], "Both")
    state, topics = found(TEXTS, state)
    assert check_of(topic(state, "Both"), topics, state, OWN).reviews.says[:120].isna().all()


def test_a_topic_with_only_doubtful_passages_is_checked_on_those(start):
    state, topics = start
    late = topic(state, LATE)
    doubted = replace(topics, passages=topics.passages.replace({"topic": {late.id: -1}}))
    after = with_answers(doubted, answered(state, doubted, LATE, range(120, 128)), OWN)
    assert count_of(after, LATE).shown == "8, checked"


def test_the_unread_reviews_of_a_stratum_are_beta_binomial(monkeypatch):
    settings = {"RATES": np.full(4, 0.5), "RATES_WEIGHT": 2, "MISSED": np.zeros(4)}
    for name, value in (settings | {"MISSED_ANYWAY": 1, "MISSED_SPREAD": 1}).items():
        monkeypatch.setattr(count_ranges, name, value)
    reviews = pd.DataFrame({"stratum": SURE, "key": range(16), "says": [1] * 5 + [0] + [None] * 10})
    # Beta(6, 2) for 10 reviews has the mean 7.5, and the variance 10 · 3/16 · 18/9.
    assert unseen(reviews, np.ones(16, bool)) == pytest.approx((7.5 + 1, 3.75 + 2))


def test_a_saved_question_counts_its_answer_and_later_exports_and_takes_from_no_topic(start):
    state, topics = start
    answer = by_review(ask(OWN, finder(), state.statements, "is delivery late?"))
    answer = answer[answer.chance >= SAYS]
    new = edits.question_topic("is delivery late?", answer, topics)
    saved = edits.save_question(state, new)
    assert edits.save_question(saved, new) == saved
    assert (new.name, new.kind, new.aspect) == ("Is delivery late?", "problem", "Delivery")
    after = found(TEXTS, saved)[1]
    assert sorted(after.quotes(topic(saved, new.name).id).row) == sorted(answer.row)
    later = found([*TEXTS, *said("delivery", 2, 8)], saved)[1]
    assert (sizes(later)[new.name], sizes(later)[LATE]) == (10, 10)
    reworded = edits.reword(saved, topic(saved, new.name), "A weak battery")
    assert sizes(found(TEXTS, reworded)[1]).items() >= {"A weak battery": 120, WEAK: 120}.items()


@pytest.mark.parametrize(
    ("typed", "message"),
    [
        ("", "has no words"),
        (" ?! 42 ", "has no words"),
        ("a" * 10_000, "10,000 characters"),
        ("ฉันถูกเรียกเก็บเงินสองครั้ง", "Thai, a language that is not read.*English, German"),
    ],
)
def test_a_question_that_cannot_be_asked_says_why(typed, message):
    with pytest.raises(InputError, match=message):
        clean_question(typed, ("en", "de"))


@pytest.mark.parametrize("typed", ["wifi", "lag", "no refund", "Mir wurde doppelt abgebucht"])
def test_a_fragment_or_a_language_that_is_read_is_accepted(typed):
    assert clean_question(f" {typed}\n", ("en", "de")) == typed
