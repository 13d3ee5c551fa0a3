"""The one set of filters, in the sidebar of every page."""

from __future__ import annotations

from dataclasses import dataclass
from datetime import date
from functools import partial

import numpy as np
import pandas as pd
import streamlit as st

from dmsc_core.insights.summaries import segment_names
from dmsc_core.schema import Mask
from dmsc_core.text import containing
from dmsc_core.ui import state
from dmsc_core.ui.current import Current, latest
from dmsc_core.ui.widgets import named

MOST_SEGMENT_FILTERS, MOST_VALUES = 4, 500


@dataclass(frozen=True, eq=False)
class Selection:
    """`rows` is a mask of the reviews that pass; `described` says how, and is empty if all do."""

    rows: Mask
    described: str


def _search(current: Current, words: str) -> Mask:
    key = (current.reading, words)
    return latest("search", key, lambda: containing(current.reviews.texts, words))


def _dates(current: Current) -> tuple[Mask, str] | None:
    days = pd.Series(current.reviews.dates).dt.normalize()
    if days.nunique() < 2:
        return None
    whole = days.min().date(), days.max().date()

    def load(saved: list[object]) -> tuple[date, ...]:
        ends = (date.fromisoformat(str(end)) for end in saved)
        return tuple(min(max(end, whole[0]), whole[1]) for end in ends)

    kept = state.kept(current.key("filter:dates"), whole, load=load)
    chosen = st.date_input(
        "Dates", min_value=whole[0], max_value=whole[1], format="YYYY-MM-DD", **kept
    )
    if not isinstance(chosen, tuple) or len(chosen) < 2 or chosen == whole:
        return None
    return days.between(*map(pd.Timestamp, chosen)).to_numpy(), f"{chosen[0]} to {chosen[-1]}"


def _overall(current: Current) -> tuple[Mask, str] | None:
    overall = current.reviews.overall
    if overall is None:
        return None
    whole = overall.scale.low, overall.scale.high
    kept = state.kept(current.key(f"filter:overall:{overall.scale}"), whole, load=tuple)
    low, high = st.slider("Overall rating", *whole, value=whole, **kept)
    if (low, high) == whole:
        return None
    return (overall.values >= low) & (overall.values <= high), f"overall rating {low} to {high}"


def _segment(current: Current, column: str, slot: int) -> tuple[Mask, str] | None:
    def tabulate() -> tuple[pd.Series, list[str]]:
        names = segment_names(current.reviews, column)
        return names, names.value_counts().index[:MOST_VALUES].tolist()

    names, values = latest(f"segment {slot}", (current.reading, column), tabulate)
    kept = state.kept(current.key(f"filter:segment:{column}"), [], values)
    chosen = st.multiselect(named(column), values, placeholder="All", **kept)
    return (names.isin(chosen).to_numpy(), f"{column}: {', '.join(chosen)}") if chosen else None


def sidebar(current: Current) -> Selection:
    reviews = current.reviews
    with st.sidebar:
        total = st.container(horizontal=True, vertical_alignment="center")
        kept = state.kept(current.key("filter:search"), "")
        words = st.text_input(
            "Search", placeholder="Words in the review", icon=":material/search:", **kept
        )
        found = [(_search(current, words), f"containing “{words}”") if words.strip() else None]
        columns = reviews.columns.segments[:MOST_SEGMENT_FILTERS]
        found += [_segment(current, column, slot) for slot, column in enumerate(columns)]
        found += [None if reviews.dates is None else _dates(current), _overall(current)]
    active = [one for one in found if one is not None]
    rows = np.logical_and.reduce([np.ones(len(reviews), dtype=bool), *(mask for mask, _ in active)])
    total.caption(
        f"{rows.sum():,} of {len(rows):,} reviews" if active else f"All {len(rows):,} reviews"
    )
    if active:
        clear = partial(state.forget, current.key("filter:"))
        total.button("Clear filters", type="tertiary", on_click=clear)
    return Selection(rows, "; ".join(words for _, words in active))
