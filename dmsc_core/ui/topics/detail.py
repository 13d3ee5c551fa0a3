"""The panel for a topic, an answer or uncovered complaints: count, trend, groups and quotes."""

import altair as alt
import numpy as np
import pandas as pd
import streamlit as st

from dmsc_core.insights import groups, shares, wording
from dmsc_core.insights.count_ranges import Count, estimate
from dmsc_core.insights.measures import Change
from dmsc_core.insights.mentions import sample_scale
from dmsc_core.insights.quotes import of_passages
from dmsc_core.insights.summary import Summary
from dmsc_core.results import style
from dmsc_core.schema import Mask, Reviews
from dmsc_core.topics.results import Topic, Topics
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


def figures(
    current: Current,
    summary: Summary,
    topics: Topics,
    passages: pd.DataFrame,
    change: Change | None,
    colour: str,
    topic: Topic | None = None,
) -> None:
    """Draws the count, the trend and the groups of the reviews that have these passages."""
    reviews, among = current.reviews, summary.rows & topics.read
    hit, scale = np.zeros(len(among), dtype=bool), sample_scale(topics, summary.rows)
    hit[passages.row] = True
    count = estimate(len(passages), among, scale, topics.checks.get(topic.id) if topic else None)
    markup.show(_figures(reviews, among, hit, count, topic is not None), key="topic figures")
    if count.answers and not count.exact:
        st.caption(
            f"Estimated from {count.answers} answers on a random sample. The quotes and the trend "
            f"are of the {len(passages):,} that you confirmed, or that the model is sure of."
        )
    if len(trend := shares.trend(summary.period_groups, among, hit).dropna()):
        moved = wording.lately(change, summary.change)
        st.markdown("**Share of reviews**" + f": {as_text(moved)}" * bool(moved))
        _trend(trend, colour)
    for at in shares.commonest_in(reviews, among, hit).head(MOST_SEGMENTS).itertuples():
        is_flag = at.group in groups.flag_names(at.column)
        where = (
            f"in {at.group}" if is_flag else f"where {style.title(at.column).lower()} is {at.group}"
        )
        st.markdown(
            f"**Commonest {as_text(where)}:** "
            f"{style.percent(at.share)}, against {style.percent(at.elsewhere)} elsewhere"
        )


def listing(
    current: Current, passages: pd.DataFrame, colour: str, aspect: str | None = None
) -> None:
    """Draws the quotes. `passages` has each review's `row`, `start` and `end`, the best first."""
    found = of_passages(current.reviews, passages)
    subject = len(passages), passages.row.head(3).tolist()
    st.caption("Click a quote to open its review.")
    quotes.listing(
        current, len(passages), lambda at: (found.at(at), colour), subject=subject, aspect=aspect
    )
