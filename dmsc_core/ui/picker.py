"""A list of reviews to pick one from."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np
import streamlit as st

from dmsc_core.results import style
from dmsc_core.schema import Rows
from dmsc_core.ui import markup, pieces, quotes, state
from dmsc_core.ui.current import Current
from dmsc_core.ui.markup import el

PAGE = 8


def pick_review(
    current: Current, rows: Rows, *, key: str = "row", note: Callable[[int], str] | None = None
) -> int | None:
    """Draw the page of `rows` that holds the chosen review, and return that review."""
    if not len(rows):
        st.info("No review passes the filters.")
        return None
    key, reviews = current.key(key), current.reviews
    place = int(np.argmax(rows == state.get(key, -1)))
    first = place // PAGE * PAGE
    lines = []
    for row in rows[first : first + PAGE].tolist():
        text = el("div.clip", style.readable(reviews.texts[row][:240]) or "(empty)")
        about = el("div.quiet.one-line", note(row) if note else quotes.about(reviews, row))
        lines.append(
            pieces.row(el("div", text, about), chosen=row == rows[place], click={"row": row})
        )
    markup.show(
        pieces.table("1fr", [], lines), key="picker", on_click=lambda c: state.put(key, c["row"])
    )
    with st.container(
        horizontal=True, vertical_alignment="center", horizontal_alignment="distribute"
    ):

        def turn(label: str, to: int) -> None:
            valid = 0 <= to < len(rows)
            row = int(rows[to]) if valid else -1
            st.button(
                label, disabled=not valid, type="tertiary", on_click=state.put, args=(key, row)
            )

        turn("‹ Previous", first - PAGE)
        st.caption(
            f"{first + 1:,}–{min(first + PAGE, len(rows)):,} of {len(rows):,}", width="content"
        )
        turn("Next ›", first + PAGE)
    return int(rows[place])
