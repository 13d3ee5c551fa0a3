"""Topics: what customers complain of and praise, in their own words, and search by meaning."""

from __future__ import annotations

from pathlib import Path

import numpy as np
import pandas as pd
import streamlit as st

from dmsc_core.insights import caveats, measures, shares, wording
from dmsc_core.insights.mentions import sample_scale
from dmsc_core.insights.scope import Filter
from dmsc_core.insights.summary import Summary
from dmsc_core.pipeline import topic_pass
from dmsc_core.results import style
from dmsc_core.results.writers import table_bytes
from dmsc_core.schema import Mask
from dmsc_core.text.masking import find_details, mask
from dmsc_core.topics import topic_search
from dmsc_core.topics.topic_results import BRAND, HIDDEN, MOOD, NEGATIVE, POSITIVE, Topics
from dmsc_core.ui import components, filters, markup, progress, state, topic_source, widgets
from dmsc_core.ui.current import Current, latest
from dmsc_core.ui.markup import el
from dmsc_core.ui.overview import trends_view
from dmsc_core.ui.topics import detail, editing
from dmsc_core.ui.widgets import as_text

COMPLAINTS, PRAISE, APART = "Complaints", "Praise", "Set apart"
POLARITY = {COMPLAINTS: NEGATIVE, PRAISE: POSITIVE}
WHY_APART = {MOOD: "Mood alone", BRAND: "Held together by a name", HIDDEN: "Hidden", "": "Neutral"}
EVERY_ASPECT, NO_ASPECT = "=every", "=none"  # no aspect's name holds "="
MATCHES = {"Close": topic_search.CLOSE, "Related": topic_search.RELATED}
WIDTHS = {"Topic": "1fr", "Reviews": "5.4rem", "Trend": "5.2rem", "Overall": "2.9rem"}
FEWEST_SHOWN, PAGE = 3, 15


def _on_view(topics: Topics, view: str, among: Mask) -> pd.DataFrame:
    if view in POLARITY:
        return topics.listed(POLARITY[view], among)
    table = topics.counts(among)
    return table[(table.apart != "") | ~table.polarity.isin(POLARITY.values())]


def _by_aspect(current: Current, table: pd.DataFrame) -> pd.DataFrame:
    counts = table.aspect.fillna(NO_ASPECT).value_counts().to_dict() | {EVERY_ASPECT: len(table)}
    names = {EVERY_ASPECT: "Every aspect", NO_ASPECT: "Under no aspect"}
    names |= {aspect.name: style.title(aspect.name) for aspect in current.rated}
    chosen = st.selectbox(
        "Aspect",
        names,
        format_func=lambda name: f"{names[name]} ({counts.get(name, 0)})",
        label_visibility="collapsed",
        width=230,
        help="A large topic under no aspect points to an aspect that is missing.",
        **state.kept(current.key("topics:aspect"), EVERY_ASPECT, names),
    )
    return table if chosen == EVERY_ASPECT else table[table.aspect.fillna(NO_ASPECT) == chosen]


def _summary(current: Current, topics: Topics, chosen: Filter) -> Summary:
    """Returns a summary that gives each topic the trend that the Overview and the brief give it."""
    scope = trends_view.scope(current, chosen)
    key = topic_source.revision(current), scope
    return latest("topic summary", key, lambda: current.summary(None, topics, scope))


def _cells(
    current: Current, summary: Summary, topics: Topics, table: pd.DataFrame, among: Mask
) -> list[dict[str, markup.Node]]:
    """Returns each topic's cells, by their headings."""
    reviews, scale, lines = current.reviews, sample_scale(topics, summary.rows), []
    new = [] if current.added is None else topics.new_in(current.added)
    for row, hit in zip(table.itertuples(), topics.members(table.topic).T & among, strict=True):
        topic = topics.by_id[row.topic]
        colour = style.POLARITY_COLOURS[topic.polarity]
        notes = [
            WHY_APART[topic.apart]
            if topic.apart or topic.polarity not in POLARITY.values()
            else "",
            style.title(topic.aspect or ""),
            "new in the latest addition" * (topic.id in new),
            wording.lately(summary.topic_change(topic.id), summary.change),
        ]
        note = el("div.quiet.one-line", " · ".join(filter(None, notes))) if any(notes) else None
        size = components.track(row.reviews / table.reviews.max(), colour)
        cells = {
            "Topic": el("div", el("div.name.two-lines", topic.name), note),
            "Reviews": el("div", wording.review_count(row.reviews, scale), size),
        }
        if summary.period_groups:
            trend = shares.trend(summary.period_groups, among, hit).share.to_numpy(float)
            cells["Trend"] = el("div", components.spark(trend, colour) if len(trend) else None)
        if reviews.overall is not None:
            cells["Overall"] = el("div", detail.mean_overall(reviews, hit))
        lines.append(cells)
    return lines


