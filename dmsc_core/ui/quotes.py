"""Lists of quotes on a page, each of which opens its review."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
import streamlit as st

from dmsc_core.insights import groups
from dmsc_core.insights.quotes import Quotes
from dmsc_core.results import style
from dmsc_core.schema import Array, Reviews, Span
from dmsc_core.ui import components, markup, state, widgets
from dmsc_core.ui.current import Current
from dmsc_core.ui.markup import Node, el

PAGE = 8
_OPEN, _MORE = "open review", "quotes shown"


def _group_note(reviews: Reviews, column: str, row: int) -> str:
    """Return a review's group in a column, or nothing if that would tell the reader nothing."""
    found = groups.segment(reviews, column)
    name = found[row]
    if (
        name in (groups.BLANK, groups.flag_names(column)[1])
        or found.codes.min() == found.codes.max()
    ):
        return ""
    return name if any(map(str.isalpha, name)) else f"{style.title(column)} {name}"


def about(reviews: Reviews, row: int) -> str:
    """Return a review's groups, date and overall rating, in one line."""
    parts = [_group_note(reviews, column, row) for column in reviews.columns.segments[:2]]
    if reviews.dates is not None and not np.isnat(reviews.dates[row]):
        day = pd.Timestamp(reviews.dates[row])
        parts.append(f"{day.day} {day:%b %Y}")
    if reviews.overall is not None and not np.isnan(reviews.overall.values[row]):
        parts.append(f"overall {reviews.overall.values[row]:g}/{reviews.overall.scale.high}")
    return " · ".join(filter(None, parts)) or f"#{row + 1}"


def link(row: int, span: Span, aspect: str | None = None, *, term: bool = False) -> dict[str, Any]:
    """Return the click that opens a review at a passage, on the Terms page for a `term`."""
    return {"open": int(row), "span": [int(at) for at in span], "aspect": aspect, "term": term}


def _open(current: Current, asked: dict[str, Any]) -> None:
    state.put(current.key("row"), asked["open"])
    state.put(current.key("find"), "")
    state.put(current.key("passage"), [asked["open"], *asked["span"]])
    if asked["term"]:
        state.put("terms:view", "One review")
        state.put("terms:targets", {})
        st.switch_page("pages/terms.py")
    state.put("reviews:source", "From the file")
    state.put("reviews:order", "File order")
    state.put("reviews:aspect", asked["aspect"] or "")
    st.switch_page("pages/reviews.py")


def opened_at(current: Current, row: int) -> Span | None:
    """Return the passage that a link opened this review at."""
    linked, start, end = state.get(current.key("passage"), (-1, 0, 0))
    return (start, end) if linked == row and end <= len(current.reviews.texts[row]) else None


def show(
    current: Current, node: Node, *, key: str, on_click: Callable[[Any], None] | None = None
) -> None:
    """Draw a tree that holds links. Any other click goes to `on_click`."""

    def clicked(click: Any) -> None:
        if isinstance(click, dict) and "open" in click:
            st.session_state[_OPEN] = click  # a callback cannot switch pages itself
        elif on_click:
            on_click(click)

    if (asked := st.session_state.pop(_OPEN, None)) is not None:
        _open(current, asked)
    markup.show(node, key=key, on_click=clicked)


def listing(
    current: Current,
    found: Quotes,
    polarity: int | Array,
    which: str = "",
    *,
    aspect: str | None = None,
    term: bool = False,
    note: Callable[[int], str] | None = None,
) -> None:
    """Draw quotes a page at a time, under their number.

    Args:
        polarity: That of all the quotes, or of each. It gives their colour.
        which: What follows their number, such as " in the sample".
        aspect, term: What a quote opens its review at.
        note: Returns more to say under the quote of a row.
    """
    total, subject = len(found.rows), hash(found.rows.tobytes())
    counted = style.count(total, "mention" if term else "review") + which
    st.caption(f"{counted}. Click one to open it." if total else "No review fits.")

    def card(at: int) -> Node:
        quote, side = found.at(at), np.broadcast_to(polarity, total)[at]
        span = quote.strongest if term and quote.strongest else quote.span
        notes = [note(quote.row) if note else "", about(current.reviews, quote.row)]
        opens = link(quote.row, span, aspect, term=term)
        return components.quoted(
            quote, style.side_colour(side), " · ".join(filter(None, notes)), opens
        )

    seen, shown = st.session_state.get(_MORE, (subject, PAGE))
    shown = min(shown if seen == subject else PAGE, total)
    show(current, el("div", *map(card, range(shown))), key="quotes")
    more = {_MORE: (subject, shown + 2 * PAGE)}
    widgets.show_more(total - shown, "quotes", st.session_state.update, more)
