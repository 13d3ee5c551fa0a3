"""What to fix first: each problem's cost in the outcome, and the file's own ratings ranked."""

from collections.abc import Sequence

import streamlit as st

from dmsc_core.insights import measures, narrative, wording
from dmsc_core.insights.measures import Measure
from dmsc_core.insights.mentions import ASPECT
from dmsc_core.insights.rankings import RankedItem
from dmsc_core.insights.summary import Summary
from dmsc_core.results import style
from dmsc_core.ui import components, widgets
from dmsc_core.ui.markup import Node, el
from dmsc_core.ui.overview.context import REST_CLICK, Click, OverviewContext, item_click, tell
from dmsc_core.ui.overview.summary_view import cost_cell, ranked_table

OUTCOME = "outcome"


def _draw_chart(context: OverviewContext, items: Sequence[RankedItem], outcome: Measure) -> None:
    """Draws each problem's cost and its range against its frequency, numbered as in the table."""
    import altair as alt  # it would delay the first view

    from dmsc_core.ui import charts

    scale = 100 if outcome.is_share else 1
    points = [
        {"index": at, "rank": at + 1, "Problem": item.shown_title, "share": item.share}
        | {end: scale * getattr(cost, end) for end in ("mean", "low", "high")}
        | {"colour": style.NEGATIVE if item.cost else style.NEUTRAL}
        for at, item in enumerate(items[: style.FEW])
        if (cost := item.cost_range)
    ]
    if len(points) < 2:
        return
    x = alt.X("share:Q", title="Share of reviews that complain of it")
    x = x.axis(format="%", tickCount=6).scale(domain=[0, 1.1 * max(item.share for item in items)])
    base = alt.Chart(alt.Data(values=points), height=280).encode(x)
    title, colour = wording.cost_heading(outcome), alt.Color("colour:N", scale=None)
    y = alt.Y("mean:Q", title=title)
    ranges = base.mark_rule(opacity=0.5).encode(colour)
    dots = base.mark_circle(opacity=1, size=380, stroke="white", cursor="pointer").encode(colour)
    chart = (
        ranges.encode(alt.Y("low:Q", title=title), alt.Y2("high:Q"))
        + dots.encode(y, tooltip=["Problem:N"]).add_params(charts.picker())
        + base.mark_text(color="white", fontWeight=600).encode(
            y, text="rank:Q", tooltip=["Problem:N"]
        )
    )
    charts.pick(
        chart, "costs", lambda at: context.pick(item_click(items[at].ranking.mentions, items[at].k))
    )


def _ratings_table(summary: Summary, outcome: Measure, picked: Click) -> Node:
    lines = []
    for driver in summary.rating_drivers:
        click = {"figure": driver.measure.name}
        cells = (
            el("span.name", driver.measure.title),
            components.noted(f"{style.percent(driver.low_share)} ", f"of {driver.count:,}"),
            el("div", f"{driver.correlation:.2f}"),
            cost_cell(outcome, driver.gain),
        )
        lines.append(components.row(*cells, chosen=click == picked, click=click))
    header = ["By their own rating", "Rate it low", "Correlation", wording.cost_heading(outcome)]
    return components.table("1fr 7.5rem 5.8rem 5.8rem", header, lines)


def draw(context: OverviewContext) -> None:
    summary, outcome = context.summary, context.summary.outcome
    if len(outcomes := [one.name for one in measures.headline(summary.reviews)]) > 1:
        widgets.choose(
            "Outcome", outcomes, context.current.key(OUTCOME), show=measures.TITLES.__getitem__
        )
    told = next((item.ranking for item in summary.fixes), None)
    rankings = sorted(summary.priorities, key=lambda ranking: ranking is not told)
    firsts = [item_click(own.mentions, own.costliest[0].k) for own in rankings]
    firsts += [{"figure": driver.measure.name} for driver in summary.rating_drivers]
    if not firsts:
        st.info(wording.nothing_listed(summary.problems))
        return
    picked = context.picked(firsts[0])
    left, right = st.columns([2, 1], gap="large")
    with left:
        tell(narrative.what_to_fix(summary))
        for ranking in rankings:
            items, heading = ranking.costliest[: style.MOST_LISTED], f"By {ranking.mentions.kind}"
            is_plotted = ranking is told
            if is_plotted and outcome:
                _draw_chart(context, items, outcome)
            table = ranked_table(items, heading, picked, costs=ranking.has_costs, ranks=is_plotted)
            context.show(table, heading)
            if ranking.mentions.kind != ASPECT:
                context.show(components.coverage(summary.topic_view, items, REST_CLICK), "coverage")
                st.caption(wording.ABOUT_COUNTS)
            if ranking is rankings[0] or ranking.has_costs != rankings[0].has_costs:
                st.caption(wording.how_ranked(ranking))
        if outcome and summary.rating_drivers:
            context.show(_ratings_table(summary, outcome, picked), "ratings")
            st.caption(narrative.ABOUT_RATINGS)
    with right:
        context.quotes(picked)
