"""The panel for a topic, an answer or uncovered complaints: count, trend, groups and quotes."""

import altair as alt
import numpy as np
import pandas as pd
import streamlit as st

from dmsc_core.insights import groups, shares, wording
from dmsc_core.insights.count_ranges import Count
from dmsc_core.insights.measures import Change
from dmsc_core.insights.mentions import POLARITY_OF_KIND
from dmsc_core.insights.quotes import of_passages
from dmsc_core.insights.summary import Summary
from dmsc_core.insights.topic_view import TopicView
from dmsc_core.results import style
from dmsc_core.schema import Mask, Reviews
from dmsc_core.topics.catalogue import PROBLEM
from dmsc_core.topics.results import Topic
from dmsc_core.ui import charts, markup, quotes
from dmsc_core.ui.current import Current
from dmsc_core.ui.markup import el
from dmsc_core.ui.widgets import as_text

MOST_SEGMENTS = 3


def mean_overall(reviews: Reviews, hit: Mask) -> str:
    mean = shares.mean_overall(reviews, hit).mean
    return "–" if np.isnan(mean) else f"{mean:.1f}"


def _figures(reviews: Reviews, among: Mask, hit: Mask, count: Count, ranged: bool) -> markup.Node:
    size = f"{style.capital(count.number)} review" + "s" * (count.value != 1)
    share = f"{style.percent(count.share)} of {among.sum():,}" + " sampled" * count.scaled
    note = " · ".join(filter(None, [count.shown_range * ranged, share]))
    found = [(count.shown.capitalize() if count.answers else size, note)]
    if reviews.overall is not None:
        note = f"mean overall, against {mean_overall(reviews, among)} in all"
        found.append((mean_overall(reviews, hit) + style.out_of(reviews.overall.scale), note))
    cards = (el("div.card", el("div.big", big), el("div.quiet", note)) for big, note in found)
    return el("div.cards", *cards, style="grid-template-columns:1fr 1fr")


def _trend(trend: pd.DataFrame, colour: str) -> None:
    table = trend.rename(columns={"period": "Period", "count": "Reviews", "reviews": "Of"})
    axis = alt.Axis(labelAngle=0, labelOverlap="greedy", labelSeparation=8)
    bars = alt.Chart(table[["Period", "Reviews", "Of", "share"]], height=130).mark_bar(color=colour)
    charts.show(
        bars.encode(
            alt.X("Period:N", title=None, sort=None, axis=axis),
            alt.Y("share:Q", title=None, axis=alt.Axis(format="%", tickCount=3)),
            tooltip=["Period", "Reviews", "Of", alt.Tooltip("share", format=".1%", title="Share")],
        )
    )


def polarity(topic: Topic | None) -> int:
    return POLARITY_OF_KIND[topic.kind if topic else PROBLEM]


def figures(
    summary: Summary,
    view: TopicView,
    topic: Topic | None,
    passages: pd.DataFrame,
    change: Change | None,
) -> Count:
    """Draws the count, the trend and the groups of these passages' reviews. Returns the count."""
    reviews, among = view.reviews, view.read
    hit = np.isin(np.arange(len(among)), passages.row)
    count = summary.topic_count(len(passages), topic.id if topic else None)
    markup.show(_figures(reviews, among, hit, count, topic is not None), key="topic figures")
    if count.answers and not count.exact:
        st.caption(
            f"Estimated from {count.answers} answers on a random sample. The trend is of the "
            f"{len(passages):,} reviews{count.about_quotes}."
        )
    if len(trend := shares.trend(summary.period_groups, among, hit).dropna()):
        moved = wording.lately(change, summary.change)
        st.markdown("**Share of reviews**" + f": {as_text(moved)}" * bool(moved))
        _trend(trend, style.side_colour(polarity(topic)))
    for at in shares.commonest_in(reviews, among, hit).head(MOST_SEGMENTS).itertuples():
        is_flag = at.group in groups.flag_names(at.column)
        where = (
            f"in {at.group}" if is_flag else f"where {style.title(at.column).lower()} is {at.group}"
        )
        st.markdown(
            f"**Commonest {as_text(where)}:** "
            f"{style.percent(at.share)}, against {style.percent(at.elsewhere)} elsewhere"
        )
    return count


def draw(
    current: Current, summary: Summary, view: TopicView, topic: Topic | None, passages: pd.DataFrame
) -> None:
    """Draws the figures and quotes of a topic, or without one, of the uncovered complaints."""
    change = summary.topic_change(topic.id) if topic else None
    count = figures(summary, view, topic, passages, change)
    found, aspect = of_passages(view.reviews, passages), topic.rated_aspect if topic else None
    quotes.listing(current, found, polarity(topic), count.about_quotes, aspect=aspect)
