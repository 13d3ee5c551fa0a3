"""Overview: the summary of the filtered reviews, in its views, and its downloads."""

from dataclasses import replace
from functools import partial
from pathlib import Path

import streamlit as st

from dmsc_core.insights import caveats, report, sheets, wording
from dmsc_core.insights.scope import Filter, Scope
from dmsc_core.insights.summary import Summary
from dmsc_core.results import style
from dmsc_core.ui import filters, markup, periods, progress, state, widgets
from dmsc_core.ui.current import Current, latest
from dmsc_core.ui.overview import compare_view, fix_view, summary_view, trends_view, urgent_view
from dmsc_core.ui.overview.context import CHANGED, COMPARE, FIX, VIEW, OverviewContext, warn
from dmsc_core.ui.topics import asking, checking
from dmsc_core.ui.widgets import as_text

VIEWS = {
    "Summary": summary_view.draw_summary,
    "Needs an answer": urgent_view.draw,
    CHANGED: trends_view.draw,
    FIX: fix_view.draw,
    COMPARE: compare_view.draw,
}


def _scope(current: Current, chosen: Filter) -> Scope:
    """Returns the filter with every view's choices, so that the whole page follows them."""
    return replace(
        periods.scope(current, chosen),
        segment=compare_view.chosen_column(current),
        pair=compare_view.chosen_pair(current),
        outcome=state.get(current.key(fix_view.OUTCOME)),
        ours=compare_view.chosen_ours(current, chosen),
    )


def _summary(current: Current, chosen: Filter) -> Summary:
    analysis = progress.need_analysis(current)
    findings = None if analysis is None else current.rating_findings(analysis)
    topics, scope = progress.need_topics(current), _scope(current, chosen)
    key = current.dataset.name, current.revision, findings is None, current.topic_revision
    return latest("summary", (key, scope), lambda: current.summary(findings, topics, scope))


def _downloads(current: Current, summary: Summary) -> None:
    stem, all_columns = Path(summary.name).stem, False
    if extra := sheets.extra_columns(summary):
        with st.popover("Columns", type="tertiary"):
            all_columns = st.checkbox(
                "Put every column in the workbook", key=current.key("columns")
            )
            names = wording.listing(list(map(style.title, extra)))
            st.caption(as_text(f"This adds {names}. Personal details in them are not masked."))
    workbook = partial(sheets.workbook, summary, all_columns=all_columns)
    widgets.download("Workbook", workbook, f"{stem}-summary.xlsx")
    widgets.download("Slides", partial(report.render_slides, summary), f"{stem}-slides.pptx")
    widgets.download(
        "Report", partial(report.render, summary), f"{stem}-report.html", type="primary"
    )


def draw() -> None:
    actions = widgets.heading(
        "Overview", "Click any row, bar or point to read the reviews behind it."
    )
    current = progress.need_dataset()
    summary = _summary(current, filters.sidebar(current).filter)
    if not summary.count:
        st.info("No review passes the filters.")
        return
    with actions:
        _downloads(current, summary)
    said_above = (*summary.warnings, caveats.so_far(summary))
    warn(*(one for one in caveats.of(summary) if one not in said_above))
    if summary.topics:
        progress.offer_to_read_all(current, summary.topics)
    markup.show(summary_view.headline(summary), key="headline")
    with st.container(horizontal=True, vertical_alignment="center"):
        asking.box_elsewhere(current)
        checking.offer_top_five(current, summary)
    view = widgets.choose("View", list(VIEWS), VIEW)
    VIEWS[view](OverviewContext(current, summary, view))
    if summary.notes:
        with st.expander("How far to trust this"):
            for note in summary.notes:
                st.markdown(as_text(note))
