"""How we compare: the groups of a column, or our own group beside its competitors."""

import streamlit as st

from dmsc_core.insights import groups, narrative, tables
from dmsc_core.insights.breakdown import Breakdown
from dmsc_core.insights.comparison import Comparison
from dmsc_core.insights.rivals import Rivals
from dmsc_core.insights.scope import Filter
from dmsc_core.results import style
from dmsc_core.schema import Reviews
from dmsc_core.ui import state
from dmsc_core.ui.current import Current
from dmsc_core.ui.filters import MOST_VALUES
from dmsc_core.ui.overview import table_view
from dmsc_core.ui.overview.context import OverviewContext, tell
from dmsc_core.workspace import datasets

OURS, SIDES = "Which is yours?", ("This group", "Against")
ABOUT_OURS = "If the others are competitors. The Overview and its downloads are then about yours."


def _columns(reviews: Reviews) -> list[str]:
    either = dict.fromkeys([*reviews.segments, *reviews.table])
    return [name for name in either if name not in reviews.columns.text]


def chosen_column(current: Current) -> str | None:
    """Returns the column that the user chose, unless it is the one that names the competitors."""
    column = state.get(current.key("segment"))
    is_market = column in current.dataset.ours[:1]
    return column if column in _columns(current.reviews) and not is_market else None


def chosen_pair(current: Current) -> tuple[str, str] | None:
    """Returns the two groups that the user chose, if they are two and still there."""
    column = chosen_column(current)
    names = state.get(current.key(f"pair:{column}"), [])
    known = groups.segment(current.reviews, column).categories if column else []
    return (names[0], names[1]) if len({name for name in names if name in known}) == 2 else None


def chosen_ours(current: Current, narrowed: Filter) -> tuple[str, str] | None:
    """Returns the dataset's own group, unless the filters leave none of its reviews."""
    reviews, ours = current.reviews, current.dataset.ours
    if not ours or ours[0] not in reviews.segments:
        return None
    own = narrowed.rows(reviews) & (groups.segment(reviews, ours[0]) == ours[1])
    return (ours[0], ours[1]) if own.any() else None


def _choose_ours(current: Current, column: str) -> None:
    """Draws the choice of our own group, and stores it with the dataset."""
    names = groups.segment(current.reviews, column).categories.drop(groups.BLANK)[:MOST_VALUES]
    shown = next((name for name in names if (column, name) == current.dataset.ours), None)

    def changed() -> None:
        if (name := st.session_state[OURS]) != shown:
            own = (column, name) if name else ()
            datasets.update(current.workspace, current.dataset.id, ours=own)
            state.put(current.key("segment"), column)

    st.session_state[OURS] = shown
    on_change = state.reported(changed)
    st.selectbox(OURS, names, None, key=OURS, help=ABOUT_OURS, on_change=on_change, width=280)


def _choose_pair(context: OverviewContext, known: list[str], pair: Comparison) -> None:
    current, column = context.current, context.summary.segment
    chosen = [pair.after.name, pair.before.name]
    names = [name for name in dict.fromkeys([*known, *chosen]) if name != groups.OTHERS]

    def changed() -> None:
        """Saves the pair. Choosing the other side's group swaps the two."""
        one, other = (st.session_state[label] for label in SIDES)
        state.put(current.key("segment"), column)
        state.put(current.key(f"pair:{column}"), chosen[::-1] if one == other else [one, other])

    for place, label, name in zip(st.columns(2), SIDES, chosen, strict=True):
        st.session_state[label] = name
        place.selectbox(label, names, key=label, on_change=changed)


def _draw_rivals(context: OverviewContext, rivals: Rivals) -> None:
    table, picked = tables.of_rivals(rivals), context.picked(table_view.first_click(rivals.rest))
    left, right = st.columns([5, 2], gap="large")
    with left:
        tell(narrative.how_we_compare(context.summary))
        table_view.draw(context, table, picked, "rivals")
    with right:
        context.quotes(picked, table.subsets)


def _draw_groups(context: OverviewContext, breakdown: Breakdown, pair: Comparison) -> None:
    table, both = tables.of_groups(breakdown), tables.of_comparison(pair)
    cells = (cell for row in table.sections[""] for cell in row.cells)
    first = min(cells, key=lambda cell: (not cell.tone, cell.is_thin))
    picked = context.picked({"figure": first.measure.name, "within": first.within})
    left, right = st.columns([5, 2], gap="large")
    with left:
        table_view.draw(context, table, picked, "segments")
        st.subheader("Side by side", anchor=False)
        _choose_pair(context, breakdown.groups.names, pair)
        tell(narrative.compared(pair))
        table_view.draw(context, both, picked, "pair")
    with right:
        context.quotes(picked, {**table.subsets, **both.subsets})


def draw(context: OverviewContext) -> None:
    current, summary = context.current, context.summary
    if not (columns := _columns(current.reviews)):
        st.info("Comparing needs a column besides the text, such as the hotel, product or country.")
        return
    segments = groups.explanatory(current.reviews, current.reviews.segments)
    market = next((name for name in current.dataset.ours[:1] if name in segments), None)
    with st.container(horizontal=True):
        kept = state.kept(current.key("segment"), market or summary.segment, columns)
        column = st.selectbox("Compare by", columns, format_func=style.title, width=280, **kept)
        if column in segments:
            _choose_ours(current, column)
    if column and column == market:
        if summary.rivals:
            _draw_rivals(context, summary.rivals)
        else:
            st.info("The filters leave only your reviews, or none of them. Widen them to compare.")
    elif summary.segments and summary.segments.measures and summary.pair:
        _draw_groups(context, summary.segments, summary.pair)
    else:
        st.info("Choose a column that splits these reviews into groups, or widen the filters.")
