"""Renaming, merging, rewording, splitting and hiding a topic, making it an aspect, and undoing."""

from collections.abc import Callable
from functools import partial

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from dmsc_core.insights.topic_view import TopicView
from dmsc_core.ratings import about
from dmsc_core.text.masking import mask
from dmsc_core.topics import edits
from dmsc_core.topics.catalogue import OTHER, PRAISE, PROBLEM, REQUEST
from dmsc_core.topics.discovery import as_name
from dmsc_core.topics.results import Topic
from dmsc_core.topics.state import TopicState
from dmsc_core.ui import state, widgets
from dmsc_core.ui.current import Current
from dmsc_core.ui.widgets import as_text
from dmsc_core.workspace import aspect_lists, datasets

PHRASES = 3
CHOSEN, VIEW, ASPECT = "topics:chosen", "topics:view", "topics:aspect"
HIDDEN = "hidden"
LISTS = {"Problems": PROBLEM, "Requests": REQUEST, "Praise": PRAISE, "Other": OTHER}
LISTS |= {"Hidden": HIDDEN}
_MERGE_OFFER = "topic merge offer"
# An edit moves the page, so the second click of a double click would land on another topic's
# button. While the container `topic_edits` is on screen, the browser drops that click.
_DROP_SECOND_CLICK = """<script>
window.dropSecondClick ??= event => {
  if (event.detail > 1 && document.querySelector(".st-key-topic_edits")) event.stopPropagation();
};
window.addEventListener("click", window.dropSecondClick, true);
</script>"""


def list_of(topic: Topic) -> str:
    return HIDDEN if topic.hidden else topic.kind


def show(current: Current, topic: Topic) -> None:
    """Has the page open at this topic."""
    state.put(current.key(VIEW), next(name for name in LISTS if LISTS[name] == list_of(topic)))
    state.put(current.key(ASPECT), "")
    state.put(current.key(CHOSEN), topic.id)


def _edit(current: Current, words: str, change: Callable[[TopicState], TopicState]) -> None:
    st.session_state.pop(_MERGE_OFFER, None)
    current.topic_store.edit(words, change)


def _name_or_offer_merge(
    current: Current, topic: Topic, words: str, change: Callable[[TopicState], TopicState]
) -> None:
    """Makes an edit that names the topic. If another has that name, a merge is offered instead."""
    state.put(current.key(CHOSEN), topic.id)
    try:
        _edit(current, words, change)
    except edits.NameTakenError as taken:
        st.session_state[_MERGE_OFFER] = topic.id, taken.other


def _rename_or_merge(current: Current, view: TopicView, topic: Topic, key: str) -> None:
    name, chosen = (st.session_state[f"{key}:{field}"] for field in ("name", "merged"))
    merged = [view.by_id[number] for number in chosen]
    if merged or name != topic.name:
        words = f"Merged into “{name}”" if merged else f"Renamed “{topic.name}” to “{name}”"
        kept = view.topics.by_id[topic.id].name if name == topic.name else name
        change = partial(edits.merge, into=topic, others=merged, name=kept)
        _name_or_offer_merge(current, topic, words, change)


def _reword(current: Current, topic: Topic, key: str) -> None:
    text, others = (st.session_state.get(f"{key}:{field}", "") for field in ("says", "phrasings"))
    if text != topic.name or others.strip():
        change = partial(edits.reword, topic=topic, text=text, phrasings=others.splitlines())
        _name_or_offer_merge(current, topic, f"Reworded “{topic.name}” as “{text}”", change)


def _split(current: Current, view: TopicView, topic: Topic) -> None:
    state.put(current.key(CHOSEN), topic.id)
    corpus = current.corpus
    _edit(
        current, f"Split “{topic.name}”", lambda old: edits.split(old, topic, view.topics, corpus)
    )


def _as_aspect(current: Current, view: TopicView, topic: Topic, key: str) -> None:
    """Adds the topic to the aspects, with its surest passages as the phrases."""
    best = view.topics.quotes(topic.id).head(20).itertuples()
    said = (
        as_name(mask(current.reviews.texts[q.row], q.start, q.end).replace(",", " ")) for q in best
    )
    short = dict.fromkeys(" ".join(text.split()) for text in said if len(text) <= about.LONGEST)
    name = " ".join(st.session_state[f"{key}:aspect"].split())
    listed = datasets.get(current.workspace, current.dataset.id).about
    new = about.AspectSpec(name, tuple(filter(str.isprintable, short))[:PHRASES])
    aspect_lists.save(current.workspace, current.dataset.id, [*listed, new])
    st.session_state["to aspects"] = True


