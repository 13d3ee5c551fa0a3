"""The charts of the Overview's trends."""

from typing import Any

import altair as alt
import pandas as pd

from dmsc_core.insights.breakdown import Breakdown
from dmsc_core.insights.intervals import FEWEST_TO_PLOT
from dmsc_core.results import style
from dmsc_core.ui import charts
from dmsc_core.ui.overview.context import OverviewContext

TICKS = {"day": "%d %b", "week": "%d %b %y", "month": "%b %Y", "quarter": "Q%q %Y", "year": "%Y"}
MOST_TICKS = 7


def _day(day: pd.Timestamp) -> Any:
    return alt.DateTime(year=day.year, month=day.month, date=day.day, utc=True)


def draw(context: OverviewContext, table: Breakdown, size: str, shown: list[int]) -> None:
    """Draws a line chart for each scale, and under them the number of reviews."""
    starts = pd.PeriodIndex(table.groups.periods).start_time.tz_localize("UTC")
    steps = pd.DataFrame({"start": starts, "Period": table.groups.names})
    ticks = [_day(tick) for tick in starts[:: len(starts) // MOST_TICKS + 1]]
    x = alt.X(
        "start:T",
        title=None,
        scale=alt.Scale(type="utc", padding=18, domain=[_day(starts[0]), _day(starts[-1])]),
        axis=alt.Axis(format=TICKS[size], values=ticks, labelOverlap="greedy", labelSeparation=8),
    )
    colours = style.colours(shown)

    def picked(index: int) -> None:
        at, step = divmod(index, len(steps))
        context.pick({"figure": table.measures[at].name, "within": table.groups.names[step]})

    for scale in dict.fromkeys(table.measures[at].scale for at in shown):
        own = {at: table.measures[at] for at in shown if table.measures[at].scale == scale}
        points = pd.concat(
            steps.join(pd.DataFrame(table.means[at])).assign(
                index=steps.index + at * len(steps),
                Figure=f"{measure.title} ({measure.source})",
                Mean=[f"{measure.figure(e.mean)} ({measure.interval(e)})" for e in table.means[at]],
            )
            for at, measure in own.items()
        ).rename(columns={"count": "Reviews"})
        names = points.Figure.unique().tolist()
        colour = charts.coloured("Figure", names, [colours[at] for at in own])
        enough = points.Reviews >= max(min(FEWEST_TO_PLOT, points.Reviews.median()), 1)
        base = alt.Chart(points[enough], height=260).encode(x, colour)
        axis = alt.Axis(format="%" if next(iter(own.values())).is_share else "~f", minExtent=36)
        y = alt.Y("mean:Q", title=None, scale=alt.Scale(zero=False), axis=axis)
        dots = base.mark_circle(opacity=1, size=70, cursor="pointer").add_params(charts.picker())
        band = base.mark_area(opacity=0.13).encode(alt.Y("low:Q", title=None), alt.Y2("high:Q"))
        tip = ["Figure", "Period", "Mean", "Reviews"]
        chart = band + base.mark_line().encode(y) + dots.encode(y, tooltip=tip)
        charts.pick(chart, f"trend {scale}", picked)
    counts = steps.assign(index=steps.index + shown[0] * len(steps), Reviews=table.coverage.reviews)
    counts["Left out"] = list(map(style.percent, table.coverage.shares))
    bars = alt.Chart(counts, height=100).mark_bar(
        size=max(2, min(24, 320 // len(steps))), color=style.NEUTRAL, opacity=0.6, cursor="pointer"
    )
    y = alt.Y("Reviews:Q", title=None, axis=alt.Axis(minExtent=36, tickCount=2))
    bars = bars.encode(x, y, tooltip=["Period", "Reviews", "Left out"])
    charts.pick(bars.add_params(charts.picker()), "trend counts", picked)
