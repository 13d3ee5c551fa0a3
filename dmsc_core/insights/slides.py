"""What each slide says: a finding, a chart of it, and two quotes. `powerpoint` draws them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from dmsc_core.insights import caveats, narrative, quotes, wording
from dmsc_core.insights.comparison import Comparison
from dmsc_core.insights.intervals import FEWEST_TO_PLOT, Estimate
from dmsc_core.insights.measures import Change, Measure
from dmsc_core.insights.narrative import Finding
from dmsc_core.insights.quotes import Quote
from dmsc_core.insights.rankings import RankedItem, Ranking
from dmsc_core.insights.rivals import Rivals
from dmsc_core.insights.summary import Summary
from dmsc_core.results import style
from dmsc_core.schema import SENTIMENT, Mask, Scale

FEWEST_BARS, MOST_BARS, MOST_PAIRS, MOST_POINTS = 3, 7, 6, 12
QUOTES, QUOTE_CANDIDATES, TELLING_LENGTH = 2, 4, 45
NAME_WIDTH, QUOTE_WIDTH, LEAD_WIDTH = 72, 190, 400
SHARE_FORMAT = "[=0]0%;[<0.0995]0.0%;0%"  # as `style.percent` writes it
Subject = tuple[str, Sequence[Quote]]
"""What some quotes are about, and the quotes, the best first."""


@dataclass(frozen=True)
class Series:
    name: str
    values: Sequence[float]
    colour: str


@dataclass(frozen=True)
class Chart:
    """Bars, or a line, with a value of each series for each category.

    Attributes:
        marked: The places of the bars that the title is about. Any others are paler.
        line_scale: Makes it a line, on the whole of this scale so that noise does not look large.
    """

    heading: str
    categories: Sequence[str]
    series: Sequence[Series]
    number_format: str = SHARE_FORMAT
    marked: Sequence[int] = ()
    line_scale: Scale | None = None


@dataclass(frozen=True)
class Slide:
    """One finding, which the title states.

    Attributes:
        lead: The sentences under the title.
        figures: Large figures, each with its caption, in place of `lead`.
        quotes: Each quote's text and its source.
        notes: The small print.
    """

    section: str
    title: str
    lead: Sequence[str] = ()
    figures: Sequence[tuple[str, str]] = ()
    chart: Chart | None = None
    quotes: Sequence[tuple[str, str]] = ()
    notes: Sequence[str] = ()


def _name(title: str, ending: str = "") -> str:
    return f"{wording.shortened(title, NAME_WIDTH - len(ending))} {ending}".strip()


def _arrow(change: Change, side: int = 1) -> str:
    """Returns whether `after` is above or below beyond chance. With `side` -1 it is of `before`."""
    return ("▲" if change.gap.size * side > 0 else "▼") * change.gap.differs


def _number_format(measure: Measure) -> str:
    if measure.is_share:
        return SHARE_FORMAT
    return (
        "+0;−0;0" if measure.unit else "+0.00;−0.00;0.00" if measure.scale == SENTIMENT else "0.00"
    )


def _aspects_chart(summary: Summary) -> Chart | None:
    """Returns the praise and the complaints of the aspects that have the most of both."""
    sides = (summary.of_aspects.praise, summary.of_aspects.complaints)
    praise, complaints = (
        dict(zip(own.mentions.titles, own.counts / max(own.read, 1), strict=True)) for own in sides
    )
    listed = dict.fromkeys(item.title for own in sides for item in own.commonest)
    named = {item.title for own in sides for item in own.commonest[:1]}  # by the slide's title
    size = {name: praise.get(name, 0) + complaints.get(name, 0) for name in listed}
    names = sorted(listed, key=lambda name: (name not in named, -size[name]))[:MOST_PAIRS]
    names.sort(key=lambda name: -complaints.get(name, 0))
    series = [
        Series(side, [shares.get(name, 0) for name in names], colour)
        for side, shares, colour in (
            ("Praise", praise, style.POSITIVE),
            ("Complaints", complaints, style.NEGATIVE),
        )
    ]
    heading = "Share of reviews that praise or complain about each aspect"
    return Chart(heading, list(map(_name, names)), series) if names else None


def _gaps_chart(comparison: Comparison, changes: Sequence[Change]) -> Chart | None:
    """Returns each side's complaints, or its ratings. An arrow marks a gap beyond chance."""
    if not (changes := changes[:MOST_PAIRS]):
        return None
    first = changes[0].measure
    before, after = (
        Series(wording.shortened(side.name, 40), means, colour)
        for side, means, colour in (
            (comparison.before, [one.before.mean for one in changes], style.NEUTRAL),
            (
                comparison.after,
                [one.after.mean for one in changes],
                style.side_colour(first.polarity),
            ),
        )
    )
    return Chart(
        "Share of reviews that complain" if first.is_share else "The reviewers' own ratings",
        [_name(one.measure.title, _arrow(one)) for one in changes],
        comparison.in_order(before, after),
        _number_format(first),
    )


