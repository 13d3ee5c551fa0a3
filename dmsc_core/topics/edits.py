"""What a user can do to the topics. Each edit returns a new `TopicState`.

An edit is given the topic as it was on screen. One that has been made already, as by the first
click of two, returns the state as it is.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from statistics import mode

import numpy as np
import pandas as pd

from dmsc_core.errors import InputError
from dmsc_core.results.style import capital
from dmsc_core.schema import Array, Mask, Rows
from dmsc_core.text import tokenize
from dmsc_core.text.masking import mask
from dmsc_core.topics.ask import ASKED
from dmsc_core.topics.catalogue import PRAISE, PROBLEM, Statement
from dmsc_core.topics.discovery import NAME_LENGTH, NO_ASPECT, SAMPLE, Namer
from dmsc_core.topics.passages import Corpus, text_key, wordings_of
from dmsc_core.topics.results import UNPLACED, Topic, Topics
from dmsc_core.topics.state import Answer, TopicState, topic_of

LONGEST = NAME_LENGTH  # characters in a name
WRITTEN = "written"  # stands for the part in the key of a statement that the user wrote


class NameTakenError(InputError):
    """Another topic has that name. The two can be merged."""

    def __init__(self, other: Topic) -> None:
        super().__init__(f"A topic is already called “{other.name}”. Merge the two, or rename it.")
        self.other = other


def is_question(statement: Statement) -> bool:
    return statement.part == ASKED


def can_merge(one: Topic, other: Topic) -> bool:
    return one.id != other.id and (one.kind == PRAISE) == (other.kind == PRAISE)


def _present(state: TopicState, seen: Topic) -> Topic:
    for topic in state.topics:
        if topic.id == seen.id:
            return topic
    raise InputError(f"“{seen.name}” has been merged or removed meanwhile. Choose it again.")


def _swap(state: TopicState, old: Sequence[Topic], first: Topic, *new: Topic) -> TopicState:
    """Put `first` in the place of the topic with its id, and remove the other `old` ones."""
    gone = {topic.id for topic in old} - {first.id}
    kept = (first if t.id == first.id else t for t in state.topics if t.id not in gone)
    return replace(state, topics=(*kept, *new))


def _named(state: TopicState, topic: Topic, name: str, merged: Sequence[Topic] = ()) -> Topic:
    if not 0 < len(name := " ".join(name.split())) <= LONGEST:
        raise InputError(f"Give the topic a name of 1 to {LONGEST} characters.")
    if (name := mask(name)) == topic.name:
        return topic
    for other in state.topics:
        taken = other.name.casefold() == name.casefold() and other not in merged
        if taken and can_merge(topic, other):
            raise NameTakenError(other)
    return replace(topic, name=name, quoted=False)


def _restate(state: TopicState, topic: Topic, new: Sequence[Statement]) -> TopicState:
    """Have these statements judged in the place of the topic's own, whose answers go."""
    keys = [old.key for old in topic.statements]
    kept = tuple(answer for answer in state.answers if answer.statement not in keys)
    asked = [statement for statement in new if is_question(statement)]
    listed = state.statements.replacing(keys, [own for own in new if own not in asked])
    return replace(state, statements=replace(listed, asked=(*listed.asked, *asked)), answers=kept)


def set_hidden(state: TopicState, topic: Topic, hidden: bool) -> TopicState:
    return _swap(state, [], replace(_present(state, topic), hidden=hidden))


def rename(state: TopicState, topic: Topic, name: str) -> TopicState:
    """Raises `NameTakenError` if another topic has that name."""
    return merge(state, topic, [], name)


def merge(state: TopicState, into: Topic, others: Sequence[Topic], name: str) -> TopicState:
    """Make one topic of several, under this name. It keeps the id, kind and aspect of `into`."""
    into, ids = _present(state, into), {other.id for other in others} - {into.id}
    merged = [topic for topic in state.topics if topic.id in ids]
    if not all(can_merge(into, other) for other in merged):
        raise InputError("Praise can only be merged with praise.")
    statements = tuple(statement for topic in (into, *merged) for statement in topic.statements)
    return _swap(state, merged, replace(_named(state, into, name, merged), statements=statements))


