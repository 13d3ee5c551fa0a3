"""Renaming, merging, splitting and hiding a topic, making it an aspect, and undoing."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial

import streamlit as st

from dmsc_core.ratings import about
from dmsc_core.text.masking import mask
from dmsc_core.topics import topic_edits
from dmsc_core.topics.standing import Standing
from dmsc_core.topics.topic_names import LONGEST, as_name
from dmsc_core.topics.topic_results import POSITIVE, Topic, Topics
from dmsc_core.ui import state, topic_source, widgets
from dmsc_core.ui.current import Current
from dmsc_core.ui.widgets import as_text
from dmsc_core.workspace import aspect_lists, datasets

PHRASES = 3


def _edit(current: Current, words: str, change: Callable[[Standing], Standing]) -> None:
    topic_source.store(current).edit(words, change)


def _save(current: Current, topic: Topic, key: str, others: Sequence[Topic]) -> None:
    name, chosen = (st.session_state[f"{key}:{field}"] for field in ("name", "merged"))
    merged = [other for other in others if other.id in chosen]
    if merged or name != topic.name:
        words = "Merged into" if merged else f"Renamed “{topic.name}” to"
        _edit(current, f"{words} “{name}”", lambda old: topic_edits.merge(old, topic, merged, name))


def _as_aspect(current: Current, topics: Topics, topic: Topic, key: str) -> None:
    """Adds the topic to the aspects, with its best passages as the phrases."""
    best = topics.quotes(topic.id).head(20).itertuples()
    said = (
        as_name(mask(current.reviews.texts[q.row], q.start, q.end).replace(",", " ")) for q in best
    )
    short = dict.fromkeys(" ".join(text.split()) for text in said if len(text) <= about.LONGEST)
    name = " ".join(st.session_state[f"{key}:aspect"].split())
    listed = datasets.get(current.workspace, current.dataset.id).about
    new = about.AspectSpec(name, tuple(filter(str.isprintable, short))[:PHRASES])
    aspect_lists.save(current.workspace, current.dataset.id, [*listed, new])
    st.session_state["to aspects"] = True


def controls(current: Current, topics: Topics, topic: Topic) -> None:
    if st.session_state.pop("to aspects", False):
        st.switch_page("pages/aspects.py")
    key = f"topic:{topic.id}:{topic.groups}:{topic.name}:{topic.apart}"
    others = [
        other
        for other in map(topics.by_id.__getitem__, topics.counts().topic)
        if other != topic and (other.polarity == POSITIVE) == (topic.polarity == POSITIVE)
    ]
    others.sort(key=lambda other: (other.polarity != topic.polarity, bool(other.apart)))
    with st.container(horizontal=True):
        with st.popover("Rename or merge", key=f"{key}:edit"), st.form(key, border=False):
            st.text_input("Name", topic.name, max_chars=LONGEST, key=f"{key}:name")
            st.multiselect(
                "Merge in these topics",
                [other.id for other in others],
                format_func=lambda number: topics.by_id[number].name,
                key=f"{key}:merged",
            )
            save = partial(state.reported(_save), current, topic, key, others)
            st.form_submit_button("Save", type="primary", on_click=save)
        widgets.action(
            "Split",
            _edit,
            current,
            f"Split “{topic.name}”",
            lambda old: topic_edits.split(old, topic, topic_source.corpus(current)),
            key=f"{key}:split",
            help="Into the two topics that differ most.",
        )
        widgets.action(
            "Put on the list" if topic.apart else "Hide",
            _edit,
            current,
            f"{'Listed' if topic.apart else 'Hid'} “{topic.name}”",
            lambda old: topic_edits.set_hidden(old, topic, not topic.apart),
            key=f"{key}:hide",
        )
        with st.popover("Make an aspect", key=f"{key}:make"), st.form(f"{key}:form", border=False):
            st.text_input(
                "Name of the aspect",
                topic.name[: about.LONGEST],
                max_chars=about.LONGEST,
                key=f"{key}:aspect",
                help="A few words work best. The topic's first quotes become its phrases.",
            )
            add = partial(state.reported(_as_aspect), current, topics, topic, key)
            st.form_submit_button("Add to the aspects", type="primary", on_click=add)


def history(current: Current) -> None:
    """Draws the last edit, with the button that undoes it."""
    store = topic_source.store(current)
    if last := store.last_edit():
        with st.container(horizontal=True, vertical_alignment="center"):
            st.caption(f"Last edit: {as_text(last.edit)}", width="content")
            widgets.action(
                "Undo", store.undo, last.number, key=f"undo:{last.number}", type="tertiary"
            )


def regroup(current: Current) -> None:
    widgets.action(
        "Group afresh",
        _edit,
        current,
        "Grouped afresh",
        lambda _: Standing(),
        type="tertiary",
        help="Drop these topics and their edits, and find them again. It can be undone.",
    )
