"""Overview: the scorecard, what to fix first, trends, segments and the report."""

from __future__ import annotations

from pathlib import Path
from typing import Any

import pandas as pd
import streamlit as st

from dmsc_core.insights import report, summaries, trust
from dmsc_core.insights.findings import Findings
from dmsc_core.insights.old_intervals import FEWEST_TO_JUDGE
from dmsc_core.keywords.tagger import OPINION
from dmsc_core.results import style
from dmsc_core.schema import SENTIMENT
from dmsc_core.ui import filters, pieces, progress, widgets
from dmsc_core.ui.current import Current
from dmsc_core.ui.markup import el
from dmsc_core.ui.views import segments, trends
from dmsc_core.ui.views.board import Board
from dmsc_core.ui.widgets import as_text


def _scorecard(board: Board) -> None:
    findings = board.findings
    card = board.computed("scorecard", lambda: summaries.scorecard(findings, board.rows))
    picked = board.picked("scorecard", {"topic": card.topic[card.mentions.idxmax()]})
    k, rating = board.index(picked), picked.get("rating")
    lines = []
    for row in summaries.for_reading(card).itertuples():
        at = row.Index
        scale, colour, click = findings.aspects[at].scale, style.colour(at), {"topic": row.topic}
        interval = el("div.quiet", style.interval(row.low, row.high, scale) * (row.mentions > 1))
        share = pieces.noted(f"{row.share:.0%} ", f"({row.mentions:,})")
        cells = (
            pieces.label(row.topic, colour),
            el("div", el("div.big", style.figure(row.mean, scale)), interval),
            el("div", share, pieces.track(row.share, colour)),
            pieces.stack(row.counts, scale, click),
        )
        tag = "div.row" + ".chosen" * (at == k) + ".faint" * (row.mentions < FEWEST_TO_JUDGE)
        lines.append(el(tag, *cells, click=click))
    scales = {aspect.scale for aspect in findings.aspects}
    mean = style.mean_name(findings.aspects)
    if len(scales) == 1 and scales != {SENTIMENT}:
        mean = f"Mean of {findings.aspects[0].scale.high}"
    header = ["Theme" if findings.are_themes else "Aspect", mean, "Mentioned by", "Worst to best"]
    left, right = st.columns([3, 2], gap="large")
    with left:
        board.show(pieces.table("1.25fr 1.1fr 1fr 1.4fr", header, lines), "scorecard")
        note = trust.about_intervals(findings, card.audited.tolist())
        ends = " Net sentiment runs from −1, all negative, to +1." * (SENTIMENT in scales)
        st.caption(as_text(f"Among the reviews that mention each.{ends} {note}"))
    with right:
        if rating is None:
            board.quotes(k, "", board.rows)
        else:
            word = style.rating_name(rating, findings.aspects[k].scale)
            rated = board.rows & (findings.rating[:, k] == rating)
            board.quotes(k, f"rated {word}", rated)


def _priorities(board: Board) -> None:
    findings, reviews = board.findings, board.current.reviews

    table = board.computed("priorities", lambda: summaries.to_fix(findings, reviews, board.rows))
    if table.empty:
        st.success("These reviews hold no complaints.")
        return
    picked = board.picked("priorities", {"topic": table.topic.iloc[0]})
    k = board.index(picked)
    lines = []
    for place, row in enumerate(table.itertuples(), start=1):
        click = {"topic": row.topic}
        chips = [el("span.chip", word, click=click | {"word": word}) for word in row.words]
        words = el("div", *chips, style=pieces.ink(style.NEGATIVE))
        share = pieces.noted(f"{row.share:.1%} ", f"({row.complaints:,})")
        link = "–" if pd.isna(row.association) else f"{row.association:.2f}"
        cells = (
            el("span.big", str(place)),
            el("div", pieces.label(row.topic, style.colour(row.k)), words),
            el("div", share, pieces.track(row.share / table.share.max(), style.NEGATIVE)),
            el("div", el("div", link), pieces.track(max(0, row.association), style.NEUTRAL)),
        )
        lines.append(pieces.row(*cells, chosen=row.k == k, click=click))
    left, right = st.columns([3, 2], gap="large")
    with left:
        header = ["", "Complaint words", "Disappoints in", "Goes with overall"]
        board.show(pieces.table("1.6rem 2.7fr 1fr 1.1fr", header, lines), "priorities")
        st.caption(
            "Ranked by the share of all reviews that complain, times the "
            "correlation with the overall "
            "rating. This is association, not cause. Ratings here come from the text alone."
            if table.association.notna().any()
            else "Ranked by the share of all reviews that complain. There are too few overall "
            "ratings to tell how strongly each goes with them."
        )
    with right:
        complaining = board.rows & (findings.side[:, k] < 0)
        if "word" in picked:
            board.word_quotes(k, picked["word"], OPINION, complaining)
        else:
            board.quotes(k, "complaints", complaining, lowest=True)


def _findings(current: Current, place: Any) -> tuple[Findings, object] | None:
    """The topics to show, and a key that changes when they do."""
    with place:
        default = "Aspects" if current.dataset.model else "Themes"
        by = widgets.choose("Read by", ["Aspects", "Themes"], current.key("by"), default=default)
    if by == "Aspects":
        analysis = progress.need_analysis(current)
        return None if analysis is None else (current.rating_findings(analysis), current.revision)
    terms = progress.need_terms(current)
    return None if terms is None else (current.theme_findings(terms), current.theme_revision)


def _notes(current: Current, findings: Findings) -> list[str]:
    if findings.are_themes or current.model is None:
        notes = trust.about_model(current.dataset.term_model, current.term_model)
    else:
        notes = trust.about_model(str(current.dataset.model), current.model)
        notes += [current.misfit] if current.misfit else []
    read, readable = int(findings.read.sum()), int(current.reviews.readable.sum())
    return [trust.about_sample(read, readable), *notes] if read < readable else notes


def draw() -> None:
    actions = widgets.heading(
        "Overview", "Click any number, bar or point to read the sentences behind it."
    )
    current = progress.need_dataset()
    if current is None:
        return
    selection, found = filters.sidebar(current), _findings(current, actions)
    if found is None:
        return
    findings, revision = found
    if not findings.aspects or not (selection.rows & findings.read).any():
        nothing = "No terms were found in these reviews."
        st.info("No review passes the filters." if findings.aspects else nothing)
        return
    name, reviews, notes = current.dataset.name, current.reviews, _notes(current, findings)
    with actions:
        widgets.download(
            "Report",
            lambda: report.render(
                name, reviews, findings, selection.rows, notes, selection.described
            ),
            f"{Path(name).stem}-report.html",
            type="primary",
            help="One HTML file to forward or print, with the current filters.",
        )
    views = {
        "Scorecard": _scorecard,
        "What to fix first": _priorities,
        "Trends": trends.draw,
        "Segments": segments.draw,
    }
    view = widgets.choose("View", list(views), "overview:view")
    views[view](
        Board(current, findings, selection.rows & findings.read, (revision, selection.described))
    )
    with st.expander("How far to trust this"):
        for note in notes:
            st.markdown(as_text(note))