def _rivals_chart(rivals: Rivals) -> Chart | None:
    """Returns the ratings where we lead or lag or, with no lead or lag, each side's outcome."""
    if differences := rivals.leads + rivals.lags:
        rated = [one for one in rivals.rest.aspects if one in differences]
        return _gaps_chart(rivals.rest, sorted(rated, key=lambda one: -one.width))
    if not (rivals.each and rivals.rest.headline):
        return None
    ours = rivals.rest.headline[0]
    names, means = [_name(rivals.ours)], [ours.after.mean]
    for other in rivals.each:
        change = other.headline[0]
        names.append(_name(other.before.name, _arrow(change, -1)))
        means.append(change.before.mean)
    series = Series(ours.measure.title, means, style.POSITIVE)
    return Chart(ours.measure.title, names, [series], _number_format(ours.measure), marked=[0])


def _trend_chart(summary: Summary) -> Chart | None:
    """Returns the first headline figure in the latest periods, if three have enough reviews."""
    if (periods := summary.periods) is None or not summary.headline:
        return None
    lead, found = periods.measures[0], periods.means[0][-MOST_POINTS:]
    means = [one.mean if one.count >= FEWEST_TO_PLOT else np.nan for one in found]
    if np.count_nonzero(~np.isnan(means)) < FEWEST_BARS:
        return None
    heading, names = f"{lead.title} by {summary.size}", periods.groups.names[-MOST_POINTS:]
    series = Series(lead.title, means, style.POSITIVE)
    return Chart(heading, names, [series], _number_format(lead), line_scale=lead.scale)


def _costs_chart(
    outcome: Measure, cause: str, titles: Sequence[str], costs: Sequence[Estimate]
) -> Chart:
    """Returns what each cause takes off the outcome, in its own points."""
    ranges = [f"({wording.cost_in(outcome, one)[1]})" for one in costs]
    values = [one.mean * (100 if outcome.is_share else 1) for one in costs]
    return Chart(
        f"Points off {wording.OUTCOMES[outcome.name]} that go with {cause} (95% interval)",
        list(map(_name, titles, ranges)),
        [Series("Cost", values, style.NEGATIVE)],
        "0.0" if outcome.unit else "0.00",
        marked=[0],
    )


def _with_and_without(outcome: Measure, items: Sequence[RankedItem]) -> Chart:
    saying, others = zip(*(item.outcome_means for item in items), strict=True)
    return Chart(
        f"{outcome.title}, in the reviews with and without each complaint",
        [_name(item.shown_title) for item in items],
        [
            Series("With the complaint", saying, style.NEGATIVE),
            Series("Without it", others, style.NEUTRAL),
        ],
        _number_format(outcome),
    )


def _subjects(items: Sequence[RankedItem]) -> list[Subject]:
    return [(item.title, item.quotes(QUOTE_CANDIDATES)) for item in items[:QUOTES]]


def _commonest_in(ranking: Ranking, rows: Mask, group: str) -> list[Subject]:
    """Returns the quotes of what a group's reviews say most often, if they say anything."""
    counts = ranking.mentions.counts(rows)
    if not counts.any():
        return []
    item = RankedItem(replace(ranking, rows=rows), int(counts.argmax()))
    return [(f"{wording.shortened(item.title, 38)} · {group}", item.quotes(QUOTE_CANDIDATES))]


def _rated_low(summary: Summary, rating: Measure) -> list[Subject]:
    """Returns complaints from the reviews that rate an aspect low: about it, if there are any."""
    low = summary.rows & (rating.values < (rating.scale.low + rating.scale.high) / 2)
    complaints = replace(summary.of_aspects.complaints, rows=low)
    own = [item for item in complaints.commonest if item.key == rating.name]
    return _subjects(own) or _commonest_in(summary.problems, low, f"low for {rating.title.lower()}")


