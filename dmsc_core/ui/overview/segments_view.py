"""The Overview's comparison of groups: a heatmap, and two groups side by side."""

from __future__ import annotations

from functools import partial

import streamlit as st

from dmsc_core.insights import groups, wording
from dmsc_core.insights.breakdown import Breakdown
from dmsc_core.insights.comparison import Comparison
from dmsc_core.results import style
from dmsc_core.schema import Reviews
from dmsc_core.ui import components, state
from dmsc_core.ui.current import Current
from dmsc_core.ui.markup import Node, el
from dmsc_core.ui.overview import comparison_view
from dmsc_core.ui.overview.context import Click, OverviewContext

NEEDS_A_COLUMN = "Comparing needs a column besides the text, such as the hotel, product or country."
SIDES = ("This group", "Against")


def columns_of(reviews: Reviews) -> list[str]:
    either = dict.fromkeys([*groups.segment_columns(reviews), *reviews.table])
    return [name for name in either if name not in reviews.columns.text]


def chosen_column(current: Current) -> str | None:
    column = state.get(current.key("segment"))
    return column if column in columns_of(current.reviews) else None


def chosen_pair(current: Current) -> tuple[str, str] | None:
    """Returns the two groups that the user chose, if they are two and still there."""
    column = chosen_column(current)
    names = state.get(current.key(f"pair:{column}"), [])
    known = groups.segment(current.reviews, column).categories if column else []
    return (names[0], names[1]) if len({name for name in names if name in known}) == 2 else None


def choose_column(context: OverviewContext, label: str) -> None:
    columns = columns_of(context.current.reviews)
    kept = state.kept(context.current.key("segment"), context.summary.segment, columns)
    st.selectbox(
        label, columns, format_func=style.title, width=280, placeholder="Choose a column", **kept
    )


def _shown(context: OverviewContext, table: Breakdown) -> list[int]:
    """Returns the figures to show: all if they are few, or else those that the user picks."""
    titles = {measure.name: measure.title for measure in table.measures}
    chosen = len(titles) > style.FEW and st.multiselect(
        "Figures",
        titles,
        format_func=titles.__getitem__,
        max_selections=style.FEW,
        placeholder=f"The first {style.FEW}",
        **state.kept(context.current.key("segments:figures"), [], titles),
    )
    return [at for at, m in enumerate(table.measures) if not chosen or m.name in chosen][
        : style.FEW
    ]


def _cell(table: Breakdown, at: int, group: int, picked: Click) -> Node:
    measure, mean, gap = table.measures[at], table.means[at][group], table.gaps[at][group]
    click = {"figure": measure.name, "within": table.groups.names[group]}
    strength = min(abs(gap.size) / (measure.scale.high - measure.scale.low) * 4, 1)
    colour = style.POSITIVE if gap.size * measure.polarity > 0 else style.NEGATIVE
    looks = ".few" * (not gap.judged) + ".differs" * gap.differs + ".chosen" * (click == picked)
    return el(
        f"div.cell{looks}",
        measure.figure(mean.mean) + (" ▲" if gap.size > 0 else " ▼") * gap.differs,
        click=click,
        style=components.ink(colour, strength if gap.judged else 0),
        title=f"{measure.interval(mean)} {wording.source(measure, mean)}",
    )


def _heatmap(table: Breakdown, shown: list[int], picked: Click) -> Node:
    heads = (
        el(
            "div.quiet.centre",
            el("div.one-line", measure.title, style=components.WHOLE_WORDS),
            f"({measure.source})",
            title=measure.title,
        )
        for measure in (table.measures[at] for at in shown)
    )
    lines, coverage = [el("div.row.tight", el("span"), *heads)], table.coverage
    for group, name in enumerate(table.groups.names):
        size = style.count(coverage.reviews[group], "review")
        size += f", {style.percent(coverage.shares[group])} left out" * bool(
            coverage.left_out[group]
        )
        label = el("div", el("span.clip", name), el("span.quiet", size))
        lines.append(el("div.row.tight", label, *(_cell(table, at, group, picked) for at in shown)))
    return components.table(f"2.2fr repeat({len(shown)}, 1fr)", [], lines)


def _side_by_side(context: OverviewContext, table: Breakdown, pair: Comparison) -> None:
    current, column = context.current, context.summary.segment
    chosen = [pair.after.name, pair.before.name]
    names = [
        name for name in dict.fromkeys([*table.groups.names, *chosen]) if name != groups.OTHERS
    ]

    def changed() -> None:
        """Saves the pair. Choosing the other side's group swaps the two."""
        one, other = (st.session_state[label] for label in SIDES)
        state.put(current.key("segment"), column)
        state.put(current.key(f"pair:{column}"), chosen[::-1] if one == other else [one, other])

    for place, label, name in zip(st.columns(2), SIDES, chosen, strict=True):
        st.session_state[label] = name
        place.selectbox(label, names, key=label, on_change=changed)
    comparison_view.draw(context, pair)


def draw(context: OverviewContext) -> None:
    summary, table = context.summary, context.summary.segments
    if not columns_of(summary.reviews):
        st.info(NEEDS_A_COLUMN)
        return
    left, right = st.columns([5, 2], gap="large")
    with left:
        controls = st.container(horizontal=True)
        with controls:
            choose_column(context, "Compare by")
        if table is None or not table.measures:
            st.info("Choose a column that splits these reviews into groups, or widen the filters.")
            return
        with controls:
            shown = _shown(context, table)
        at, group = table.most_notable(shown)
        picked = context.picked(
            {"figure": table.measures[at].name, "within": table.groups.names[group]}
        )
        context.warn_if_uneven(table.coverage)
        context.show(_heatmap(table, shown, picked), "segments")
        st.caption(
            f"Blue is better than the other groups, and orange worse. {wording.ABOUT_SEGMENTS}"
        )
        if summary.pair:
            st.subheader("Side by side", anchor=False)
            _side_by_side(context, table, summary.pair)
    with right:
        each = {name: partial(table.groups.rows, name) for name in table.groups.names}
        context.quotes(picked, {**each, **comparison_view.subsets(summary.pair)})
