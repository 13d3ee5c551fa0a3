"""The one set of filters, in the sidebar of every page."""

from __future__ import annotations

from dataclasses import dataclass
from datetime import date
from functools import partial

import streamlit as st

from dmsc_core.insights import groups
from dmsc_core.insights.scope import Days, Filter, span
from dmsc_core.schema import Mask
from dmsc_core.ui import state
from dmsc_core.ui.current import Current
from dmsc_core.ui.widgets import named

OPEN_FILTERS, MOST_VALUES = 3, 2000


@dataclass(frozen=True, eq=False)
class Selection:
    """`rows` is a mask of the reviews that pass."""

    rows: Mask
    filter: Filter

    @property
    def described(self) -> str:
        """Empty if nothing is filtered."""
        return str(self.filter)


def _dates(current: Current) -> Days | None:
    days = span(current.reviews)
    if days is None or days.first == days.last:
        return None
    whole = days.first, days.last

    def load(saved: list[object]) -> tuple[date, ...]:
        ends = (date.fromisoformat(str(end)) for end in saved)
        return tuple(min(max(end, whole[0]), whole[1]) for end in ends)

    kept = state.kept(current.key("filter:dates"), whole, load=load)
    chosen = st.date_input(
        "Dates", min_value=whole[0], max_value=whole[1], format="YYYY-MM-DD", **kept
    )
    if not isinstance(chosen, tuple) or len(chosen) < 2 or chosen == whole:
        return None
    return Days(chosen[0], chosen[-1])


def _overall(current: Current) -> tuple[int, int] | None:
    overall = current.reviews.overall
    if overall is None:
        return None
    whole = overall.scale.low, overall.scale.high
    kept = state.kept(current.key(f"filter:overall:{overall.scale}"), whole, load=tuple)
    chosen = st.slider("Overall rating", *whole, value=whole, **kept)
    return None if chosen == whole else chosen


def _segments(current: Current, columns: tuple[str, ...]) -> dict[str, list[str]]:
    found = {}
    for column in columns:
        values = groups.segment(current.reviews, column).categories[:MOST_VALUES].tolist()
        kept = state.kept(current.key(f"filter:segment:{column}"), [], values)
        if chosen := st.multiselect(named(column), values, placeholder="All", **kept):
            found[column] = chosen
    return found


def sidebar(current: Current) -> Selection:
    columns = groups.segment_columns(current.reviews)
    with st.sidebar:
        total = st.container(horizontal=True, vertical_alignment="center")
        kept = state.kept(current.key("filter:search"), "")
        words = st.text_input(
            "Search", placeholder="Words in the review", icon=":material/search:", **kept
        )
        segments = _segments(current, columns[:OPEN_FILTERS])
        days, overall = _dates(current), _overall(current)
        if more := columns[OPEN_FILTERS:]:
            in_use = any(state.get(current.key(f"filter:segment:{column}")) for column in more)
            with st.expander("More filters", expanded=in_use):
                segments |= _segments(current, more)
    chosen = Filter(words.strip(), segments, days, overall)
    rows = chosen.rows(current.reviews)
    if chosen == Filter():
        total.caption(f"All {len(rows):,} reviews")
    else:
        total.caption(f"{rows.sum():,} of {len(rows):,} reviews")
        clear = partial(state.forget, current.key("filter:"))
        total.button("Clear filters", type="tertiary", on_click=clear)
    return Selection(rows, chosen)
