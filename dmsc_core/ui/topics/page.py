"""Topics: customers' problems, requests and praise, and the answers to questions."""

from functools import partial
from pathlib import Path

import pandas as pd
import streamlit as st

from dmsc_core.insights import caveats, wording
from dmsc_core.insights.mentions import sample_scale
from dmsc_core.insights.scope import Filter
from dmsc_core.insights.summary import Summary
from dmsc_core.insights.topic_view import TopicView
from dmsc_core.results.writers import table_bytes
from dmsc_core.text.masking import find_details, mask
from dmsc_core.topics.ask import ASKED
from dmsc_core.topics.catalogue import PROBLEM
from dmsc_core.topics.edits import WRITTEN
from dmsc_core.topics.results import Topic, Topics
from dmsc_core.ui import components, filters, markup, periods, progress, reader, state, widgets
from dmsc_core.ui.current import Current, latest
from dmsc_core.ui.topics import asking, checking, detail, editing, topic_list
from dmsc_core.ui.topics.editing import HIDDEN, LISTS, list_of
from dmsc_core.ui.topics.topic_list import REST
from dmsc_core.ui.widgets import as_text

EVERY_ASPECT = "=every"  # no aspect's name holds "="


def _every_topic(summary: Summary, view: TopicView) -> pd.DataFrame:
    """Returns each `topic` in view with its `reviews`, `aspect` and `list`, the largest first.

    One that the user wrote, asked or checked stays on its list even if no review says it.
    """
    topics, scale = view.topics, sample_scale(view.topics, view.rows)
    sizes = topics.counts(view.rows).set_index("topic").reviews.to_dict()
    for topic in topics.topics:
        if any(own.part in (WRITTEN, ASKED) for own in topic.statements):
            sizes.setdefault(topic.id, 0)
    for n in topics.checks:
        sizes[n] = summary.topic_count(sizes.get(n, 0), n).value / scale
    found = [(n, size, view.by_id[n].aspect, list_of(view.by_id[n])) for n, size in sizes.items()]
    table = pd.DataFrame(found, columns=["topic", "reviews", "aspect", "list"])
    return table.sort_values("reviews", ascending=False, kind="stable")


def _by_aspect(current: Current, table: pd.DataFrame) -> pd.DataFrame:
    counts = {EVERY_ASPECT: len(table)} | table.aspect.value_counts(sort=False).to_dict()
    if len(counts) <= 2:
        return table
    names = {a: f"{a.replace(EVERY_ASPECT, 'Every aspect')} ({n})" for a, n in counts.items()}
    chosen = widgets.select("Aspect", names, current.key(editing.ASPECT), EVERY_ASPECT, 220)
    return table if chosen == EVERY_ASPECT else table[table.aspect == chosen]


def _summary(current: Current, topics: Topics, chosen: Filter) -> Summary:
    """Returns a summary that gives each topic the trend that the Overview and the brief give it."""
    scope = periods.scope(current, chosen)
    key = current.topic_revision, scope
    return latest("topic summary", key, lambda: current.summary(None, topics, scope))


def _sample_note(current: Current, view: TopicView) -> None:
    """Says who read, and whether the counts come from a sample, and offers to read the rest."""
    notes = caveats.who_read(view.topics), caveats.topic_sample(view.topics, view.rows)
    if note := as_text(" ".join(notes)):
        with st.container(horizontal=True, vertical_alignment="center"):
            st.caption(note, width="content")
            progress.offer_to_read_all(current, view.topics)


def _download(current: Current, view: TopicView) -> None:
    def build() -> bytes:
        table, texts = view.topics.table(), current.reviews.texts
        table = table[view.read[table.row]]
        for column in ("name", "aspect"):
            shown = {number: getattr(topic, column) for number, topic in view.by_id.items()}
            table[column] = table.topic.map(shown).astype("str")
        details = {row: find_details(texts[row]) for row in table.row.unique()}
        spans = zip(table.row, table.start, table.end, strict=True)
        passages = [mask(texts[row], start, end, details[row]) for row, start, end in spans]
        return table_bytes(table.assign(passage=passages), "csv")

    name = f"{Path(current.dataset.name).stem}-topics.csv"
    tip = "Each passage that passes the filters. A topic's count is its number of distinct rows."
    widgets.download("Passages", build, name, help=tip)


def _topic(current: Current, summary: Summary, view: TopicView, topic: Topic) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        st.subheader(as_text(topic_list.title(topic)), anchor=False)
        if checking.has_passages(view.topics, topic):
            tip = "Answer yes or no on its passages, to correct the count."
            widgets.action("Check", checking.start, current, [topic.id], type="primary", help=tip)
    editing.controls(current, view, topic)
    if (passages := view.passages(topic.id, view.read)).empty:
        st.info("No review in view says this. Reword it, with other ways to say it, or undo.")
    else:
        detail.draw(current, summary, view, topic, passages)


def _lists(
    current: Current, summary: Summary, view: TopicView, table: pd.DataFrame, kind: str
) -> None:
    """Draws a list of topics, beside the chosen topic or the complaints that none covers."""
    covered, complaining = view.topics.coverage(view.rows)
    has_rest = kind == PROBLEM and covered < complaining
    choices = [*table.topic, *[REST] * has_rest]
    if not choices:
        st.info("There is no topic here. Try another list, or widen the filters.")
        return
    chosen = state.get(current.key(editing.CHOSEN))
    chosen = chosen if chosen in choices else choices[0]
    left, right = st.columns(2, gap="medium")
    with left:
        if kind == PROBLEM:
            choose = partial(state.put, current.key(editing.CHOSEN))
            markup.show(components.coverage(view, (), REST), key="coverage", on_click=choose)
        if table.empty:
            st.info("No problem was found in these reviews, though some complain.")
        else:
            topic_list.draw(current, summary, view, table, chosen)
    with right:
        if chosen == REST:
            st.subheader(wording.REST, anchor=False)
            detail.draw(current, summary, view, None, view.topics.rest(view.rows))
        else:
            _topic(current, summary, view, view.by_id[chosen])


def draw() -> None:
    actions = widgets.heading("Topics", "What customers complain of, ask for and praise.")
    current = progress.need_dataset()
    selection, topics = filters.sidebar(current), progress.need_topics(current, alone=True)
    with actions:
        reader.button(current)
    summary = _summary(current, topics, selection.filter) if topics else None
    if summary is None or (view := summary.topic_view) is None:
        return
    _sample_note(current, view)
    if not view.read.any():
        st.info("No review that has been read passes the filters.")
        return
    with actions:
        _download(current, view)
    table = _every_topic(summary, view)
    lists = [name for name, kind in LISTS.items() if kind != HIDDEN or HIDDEN in set(table.list)]
    with st.container(horizontal=True, vertical_alignment="center"):
        if not state.get(current.key(asking.QUESTION)):
            kind = LISTS[widgets.choose("View", lists, current.key(editing.VIEW))]
        if not (typed := asking.box(current)):
            table = _by_aspect(current, table[table.list == kind])
    if typed:
        asking.draw(current, summary, view, typed)
    else:
        editing.history(current)
        _lists(current, summary, view, table, kind)
    checking.draw(current, view.topics)
