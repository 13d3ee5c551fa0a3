"""The sentences behind a number."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np
import pandas as pd
import streamlit as st

from dmsc_core.insights.findings import Findings, Quote, quote, telling_rows
from dmsc_core.keywords import akr
from dmsc_core.results import style
from dmsc_core.schema import Array, Mask, Reviews, Rows
from dmsc_core.ui import markup, pieces, state, widgets
from dmsc_core.ui.current import Current
from dmsc_core.ui.markup import el

PAGE = 8
_OPEN, _MORE = "open review", "more quotes"


def about(reviews: Reviews, row: int) -> str:
    """A review's date, groups and overall rating, in a line."""
    parts = [str(reviews.table[name].iloc[row]).strip() for name in reviews.columns.segments[:2]]
    if reviews.dates is not None and not np.isnat(reviews.dates[row]):
        day = pd.Timestamp(reviews.dates[row])
        parts.append(f"{day.day} {day:%b %Y}")
    if reviews.overall is not None and not np.isnan(reviews.overall.values[row]):
        parts.append(f"overall {reviews.overall.values[row]:g}/{reviews.overall.scale.high}")
    return " · ".join(part for part in parts if part not in ("", "nan", "<NA>")) or f"Row {row + 1}"


def _open_if_asked(current: Current, *, themes: bool) -> None:
    """Go to the review that a quote was clicked for. A callback cannot switch pages itself."""
    if (row := st.session_state.pop(_OPEN, None)) is None:
        return
    state.put(current.key("row"), row)
    if themes:
        state.put("terms:view", "One review")
        st.switch_page("pages/terms.py")
    state.put("reviews:source", "From the file")
    state.put("reviews:order", "File order")
    st.switch_page("pages/reviews.py")


def listing(
    current: Current,
    total: int,
    make: Callable[[int], tuple[Quote, str]],
    *,
    subject: object,
    themes: bool,
) -> None:
    """Quotes a page at a time. `make` gives one and its colour; a new `subject` starts afresh."""
    _open_if_asked(current, themes=themes)
    seen, shown = st.session_state.get(_MORE, (subject, PAGE))
    shown = min(shown if seen == subject else PAGE, total)
    found = (make(at) for at in range(shown))
    nodes = [
        pieces.quoted(said, colour, about(current.reviews, said.row)) for said, colour in found
    ]
    markup.show(
        el("div", *nodes),
        key="quotes",
        on_click=lambda c: st.session_state.update({_OPEN: c["row"]}),
    )
    if shown < total:
        label, more = f"Show more ({total - shown:,} left)", {_MORE: (subject, shown + 2 * PAGE)}
        st.button(label, type="tertiary", on_click=lambda: st.session_state.update(more))


def _sentences(current: Current, findings: Findings, k: int, rows: Rows, offsets: Array) -> None:
    def make(at: int) -> tuple[Quote, str]:
        said = quote(current.reviews, findings.words, k, int(rows[at]), int(offsets[at]))
        return said, style.side_colour(findings.side[rows[at], k])

    found = f"{widgets.count(len(rows), 'review')}. Click one to open it."
    st.caption(found if len(rows) else "No review fits.")
    subject = (k, len(rows), offsets[:3].tolist())
    listing(current, len(rows), make, subject=subject, themes=findings.are_themes)


def of_topic(
    current: Current, findings: Findings, k: int, rows: Mask, *, lowest: bool | None
) -> None:
    found = telling_rows(current.reviews, findings, k, rows, lowest=lowest)
    _sentences(current, findings, k, found, findings.focus[found, k])


def of_word(current: Current, findings: Findings, k: int, word: str, kind: str, rows: Mask) -> None:
    found = akr.occurrences(findings.words, k, word, kind, rows)
    _sentences(current, findings, k, findings.words.row[found], findings.words.start[found])
