"""What is known of some passages, a topic's or a search's: their reviews, trend and quotes."""

from __future__ import annotations

import altair as alt
import numpy as np
import pandas as pd
import streamlit as st

from dmsc_core.insights import shares, wording
from dmsc_core.insights.findings import Quote, cut
from dmsc_core.insights.intervals import FEWEST_TO_PLOT
from dmsc_core.insights.measures import Change
from dmsc_core.insights.summary import Summary
from dmsc_core.results import style
from dmsc_core.schema import Mask, Reviews
from dmsc_core.ui import charts, markup, quotes, widgets
from dmsc_core.ui.current import Current
from dmsc_core.ui.markup import el
from dmsc_core.ui.widgets import as_text

MOST_SEGMENTS = 3


def mean_overall(reviews: Reviews, hit: Mask) -> str:
    mean = shares.mean_overall(reviews, hit).mean
    return "–" if np.isnan(mean) else f"{mean:.1f}"


def _figures(reviews: Reviews, among: Mask, hit: Mask) -> markup.Node:
    share = f"{style.percent(hit.sum() / among.sum())} of {among.sum():,}"
    found = [(widgets.count(hit.sum(), "review"), share)]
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


def draw(
    current: Current,
    summary: Summary,
    among: Mask,
    passages: pd.DataFrame,
    change: Change | None,
    colour: str,
    *,
    aspect: str | None = None,
) -> None:
    """`passages` has `row`, `start` and `end`, one for each review, in the order to quote."""
    reviews, hit = current.reviews, np.zeros(len(among), dtype=bool)
    hit[passages.row] = True
    markup.show(_figures(reviews, among, hit), key="topic figures")
    trend = shares.trend(reviews, among, hit, summary.size)
    if hit.sum() >= FEWEST_TO_PLOT and len(trend) > 1 and summary.change:
        st.markdown(f"**Share of reviews:** {as_text(wording.lately(change, summary.change))}")
        _trend(trend, colour)
    for at in shares.commonest_in(reviews, among, hit).head(MOST_SEGMENTS).itertuples():
        st.markdown(
            f"**Commonest where {as_text(style.title(at.column).lower())} is {as_text(at.group)}:**"
            f" {style.percent(at.share)}, against {style.percent(at.elsewhere)} elsewhere"
        )

    def quote(at: int) -> tuple[Quote, str]:
        row, start, end = map(int, passages[["row", "start", "end"]].iloc[at])
        return Quote(row, (start, end), cut(reviews.texts[row], (start, end), [])), colour

    st.caption("Click a quote to open its review.")
    subject = len(passages), passages.row.head(3).tolist()
    quotes.listing(current, len(passages), quote, subject=subject, aspect=aspect)
