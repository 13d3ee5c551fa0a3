"""The Overview's trends, and its comparison of two periods."""

from __future__ import annotations

from typing import Any

import altair as alt
import pandas as pd
import streamlit as st

from dmsc_core.insights import summaries
from dmsc_core.insights.old_intervals import FEWEST_TO_PLOT
from dmsc_core.results import style
from dmsc_core.schema import Array, Mask
from dmsc_core.ui import charts, pieces, state, widgets
from dmsc_core.ui.markup import Node, el
from dmsc_core.ui.views.board import Board

VIEW = "trends"
MOST_SHIFTS = 10


def _day(day: pd.Timestamp) -> Any:
    return alt.DateTime(year=day.year, month=day.month, date=day.day, utc=True)


def _chart(board: Board, means: pd.DataFrame, size: str, shown: list[str]) -> None:
    names = board.findings.names
    points = means[means.topic.isin(shown) & (means.mentions > 0)].reset_index()
    if points.empty:
        st.info("No dated review mentions these.")
        return
    points = points.assign(
        key=points.key.dt.tz_localize("UTC"),
        name=points.topic.map(style.title),
        period=[summaries.period_name(day, size) for day in points.key],
    )
    form = {"Week": "%d %b %y", "Month": "%b %Y", "Quarter": "Q%q %Y"}[size]
    ticks = points.key.drop_duplicates().sort_values()
    ticks = [_day(tick) for tick in ticks[:: len(ticks) // 7 + 1]]
    x = alt.X(
        "key:T",
        title=None,
        scale=alt.Scale(
            type="utc", padding=14, domain=[_day(points.key.min()), _day(points.key.max())]
        ),
        axis=alt.Axis(format=form, values=ticks),
    )
    colour = charts.coloured(
        "name",
        [style.title(n) for n in shown],
        list(style.colours(map(names.index, shown)).values()),
    )
    title = style.mean_name(board.findings.aspects)
    tip = [
        alt.Tooltip("name", title="Topic"),
        "period",
        *(alt.Tooltip(c, format=".2f") for c in ("mean", "low", "high")),
        "mentions",
    ]
    enough = points.mentions >= min(FEWEST_TO_PLOT, points.mentions.median())
    base = alt.Chart(points[enough], height=300).encode(x, colour)
    y = alt.Y("mean:Q", title=title, scale=alt.Scale(zero=False))
    size_by_count = alt.Size("mentions:Q", scale=alt.Scale(range=[30, 170]), legend=None)
    chart = (
        base.mark_area(opacity=0.13).encode(alt.Y("low:Q", title=title), alt.Y2("high:Q"))
        + base.mark_line().encode(y)
        + base.mark_circle(opacity=1, cursor="pointer")
        .encode(y, size_by_count, tooltip=tip)
        .add_params(charts.picker())
    )

    def picked(index: int) -> None:
        board.pick(
            VIEW, {"topic": means.topic[index], "period": str(means.key[index]), "size": size}
        )

    charts.pick(chart, "trend", picked)
    counts = alt.Chart(points, height=110).mark_bar(
        size=max(3, min(24, 320 // max(points.key.nunique(), 1))), opacity=0.75, cursor="pointer"
    )
    counts = counts.encode(
        x, alt.Y("mentions:Q", title="Mentions"), colour.legend(None), tooltip=tip
    )
    charts.pick(counts.add_params(charts.picker()), "trend counts", picked)


def _two_periods(board: Board, period: pd.Series, size: str) -> tuple[Mask, Mask]:
    starts, middle = summaries.halves(board.current.reviews, size, board.rows)
    options = [str(start) for start in starts]

    def name(day: str) -> str:
        return summaries.period_name(pd.Timestamp(day), size)

    def span(place: Any, label: str, default: tuple[str, str]) -> Array:
        key = board.current.key(f"trends:{label}:{size}")
        kept = state.kept(
            key,
            list(default),
            options,
            load=lambda ends: tuple(ends) if len(ends) == 2 else default,
        )
        first, last = place.select_slider(label, options, default, name, **kept)
        return board.rows & period.between(pd.Timestamp(first), pd.Timestamp(last)).to_numpy()

    left, right = st.columns(2, gap="large")
    earlier = span(left, "Earlier", (options[0], options[middle - 1]))
    return earlier, span(right, "Later", (options[middle], options[-1]))


def _changes(board: Board, before: Mask, after: Mask) -> None:
    if (before & after).any():
        st.info("The two periods overlap. Move one of them.")
        return
    findings, ends = board.findings, (before.tobytes(), after.tobytes())
    moved = board.computed("changes", lambda: summaries.changes(findings, before, after), *ends)
    shifts = board.computed(
        "shifts", lambda: summaries.keyword_shifts(findings, before, after), *ends
    )
    lines = []
    for row in moved.sort_values(["differs", "change"], ascending=[False, True]).itertuples():
        scale, click = findings.aspects[row.k].scale, {"topic": row.topic, "side": "after"}
        cells = (
            pieces.label(row.topic, style.colour(row.k)),
            el("span", style.figure(row.before, scale), click=click | {"side": "before"}),
            el("span", style.figure(row.after, scale), click=click),
            pieces.verdict(row, row.change, "▲ rose", "▼ fell"),
        )
        lines.append(pieces.row(*cells, click=click))
    header = ["", "Earlier", "Later", ""]
    board.show(pieces.table("2fr 1fr 1fr 1.6fr", header, lines), VIEW, "changes")

    def chips(title: str, side: str, found: pd.DataFrame) -> Node:
        each = []
        for row in found.head(MOST_SHIFTS).itertuples():
            topic = findings.names[findings.words.owners[row.Index]]
            click = {"topic": topic, "side": side, "word": row.word, "kind": row.kind}
            shares = el("span.quiet", f"{row.before:.1%} → {row.after:.1%}")
            each.append(el("span.chip", f"{row.word} ", shares, click=click))
        listed = each or [el("span.quiet", "None by more than chance.")]
        look = pieces.ink(style.NEUTRAL) + ";margin-bottom:.6rem"
        return el("div", el("div.name", title), *listed, style=look)

    rose = chips("Keywords that rose", "after", shifts[shifts.after > shifts.before])
    fell = chips("Keywords that fell", "before", shifts[shifts.after < shifts.before][::-1])
    board.show(el("div", rose, fell), VIEW, "shifts")


def draw(board: Board) -> None:
    current, findings = board.current, board.findings
    if current.reviews.dates is None:
        widgets.empty("Trends need a date column.", "data", "Choose columns")
        return
    left, right = st.columns([3, 2], gap="large")
    with left:
        controls = st.container(horizontal=True)
        with controls:
            fitting = board.computed(
                "period size", lambda: summaries.fitting_period(current.reviews, board.rows)
            )
            size = widgets.choose(
                "Period", list(summaries.PERIODS), current.key("period"), default=fitting
            )
        period = board.computed("periods", lambda: summaries.periods(current.reviews, size), size)
        if period[board.rows].nunique() < 2:
            st.info(f"These reviews do not span two {size.lower()}s, so there is no trend to show.")
            return
        means = board.computed(
            "trend", lambda: summaries.means_by(findings, period, board.rows), size
        )
        busiest = means.groupby("topic").mentions.sum().nlargest(2).index.tolist()
        kept = state.kept(
            current.key(f"trends:topics:{findings.are_themes}"), busiest, findings.names
        )
        shown = controls.multiselect(
            "Topics", findings.names, format_func=style.title, label_visibility="collapsed", **kept
        )
        shown = shown or busiest
        _chart(board, means, size, shown)
        st.caption(
            "Bands are 95% intervals, and cover sampling only. Very thin periods have no point."
        )
        st.subheader("What changed", anchor=False)
        sides = dict(zip(("before", "after"), _two_periods(board, period, size), strict=True))
        _changes(board, *sides.values())
    with right:
        picked = board.picked(VIEW, {"topic": shown[0], "side": "after"})
        k, side = board.index(picked), picked.get("side", "after")
        if "word" in picked:
            board.word_quotes(k, picked["word"], picked["kind"], sides[side])
        elif picked.get("size") == size:
            start = pd.Timestamp(picked["period"])
            board.quotes(
                k, summaries.period_name(start, size), board.rows & (period == start).to_numpy()
            )
        else:
            board.quotes(
                k, "the later period" if side == "after" else "the earlier period", sides[side]
            )
