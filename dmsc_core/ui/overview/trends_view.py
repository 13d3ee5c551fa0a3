"""What changed: between two periods, from one version to the next, or with the latest addition."""

import pandas as pd
import streamlit as st

from dmsc_core.insights import caveats, groups, narrative, tables, wording
from dmsc_core.insights.breakdown import Breakdown
from dmsc_core.insights.comparison import Comparison
from dmsc_core.insights.scope import PERIODS, DateRange, Filter
from dmsc_core.results import style
from dmsc_core.ui import components, state, widgets
from dmsc_core.ui.markup import el
from dmsc_core.ui.overview import table_view
from dmsc_core.ui.overview.context import OverviewContext, item_click, tell, warn
from dmsc_core.ui.periods import ADDITION, BETWEEN, chosen_days, period_sizes, periods_key
from dmsc_core.ui.widgets import as_text
from dmsc_core.workspace.additions import Addition

ENDS = ("Earlier, from", "Earlier, to", "Later, from", "Later, to")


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
    warn(caveats.uneven(table.coverage))


def _draw_periods(context: OverviewContext) -> Comparison | None:
    """Draws the choice of two periods, what changed and the trends. Returns their comparison."""
    current, summary = context.current, context.summary
    size, table, change = summary.size, summary.periods, summary.change
    if size:
        sizes = [one for one in groups.SIZES if one in (size, *period_sizes(current.reviews))]
        widgets.choose("Period", sizes, current.key("period"), show=str.title, default=size)
    if size is None or table is None or not table.measures:
        st.info(f"These reviews do not span two {size or 'period'}s, so there is no trend.")
        return None
    if change and summary.compared_days:
        if _choose_periods(context, size, summary.compared_days):
            tell(narrative.compared(change))
        else:
            st.info("Choose an earlier period that ends before the later one starts.")
            change = None
    _draw_trends(context, table, size)
    return change


def _draw_addition(context: OverviewContext, addition: Addition) -> None:
    """Draws what the latest addition brought: its reviews, and the topics that came with it."""
    brought = f"{style.count(addition.new, 'new review')} and {addition.edited:,} edited"
    st.caption(as_text(f"{addition.name}, added {addition.created[:10]}: {brought}."))
    chips = [
        el(
            "span.chip",
            f"{wording.shortened(item.shown_title)} ({item.estimate.shown})",
            style=components.ink(style.side_colour(item.ranking.mentions.polarity)),
            click=item_click(item.ranking.mentions, item.k),
        )
        for item in context.summary.new_topics
    ]
    if chips:
        context.show(el("div", el("div.name", "New topics"), *chips), "new topics")


def _label(option: str) -> str:
    return as_text(style.capital(option))


def draw(context: OverviewContext) -> None:
    current, summary, addition = context.current, context.summary, context.current.latest_addition
    steps = {one.after.name: one for one in reversed(summary.versions)}
    dated = current.reviews.dates is not None
    options = [PERIODS] * dated + list(steps) + [ADDITION] * bool(addition)
    if not options:
        widgets.empty("This needs a column of dates, or of versions.", "data", "Choose columns")
        return
    if options == [ADDITION] and summary.added is None:
        state.put(current.key(BETWEEN), ADDITION)
        st.rerun()
    chosen = next((name for name, one in steps.items() if one in summary.changes[:1]), options[0])
    if len(options) > 1:
        key = current.key(BETWEEN)
        chosen = widgets.choose("Between", options, key, show=_label, default=chosen)
    left, right = st.columns([2, 1], gap="large")
    with left:
        if chosen == PERIODS:
            shown = _draw_periods(context)
        elif shown := steps.get(chosen, summary.change):
            if addition and chosen == ADDITION:
                _draw_addition(context, addition)
            tell(narrative.compared(shown))
        if shown is None:
            return
        table, picked = tables.of_comparison(shown), context.picked(table_view.first_click(shown))
        table_view.draw(context, table, picked, "sides")
    split, within = summary.period_groups, picked.get("within", "")
    periods = {within: split.rows(within)} if split and within in split.names else {}
    with right:
        context.quotes(picked, {**periods, **table.subsets})
