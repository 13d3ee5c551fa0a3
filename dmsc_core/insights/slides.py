"""What each slide says: a finding, a chart of it, and two quotes. `powerpoint` draws them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from dmsc_core.insights import caveats, narrative, quotes, slide_charts, wording
from dmsc_core.insights.comparison import Comparison
from dmsc_core.insights.measures import Measure
from dmsc_core.insights.narrative import Finding
from dmsc_core.insights.quotes import Quote
from dmsc_core.insights.rankings import RankedItem, Ranking
from dmsc_core.insights.slide_charts import MOST_BARS, Chart
from dmsc_core.insights.summary import Summary
from dmsc_core.schema import Mask

QUOTES, QUOTE_CANDIDATES, TELLING_LENGTH = 2, 4, 45
QUOTE_WIDTH, LEAD_WIDTH = 190, 400
Subject = tuple[str, Sequence[Quote]]
"""What some quotes are about, and the quotes, the best first."""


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
    complaints = replace(summary.aspect_complaints, rows=low)
    own = [item for item in complaints.commonest if item.key == rating.name]
    return _subjects(own) or _commonest_in(summary.problems, low, f"low for {rating.title.lower()}")


def _behind(summary: Summary, comparison: Comparison) -> list[Subject]:
    """Returns the movers' quotes, or else the later side's: praise if it is better, and so on."""
    after, found = comparison.after, list[Subject]()
    for shift in comparison.movers[:QUOTES]:
        about = f"{wording.shortened(shift.title, 38)} · {shift.side.name}"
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
        sides = (summary.aspect_praise, summary.aspect_complaints)
        return Slide(
            "Summary",
            wording.headline(summary),
            figures=figures,
            chart=slide_charts.of_aspects(summary),
            quotes=self._quotes(_subjects([item for own in sides for item in own.commonest[:1]])),
            notes=[*caveats.of(summary), caveats.missing(summary)],
        )

    def commonest(self, section: str, noun: str, items: Sequence[RankedItem]) -> Slide:
        """Returns the slide of the commonest problems, requests or praise."""
        items = sorted(items, key=lambda item: -item.count)[:MOST_BARS]
        mentions, lead = items[0].ranking.mentions, [wording.counted(items[0])]
        if mentions is self.summary.problems.mentions:
            lead.append(wording.coverage(self.summary.topic_view, items))
        return self._slide(
            section,
            Finding(wording.commonest(items, noun), lead),
            slide_charts.of_shares(items),
            _subjects(items),
            wording.about_counts(items),
        )

    def _of_comparison(
        self, section: str, finding: Finding, comparison: Comparison, chart: Chart | None
    ) -> Slide:
        """Returns a comparison's slide. By default its chart is of each side's complaints."""
        changes = dict.fromkeys(one.change for one in (*comparison.movers, *comparison.by_aspect))
        chart = chart or slide_charts.of_gaps(comparison, list(changes))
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
        chart = slide_charts.of_trend(self.summary) if is_trend else None
        return self._of_comparison("What changed", finding, first, chart)

    def what_to_fix(self) -> Slide | None:
        summary, finding = self.summary, narrative.what_to_fix(self.summary)
        if not (finding and summary.outcome and (items := summary.fixes[:MOST_BARS])):
            return None
        chart = slide_charts.of_fixes(summary.outcome, items)
        notes = wording.how_ranked(items[0].ranking), wording.ASSOCIATION
        return self._slide("What to fix first", finding, chart, _subjects(items), *notes)

    def rating_drivers(self) -> Slide | None:
        """Returns the slide of the file's own aspect ratings, by how they go with the outcome."""
        summary, drivers = self.summary, self.summary.rating_drivers[:MOST_BARS]
        if not (summary.outcome and drivers):
            return None
        chart = slide_charts.of_drivers(summary.outcome, drivers)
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
            wording.ASSOCIATION,
        )

    def how_we_compare(self) -> Slide | None:
        rivals, finding = self.summary.rivals, narrative.how_we_compare(self.summary)
        if not (rivals and finding):
            return None
        return self._of_comparison(
            "How we compare", finding, rivals.rest, slide_charts.of_rivals(rivals)
        )

    def who_differs(self) -> Slide | None:
        summary, finding = self.summary, narrative.who_differs(self.summary)
        if finding and summary.scope.pair and summary.pair:
            return self._of_comparison("Who differs", finding, summary.pair, None)
        if not (finding and (table := summary.segments)):
            return None
        lead, means, names = table.measures[0], table.means[0], table.groups.names
        shown = table.notable_groups(MOST_BARS)
        shown.sort(key=lambda at: -lead.polarity * means[at].mean)
        chart = slide_charts.of_groups(table, str(summary.segment), shown)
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