def reword(state: TopicState, topic: Topic, text: str, phrasings: Sequence[str] = ()) -> TopicState:
    """Have the topic count the reviews that say `text`, which also becomes its name."""
    topic = replace(_named(state, _present(state, topic), text), quoted=False)
    others = tuple(" ".join(line.split()) for line in phrasings if line.strip())
    part = ASKED if all(map(is_question, topic.statements)) else WRITTEN
    key = f"{part}/{topic.id}-{text_key(repr((topic.name, others))) % 16**12:012x}"
    if [statement.key for statement in topic.statements] == [key]:
        return state
    new = Statement(key, topic.kind, topic.aspect, topic.name, others)
    reworded = replace(topic, statements=topic_of(new, topic.id).statements)
    state = _swap(_restate(state, topic, [new]), [], reworded)
    keys = wordings_of(new.wordings, tokenize(new.wordings)).key  # a passage may be pasted in
    return state if part == ASKED else state.with_passages_under(new, keys)


def question_topic(question: str, said: pd.DataFrame, topics: Topics) -> Topic:
    """Return the topic that a question would be, with the kind and aspect of what it finds."""
    own = topics.overlapping(said)
    aspects = [topics.by_id[number].aspect for number in own.topic if number != UNPLACED]
    statement = Statement(
        f"{ASKED}/{text_key(question) % 16**12:012x}",
        mode(own.kind) if len(own) else PROBLEM,
        mode(aspects) if 2 * len(aspects) > len(own) else NO_ASPECT,
        question,
    )
    name = question if len(question) <= LONGEST else question[: LONGEST - 1] + "…"
    return replace(topic_of(statement, UNPLACED), name=capital(name))


def save_question(state: TopicState, topic: Topic) -> TopicState:
    """Add a `question_topic` to the list. It takes no passage from the other topics."""
    if topic.statements[0].key in state.owners:
        return state
    taken = topic.name.casefold() in (other.name.casefold() for other in state.topics)
    saved = replace(topic, id=state.next_id, name=topic.name + " (asked)" * taken)
    return replace(_restate(state, saved, saved.statements), topics=(*state.topics, saved))


def answer(state: TopicState, topic: Topic, given: Answer) -> TopicState:
    """Add an answer from Check. It replaces the one that another tab gave on the same passage."""
    if given.statement not in (own.key for own in _present(state, topic).statements):
        raise InputError(f"“{topic.name}” has been changed meanwhile. Check it again.")
    kept = without_answer(state, given.statement, given.passage)
    return replace(kept, answers=(*kept.answers, given))


def without_answer(state: TopicState, statement: str, passage: int) -> TopicState:
    gone = statement, passage, True
    kept = (own for own in state.answers if (own.statement, own.passage, own.drawn) != gone)
    return replace(state, answers=tuple(kept))


def _larger_half(vectors: Array) -> Mask:
    from sklearn.cluster import KMeans  # slow to import

    labels = KMeans(2, n_init=5, random_state=0).fit_predict(vectors)
    return labels == np.bincount(labels).argmax()


def _halves(topic: Topic, topics: Topics, corpus: Corpus) -> list[tuple[Statement, Rows]]:
    """Return two statements that are made of the topic's passages, each with those passages."""
    own, passages = topics.passages[topics.passages.topic == topic.id], corpus.passages
    counted = np.isin(passages.key, own.key)
    at = corpus.distinct[counted[corpus.distinct]][:SAMPLE]
    if len(np.unique(passages.vectors[at], axis=0)) > 1:
        larger, namer = _larger_half(corpus.vectors(at)), Namer(corpus)
        one, other = (namer.statement(at[h], topic.kind, topic.aspect) for h in (larger, ~larger))
        if one and other and one.key != other.key:
            halves = [(one, at[larger]), (other, at[~larger])]
            return halves[::-1] if other.text == topic.name else halves
    raise InputError("This topic has too few different passages to split. Reword it instead.")


def split(state: TopicState, topic: Topic, topics: Topics, corpus: Corpus) -> TopicState:
    """Take a merged topic apart, or divide any other in two by its passages in `topics`.

    The first part keeps the id and the name, and every part stays hidden if the topic was.
    """
    seen, topic = topic, _present(state, topic)
    if seen.statements != topic.statements:
        return state
    parts = list(topic.statements)
    if len(parts) == 1:
        # A half may be named by the passage that named the whole, so each gets a key of its own.
        parts = []
        for n, (half, at) in enumerate(_halves(topic, topics, corpus)):
            parts.append(replace(half, key=f"{half.key}-{state.next_id}-{n}"))
            state = state.with_passages_under(parts[-1], corpus.passages.key[at])
        state = _restate(state, topic, parts)
    first, *rest = parts
    new = (replace(topic_of(s, n), hidden=topic.hidden) for n, s in enumerate(rest, state.next_id))
    return _swap(state, [], replace(topic, statements=topic_of(first, topic.id).statements), *new)
