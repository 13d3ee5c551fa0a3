"""The Overview's first two views: how things stand, and what to fix first."""

from __future__ import annotations

from collections.abc import Sequence

import streamlit as st

from dmsc_core.insights import wording
from dmsc_core.insights.intervals import Estimate
from dmsc_core.insights.measures import Measure
from dmsc_core.insights.rankings import Point, Ranking
from dmsc_core.insights.remarks import TOPIC
from dmsc_core.insights.scorecard import Score
from dmsc_core.insights.summary import Summary
from dmsc_core.keywords.tagger import OPINION
from dmsc_core.results import style
from dmsc_core.schema import Mask
from dmsc_core.ui import pieces, widgets
from dmsc_core.ui.markup import Child, Node, el
from dmsc_core.ui.views.board import Board, Click, remark
from dmsc_core.ui.widgets import as_text

SHOWN_PROBLEMS, SHOWN_PRAISE, SHOWN_WORDS = 5, 3, 5


def _figure(measure: Measure, found: Estimate, note: str) -> Node:
    mean = el("span.big", measure.figure(found.mean))
    return el("div", el("div", mean, el("span.quiet", measure.out_of)), el("div.quiet", note))


def headline(summary: Summary) -> Node:
    tiles = [
        el(
            "div.card",
            el("div.name", "Reviews"),
            el("div.big", f"{summary.count:,}"),
            el("div.quiet", str(summary.span or "")),
        )
    ]
    for at, (measure, found) in enumerate(zip(summary.headline, summary.figures, strict=True)):
        note = " · ".join(filter(None, [measure.interval(found), wording.source(measure, found)]))
        tile: list[Child] = [el("div.name", measure.title), _figure(measure, found, note)]
        if summary.change:
            change = summary.change.headline[at]
            sides = f"{wording.latest(change, summary.change)}: "
            tile.append(el("div.quiet", sides, pieces.verdict(measure, change.gap)))
        tiles.append(el("div.card", *tile))
    widths = f"display:grid;gap:.6rem;grid-template-columns:1fr{' 2fr' * (len(tiles) - 1)}"
    return el("div", *tiles, style=widths)


def _point(point: Point, picked: Click, name: Node, *more: Node) -> Node:
    ranking = point.ranking
    colour, click = style.side_colour(ranking.remarks.good), remark(ranking.remarks, point.k)
    share = pieces.noted(f"{point.count:,} ", f"({style.percent(point.share)})")
    cells = [name, el("div", share, pieces.track(point.count / ranking.counts.max(), colour))]
    if ranking.summary.change:
        moved = point.change and point.change.gap.differs
        words = el("div" if moved else "div.quiet", wording.trend(point), style="font-size:.87rem")
        shares = point.trend
        cells.append(el("div", pieces.spark(shares, colour) if len(shares) else None, words))
    return pieces.row(*cells, *more, chosen=click == picked, click=click)


def _points(ranking: Ranking, heading: str, lines: Sequence[Node], *more: str) -> Node:
    if not lines:
        return el("div.row.quiet", wording.nothing_listed(ranking))
    rest = [*["Trend"] * bool(ranking.summary.change), *more]
    return pieces.table("2.7fr 1fr" + " 1.3fr" * len(rest), [heading, "Reviews", *rest], lines)


def _name(point: Point) -> Node:
    under = el("span.quiet", f" · {point.under}") if point.under else None
    return el("span.name.two-lines", style.readable(point.title), under)


def _score(score: Score, rated: bool, picked: Click) -> Node:
    subject, said, click = score.subject, score.said, {"figure": score.subject.name}
    colour = style.NEUTRAL if subject.k is None else style.colour(subject.k)
    cells: list[Child] = [pieces.label(subject.name, colour)]
    if score.own:
        note = f"{subject.measure.interval(score.own)} · file, {score.own.count:,}"
        cells.append(_figure(subject.measure, score.own, note))
    elif rated:
        cells.append(el("span"))
    if said and subject.text:
        note = f"{subject.text.interval(said.mean)} · {wording.said_source(said)}"
        share = pieces.noted(f"{said.mentions:,} ", f"({style.percent(said.share)})")
        sides = el("div.quiet", f"{said.complaints:,} complain, {said.praise:,} praise")
        cells += [
            _figure(subject.text, said.mean, note) if said.listed else el("span.quiet", "too few"),
            el("div", share, sides),
            pieces.stack(said.counts, subject.text.scale, click) if said.listed else None,
        ]
    chosen = picked.get("figure") == subject.name
    return el("div.row" + ".chosen" * chosen + ".faint" * (not score.listed), *cells, click=click)


