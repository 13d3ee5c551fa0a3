"""What a user can do to the topics that stand. Each edit gives a new `Standing`."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from dmsc_core.errors import InputError
from dmsc_core.topics import grouping
from dmsc_core.topics.corpus import Corpus
from dmsc_core.topics.standing import MOOD_NAMES, Standing
from dmsc_core.topics.topic_names import LONGEST, Namer
from dmsc_core.topics.topic_passages import unit
from dmsc_core.topics.topic_results import HIDDEN, POSITIVE, Topic


def _get(standing: Standing, seen: Topic) -> Topic:
    """Another tab, or a second click, may have changed it since it was on screen."""
    if (topic := replace(seen, aspect=None)) not in standing.topics:
        raise InputError("That topic has changed meanwhile, so nothing was done. Try again.")
    return topic


def _swap(standing: Standing, old: Sequence[Topic], *new: Topic) -> Standing:
    return replace(standing, topics=(*(t for t in standing.topics if t not in old), *new))


def set_hidden(standing: Standing, topic: Topic, hidden: bool) -> Standing:
    """Showing a topic also lists one that was set apart as a mood or a brand."""
    topic = _get(standing, topic)
    return _swap(standing, [topic], replace(topic, apart=HIDDEN if hidden else ""))


def merge(standing: Standing, into: Topic, others: Sequence[Topic], name: str) -> Standing:
    """Under this name. With no others, that renames it."""
    if not 0 < len(name := " ".join(name.split())) <= LONGEST:
        raise InputError(f"Give the topic a name of 1 to {LONGEST} characters.")
    topics = [_get(standing, topic) for topic in dict.fromkeys([into, *others])]
    if len({topic.polarity == POSITIVE for topic in topics}) > 1:
        raise InputError("Praise can only be merged with praise.")
    groups = tuple(group for topic in topics for group in topic.groups)
    return _swap(standing, topics, replace(topics[0], groups=groups, name=name))


def split(standing: Standing, topic: Topic, corpus: Corpus) -> Standing:
    """In two, each named afresh. The larger half keeps the topic's number."""
    topic, distinct, passages = _get(standing, topic), corpus.distinct, corpus.passages
    at = distinct[np.isin(standing.groups_of(passages.key[distinct]), topic.groups)]
    some = corpus.vectors(at[: grouping.SAMPLE])
    labels = grouping.divide(some, 2, corpus.settings)
    if labels.max(initial=0) == 0:
        raise InputError("This topic's passages all say the same, so it cannot be split.")
    larger_first = np.argsort(-np.bincount(labels), kind="stable")
    half = corpus.nearest(at, unit(grouping.totals(some, labels, 2))[larger_first])[0]
    free, namer = max(standing.free, len(MOOD_NAMES)), Namer(corpus)
    # The old groups stay with it, for the passages of reviews that are away and may come back.
    halves = (
        namer.topic(topic.id, (*topic.groups, free), at[half == 0]),
        namer.topic(free + 1, (free + 1,), at[half == 1]),
    )
    topics = _swap(standing, [topic], *halves).topics
    return standing.placing(passages.key[at], free + half, topics)
