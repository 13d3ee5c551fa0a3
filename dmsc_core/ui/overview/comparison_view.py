"""Two periods, versions or groups, or the latest addition and the earlier reviews, side by side."""

from __future__ import annotations

from functools import partial

import streamlit as st

from dmsc_core.insights import caveats, narrative, wording
from dmsc_core.insights.comparison import Comparison
from dmsc_core.insights.measures import Change
from dmsc_core.results import style
from dmsc_core.schema import Mask
from dmsc_core.ui import components
from dmsc_core.ui.markup import Node, el
from dmsc_core.ui.overview.context import Click, OverviewContext, Subsets, item_click, tell
from dmsc_core.ui.widgets import as_text


def subsets(comparison: Comparison | None) -> Subsets:
    """Returns the reviews of each side, and of each group of the segment on each side."""
    if comparison is None:
        return {}
    found = {}
    for side in (comparison.before, comparison.after):

        def rows(group: str = "", whole: Mask = side.rows) -> Mask:
            return whole & comparison.split.rows(group) if group else whole

        found[side.name] = rows
        found |= {f"{name}, {side.name}": partial(rows, name) for name in comparison.by_group}
    return found


def first_click(comparison: Comparison) -> Click:
    """Returns the click on the biggest mover, or else on the first figure of the later side."""
    for shift in comparison.movers:
        side = comparison.after if shift.change.gap.size > 0 else comparison.before
        return item_click(shift.mentions, shift.k) | {"within": side.name}
    figures = [*comparison.headline_measures, *comparison.aspect_measures]
    return {"figure": figures[0].name, "within": comparison.after.name} if figures else {}


def _line(comparison: Comparison, name: str, change: Change) -> Node:
    measure, shifts = (
        change.measure,
        (s for own in comparison.by_aspect for s in (own, *own.topics)),
    )
    shift = next((one for one in shifts if one.change is change), None)
    click = item_click(shift.mentions, shift.k) if shift else {"figure": measure.name}
    group = f"{name}, " * (comparison.by_group.get(name) is change)
    cells = [
        el(
            "div",
            components.noted(f"{measure.figure(own.mean)} ", f"({own.count:,})"),
            el("div.quiet", measure.interval(own)),
            click=click | {"within": group + side.name},
        )
        for own, side in comparison.in_order(
            (change.before, comparison.before), (change.after, comparison.after)
        )
    ]
    reach = el("div.quiet", wording.gap_interval(measure, change.gap) * change.gap.differs)
    return components.row(
        el("span.clip", name),
        *cells,
        el("div", components.verdict(measure, change.gap, wording.table_gap), reach),
        click=click | {"within": group + comparison.after.name},
    )


def draw(context: OverviewContext, comparison: Comparison) -> None:
    tell(narrative.compared(comparison))
    draw_tables(context, comparison)


def draw_tables(context: OverviewContext, comparison: Comparison) -> None:
    context.warn_if_uneven(comparison.coverage)
    sides = [
        style.capital(side.name)
        for side in comparison.in_order(comparison.before, comparison.after)
    ]
    for at, (heading, rows) in enumerate(narrative.tables(comparison)):
        lines = [_line(comparison, name, change) for name, change in rows]
        context.show(
            components.table("2fr 1fr 1fr 1.2fr", [heading, *sides, "Gap"], lines), f"sides {at}"
        )
    st.caption(as_text(f"{wording.ABOUT_GAPS} {caveats.by_side(comparison.coverage)}"))


def draw_keywords(context: OverviewContext, comparison: Comparison) -> None:
    findings, blocks = context.summary.findings, []
    sides = comparison.after, comparison.before
    for (moved, found), side in zip(comparison.keywords.items(), sides, strict=True):
        chips = []
        for row in found.itertuples():
            owner = findings.names[findings.words.owners[row.Index]]
            click = {"figure": owner, "within": side.name, "word": row.word, "as": row.kind}
            shares = el("span.quiet", f"{style.percent(row.before)} → {style.percent(row.after)}")
            chips.append(el("span.chip", f"{row.word} ", shares, click=click))
        if chips:
            look = components.ink(style.NEUTRAL) + ";margin-bottom:.6rem"
            blocks.append(el("div", el("div.name", f"Keywords that {moved}"), *chips, style=look))
    if blocks:
        context.show(el("div", *blocks), "shifts")
    elif len(findings.words.vocabulary):
        st.caption("No keyword rose or fell beyond chance.")


def draw_addition(context: OverviewContext) -> None:
    summary, addition = context.summary, context.current.latest_addition
    if summary.change is None or addition is None:
        return
    left, right = st.columns([2, 1], gap="large")
    with left:
        brought = f"{style.count(addition.new, 'new review')} and {addition.edited:,} edited"
        st.caption(as_text(f"{addition.name}, added {addition.created[:10]}: {brought}."))
        if summary.topics:
            chips = [
                el(
                    "span.chip",
                    f"{wording.shortened(item.shown_title)} ({wording.count(item)})",
                    style=components.ink(style.side_colour(item.ranking.mentions.polarity)),
                    click=item_click(item.ranking.mentions, item.k),
                )
                for item in summary.new_topics
            ]
            listed = chips or [el("span.quiet", "None came with it.")]
            context.show(el("div", el("div.name", "New topics"), *listed), "new topics")
        draw(context, summary.change)
        draw_keywords(context, summary.change)
    with right:
        context.quotes(context.picked(first_click(summary.change)), subsets(summary.change))
