"""Asking who says something, on made-up vectors."""

import pytest
from topic_makers import corpus, finder, found, said

from dmsc_core.topics.ask import SAYS, ask

TEXTS = [*said("battery", 30), *said("delivery", 20), *said("screen", 2), "A good battery."]


@pytest.mark.parametrize(
    ("text", "rows"),
    [("battery", range(30)), ("Does the screen crack?", [50, 51]), ("zip", [])],
)
def test_the_answer_holds_what_is_said_whether_or_not_a_topic_counts_it(text, rows):
    answer = ask(corpus(TEXTS), finder(), found(TEXTS)[0].statements, text)
    assert len(answer) == len(TEXTS)
    assert answer.row[answer.chance >= SAYS].tolist() == list(rows)
