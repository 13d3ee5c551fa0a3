"""The list on the Topics page: one kind's topics, under their aspects."""

import numpy as np
import pandas as pd
import streamlit as st

from dmsc_core.insights import shares, wording
from dmsc_core.insights.intervals import FEWEST_TO_LIST
from dmsc_core.insights.mentions import POLARITY_OF_KIND, quotation
from dmsc_core.insights.summary import Summary
from dmsc_core.insights.topic_view import TopicView
from dmsc_core.results import style
from dmsc_core.topics.discovery import NO_ASPECT
from dmsc_core.topics.results import UNPLACED, Topic
from dmsc_core.ui import components, markup, state, widgets
from dmsc_core.ui.current import Current, latest
from dmsc_core.ui.markup import Node, el
from dmsc_core.ui.topics import detail, editing

WIDTHS = {"Topic": "1fr", "Reviews": "8.4rem", "Trend": "5.2rem", "Overall": "2.9rem"}
FEWEST_SHOWN, PAGE = 3, 15
REST = UNPLACED  # what is chosen when the user asks for the complaints that no problem covers


def title(topic: Topic) -> str:
    return quotation(topic.name) if topic.quoted else topic.name


def colour(topic: Topic) -> str:
    return style.side_colour(POLARITY_OF_KIND[topic.kind])


def _cells(summary: Summary, view: TopicView, table: pd.DataFrame) -> list[dict[str, Node]]:
    """Returns each topic's cells, by their headings."""
    lines = []
    members = view.topics.members(table.topic).T & view.read
    trends = [
        shares.trend(summary.period_groups, view.read, hit).share.to_numpy(float) for hit in members
    ]
    for number, hit, trend in zip(table.topic, members, trends, strict=True):
        topic = view.by_id[number]
        count = summary.topic_count(int(hit.sum()), number)
        new = el("span.chip.new", "New") if number in view.new else None
        moved = wording.lately(summary.topic_change(number), summary.change)
        note = el("div.quiet.one-line", moved) if moved else None
        reach = count.shown_range and f"({count.shown_range})"
        cells = {
            "Topic": el("div", el("div.name", title(topic), new, dir="auto"), note),
            "Reviews": el("div", count.shown, el("div.quiet", reach)),
        }
        if any(map(len, trends)):
            spark = components.spark(trend, colour(topic)) if len(trend) else None
            cells["Trend"] = el("div", spark)
        if view.reviews.overall is not None:
            cells["Overall"] = el("div", detail.mean_overall(view.reviews, hit))
        lines.append(cells)
    return lines


def _under_aspects(topics: list[Topic], cells: list[dict[str, Node]], chosen: int) -> Node:
    """Returns the table. The aspects come in the order of their largest topics."""
    groups: dict[str, list[Node]] = {}
    for topic, own in zip(topics, cells, strict=True):
        line = components.row(*own.values(), chosen=topic.id == chosen, click={"topic": topic.id})
        groups.setdefault(topic.aspect, []).append(line)
    lines = []
    for aspect, own_lines in groups.items():
        if list(groups) != [NO_ASPECT]:
            lines.append(el("div.group", aspect))
        lines += own_lines
    return components.table(" ".join(map(WIDTHS.__getitem__, cells[0])), list(cells[0]), lines)


def draw(
    current: Current, summary: Summary, view: TopicView, table: pd.DataFrame, chosen: int
) -> None:
    """Draws the largest topics in `table`, the chosen one, and a button for more."""
    ids, at_shown = table.topic.tolist(), current.key("topics:shown")
    # What one or two reviews say is no finding, unless the file has little else.
    first = int(np.clip((table.reviews >= FEWEST_TO_LIST).sum(), FEWEST_SHOWN, PAGE))
    is_shown = np.arange(len(ids)) < max(state.get(at_shown, first), first)
    shown = table[is_shown | (table.topic == chosen)]
    key = current.topic_revision, summary.scope, shown.topic.tolist()
    cells = latest("topic list", key, lambda: _cells(summary, view, shown))
    markup.show(
        _under_aspects([view.by_id[number] for number in shown.topic], cells, chosen),
        key="topics",
        on_click=lambda click: state.put(current.key(editing.CHOSEN), click["topic"]),
    )
    widgets.show_more(len(ids) - len(shown), "topics", state.put, at_shown, len(shown) + 2 * PAGE)
    st.caption(wording.ABOUT_COUNTS)