def _form(label: str, key: str) -> DeltaGenerator:
    """Draws a button, and returns the form that it opens."""
    opened = st.popover(label, key=f"{key}:{label}")
    return opened.form(f"{key}:{label}:form", border=False, width=380)


def _submit(label: str, do: Callable[..., None], *args: object) -> None:
    st.form_submit_button(label, type="primary", on_click=state.reported(do), args=args)


def _rename_form(current: Current, view: TopicView, topic: Topic, key: str) -> None:
    others = [view.by_id[number] for number in view.topics.counts(view.rows).topic]
    others = [other for other in others if edits.can_merge(topic, other)]
    others.sort(key=lambda other: (other.kind != topic.kind, other.aspect != topic.aspect))
    st.text_input("Name", topic.name, max_chars=edits.LONGEST, key=f"{key}:name")
    st.multiselect(
        "Merge in these topics",
        [other.id for other in others],
        format_func=lambda number: view.by_id[number].name,
        key=f"{key}:merged",
    )
    st.caption("A new name does not change what is counted.")
    _submit("Save", _rename_or_merge, current, view, topic, key)


def _reword_form(current: Current, topic: Topic, key: str) -> None:
    st.text_input("Count reviews that say", topic.name, max_chars=edits.LONGEST, key=f"{key}:says")
    if not all(map(edits.is_question, topic.statements)):
        st.text_area(
            "Other ways to say it, one a line",
            placeholder="Optional. A few, in customers' words, make the count better.",
            max_chars=2000,
            key=f"{key}:phrasings",
        )
    _submit("Count again", _reword, current, topic, key)


def _aspect_form(current: Current, view: TopicView, topic: Topic, key: str) -> None:
    st.text_input(
        "Name of the aspect",
        topic.name[: about.LONGEST],
        max_chars=about.LONGEST,
        key=f"{key}:aspect",
        help="A few words work best. The topic's first quotes become its phrases.",
    )
    _submit("Add to the aspects", _as_aspect, current, view, topic, key)


def _merge_offer(current: Current, topic: Topic) -> None:
    offered_to, other = st.session_state.get(_MERGE_OFFER, (None, None))
    if offered_to != topic.id:
        return
    merge = partial(edits.merge, into=topic, others=[other], name=other.name)
    with st.container(border=True):
        st.markdown(as_text(f"Another topic is already called “{other.name}”."))
        with st.container(horizontal=True):
            words = f"Merged into “{other.name}”"
            widgets.action("Merge the two", _edit, current, words, merge, type="primary")
            widgets.action("Cancel", st.session_state.pop, _MERGE_OFFER, None)


def controls(current: Current, view: TopicView, topic: Topic) -> None:
    """Draws the edits of a topic, which is as `view` shows it."""
    if st.session_state.pop("to aspects", False):
        st.switch_page("pages/aspects.py")
    # The forms close and start afresh when the topic changes, and when a merge is offered.
    key = f"topic:{hash(topic)}:{_MERGE_OFFER in st.session_state}"
    with st.container(horizontal=True, gap="xsmall"):
        with _form("Rename or merge", key):
            _rename_form(current, view, topic, key)
        with _form("Reword", key):
            _reword_form(current, topic, key)
        is_merged = len(topic.statements) > 1
        widgets.action(
            "Split",
            _split,
            current,
            view,
            topic,
            key=f"{key}:split",
            help="Into the topics that were merged." if is_merged else "Into two that differ most.",
        )
        widgets.action(
            "Unhide" if topic.hidden else "Hide",
            _edit,
            current,
            f"{'Unhid' if topic.hidden else 'Hid'} “{topic.name}”",
            partial(edits.set_hidden, topic=topic, hidden=not topic.hidden),
            key=f"{key}:hide",
        )
        with _form("Make an aspect", key):
            _aspect_form(current, view, topic, key)
    _merge_offer(current, topic)


def history(current: Current) -> None:
    """Draws the last edit, with the buttons that undo it and that drop every edit."""
    store = current.topic_store
    with st.container(key="topic_edits"):
        st.html(_DROP_SECOND_CLICK, unsafe_allow_javascript=True)
    if (last := store.last_edit()) is None:
        return
    with st.container(horizontal=True, vertical_alignment="center"):
        st.caption(f"Last edit: {as_text(last.edit)}", width="content")
        widgets.action("Undo", store.undo, last.number, key=f"undo:{last.number}", type="tertiary")
        widgets.action(
            "Start afresh",
            _edit,
            current,
            "Started afresh",
            lambda _: TopicState(),
            type="tertiary",
            help="Drop every edit, answer and saved question. It can be undone.",
        )