def _list(
    current: Current, summary: Summary, topics: Topics, table: pd.DataFrame, among: Mask
) -> int:
    """Draw the topics, and return the chosen one."""
    ids = table.topic.tolist()
    at_chosen, at_shown = current.key("topics:chosen"), current.key("topics:shown")
    # What one review says is no finding, unless the file has little else.
    first = int(np.clip((table.reviews > 1).sum(), FEWEST_SHOWN, PAGE))
    place = ids.index(state.get(at_chosen)) if state.get(at_chosen) in ids else 0
    shown = table.head(max(state.get(at_shown, first), place + 1))
    key = topic_source.revision(current), summary.scope, shown.topic.tolist()
    cells = latest("topic list", key, lambda: _cells(current, summary, topics, shown, among))
    lines = [
        components.row(*own.values(), chosen=number == ids[place], click={"topic": number})
        for number, own in zip(ids, cells, strict=False)
    ]
    markup.show(
        components.table(" ".join(map(WIDTHS.__getitem__, cells[0])), list(cells[0]), lines),
        key="topics",
        on_click=lambda click: state.put(at_chosen, click["topic"]),
    )
    with st.container(horizontal=True, horizontal_alignment="distribute"):
        if left := len(ids) - len(shown):
            rare = table.reviews.iloc[len(shown)] == 1
            label = f"Show {left:,} said only once" if rare else f"Show more ({left:,} left)"
            more = len(ids) if rare else len(shown) + 2 * PAGE
            widgets.action(label, state.put, at_shown, more, type="tertiary")
        editing.regroup(current)
    return int(ids[place])


def _search(current: Current, summary: Summary, words: str, view: str, read: Mask) -> None:
    def build() -> pd.DataFrame:
        query = topic_pass.embed([words], current.general_model)[0]
        return topic_search.search(topic_source.corpus(current), query)

    found = latest("topic search", (topic_source.revision(current), words), build, "Searching")
    with st.container(horizontal=True, vertical_alignment="center"):
        st.subheader(f"“{as_text(words)}”", anchor=False)
        match = widgets.choose(
            "Match", list(MATCHES), current.key("topics:match"), default="Related"
        )
    found, among = found[found.cosine >= MATCHES[match]], summary.rows & read
    on_view = (found.side > 0) == (view == PRAISE)
    own, others = found[on_view & among[found.row]], found[~on_view & among[found.row]]
    elsewhere = f" {others.row.nunique():,} more under {COMPLAINTS if view == PRAISE else PRAISE}."
    st.caption(
        f"{widgets.count(len(own), 'passage')} in {widgets.count(own.row.nunique(), 'review')}, "
        f"the nearest first.{elsewhere * bool(len(others))}"
    )
    if len(own):
        colour = style.POSITIVE if view == PRAISE else style.NEGATIVE
        hit = np.isin(np.arange(len(read)), found.row[on_view])  # the earlier period's too
        share = measures.share("", hit, read)
        change = summary.change.sides.changes([share])[0] if summary.change else None
        detail.draw(current, summary, among, own.drop_duplicates("row"), change, colour)
    else:
        st.info(
            "Nothing says that. Try other words, or a whole sentence as a customer would put it."
        )


def _sample_note(current: Current, topics: Topics, rows: Mask) -> None:
    """Says that the counts come from a sample, and offers to read the rest."""
    with st.container(horizontal=True, vertical_alignment="center"):
        if note := caveats.topic_sample(topics, rows):
            st.caption(note, width="content")
        if topic_source.stopped_at_sample(current, topics):
            widgets.action("Read them all", topic_source.store(current).want_all, type="tertiary")


def _download(current: Current, topics: Topics, among: Mask) -> None:
    def build() -> bytes:
        table, texts = topics.table(), current.reviews.texts
        table = table[among[table.row]]
        details = {row: find_details(texts[row]) for row in table.row.unique()}
        spans = zip(table.row, table.start, table.end, strict=True)
        passages = [mask(texts[row], start, end, details[row]) for row, start, end in spans]
        return table_bytes(table.assign(passage=passages), "csv")

    name = f"{Path(current.dataset.name).stem}-topics.csv"
    tip = "Each passage that passes the filters. A topic's count is its number of distinct rows."
    widgets.download("Passages", build, name, help=tip)


def draw() -> None:
    actions = widgets.heading("Topics", "What customers complain of and praise, in their words.")
    current = progress.need_dataset()
    if current is None:
        return
    selection, topics = filters.sidebar(current), topic_source.need_topics(current, alone=True)
    if topics is None:
        return
    _sample_note(current, topics, selection.rows)
    if not np.any(among := selection.rows & topics.read):
        st.info("No review passes the filters.")
        return
    with actions:
        _download(current, topics, among)
    with st.container(horizontal=True, vertical_alignment="center"):
        view = widgets.choose("View", [*POLARITY, APART], current.key("topics:view"))
        words = st.text_input(
            "Search by meaning",
            placeholder="Search by meaning: describe a problem",
            icon=":material/search:",
            label_visibility="collapsed",
            max_chars=300,
            **state.kept(current.key("topics:search"), ""),
        ).strip()
        searching, table = any(map(str.isalnum, words)), _on_view(topics, view, among)
        if current.rated and not searching:
            table = _by_aspect(current, table)
    summary = _summary(current, topics, selection.filter)
    if searching:
        _search(current, summary, words, view, topics.read)
        return
    editing.history(current)
    if table.empty:
        st.info("There is no topic here. Try another view, or widen the filters.")
        return
    left, right = st.columns([6, 5], gap="large")
    with left:
        topic = topics.by_id[_list(current, summary, topics, table, among)]
    with right:
        st.subheader(as_text(topic.name), anchor=False)
        editing.controls(current, topics, topic)
        passages, colour = topics.quotes(topic.id, among), style.POLARITY_COLOURS[topic.polarity]
        change = summary.topic_change(topic.id)
        detail.draw(current, summary, among, passages, change, colour, aspect=topic.aspect)
