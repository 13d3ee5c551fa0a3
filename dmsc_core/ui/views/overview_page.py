"""Overview: the summary of the filtered reviews, in four views, and its report and workbook."""

from __future__ import annotations

from dataclasses import replace
from functools import partial
from pathlib import Path

import streamlit as st

from dmsc_core.insights import caveats, report, sheets, trust
from dmsc_core.insights.findings import Findings
from dmsc_core.insights.scope import Filter, Scope
from dmsc_core.insights.summary import Summary
from dmsc_core.ui import filters, markup, progress, state, topic_source, widgets
from dmsc_core.ui.current import Current, latest
from dmsc_core.ui.views import segments, standing, trends, two_sides
from dmsc_core.ui.views.board import Board, warn
from dmsc_core.ui.widgets import as_text

VIEW, ADDITION = "overview:view", "Latest addition"
VIEWS = {
    "Summary": standing.draw_summary,
    "What to fix first": standing.draw_priorities,
    "Trends": trends.draw,
    "Segments": segments.draw,
    ADDITION: two_sides.draw_addition,
}


def _scope(current: Current, chosen: Filter) -> Scope:
    """The views' choices are remembered before the page runs, so every part of it obeys them."""
    addition = current.latest_addition if state.get(VIEW) == ADDITION else None
    return replace(
        trends.scope(current, chosen),
        segment=segments.chosen_column(current),
        pair=segments.chosen_pair(current),
        first_added=addition.first if addition else None,
    )


def _summary(current: Current, chosen: Filter) -> Summary:
    analysis = progress.need_analysis(current)
    findings = None if analysis is None else current.rating_findings(analysis)
    topics, scope = topic_source.need_topics(current), _scope(current, chosen)
    dataset = current.dataset

    def build() -> Summary:
        warnings, notes = list[str](), list[str]()
        if findings and current.model:
            notes = trust.about_model(str(dataset.model), current.model, dataset.use_overall)
            warnings = [current.misfit] if current.misfit else []
        found = findings or Findings.none(len(current.reviews))
        return Summary(dataset.name, current.reviews, found, topics, scope, warnings, notes)

    key = (dataset.name, current.revision, findings is None, topic_source.revision(current), scope)
    return latest("summary", key, build)


def draw() -> None:
    actions = widgets.heading(
        "Overview", "Click any row, bar or point to read the reviews behind it."
    )
    current = progress.need_dataset()
    if current is None:
        return
    summary = _summary(current, filters.sidebar(current).filter)
    if not summary.count:
        st.info("No review passes the filters.")
        return
    stem = Path(summary.name).stem
    with actions:
        widgets.download("Workbook", partial(sheets.workbook, summary), f"{stem}-summary.xlsx")
        build = partial(report.render, summary)
        widgets.download("Report", build, f"{stem}-report.html", type="primary")
    said_above = (*summary.warnings, caveats.so_far(summary))
    warn(*(one for one in caveats.of(summary) if one not in said_above))
    markup.show(standing.headline(summary), key="headline")
    views = [name for name in VIEWS if name != ADDITION or current.latest_addition]
    view = widgets.choose("View", views, VIEW)
    VIEWS[view](Board(current, summary, view))
    if summary.notes:
        with st.expander("How far to trust this"):
            for note in summary.notes:
                st.markdown(as_text(note))
