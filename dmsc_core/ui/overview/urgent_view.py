"""Needs an answer: the reviews that a firm must act on, each with a tick for done."""

from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import streamlit as st

from dmsc_core.insights import quotes, urgent_list
from dmsc_core.intake.replies import replied
from dmsc_core.results import style
from dmsc_core.results.writers import table_bytes
from dmsc_core.schema import Mask
from dmsc_core.topics.urgent import SURE
from dmsc_core.ui import components, progress, state, widgets
from dmsc_core.ui import quotes as quote_cards
from dmsc_core.ui.current import Current, latest
from dmsc_core.ui.markup import Node, el
from dmsc_core.ui.overview.context import OverviewContext, warn
from dmsc_core.workspace import ticks
from dmsc_core.workspace.ticks import Ticks

PAGE = 20
OPEN, DONE, ALL = STATUSES = ("Open", "Done", "All")
_SHOWN = "urgent shown"


def _filtered(
    current: Current, listed: pd.DataFrame, replies: Mask | None
) -> tuple[pd.DataFrame, str]:
    """Draws the list's own filters. Returns the reviews that pass them, and the chosen status."""
    status = widgets.choose("Status", STATUSES, current.key("urgent:status"))
    reasons = {"": "Every reason"} | {name: name for name in listed.sort_values("rank").reason}
    if reason := widgets.select("Reason", reasons, current.key("urgent:reason"), "", 240):
        listed = listed[listed.reason == reason]
    if replies is not None and st.checkbox(
        "Without a reply", **state.kept(current.key("urgent:unreplied"), False)
    ):
        listed = listed[~replies[listed.row]]
    return listed, status


def _download(current: Current, listed: pd.DataFrame, done: Mask, replies: Mask | None) -> None:
    flags = {"replied": replies, "done": done}
    more = {name: own[listed.row] for name, own in flags.items() if own is not None}
    widgets.download(
        "This list",
        lambda: table_bytes(urgent_list.table(current.reviews, listed, more), "csv"),
        f"{Path(current.dataset.name).stem}-urgent.csv",
        help="With all the file's columns, unmasked, so that each writer can be answered.",
        disabled=listed.empty,
    )


def _line(current: Current, passage: Any, saved: Ticks, replies: Mask | None) -> Node:
    row, done = int(passage.row), bool(saved.done[passage.row])
    box = el(
        "input",
        type="checkbox",
        click={"row": row, "done": not done},
        style="width:1.15rem;height:1.15rem;accent-color:var(--st-primary-color)",
        **{"aria-label": "Done"} | ({"checked": ""} if done else {}),
    )
    notes = ["Doubtful"] * (passage.chance < SURE) + ["Edited since done"] * int(saved.edited[row])
    reason = el("div", el("div.name", passage.reason), el("div.quiet", " · ".join(notes)))
    quote = quotes.of_passage(current.reviews, row, (passage.start, passage.end))
    about, link = quote_cards.about(current.reviews, row), quote_cards.link(row, quote.span)
    cells = [box, reason, components.quoted(quote, style.NEGATIVE, about, link)]
    if replies is not None:
        cells.append(el("span.quiet", "Replied") if replies[row] else el("span", "No reply"))
    return el("div.row.faint" if done else "div.row", *cells)


def _save(current: Current, kept: set[int], click: dict[str, Any]) -> None:
    kept.add(row := click["row"])
    if click["done"]:
        ticks.tick(current.workspace, current.dataset.id, current.reviews, row)
    else:
        ticks.untick(current.workspace, current.dataset.id, row)


def _list(
    current: Current, listed: pd.DataFrame, wanted: Mask, saved: Ticks, replies: Mask | None
) -> None:
    """Draws the `wanted` reviews. One that was just ticked stays, so no other takes its place."""
    subject = current.dataset.id, state.get(current.key("urgent:status")), listed.row.tolist()
    if st.session_state.get(_SHOWN, {}).get("subject") != subject:
        st.session_state[_SHOWN] = {"subject": subject, "count": PAGE, "kept": set()}
    shown = st.session_state[_SHOWN]
    listed = listed[wanted[listed.row] | listed.row.isin(shown["kept"])]
    if listed.empty:
        st.info("No review is on this list. Try another status or reason.")
        return
    lines = [_line(current, own, saved, replies) for own in listed[: shown["count"]].itertuples()]
    widths = {"Done": "2.4rem", "Reason": "11rem", "Review": "1fr"}
    widths |= {} if replies is None else {"Reply": "4.5rem"}
    table = components.table(" ".join(widths.values()), list(widths), lines)
    save = state.reported(partial(_save, current, shown["kept"]))
    quote_cards.show(current, table, key="urgent", on_click=save)
    widgets.show_more(
        len(listed) - len(lines), "urgent", shown.update, {"count": len(lines) + PAGE}
    )


def draw(context: OverviewContext) -> None:
    current, rows = context.current, context.summary.rows
    stored = current.pipeline.urgent_table
    key = current.reading, stored.stamp(), int(stored.wanted.sum())
    urgent = latest("urgent", key, current.pipeline.load_urgent)
    progress.follow_analysis(current, int(urgent.read.sum()), int(stored.wanted.sum()))
    if stored.wanted.any() and not urgent.read.any():
        st.info("The list appears once the first reviews have been read.")
        return
    warn(urgent_list.coverage(current.reviews, urgent, rows))
    read, listed = style.count(int((rows & urgent.read).sum()), "review"), urgent.among(rows)
    if listed.empty:
        st.info(f"Nothing urgent was found in {read}.")
        return
    saved = ticks.load(current.workspace, current.dataset.id, current.reviews)
    replies = latest("replies", current.reading, partial(replied, current.reviews))
    done = int(saved.done[listed.row].sum())
    doubts = urgent_list.doubts(listed[~saved.done[listed.row]])
    st.markdown(f"**{len(listed) - done:,} open**{doubts} and {done:,} done, found in {read}.")
    with st.container(horizontal=True, vertical_alignment="center"):
        listed, status = _filtered(current, listed, replies)
        wanted = {OPEN: ~saved.done, DONE: saved.done, ALL: np.ones_like(saved.done)}[status]
        st.space("stretch")
        _download(current, listed[wanted[listed.row]], saved.done, replies)
    _list(current, listed, wanted, saved, replies)
    st.caption("A model makes this list, and it misses some. Click a quote to read the review.")
