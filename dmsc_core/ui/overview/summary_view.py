"""The Overview's headline and first view: how things stand."""

from collections.abc import Sequence
from functools import partial

import streamlit as st

from dmsc_core.insights import caveats, narrative, wording
from dmsc_core.insights.intervals import Estimate
from dmsc_core.insights.measures import Measure
from dmsc_core.insights.rankings import RankedItem
from dmsc_core.insights.scorecard import AspectScore
from dmsc_core.insights.summary import Summary
from dmsc_core.results import style
from dmsc_core.ui import components, markup, state
from dmsc_core.ui.markup import Child, Node, el
from dmsc_core.ui.overview.context import (
    CHANGED,
    COMPARE,
    FIX,
    REST_CLICK,
    VIEW,
    Click,
    OverviewContext,
    item_click,
)
from dmsc_core.ui.widgets import as_text

SHOWN_PROBLEMS, SHOWN_OTHERS = 5, 3


def _figure(measure: Measure, found: Estimate, note: str) -> Node:
    mean = el("span.big", measure.figure(found.mean))
    return el("div", el("div", mean, el("span.quiet", measure.out_of)), el("div.quiet", note))


def headline(summary: Summary) -> Node:
    ours = summary.scope.ours
    tiles = [
        el(
            "div.card",
            el("div.name", f"Reviews of {wording.shortened(ours[1], 30)}" if ours else "Reviews"),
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


def cost_cell(outcome: Measure | None, cost: Estimate | None) -> Node:
    figure, interval = wording.cost_in(outcome, cost)
    return el("div", el("div.big", figure), el("div.quiet", interval))


def ranked_table(
    items: Sequence[RankedItem], heading: str, picked: Click, *, costs: bool, ranks: bool = False
) -> Node:
    """Returns a table of one ranking's items, without the columns that would be empty."""
    ranking, trends, lines = items[0].ranking, wording.has_trends(items), []
    colour = style.side_colour(ranking.mentions.polarity)
    for rank, item in enumerate(items, 1):
        name = _name(item, f"{rank}. " * ranks)
        reach = wording.count_range(item).replace(" ", "\N{NO-BREAK SPACE}")
        count = components.noted(f"{item.estimate.shown} ", reach)
        size = components.track(item.count / max(ranking.sizes.max(), 1), colour)
        cells = [name, el("div", count, size), el("div", style.percent(item.share))]
        if trends:
            shares = item.trend
            moved = el("div", wording.movement(item.change), style="font-size:.87rem")
            cells.append(
                el("div", components.spark(shares, colour) if len(shares) else None, moved)
            )
        if costs:
            cells.append(cost_cell(ranking.outcome, item.cost_range))
        click = item_click(ranking.mentions, item.k)
        lines.append(components.row(*cells, chosen=click == picked, click=click))
    rest = ["Trend"] * trends + [wording.cost_heading(ranking.outcome)] * costs
    return components.table(
        "1fr 9.6rem 2.7rem" + " 5.8rem" * len(rest), [heading, "Reviews", "Share", *rest], lines
    )


def _name(item: RankedItem, rank: str) -> Node:
    under = el("span.quiet", rank + f"{item.parent} › " * bool(item.parent))
    title = style.readable(item.shown_title)
    return el("span.name", under, title, el("span.chip.new", "New") if item.is_new else None)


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


def _findings(summary: Summary) -> None:
    """Draws each finding's title as a card that opens its view, and says what is missing."""
    found = {
        CHANGED: narrative.what_changed(summary),
        FIX: narrative.what_to_fix(summary),
        COMPARE: narrative.how_we_compare(summary),
    }
    cards = [
        el("div.card", el("div.quiet", f"{view} ›"), el("div.name", finding.title), click=view)
        for view, finding in found.items()
        if finding
    ]
    if cards:
        look = f"display:grid;gap:.6rem;grid-template-columns:repeat({len(cards)}, 1fr)"
        markup.show(
            el("div", *cards, style=look), key="findings", on_click=partial(state.put, VIEW)
        )
    if missing := caveats.missing(summary):
        st.caption(missing)


def draw_summary(context: OverviewContext) -> None:
    summary = context.summary
    problems, praise = summary.problems, summary.praise
    firsts = [
        item_click(r.mentions, item.k) for r in (problems, praise) for item in r.commonest[:1]
    ]
    firsts += [{"figure": one.name} for one in summary.subjects]
    firsts += [{"figure": one.name} for one in summary.headline]
    picked = context.picked(next(iter(firsts), {}))
    _findings(summary)
    left, right = st.columns([2, 1], gap="large")
    with left:
        for heading, items, ranking in (
            ("The commonest problems", problems.commonest[:SHOWN_PROBLEMS], problems),
            ("The commonest requests", summary.requests[:SHOWN_OTHERS], None),
            ("The commonest praise", praise.commonest[:SHOWN_OTHERS], praise),
        ):
            if items:
                context.show(ranked_table(items, heading, picked, costs=False), heading)
            elif ranking and ranking.read:
                st.caption(wording.nothing_listed(ranking))
            if ranking is problems:
                context.show(components.coverage(summary.topic_view, items, REST_CLICK), "coverage")
        if any(own.commonest for own in summary.by_kind.values()):
            st.caption(wording.ABOUT_COUNTS)
        if summary.scores:
            st.subheader("Scorecard", anchor=False)
            _scorecard(context, picked)
    with right:
        context.quotes(picked)
