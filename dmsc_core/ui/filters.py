"""The one set of filters, in the sidebar of every page."""

from dataclasses import dataclass
from datetime import date
from functools import partial

import streamlit as st

from dmsc_core.insights import groups
from dmsc_core.insights.scope import DateRange, Filter, span
from dmsc_core.schema import Mask
from dmsc_core.ui import state
from dmsc_core.ui.current import Current
from dmsc_core.ui.widgets import named

OPEN_FILTERS, MOST_VALUES = 3, 2000
DATE_LABELS = ("From", "To")
EARLIEST, LATEST = date(1900, 1, 1), date(2199, 12, 31)


@dataclass(frozen=True, eq=False)
class Selection:
    """The chosen filter, and a mask of the reviews that pass it."""

    rows: Mask
    filter: Filter


def _dates(current: Current) -> DateRange | None:
    """Draw a box for each end. Any day can be typed, and an untouched end follows the reviews."""
    whole, key = span(current.reviews), current.key("filter:dates")
    if whole is None or whole.first == whole.last:
        return None
    saved = [*state.get(key, []), None, None][:2]
    defaults = whole.first, whole.last
    ends = [date.fromisoformat(str(end or own)) for end, own in zip(saved, defaults, strict=True)]

    def changed(at: int) -> None:
        day = st.session_state[DATE_LABELS[at]]
        saved[at] = None if day in (None, defaults[at]) else day.isoformat()
        state.put(key, [*saved])

    for at, label in enumerate(DATE_LABELS):
        st.session_state[label] = ends[at]
        st.date_input(
            label,
            None,
            min(EARLIEST, *ends),
            max(LATEST, *ends),
            format="YYYY-MM-DD",
            key=label,
            on_change=changed,
            args=(at,),
        )
    if ends[0] > ends[1]:
        st.error("The period ends before it starts. Change one of the two dates.")
    return None if DateRange(*ends) == whole else DateRange(*ends)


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
        key = current.key(f"filter:segment:{column}")
        if saved := state.get(key):  # workspace version 2 stored "True" for "Verified"
            renamed = groups.renamed_values(current.reviews, column)
            state.put(key, [name if name in values else renamed.get(name, name) for name in saved])
        kept = state.kept(key, [], values)
        if chosen := st.multiselect(named(column), values, placeholder="All", **kept):
            found[column] = chosen
    return found


def sidebar(current: Current) -> Selection:
    """Draw the filters, and return what they select."""
    columns = current.reviews.segments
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
        total.caption(f"All {current.reviews.count:,} reviews")
    else:
        total.caption(f"{rows.sum():,} of {current.reviews.count:,} reviews")
        clear = partial(state.forget, current.key("filter:"))
        total.button("Clear filters", type="tertiary", on_click=clear)
    return Selection(rows, chosen)
