"""The topics of the dataset on screen, for any page. A job finds them, and this only loads them."""

import streamlit as st

from dmsc_core.errors import InputError
from dmsc_core.pipeline import storage
from dmsc_core.topics.passages import Corpus
from dmsc_core.topics.results import Topics
from dmsc_core.ui import progress, reader, widgets
from dmsc_core.ui.current import Current, latest
from dmsc_core.workspace.topic_store import TopicStore


def store(current: Current) -> TopicStore:
    return current.topic_store


def revision(current: Current) -> tuple[object, ...]:
    """Return a value that changes with anything that `need_topics` gives."""
    return store(current).stamp(), current.pipeline.topic_table.stamp(), current.analysis_key


def load(current: Current) -> Topics | None:
    """Return the topics that are stored, each under its aspect."""
    return latest(
        "topics", revision(current), lambda: current.pipeline.load_topics(current.analysis)
    )


def offer_to_read_all(current: Current, topics: Topics) -> None:
    """Draw the button that reads the rest, if reading has ended with only a sample read."""
    sampled = topics.sampled_from is not None and not topics.reader  # which has its own budget
    if sampled and not current.pipeline.topic_table.waiting().any():
        widgets.action("Read them all", store(current).want_all, type="tertiary")


def corpus(current: Current) -> Corpus:
    """Return the passages with their vectors, which only splitting and searching need."""
    stored = current.pipeline.passages

    def build() -> Corpus:
        if (passages := storage.load_passages(stored)) is None:
            raise InputError("The reviews are being read again. Try again when that has finished.")
        return Corpus(passages, current.reviews)

    key = current.reading, stored.stamp(), store(current).wants_all
    return latest("corpus", key, build, "Opening the passages")


def need_topics(current: Current, *, alone: bool = False) -> Topics | None:
    """Return the topics so far, under the progress of their job. `alone` means without ratings."""
    store(current).want()
    found, wanted = load(current), current.pipeline.passages.wanted
    if alone and not wanted.any():
        st.info("None of these reviews has words in a language that can be read.")
    reader.ask_again(current)
    shown = 0 if found is None else int(current.pipeline.topic_table.done().sum())
    progress.follow_analysis(current, shown, int(wanted.sum()))
    if alone:  # the ratings say which aspect a topic is under
        progress.follow_analysis(current, 0, int(current.pipeline.ratings.waiting().sum()))
    return found
