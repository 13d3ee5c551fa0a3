"""What changed: between two periods, with the trends behind it, or from one version to the next."""

from __future__ import annotations

from functools import partial

import pandas as pd
import streamlit as st

from dmsc_core.insights import groups, narrative
from dmsc_core.insights.breakdown import Breakdown
from dmsc_core.insights.scope import DateRange, Filter
from dmsc_core.results import style
from dmsc_core.ui import state, widgets
from dmsc_core.ui.overview import comparison_view, segments_view
from dmsc_core.ui.overview.context import OverviewContext, Subsets, tell
from dmsc_core.ui.periods import chosen_days, period_sizes, periods_key

ENDS = ("Earlier, from", "Earlier, to", "Later, from", "Later, to")
PERIODS = "Periods"


def _choose_periods(
    context: OverviewContext, size: str, compared: tuple[DateRange, DateRange]
) -> bool:
    """Draws the ends of both periods, and returns whether the two can be compared."""
    current, chosen = context.current, context.summary.scope.filter
    days = chosen_days(current, chosen) or compared
    ends = [end for side in days for end in side.periods(size)]
    held = groups.by_period(current.reviews, size, Filter().rows(current.reviews)).periods
    known = sorted({*pd.PeriodIndex(held), *ends}, reverse=True)
    periods = {groups.period_name(period, size): period for period in known}

    def moved(at: int) -> None:
        """Saves one end. The other follows if it was passed, or if the period was one step."""
        start, new = at - at % 2, [*ends]
        new[at] = periods[st.session_state[ENDS[at]]]
        if new == ends:  # a quick second click sends the values of a view that has gone
            return
        if new[start] > new[start + 1] or (at == start and ends[at] == ends[at + 1]):
            new[start] = new[start + 1] = new[at]
        sides = DateRange.of(*new[:2]), DateRange.of(*new[2:])
        state.put(
            periods_key(current, chosen), [[str(side.first), str(side.last)] for side in sides]
        )

    for at, (place, label) in enumerate(zip(st.columns(len(ENDS)), ENDS, strict=True)):
        st.session_state[label] = groups.period_name(ends[at], size)
        place.selectbox(label, periods, key=label, on_change=moved, args=(at,))
    return days[0].last < days[1].first


def _draw_trends(context: OverviewContext, table: Breakdown, size: str) -> None:
    from dmsc_core.ui.overview import trend_charts  # altair would delay the first view

    titles = {measure.name: measure.title for measure in table.measures}
    kept = state.kept(context.current.key("trends:figures"), list(titles)[:1], titles)
    names = st.multiselect(
        "Figures", titles, format_func=titles.__getitem__, label_visibility="collapsed", **kept
    )
    shown = [at for at, measure in enumerate(table.measures) if measure.name in names] or [0]
    trend_charts.draw(context, table, size, shown)
    st.caption("Bands are 95% intervals, and bars count reviews. A very thin period has no point.")
    context.warn_if_uneven(table.coverage)


def _draw_periods(context: OverviewContext) -> Subsets:
    """Draws two periods side by side and the trends, and returns each period's reviews."""
    current, summary = context.current, context.summary
    size, table, change = summary.size, summary.periods, summary.change
    controls = st.container(horizontal=True, vertical_alignment="bottom")
    if size:
        sizes = [one for one in groups.SIZES if one in (size, *period_sizes(current.reviews))]
        with controls:
            widgets.choose("Period", sizes, current.key("period"), show=str.title, default=size)
    if size is None or table is None or not table.measures:
        st.info(f"These reviews do not span two {size or 'period'}s, so there is no trend.")
        return {}
    if change and summary.compared_days:
        if summary.segment:
            with controls:
                segments_view.choose_column(context, "Also by")
        if _choose_periods(context, size, summary.compared_days):
            tell(narrative.compared(change))
        else:
            st.info("Choose an earlier period that ends before the later one starts.")
            change = None
    _draw_trends(context, table, size)
    if change:
        comparison_view.draw_tables(context, change)
        comparison_view.draw_keywords(context, change)
    periods = {name: partial(table.groups.rows, name) for name in table.groups.names}
    return {**periods, **comparison_view.subsets(change)}


def draw(context: OverviewContext) -> None:
    current, summary = context.current, context.summary
    steps = {style.capital(one.after.name): one for one in summary.versions}
    if current.reviews.dates is None and not steps:
        widgets.empty("This needs a column of dates, or of versions.", "data", "Choose columns")
        return
    options = [PERIODS] * (current.reviews.dates is not None) + list(steps)[::-1]
    chosen = next((name for name, one in steps.items() if one in summary.changes[:1]), options[0])
    if len(options) > 1:
        key = current.key("changed between")
        chosen = widgets.choose("Between", options, key, show=widgets.as_text, default=chosen)
    left, right = st.columns([2, 1], gap="large")
    with left:
        if shown := steps.get(chosen):
            comparison_view.draw(context, shown)
            comparison_view.draw_keywords(context, shown)
            subsets = comparison_view.subsets(shown)
        else:
            subsets, shown = _draw_periods(context), summary.change
    with right:
        if shown:
            context.quotes(context.picked(comparison_view.first_click(shown)), subsets)
