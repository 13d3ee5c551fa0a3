"""The Overview's first two views: how things stand, and what to fix first."""

from __future__ import annotations

from collections.abc import Sequence

import streamlit as st

from dmsc_core.insights import wording
from dmsc_core.insights.intervals import Estimate
from dmsc_core.insights.measures import Measure
from dmsc_core.insights.mentions import ASPECT
from dmsc_core.insights.rankings import RankedItem
from dmsc_core.insights.scorecard import AspectScore
from dmsc_core.insights.summary import Summary
from dmsc_core.keywords.tagger import COMPLAINT
from dmsc_core.results import style
from dmsc_core.schema import Mask
from dmsc_core.ui import components
from dmsc_core.ui.markup import Child, Node, el
from dmsc_core.ui.overview.context import REST_CLICK, Click, OverviewContext, item_click
from dmsc_core.ui.widgets import as_text

SHOWN_PROBLEMS, SHOWN_OTHERS, SHOWN_WORDS = 5, 3, 5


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
            tile.append(el("div.quiet", sides, components.verdict(measure, change.gap)))
        tiles.append(el("div.card", *tile))
    widths = f"display:grid;gap:.6rem;grid-template-columns:1fr{' 2fr' * (len(tiles) - 1)}"
    return el("div", *tiles, style=widths)


def _ranked_table(
    items: Sequence[RankedItem], heading: str, picked: Click, *, names: Sequence[Node], costs: bool
) -> Node:
    """Returns a table of one ranking's items, without the columns that would be empty."""
    ranking, trends, lines = items[0].ranking, wording.has_trends(items), []
    colour = style.side_colour(ranking.mentions.polarity)
    for item, name in zip(items, names, strict=True):
        count = components.noted(f"{wording.count(item)} ", wording.count_range(item))
        size = components.track(item.hits / ranking.counts.max(), colour)
        cells = [name, el("div", count, size), el("div", style.percent(item.share))]
        if trends:
            shares = item.trend
            moved = el("div", wording.movement(item.change), style="font-size:.87rem")
            cells.append(
                el("div", components.spark(shares, colour) if len(shares) else None, moved)
            )
        if costs:
            cells.append(_cost(item))
        click = item_click(ranking.mentions, item.k)
        lines.append(components.row(*cells, chosen=click == picked, click=click))
    rest = ["Trend"] * trends + ["Rating cost"] * costs
    return components.table(
        "1fr 9.6rem 2.7rem" + " 5.8rem" * len(rest), [heading, "Reviews", "Share", *rest], lines
    )


def _name(item: RankedItem) -> Node:
    under = el("span.quiet", f"{item.parent} › ") if item.parent else None
    title = style.readable(item.shown_title)
    return el("span.name", under, title, el("span.chip.new", "New") if item.is_new else None)


def _coverage(context: OverviewContext, shown: Sequence[RankedItem]) -> None:
    """Draws the share of complaints that the problems cover, with a way to read the rest."""
    summary = context.summary
    if summary.topics and (sentence := wording.coverage(summary.topic_view, shown)):
        covered, complaining = summary.topics.coverage(summary.rows)
        rest = el("span.link", "Read the rest", click=REST_CLICK) if covered < complaining else None
        context.show(el("div.quiet", f"{sentence} ", rest, style="padding:0 .5rem"), "coverage")


def _score(score: AspectScore, rated: bool, picked: Click) -> Node:
    subject, said, click = score.subject, score.text, {"figure": score.subject.name}
    colour = style.NEUTRAL if subject.k is None else style.colour(subject.k)
    cells: list[Child] = [components.label(subject.title, colour)]
    if score.own:
        note = f"{subject.measure.interval(score.own)} · file, {score.own.count:,}"
        cells.append(_figure(subject.measure, score.own, note))
    elif rated:
        cells.append(el("span"))
    if said and subject.text:
        of_text = click | {"text": True}
        note = f"{subject.text.interval(said.mean)} · {wording.text_source(said)}"
        share = components.noted(f"{said.mentions:,} ", f"({style.percent(said.share)})")
        sides = el("div.quiet", f"{said.complaints:,} complain, {said.praise:,} praise")
        mean = (
            _figure(subject.text, said.mean, note) if said.listed else el("span.quiet", "too few")
        )
        cells += [
            el("div", mean, click=of_text),
            el("div", share, sides, click=of_text),
            components.stack(said.counts, subject.text.scale, click) if said.listed else None,
        ]
    chosen = picked.get("figure") == subject.name
    return el("div.row" + ".chosen" * chosen + ".faint" * (not score.listed), *cells, click=click)


