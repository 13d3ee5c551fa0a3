"""The topics of the dataset on screen, for any page."""

from __future__ import annotations

from dataclasses import replace

import numpy as np
import streamlit as st

from dmsc_core.errors import InputError
from dmsc_core.topics.corpus import Corpus
from dmsc_core.topics.topic_results import Topics
from dmsc_core.ui import progress
from dmsc_core.ui.current import Current, latest
from dmsc_core.workspace import requests, topic_store
from dmsc_core.workspace.topic_store import TopicStore


def store(current: Current) -> TopicStore:
    return TopicStore.of(current.workspace, current.dataset.id)


def _found(current: Current) -> tuple[object, ...]:
    return current.reading, current.encoded.parts.stamp(), store(current).stamp()


def revision(current: Current) -> tuple[object, ...]:
    """Changes with anything that `need_topics` gives."""
    return _found(current), current.analysis_key


def load(current: Current) -> Topics | None:
    """Return the topics that are stored."""
    return store(current).update(current.encoded, in_use=current.is_named)


def stopped_at_sample(current: Current, topics: Topics) -> bool:
    """Return whether reading has ended with only a sample of the reviews read."""
    plan = store(current).plan(current.encoded, in_use=current.is_named)
    return bool(current.encoded.parts.wanted.sum() > topics.read.sum() >= sum(map(len, plan)))


def corpus(current: Current) -> Corpus:
    """Return the passages with their vectors, which only splitting and searching need."""
    key = current.reading, current.encoded.parts.stamp()
    found = latest("corpus", key, lambda: topic_store.corpus(current.encoded), "Opening passages")
    if found is None:
        raise InputError("The reviews are being read again. Try again when that has finished.")
    return found


def need_topics(current: Current, *, alone: bool = False) -> Topics | None:
    """The topics so far, under the progress of reading the reviews for them.

    Named aspects wait for the same job, so its progress is left to them unless this is `alone`.
    """
    own, encoded = store(current), current.encoded
    own.want()
    if alone and not encoded.parts.wanted.any():
        st.info("None of these reviews has words in a language that can be read.")
    found = latest(
        "topics",
        _found(current),
        lambda: own.update(encoded, in_use=current.is_named),
        "Grouping passages into topics",
    )
    shown = 0 if found is None else int(found.read.sum())
    if (alone or not (current.is_named and current.rated)) and shown < encoded.parts.wanted.sum():
        planned = np.zeros(current.dataset.rows, dtype=bool)
        planned[np.concatenate(own.plan(encoded, in_use=current.is_named))] = True
        job = requests.encoding(current.workspace, current.dataset)
        progress.follow_parts(current, job, replace(encoded.parts, wanted=planned), shown)
    if found is None or (analysis := current.analysis if current.rated else None) is None:
        return found
    return latest("topics by aspect", revision(current), lambda: found.under(analysis))
