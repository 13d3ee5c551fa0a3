"""A list of reviews to pick one from."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
import streamlit as st

from dmsc_core.intake.ids import plain_id
from dmsc_core.results import style
from dmsc_core.schema import Reviews, Rows
from dmsc_core.text import containing
from dmsc_core.ui import components, markup, quotes, state
from dmsc_core.ui.current import Current, latest
from dmsc_core.ui.markup import el

PAGE = 8


def caption(reviews: Reviews, row: int) -> str:
    return " · ".join(dict.fromkeys([f"#{row + 1}", quotes.about(reviews, row)]))


def _matches(reviews: Reviews, rows: Rows, asked: str) -> Rows:
    """Return any review with that id or number, and then those of `rows` that hold the words."""
    number = asked.removeprefix("#")
    spellings = {asked, plain_id(asked), f"{asked}.0"}
    exact = [row for row, own in enumerate(reviews.ids) if own in spellings]
    if number.isdecimal() and len(number) < 10 and 0 < int(number) <= len(reviews):
        exact.append(int(number) - 1)
    worded = rows[containing([reviews.texts[row] for row in rows], asked)]
    return pd.unique(np.array([*exact, *worded], dtype=np.intp))


def find(current: Current, rows: Rows) -> Rows:
    """Draw a box that narrows `rows`. When emptied, it leaves the list at the review it found."""
    kept = state.kept(current.key("find"), "")
    asked = st.text_input(
        "Go to a review",
        placeholder="Number, id or words",
        icon=":material/arrow_forward:",
        label_visibility="collapsed",
        **from_the_top(current, kept, unless_empty=True),
    ).strip()
    if not asked:
        return rows
    key = (current.reading, asked, hash(rows.tobytes()))
    return latest("found reviews", key, lambda: _matches(current.reviews, rows, asked))


def from_the_top(
    current: Current, kept: dict[str, Any], *, unless_empty: bool = False
) -> dict[str, Any]:
    """Return `state.kept`'s arguments for a widget whose change starts the list afresh."""

    def changed() -> None:
        kept["on_change"]()
        if st.session_state[kept["key"]] or not unless_empty:
            state.put(current.key("row"), -1)

    return kept | {"on_change": changed}


def pick_review(
    current: Current, rows: Rows, *, key: str = "row", note: Callable[[int], str] | None = None
) -> int | None:
    """Draw the page of `rows` that holds the chosen review, and return that review."""
    if not len(rows):
        st.info("No review fits. Widen the filters or the search.")
        return None
    key, reviews = current.key(key), current.reviews
    place = int(np.argmax(rows == state.get(key, -1)))
    state.put(key, int(rows[place]))  # or new results could put another review in its place
    first = place // PAGE * PAGE
    lines = []
    for row in rows[first : first + PAGE].tolist():
        text = el("div.clip", style.readable(reviews.texts[row][:240]) or "(empty)")
        about = el("div.quiet.one-line", note(row) if note else caption(reviews, row))
        lines.append(
            components.row(el("div", text, about), chosen=row == rows[place], click={"row": row})
        )
    markup.show(
        components.table("1fr", [], lines),
        key="picker",
        on_click=lambda c: state.put(key, c["row"]),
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