def _scorecard(board: Board, picked: Click) -> None:
    summary, findings = board.summary, board.summary.findings
    rated = any(score.own for score in summary.scores)
    header = ["Aspect", *["Their own rating"] * rated]
    if findings.aspects:
        header += [
            f"{style.mean_name(findings.aspects)} in the text",
            "Mentioned by",
            "Worst to best",
        ]
    lines = [_score(score, rated, picked) for score in summary.scores]
    board.show(
        pieces.table(f"1.2fr{' 1.5fr' * (1 + rated)} 1.7fr .8fr", header, lines), "scorecard"
    )
    st.caption(as_text(wording.about_scorecard(summary)))


def draw_summary(board: Board) -> None:
    summary = board.summary
    problems, praise = summary.problems, summary.praise
    firsts = [remark(r.remarks, point.k) for r in (problems, praise) for point in r.commonest[:1]]
    firsts += [{"figure": one.name} for one in summary.subjects]
    firsts += [{"figure": one.name} for one in summary.headline]
    picked = board.picked(next(iter(firsts), {}))
    left, right = st.columns([2, 1], gap="large")
    with left:
        for ranking, heading, most in (
            (problems, "The commonest complaints", SHOWN_PROBLEMS),
            (praise, "The commonest praise", SHOWN_PRAISE),
        ):
            if ranking.read:
                lines = [_point(one, picked, _name(one)) for one in ranking.commonest[:most]]
                board.show(_points(ranking, heading, lines), heading)
        if summary.scores:
            st.subheader("Scorecard", anchor=False)
            _scorecard(board, picked)
    with right:
        board.quotes(picked)


def _cost(point: Point) -> Node:
    figure, interval = wording.cost(point)
    tip = f"A review with this complaint rates {point.each.mean:.2f} lower." if point.each else ""
    return el("div", el("div.big", figure), el("div.quiet", interval), title=tip)


def _words(summary: Summary, point: Point) -> Node:
    _, ranked = summary.opinion_words(point.k)
    click = {"figure": point.key, "as": OPINION, "within": "complaints"}
    chips = (el("span.chip", w, click=click | {"word": w}) for w in ranked.word.head(SHOWN_WORDS))
    return el("div", *chips, style=pieces.ink(style.NEGATIVE))


def draw_priorities(board: Board) -> None:
    summary, ranking = board.summary, board.summary.problems
    left, right = st.columns([2, 1], gap="large")
    with left:
        if summary.of_topics and summary.findings.aspects:
            both = [summary.of_topics.complaints, summary.of_aspects.complaints]
            by_name = {f"By {one.remarks.kind}": one for one in both}
            key, default = board.current.key("fix by"), f"By {ranking.remarks.kind}"
            ranking = by_name[widgets.choose("Rank", list(by_name), key, default=default)]
        points = ranking.costliest[: style.MOST_LISTED]
        if not points:
            st.info(wording.nothing_listed(ranking))
            return
        picked, lines = board.picked(remark(ranking.remarks, points[0].k)), []
        for point in points:
            words = None if ranking.remarks.kind == TOPIC else _words(summary, point)
            name = el("div", _name(point), words)
            lines.append(_point(point, picked, name, *[_cost(point)] * ranking.has_costs))
        costed = ["Rating cost"] * ranking.has_costs
        board.show(_points(ranking, "Complaints about", lines, *costed), "priorities")
        st.caption(wording.how_ranked(ranking))
    with right:
        findings = summary.findings

        def complaining() -> Mask:
            return (
                summary.rows & findings.complaints.made[:, findings.names.index(picked["figure"])]
            )

        board.quotes(picked, {"complaints": complaining})
