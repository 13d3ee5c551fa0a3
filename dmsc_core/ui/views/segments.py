"""The Overview's comparison of groups: a heatmap, and two groups side by side."""

from __future__ import annotations

import numpy as np
import pandas as pd
import streamlit as st

from dmsc_core.insights import summaries
from dmsc_core.insights.old_intervals import FEWEST_TO_JUDGE
from dmsc_core.results import style
from dmsc_core.ui import pieces, state, widgets
from dmsc_core.ui.markup import Node, el
from dmsc_core.ui.views.board import Board

VIEW = "segments"


def _columns(board: Board, table: pd.DataFrame) -> list[str]:
    """Every topic if they are few, or else those that the user picks: at first, the commonest."""
    names = board.findings.names
    if len(names) <= style.FEW:
        return names
    key = board.current.key(f"segments:topics:{board.findings.are_themes}")
    chosen = st.multiselect(
        "Columns",
        names,
        format_func=style.title,
        max_selections=style.FEW,
        placeholder=f"The {style.FEW} most mentioned",
        **state.kept(key, [], names),
    )
    chosen = chosen or table.groupby("topic").mentions.sum().nlargest(style.FEW).index.tolist()
    return [name for name in names if name in chosen]


def _heatmap(board: Board, table: pd.DataFrame, sizes: pd.Series, picked: dict[str, str]) -> Node:
    findings, shown = board.findings, _columns(board, table)
    names = (el("span.quiet.centre.two-lines", style.title(name), title=name) for name in shown)
    lines = [el("div.row.tight", el("span"), *names)]
    for group, size in sizes.items():
        cells = [
            el("div", el("span.clip", str(group)), el("span.quiet", widgets.count(size, "review")))
        ]
        for row in table[(table.key == group) & table.topic.isin(shown)].itertuples():
            scale, click = findings.aspects[row.k].scale, {"topic": row.topic, "group": group}
            strength = 0 if row.too_small else min(abs(row.gap) / (scale.high - scale.low) * 5, 1)
            arrow = (" ▲" if row.gap > 0 else " ▼") if row.differs else ""
            tag = "div.cell" + ".few" * row.too_small + ".differs" * row.differs
            cell = el(
                tag + ".chosen" * (click == picked),
                style.figure(row.mean, scale) + arrow,
                click=click,
                style=pieces.ink(style.POSITIVE if row.gap > 0 else style.NEGATIVE, strength),
                title=f"{row.mentions:,} mentions; {style.interval(row.low, row.high, scale)}",
            )
            cells.append(cell)
        lines.append(el("div.row.tight", *cells))
    return pieces.table(f"2fr repeat({len(shown)}, 1fr)", [], lines)


def _side_by_side(board: Board, group: pd.Series, names: list[str], column: str) -> None:
    findings, key = board.findings, board.current.key(f"segments:{column}")
    first, second = (
        place.selectbox(label, names, **state.kept(f"{key}:{label}", default, names))
        for place, label, default in zip(
            st.columns(2), ("This group", "Against"), names, strict=False
        )
    )
    if first == second:
        st.caption("Choose two different groups.")
        return
    rows = board.rows & group.isin([first, second]).to_numpy()
    table = board.computed(
        "pair", lambda: summaries.compare_groups(findings, group, rows), column, first, second
    )
    lines = []
    for k, aspect in enumerate(findings.aspects):
        scale, own = aspect.scale, {cell.key: cell for cell in table[table.k == k].itertuples()}
        cells = [pieces.label(aspect.name, style.colour(k))]
        for side in (own[first], own[second]):
            mean = el("span.name", style.figure(side.mean, scale))
            interval = f"  {style.interval(side.low, side.high, scale)}" * (side.mentions > 1)
            track = pieces.track(float(np.nan_to_num(scale.position(side.mean))), style.colour(k))
            click = {"topic": aspect.name, "group": side.key}
            cells.append(el("div", mean, el("span.quiet", interval), track, click=click))
        lines.append(pieces.row(*cells, pieces.verdict(own[first], own[first].gap)))
    board.show(
        pieces.table("1.2fr 1.5fr 1.5fr 1.1fr", ["", first, second, ""], lines), VIEW, "pair"
    )


def draw(board: Board) -> None:
    current, reviews = board.current, board.current.reviews
    either = dict.fromkeys([*reviews.columns.segments, *reviews.table])
    columns = [name for name in either if name not in reviews.columns.text]
    if not columns:
        st.info("Comparing needs a column besides the text, such as the hotel, product or country.")
        return
    left, right = st.columns([2, 1], gap="large")
    with left:
        default = columns[0] if reviews.columns.segments else reviews.columns.overall or columns[0]
        column = st.selectbox(
            "Compare by", columns, width=280, **state.kept(current.key("segment"), default, columns)
        )
        group = board.computed(
            "groups", lambda: summaries.segments(reviews, column, board.rows), column
        )
        sizes = group[board.rows].value_counts()
        if len(sizes) < 2:
            st.info(
                "These reviews are all in one group. Choose another column, or widen the filters."
            )
            return
        table = board.computed(
            "segments", lambda: summaries.compare_groups(board.findings, group, board.rows), column
        )
        telling = summaries.most_telling(table)
        default_pick = {"topic": telling.topic, "group": telling.key}
        picked = board.picked(VIEW, default_pick)
        picked = picked if picked["group"] in sizes else default_pick
        board.show(_heatmap(board, table, sizes, picked), VIEW)
        st.caption(
            "Blue is above the other groups and orange below. Only ▲ and ▼ are beyond chance. "
            f"Grey italics have under {FEWEST_TO_JUDGE} mentions, too few to judge."
        )
        st.subheader("Side by side", anchor=False)
        _side_by_side(board, group, sizes.index.tolist(), column)
    with right:
        board.quotes(
            board.index(picked), picked["group"], board.rows & (group == picked["group"]).to_numpy()
        )
