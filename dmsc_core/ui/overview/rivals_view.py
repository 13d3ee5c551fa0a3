"""How we compare: the choice of which reviews are ours, and the table of competitors."""

import streamlit as st

from dmsc_core.insights import groups, narrative, wording
from dmsc_core.insights.intervals import FEWEST_TO_JUDGE, Estimate
from dmsc_core.insights.rivals import Rivals, Row
from dmsc_core.insights.scope import Filter
from dmsc_core.results import style
from dmsc_core.ui import components, state
from dmsc_core.ui.current import Current
from dmsc_core.ui.filters import MOST_VALUES
from dmsc_core.ui.markup import Node, el
from dmsc_core.ui.overview import comparison_view
from dmsc_core.ui.overview.context import Click, OverviewContext, item_click, tell
from dmsc_core.workspace import datasets

OURS = "Which is yours?"


def chosen(current: Current, narrowed: Filter) -> tuple[str, str] | None:
    """Returns the dataset's own group, unless the filters leave none of its reviews."""
    reviews, ours = current.reviews, current.dataset.ours
    if not ours or ours[0] not in groups.segment_columns(reviews):
        return None
    own = narrowed.rows(reviews) & (groups.segment(reviews, ours[0]) == ours[1])
    return (ours[0], ours[1]) if own.any() else None


def _choose(current: Current, columns: list[str]) -> None:
    """Draws the choice of a column and a group, and stores it with the dataset."""
    ours = current.dataset.ours
    with st.container(horizontal=True):
        kept = state.kept(
            current.key("competitors"),
            ours[0] if ours and ours[0] in columns else columns[0],
            columns,
        )
        column = st.selectbox(
            "Competitors are in", columns, format_func=style.title, width=280, **kept
        )
        names = groups.segment(current.reviews, column).categories.drop(groups.BLANK)[:MOST_VALUES]

        shown = next((name for name in names if (column, name) == ours), None)

        def changed() -> None:
            if (name := st.session_state[OURS]) != shown:
                own = (column, name) if name else ()
                datasets.update(current.workspace, current.dataset.id, ours=own)

        st.session_state[OURS] = shown
        st.selectbox(OURS, names, None, key=OURS, on_change=state.reported(changed), width=280)


def _line(rivals: Rivals, row: Row, picked: Click) -> Node:
    measure, shift = row.changes[0].measure, row.shift
    subject = item_click(shift.mentions, shift.k) if shift else {"figure": measure.name}

    def cell(name: str, found: Estimate, looks: str, mark: str = "", ink: str = "") -> Node:
        click = subject | {"within": name}
        return el(
            f"div.cell{looks}{'.chosen' * (click == picked)}",
            measure.figure(found.mean) + mark,
            click=click,
            style=components.ink(ink or style.NEUTRAL, 0.6 * bool(ink)),
            title=f"{measure.interval(found)} {wording.source(measure, found)}",
        )

    cells = [cell(rivals.ours, row.changes[0].after, ".differs")]
    for comparison, change in zip((rivals.rest, *rivals.each), row.changes, strict=True):
        name, gap = comparison.before.name, change.gap
        mark = (" ▼" if gap.size > 0 else " ▲") * gap.differs
        ink = (style.POSITIVE if change.is_better else style.NEGATIVE) * gap.differs
        few = change.before.count < FEWEST_TO_JUDGE
        cells.append(cell(name, change.before, ".few" * few, mark, ink))
    look = {"style": "padding-inline-start:1rem"} if row.indented else {}
    title = el(
        "span.clip.quiet" if row.indented else "span.clip.name", style.readable(row.title), **look
    )
    return el("div.row.tight", title, *cells)


def _table(rivals: Rivals, picked: Click) -> Node:
    sides = rivals.sides
    heads = (
        el(
            "div.centre",
            el("div.name.two-lines", style.capital(side.name), title=side.name),
            el("div.quiet", f"{side.rows.sum():,}"),
        )
        for side in sides
    )
    lines = [el("div.row.tight", el("span"), *heads)]
    for heading, rows in rivals.table:
        lines += [el("div.group", heading), *(_line(rivals, row, picked) for row in rows)]
    return components.table(f"2.6fr repeat({len(sides)}, 1fr)", [], lines)


def draw(context: OverviewContext) -> None:
    current, rivals = context.current, context.summary.rivals
    columns = groups.explanatory(current.reviews, groups.segment_columns(current.reviews))
    if not columns:
        st.info("This needs competitors' reviews in the same file, and a column that names them.")
        return
    _choose(current, columns)
    if rivals is None:
        st.info(
            "The filters leave only your reviews, or none of them. Widen them to compare."
            if current.dataset.ours
            else "Say which is yours. The Overview and its downloads are then about your reviews."
        )
        return
    picked = context.picked(comparison_view.first_click(rivals.rest))
    left, right = st.columns([5, 2], gap="large")
    with left:
        context.warn_if_uneven(rivals.rest.coverage)
        tell(narrative.how_we_compare(context.summary))
        context.show(_table(rivals, picked), "rivals")
        st.caption(f"Blue is where you lead, and orange where you lag. {narrative.ABOUT_RIVALS}")
    with right:
        context.quotes(picked, {side.name: side.rows.copy for side in rivals.sides})