def _scorecard(context: OverviewContext, picked: Click) -> None:
    summary, findings = context.summary, context.summary.findings
    rated = any(score.own for score in summary.scores)
    header = ["Aspect", *["Their own rating"] * rated]
    if findings.aspects:
        header += [
            f"{style.mean_name(findings.aspects)} in the text",
            "Mentioned by",
            "Worst to best",
        ]
    lines = [_score(score, rated, picked) for score in summary.scores]
    context.show(
        components.table(f"1.2fr{' 1.5fr' * (1 + rated)} 1.7fr .8fr", header, lines), "scorecard"
    )
    st.caption(as_text(wording.about_scorecard(summary)))


def draw_summary(context: OverviewContext) -> None:
    summary = context.summary
    problems, praise = summary.problems, summary.praise
    firsts = [
        item_click(r.mentions, item.k) for r in (problems, praise) for item in r.commonest[:1]
    ]
    firsts += [{"figure": one.name} for one in summary.subjects]
    firsts += [{"figure": one.name} for one in summary.headline]
    picked = context.picked(next(iter(firsts), {}))
    left, right = st.columns([2, 1], gap="large")
    with left:
        for heading, items, ranking in (
            ("The commonest problems", problems.commonest[:SHOWN_PROBLEMS], problems),
            ("The commonest requests", summary.requests[:SHOWN_OTHERS], None),
            ("The commonest praise", praise.commonest[:SHOWN_OTHERS], praise),
        ):
            if items:
                names = list(map(_name, items))
                context.show(
                    _ranked_table(items, heading, picked, names=names, costs=False), heading
                )
            elif ranking and ranking.read:
                st.caption(wording.nothing_listed(ranking))
            if ranking is problems:
                _coverage(context, items)
        if any(own.commonest for own in summary.by_kind.values()):
            st.caption(wording.ABOUT_COUNTS)
        if summary.scores:
            st.subheader("Scorecard", anchor=False)
            _scorecard(context, picked)
    with right:
        context.quotes(picked)


def _cost(item: RankedItem) -> Node:
    figure, interval = wording.cost(item)
    each = item.cost_per_review
    tip = f"A review with this complaint rates {each.mean:.2f} lower." if each else ""
    return el("div", el("div.big", figure), el("div.quiet", interval), title=tip)


def _words(summary: Summary, item: RankedItem) -> Node:
    _, ranked = summary.opinion_words(item.k)
    click = {"figure": item.key, "as": COMPLAINT, "within": "complaints"}
    chips = (el("span.chip", w, click=click | {"word": w}) for w in ranked.word.head(SHOWN_WORDS))
    return el("div", *chips, style=components.ink(style.NEGATIVE))


def _name_with_words(summary: Summary, item: RankedItem) -> Node:
    is_aspect = item.ranking.mentions.kind == ASPECT
    return el("div", _name(item), _words(summary, item) if is_aspect else None)


def draw_priorities(context: OverviewContext) -> None:
    summary, findings = context.summary, context.summary.findings
    if not summary.priorities:
        st.info(wording.nothing_listed(summary.problems))
        return
    first = summary.priorities[0]
    picked = context.picked(item_click(first.mentions, first.costliest[0].k))
    left, right = st.columns([2, 1], gap="large")
    with left:
        for ranking in summary.priorities:
            items, heading = ranking.costliest[: style.MOST_LISTED], f"By {ranking.mentions.kind}"
            names = [_name_with_words(summary, item) for item in items]
            table = _ranked_table(items, heading, picked, names=names, costs=ranking.has_costs)
            context.show(table, heading)
            if ranking.mentions.kind != ASPECT:
                _coverage(context, items)
                st.caption(wording.ABOUT_COUNTS)
            if ranking is first or ranking.has_costs != first.has_costs:
                st.caption(wording.how_ranked(ranking))

    def complaining() -> Mask:
        return summary.rows & findings.complaints.hits[:, findings.names.index(picked["figure"])]

    with right:
        context.quotes(picked, {"complaints": complaining})