def _behind(summary: Summary, comparison: Comparison) -> list[Subject]:
    """Returns the movers' quotes, or else the later side's: praise if it is better, and so on."""
    after, found = comparison.after, list[Subject]()
    for shift in comparison.movers[:QUOTES]:
        side = after if shift.change.gap.size > 0 else comparison.before
        about = f"{wording.shortened(shift.title, 38)} · {side.name}"
        found.append((about, summary.quotes(shift, QUOTE_CANDIDATES)))
    rankings = [summary.problems, summary.praise]
    if comparison.outcome_differs:
        rankings = [summary.praise if comparison.headline[0].is_better else summary.problems]
    return found or [one for own in rankings for one in _commonest_in(own, after.rows, after.name)]


def _is_fragment(quote: Quote) -> bool:
    return len(quote.text) < TELLING_LENGTH or quote.text[0].islower()


class _Deck:
    """Makes a summary's slides, and remembers their quotes so that the next slide has others."""

    def __init__(self, summary: Summary) -> None:
        self.summary, self.quoted = summary, list[str]()

    def _source(self, subject: str, row: int) -> str:
        overall, source = self.summary.reviews.overall, wording.shortened(subject, 64)
        if overall is None or np.isnan(overall.values[row]):
            return source
        return f"{source} · rated {round(overall.values[row], 1):g}/{overall.scale.high}"

    def _quotes(self, subjects: Sequence[Subject]) -> list[tuple[str, str]]:
        """Returns a quote of each of the first two subjects, or two of the only one."""
        found, before = [], len(self.quoted)
        for subject, candidates in (list(subjects) * QUOTES)[:QUOTES]:
            telling = sorted(candidates, key=_is_fragment)
            unused = quotes.distinct(telling, 1, self.quoted)
            for quote in unused or quotes.distinct(telling, 1, self.quoted[before:]):
                self.quoted.append(quote.text)
                text = wording.shortened(quote.text.strip('"“”-–•* '), QUOTE_WIDTH)
                found.append((text, self._source(subject, quote.row)))
        return found

    def _slide(
        self,
        section: str,
        finding: Finding,
        chart: Chart | None,
        subjects: Sequence[Subject],
        *notes: str,
    ) -> Slide:
        fresh = [one for one in finding.sentences if not one.startswith(finding.title)]
        lead = wording.first_sentences(fresh, LEAD_WIDTH)
        return Slide(section, finding.title, lead, (), chart, self._quotes(subjects), notes)

    def headline(self) -> Slide:
        summary = self.summary
        figures = [
            (f"{summary.count:,}", f"Reviews, {summary.span}" if summary.span else "Reviews")
        ]
        figures += [
            (measure.figure(found.mean) + measure.out_of, measure.title)
            for measure, found in zip(summary.headline, summary.figures, strict=True)
            if found.count
        ]
        sides = (summary.of_aspects.praise, summary.of_aspects.complaints)
        return Slide(
            "Summary",
            wording.headline(summary),
            figures=figures,
            chart=_aspects_chart(summary),
            quotes=self._quotes(_subjects([item for own in sides for item in own.commonest[:1]])),
            notes=[*caveats.of(summary), narrative.missing(summary)],
        )

    def commonest(self, section: str, noun: str, items: Sequence[RankedItem]) -> Slide:
        """Returns the slide of the commonest problems, requests or praise."""
        items = sorted(items, key=lambda item: -item.count)[:MOST_BARS]
        mentions, lead = items[0].ranking.mentions, [wording.counted(items[0])]
        if mentions is self.summary.problems.mentions:
            lead.append(wording.coverage(self.summary.topic_view, items))
        series = Series("Share", [one.share for one in items], style.side_colour(mentions.polarity))
        names = [_name(one.shown_title) for one in items]
        return self._slide(
            section,
            Finding(wording.commonest(items, noun), lead),
            Chart("Share of reviews", names, [series], marked=[0]),
            _subjects(items),
            wording.about_counts(items),
        )

    def _of_comparison(
        self, section: str, finding: Finding, comparison: Comparison, chart: Chart | None
    ) -> Slide:
        """Returns a comparison's slide. By default its chart is of each side's complaints."""
        changes = dict.fromkeys(one.change for one in (*comparison.movers, *comparison.by_aspect))
        chart = chart or _gaps_chart(comparison, list(changes))
        has_arrows = bool(chart and any(name.endswith(("▲", "▼")) for name in chart.categories))
        notes = wording.ABOUT_ARROWS * has_arrows, wording.sizes(comparison)
        subjects = _behind(self.summary, comparison)
        return self._slide(
            section, finding, chart, subjects, *notes, caveats.uneven(comparison.coverage)
        )

    def what_changed(self) -> Slide | None:
        if (finding := narrative.what_changed(self.summary)) is None:
            return None
        first = self.summary.changes[0]
        is_trend = first is self.summary.change and not first.movers
        chart = _trend_chart(self.summary) if is_trend else None
        return self._of_comparison("What changed", finding, first, chart)

    def what_to_fix(self) -> Slide | None:
        summary, finding = self.summary, narrative.what_to_fix(self.summary)
        found = list(narrative.fixes(summary).items())[:MOST_BARS]
        if not (finding and summary.outcome and found):
            return None
        items, costs = zip(*found, strict=True)
        chart = _costs_chart(summary.outcome, "each problem", [i.shown_title for i in items], costs)
        if len(items) < FEWEST_BARS:
            chart = _with_and_without(summary.outcome, items)
        note = wording.how_ranked(items[0].ranking)
        return self._slide("What to fix first", finding, chart, _subjects(items), note)

    def rating_drivers(self) -> Slide | None:
        """Returns the slide of the file's own aspect ratings, by how they go with the outcome."""
        summary, drivers = self.summary, self.summary.rating_drivers[:MOST_BARS]
        if not (summary.outcome and drivers):
            return None
        titles = [one.measure.title for one in drivers]
        if gains := [one.gain for one in drivers if one.gain]:
            chart = _costs_chart(summary.outcome, "low ratings", titles[: len(gains)], gains)
        else:
            series = Series("Correlation", [one.correlation for one in drivers], style.POSITIVE)
            heading = f"Correlation with {wording.OUTCOMES[summary.outcome.name]}"
            chart = Chart(heading, list(map(_name, titles)), [series], "0.00", [0])
        subjects = [
            one for driver in drivers[:QUOTES] for one in _rated_low(summary, driver.measure)
        ]
        finding = narrative.own_ratings(drivers, summary.outcome)
        return self._slide(
            "The reviewers' own ratings",
            finding,
            chart,
            subjects,
            narrative.ABOUT_RATINGS,
            narrative.ASSOCIATION,
        )

    def how_we_compare(self) -> Slide | None:
        rivals, finding = self.summary.rivals, narrative.how_we_compare(self.summary)
        if not (rivals and finding):
            return None
        return self._of_comparison("How we compare", finding, rivals.rest, _rivals_chart(rivals))

    def who_differs(self) -> Slide | None:
        summary, finding = self.summary, narrative.who_differs(self.summary)
        if finding and summary.scope.pair and summary.pair:
            return self._of_comparison("Who differs", finding, summary.pair, None)
        if not (finding and (table := summary.segments)):
            return None
        lead, means, names = table.measures[0], table.means[0], table.groups.names
        shown = sorted(
            table.notable_groups(MOST_BARS), key=lambda at: -lead.polarity * means[at].mean
        )
        chart = Chart(
            f"{lead.title} by {style.title(str(summary.segment)).lower()} (number of reviews)",
            [_name(names[at], f"({means[at].count:,})") for at in shown],
            [Series(lead.title, [means[at].mean for at in shown], style.POSITIVE)],
            _number_format(lead),
            [place for place, at in enumerate(shown) if table.gaps[0][at].differs],
        )
        subjects = [
            subject
            for ranking, at in ((summary.praise, shown[0]), (summary.problems, shown[-1]))
            for subject in _commonest_in(ranking, table.groups.rows(names[at]), names[at])
        ]
        note = "Only the darker bars differ from the other groups beyond chance."
        return self._slide(
            "Who differs", finding, chart, subjects, note, caveats.uneven(table.coverage)
        )


def of(summary: Summary) -> list[Slide]:
    """Returns the summary, the problems and the praise, and up to five more that have findings."""
    deck = _Deck(summary)

    def listed(section: str, noun: str, ranking: Ranking) -> Slide:
        if ranking.costliest:
            return deck.commonest(section, noun, ranking.costliest)
        return Slide(section, wording.nothing_listed(ranking).rstrip("."))

    found = [
        deck.headline(),
        listed("Problems", "problem", summary.problems),
        deck.what_changed(),
        deck.what_to_fix(),
        deck.rating_drivers(),
        deck.commonest("Requests", "request", summary.requests) if summary.requests else None,
        listed("Praise", "praise", summary.praise),
        deck.how_we_compare() or deck.who_differs(),
    ]
    return list(filter(None, found))
