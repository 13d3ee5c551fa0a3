"""The highlighter, clouds, quotes and small bar charts, as markup trees."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from dmsc_core.insights import wording
from dmsc_core.insights.intervals import Gap
from dmsc_core.insights.measures import Measure
from dmsc_core.insights.quotes import Quote
from dmsc_core.insights.rankings import RankedItem
from dmsc_core.insights.topic_view import TopicView
from dmsc_core.keywords import clouds, highlights
from dmsc_core.results import style
from dmsc_core.results.analysis import Analysis
from dmsc_core.schema import SENTIMENT, Array, Aspect, Scale
from dmsc_core.ui.markup import Child, Node, el

WHOLE_WORDS = "white-space:normal;overflow-wrap:normal"


def ink(colour: str, strength: float | None = None) -> str:
    return f"--ink:{colour}" + ("" if strength is None else f";--strength:{strength:.2f}")


def label(name: str, colour: str) -> Node:
    return el("span.name.two-lines", el("span.dot", style=ink(colour)), style.title(name))


def highlight(
    text: str,
    start: Array,
    weights: Array,
    aspects: Sequence[Aspect],
    shown: dict[int, str],
    within: slice = slice(None),
) -> Node:
    """Return the text with the `shown` aspects' highlights in their colours. `weights` is (K, W).

    A phrase that stands out for several aspects takes the colour of the one that weighs it most.
    Only the characters `within` are drawn.
    """
    children: list[Child] = []
    at, stop, _ = within.indices(len(text))
    if len(shown) and len(start):
        start, end, share, _ = highlights.highlight(text, start, weights[list(shown)])
        for phrase in np.flatnonzero(share.any(0) & (end > at) & (start < stop)):
            best, first = int(share[:, phrase].argmax()), max(start[phrase], at)
            names = [
                f"{style.title(aspects[k].name)} {share[place, phrase]:.0%}"
                for place, k in enumerate(shown)
                if share[place, phrase]
            ]
            marked = el(
                "mark",
                style.readable(text[first : min(end[phrase], stop)]),
                style=ink(list(shown.values())[best], share[best, phrase] / share[best].max()),
                title="Share of attention: " + ", ".join(names),
            )
            children += [style.readable(text[at:first]), marked]
            at = end[phrase]
    return el("div.text", *children, style.readable(text[at:stop]))


def highlight_row(text: str, analysis: Analysis, row: int, shown: dict[int, str]) -> Node:
    words, own = analysis.words, analysis.words.of(row)
    weights = words.attention[own].T
    return highlight(text, words.start[own], weights, analysis.aspects, shown)


def cloud(
    scores: clouds.Scores,
    colour: str | dict[str, str],
    click: Callable[[str], Any],
    chosen: str | None = None,
) -> Node:
    """Return a word cloud. `colour` is one for all the words, or one for each."""
    if not scores:
        return el("div.quiet", "Too few of these reviews share a word to make a cloud.")
    words = [
        el(
            "text.chosen" if placed.word == chosen else "text",
            placed.word,
            click=click(placed.word),
            style=ink(colour if isinstance(colour, str) else colour[placed.word]),
            x=placed.x,
            y=placed.y,
            textLength=round(placed.width),
            lengthAdjust="spacingAndGlyphs",
            opacity=round(0.78 + 0.22 * placed.strength, 2),
            **{"font-size": round(placed.size * 1.08)},
        )
        for placed in clouds.layout(scores)
    ]
    return el("svg.cloud", *words, viewBox=f"0 0 {clouds.WIDTH} {clouds.HEIGHT + 8}")


def quoted(quote: Quote, colour: str, note: str, click: Any) -> Node:
    runs = [
        el("mark", style.readable(text), style=f"--strength:{strength:.2f}")
        if strength
        else style.readable(text)
        for text, strength in quote.runs
    ]
    return el(
        "div.quote",
        el("div", *runs),
        el("div.quiet", note),
        click=click,
        style=ink(colour),
        title="Open this review",
    )


def stack(counts: Sequence[int], scale: Scale, click: dict[str, Any]) -> Node:
    """Return a distribution as one bar, worst rating first. A part adds its `rating` to `click`."""
    parts = [
        el(
            "div",
            click=click | {"rating": rating},
            style=f"flex:{count};background:{style.rating_colour(rating, scale)}",
            title=f"{style.rating_name(rating, scale)}: {count:,} ({count / sum(counts):.0%})",
        )
        for rating, count in zip(scale.values, counts, strict=True)
        if count
    ]
    return el("div.stack", *parts)


def track(share: float, colour: str) -> Node:
    return el("div.track", el("div", style=f"width:{100 * share:.1f}%"), style=ink(colour))


def spark(shares: Sequence[float] | Array, colour: str) -> Node:
    """Return a sparkline of a share by period, from zero up."""
    line = el("polyline", points=style.spark_points(shares), fill="none", stroke=colour)
    look = "display:block;width:5.6rem;height:1.5rem;stroke-width:1.6;stroke-linejoin:round"
    return el("svg", line, viewBox=style.SPARK_BOX, style=look)


def columns(
    shares: Array,
    scale: Scale,
    colour: str,
    true: float = np.nan,
    tip: str = "{:.0%}",
    tallest: float = 1e-9,
) -> Node:
    """Return a distribution as small columns, with the true rating's label inverted."""
    tallest = max(float(shares.max()), tallest)
    ticks = [str(rating) if scale.size <= 12 else "" for rating in scale.values]
    ticks = ["neg.", "mixed", "pos."] if scale == SENTIMENT else ticks
    bars = [
        el(
            "div",
            el("div.slot", el("div.bar", style=f"height:{100 * share / tallest:.0f}%")),
            el("div.true" if rating == true else "div", tick),
            title=f"{style.rating_name(rating, scale)}: {tip.format(share)}",
        )
        for rating, tick, share in zip(scale.values, ticks, shares.tolist(), strict=False)
    ]
    return el("div.columns", *bars, style=ink(colour))


def row(*cells: Child, chosen: bool = False, click: Any = None) -> Node:
    return el("div.row.chosen" if chosen else "div.row", *cells, click=click)


def noted(figure: str, note: str) -> Node:
    return el("div", figure, el("span.quiet", note))


def verdict(measure: Measure, gap: Gap) -> Node:
    words, tip = wording.verdict(measure, gap), wording.gap_interval(measure, gap)
    if not gap.differs:
        return el("span.quiet", words, title=tip)
    colour = style.side_colour(np.sign(gap.size) * measure.polarity)
    return el("span.chip", words, style=ink(colour), title=tip)


def table(widths: str, header: Sequence[str], rows: Sequence[Node]) -> Node:
    """Return a table of `div.row` elements, laid out in CSS grid columns of these widths."""
    names = (el("span.quiet.one-line", name, style=WHOLE_WORDS, title=name) for name in header)
    head = el("div.row.head", *names) if header else None
    return el("div", head, *rows, style=f"--columns:{widths}")


def coverage(view: TopicView | None, shown: Sequence[RankedItem], click: Any) -> Node:
    """Return the share of complaints that the problems cover, with a link to the rest."""
    sentence = wording.coverage(view, shown)
    covered, complaining = view.topics.coverage(view.rows) if view and sentence else (0, 0)
    rest = el("span.link", "Read the rest", click=click) if covered < complaining else None
    return el("div.quiet", f"{sentence} ", rest, style="padding:0 .5rem")
