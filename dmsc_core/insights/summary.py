"""The one summary. The Overview, the report, the workbook and `dmsc summary` only lay it out."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import pairwise

import numpy as np

from dmsc_core.insights import costs, groups, measures, mentions, scorecard, sides
from dmsc_core.insights.breakdown import Breakdown
from dmsc_core.insights.comparison import Comparison
from dmsc_core.insights.count_ranges import Count, estimate
from dmsc_core.insights.findings import Findings
from dmsc_core.insights.groups import Groups
from dmsc_core.insights.intervals import Estimate
from dmsc_core.insights.measures import Change, Measure
from dmsc_core.insights.mentions import MentionMatrix, MentionTree, sample_scale
from dmsc_core.insights.quotes import Quote
from dmsc_core.insights.rankings import RankedItem, Ranking
from dmsc_core.insights.rivals import Rivals
from dmsc_core.insights.scope import PERIODS, DateRange, Scope, recent_periods, span
from dmsc_core.insights.scorecard import AspectMeasures, AspectScore
from dmsc_core.insights.shifts import Shift
from dmsc_core.insights.sides import Side
from dmsc_core.insights.topic_view import TopicView
from dmsc_core.results.style import FEW
from dmsc_core.schema import OK, Mask, Reviews
from dmsc_core.topics.catalogue import PRAISE, PROBLEM, REQUEST
from dmsc_core.topics.results import Topics


@dataclass(frozen=True, eq=False)
class Summary:
    """All the figures of some reviews. Each is worked out when it is first asked for.

    The file's own figures count every review in `rows`, and a model's those that it has read.

    Attributes:
        findings: What a model says of aspects: so far, or `Findings.none`.
        warnings: What a reader must know of the model before any figure.
        notes: How far to trust it.
    """

    name: str
    reviews: Reviews
    findings: Findings
    topics: Topics | None = None
    scope: Scope = field(default_factory=Scope)
    warnings: Sequence[str] = ()
    notes: Sequence[str] = ()

    @cached_property
    def rows(self) -> Mask:
        """(N,) the reviews that pass the filters and, if the user has competitors, are theirs."""
        return self.scope.own_filter.rows(self.reviews)

    @cached_property
    def count(self) -> int:
        return int(self.rows.sum())

    @cached_property
    def read(self) -> int:
        return int((self.rows & self.findings.read).sum())

    @cached_property
    def span(self) -> DateRange | None:
        return span(self.reviews, self.rows)

    @cached_property
    def left_out(self) -> Mask:
        return (self.reviews.status != OK) & ~self.findings.read

    @cached_property
    def readable(self) -> int:
        return int((self.rows & ~self.left_out).sum())

    @cached_property
    def whole(self) -> Groups:
        return groups.as_one(self.reviews, self.rows)

    @cached_property
    def headline(self) -> list[Measure]:
        """The file's own measures with the outcome first, or else the share who complain."""
        found, findings = measures.headline(self.reviews), self.findings
        found.sort(key=lambda measure: measure.name != self.scope.outcome)
        if found or not findings.aspects:
            return found
        complains = np.asarray(findings.complaints.hits.any(1))
        return [measures.share("Share with a complaint", complains, findings.read)]

    @property
    def outcome(self) -> Measure | None:
        """What problems are costed in: the overall rating, the share who recommend, or NPS."""
        return next((one for one in self.headline if one.source == measures.FILE), None)

    @cached_property
    def figures(self) -> list[Estimate]:
        """The value of each `headline` measure."""
        return [measure.means(self.whole)[0] for measure in self.headline]

    @property
    def figure_names(self) -> list[str]:
        return [one.name for one in self.headline] + [one.name for one in self.subjects]

    @cached_property
    def subjects(self) -> list[AspectMeasures]:
        """The scorecard's aspects. If there are many, the most rated or mentioned come first."""
        found = scorecard.subjects(self.reviews, self.findings)
        if len(self.findings.aspects) > FEW:
            found.sort(key=lambda subject: -(subject.measure.known & self.rows).sum())
        return found

    @cached_property
    def scores(self) -> list[AspectScore]:
        return [scorecard.score(subject, self.findings, self.whole) for subject in self.subjects]

    @cached_property
    def _trees(self) -> dict[str, MentionTree]:
        """For each kind of topic, what reviews say by aspect, with the topics under each."""
        rated = {PROBLEM: self.findings.complaints, PRAISE: self.findings.praise}
        if (view := self.topic_view) is None:
            return {kind: MentionTree([own]) for kind, own in rated.items()}
        topics = mentions.of_topics(view, self.findings.complaints.titles)
        return {kind: mentions.tree(rated.get(kind), own) for kind, own in topics.items()}

    def _ranking(self, found: MentionMatrix, praise: MentionMatrix | None = None) -> Ranking:
        periods = self.period_groups
        return Ranking(self.reviews, self.rows, found, periods, self.change, self.outcome, praise)

    @cached_property
    def aspect_praise(self) -> Ranking:
        return self._ranking(self._trees[PRAISE].aspects[0])

    @cached_property
    def aspect_complaints(self) -> Ranking:
        return self._ranking(self._trees[PROBLEM].aspects[0], self.aspect_praise.mentions)

    @cached_property
    def topic_view(self) -> TopicView | None:
        if self.topics is None:
            return None
        newest = self._rows_from(self.scope.first_new or self.scope.first_added)
        return TopicView(self.reviews, self.topics, self.rows, newest)

    @cached_property
    def by_kind(self) -> dict[str, Ranking]:
        """The ranking of each kind of topic. It is empty if topics were not looked for."""
        found = {kind: own.topics for kind, own in self._trees.items() if own.topics}
        return {
            kind: self._ranking(own, found[PRAISE] if kind == PROBLEM else None)
            for kind, own in found.items()
        }

    @cached_property
    def rankings(self) -> list[Ranking]:
        """Rankings that between them hold every topic, and every aspect's complaints and praise."""
        sampled = [self._ranking(own) for tree in self._trees.values() for own in tree.aspects[1:]]
        aspects = self.aspect_complaints, self.aspect_praise
        return [*self.by_kind.values(), *aspects, *sampled]

    @property
    def requests(self) -> list[RankedItem]:
        """What reviews ask for, the commonest first."""
        return self.by_kind[REQUEST].commonest if self.by_kind else []

    @staticmethod
    def _leading(aspects: Ranking, topics: Ranking | None) -> Ranking:
        return topics if topics and (topics.read or not aspects.commonest) else aspects

    @cached_property
    def problems(self) -> Ranking:
        """The complaints to lead with: the topics, or the aspects until those are read."""
        return self._leading(self.aspect_complaints, self.by_kind.get(PROBLEM))

    @cached_property
    def praise(self) -> Ranking:
        return self._leading(self.aspect_praise, self.by_kind.get(PRAISE))

    @cached_property
    def priorities(self) -> list[Ranking]:
        """What to fix first: `problems`, then the other ranking, if each lists anything."""
        both = [self.problems, self.by_kind.get(PROBLEM), self.aspect_complaints]
        return [ranking for ranking in dict.fromkeys(both) if ranking and ranking.costliest]

    @cached_property
    def fixes(self) -> list[RankedItem]:
        """The problems whose cost is clear, in order. They are aspects if no topic's leads."""
        rankings = [ranking for ranking in self.priorities if ranking.has_costs]
        rankings.sort(key=lambda ranking: ranking.costliest[0].cost is None)
        return [item for ranking in rankings[:1] for item in ranking.costliest if item.cost]

    @cached_property
    def rating_drivers(self) -> list[costs.RatingDriver]:
        """The file's own aspect ratings, by how much of the outcome goes with the low ones."""
        own = [one.measure for one in self.subjects if one.measure.source == measures.FILE]
        rows = groups.distinct_texts(self.reviews, self.rows)
        return costs.rating_drivers(self.outcome, own, rows) if self.outcome else []

    def _breakdown(self, split: Groups) -> Breakdown:
        return Breakdown(split, self.headline + [s.measure for s in self.subjects], self.left_out)

    @cached_property
    def size(self) -> str | None:
        return self.scope.size or groups.fitting_size(self.reviews, self.rows)

    @cached_property
    def period_groups(self) -> Groups | None:
        found = groups.by_period(self.reviews, self.size, self.rows) if self.size else None
        return found if found and len(found.names) > 1 else None

    @cached_property
    def periods(self) -> Breakdown | None:
        """The figures by period, if there are two periods or more."""
        return self._breakdown(self.period_groups) if self.period_groups else None

    @cached_property
    def segment(self) -> str | None:
        """The chosen column, or the first that splits these reviews."""
        reviews = self.reviews
        columns = groups.explanatory(reviews, reviews.segments)
        splits = (c for c in columns if len(groups.by_segment(reviews, c, self.rows).names) > 1)
        return self.scope.segment or next(splits, None)

    @cached_property
    def segments(self) -> Breakdown | None:
        """The figures by the groups of `segment`, if there are two groups or more."""
        found = self.segment and groups.by_segment(self.reviews, self.segment, self.rows)
        return self._breakdown(found) if found and len(found.names) > 1 else None

    def _periods(self, days: tuple[DateRange, DateRange], among: int = 1) -> Comparison:
        before, after = (sides.of_period(self.reviews, self.scope.own_filter, one) for one in days)
        return self._compare(before, after, over_time=True, among=among)

    @cached_property
    def compared_days(self) -> tuple[DateRange, DateRange] | None:
        """The chosen periods, or the latest ones and as many before.

        A slow drift shows in no one step. So if the outcome differs only from that of all the
        earlier reviews together, those are the earlier side.
        """
        if self.scope.periods or self.size is None or self.span is None:
            return self.scope.periods
        days = recent_periods(self.reviews, self.scope.own_filter, self.size)
        if days is None or self.span.first >= days[0].first or self._periods(days).outcome_differs:
            return days
        first = DateRange.of(*self.span.periods(self.size)).first
        long_run = replace(days[0], first=first), days[1]
        return long_run if self._periods(long_run, among=2).outcome_differs else days

    def _rows_from(self, first: int | None) -> Mask | None:
        return None if first is None else np.arange(len(self.reviews)) >= first

    @cached_property
    def added(self) -> Mask | None:
        return self._rows_from(self.scope.first_added)

    def _compare(self, before: Side, after: Side, *, over_time: bool, among: int = 1) -> Comparison:
        return Comparison(
            before=before,
            after=after,
            over_time=over_time,
            headline_measures=self.headline,
            aspect_measures=[subject.measure for subject in self.subjects],
            mentions=self._trees,
            segment=self.segment,
            left_out=self.left_out,
            among=among,
        )

    @cached_property
    def change(self) -> Comparison | None:
        """The comparison of two periods, or of the latest addition with the earlier reviews."""
        if self.added is not None:
            before = Side(self.reviews, "the earlier reviews", self.rows & ~self.added)
            after = Side(self.reviews, "the latest addition", self.rows & self.added)
            return self._compare(before, after, over_time=True)
        return self.compared_days and self._periods(self.compared_days)

    @cached_property
    def versions(self) -> list[Comparison]:
        """The latest versions, each against the one before it, the newest first."""
        steps = list(pairwise(sides.of_versions(self.reviews, self.rows)))[::-1]
        return [self._compare(*step, over_time=True, among=len(steps)) for step in steps]

    @cached_property
    def changes(self) -> list[Comparison]:
        """What changed between periods and between versions: the user's choice, or news, first."""
        scope, steps = self.scope, sorted(self.versions, key=lambda one: not one.has_news)
        chosen = next((one for one in steps if one.after.name == scope.between), None)
        if scope.pair and self.pair and self.pair.over_time:
            chosen = self.pair
        both = [self.change, *([chosen] if chosen else steps[:1])]
        if scope.periods or self.added is not None or scope.between == PERIODS:
            chosen = chosen or self.change
        found = [one for one in both if one and (one is chosen or one.can_judge)]
        return sorted(found, key=lambda one: (one is not chosen, not one.has_news))

    def quotes(self, shift: Shift, count: int) -> list[Quote]:
        """Returns a shift's surest quotes, from the side that says it more often."""
        ranking = Ranking(self.reviews, shift.side.rows, shift.mentions, outcome=self.outcome)
        return RankedItem(ranking, shift.k).quotes(count)

    def topic_count(self, hits: int, topic: int | None = None) -> Count:
        """Returns the count for so many reviews in view, as a `topic`'s check corrects it."""
        topics = self.topics or Topics.none(self.rows)
        check = None if topic is None else topics.checks.get(topic)
        return estimate(hits, self.rows & topics.read, sample_scale(topics, self.rows), check)

    def topic_change(self, topic: int) -> Change | None:
        own = next((own for own in self.by_kind.values() if topic in own.mentions.keys), None)
        return RankedItem(own, own.mentions.keys.index(topic)).change if own else None

    @cached_property
    def new_topics(self) -> list[RankedItem]:
        """The listed topics that came with the latest addition, the commonest first."""
        found = [item for own in self.by_kind.values() for item in own.commonest if item.is_new]
        return sorted(found, key=lambda item: -item.hits)

    @cached_property
    def rising_topics(self) -> list[RankedItem]:
        """The problems and requests that rose beyond chance and are not new, the steepest first."""
        items = [*self.by_kind[PROBLEM].commonest, *self.requests] if self.by_kind else []
        rises = {
            item: change.gap.size
            for item in items
            if (change := item.change) and change.gap.differs and change.gap.size > 0
        }
        return sorted((item for item in rises if not item.is_new), key=lambda item: -rises[item])

    @cached_property
    def pair(self) -> Comparison | None:
        """The comparison of the chosen groups, which may be competitors, or of the two largest."""
        scope, column = self.scope, self.segment
        if column is None or (self.segments is None and scope.pair is None):
            return None
        is_market = scope.ours and scope.ours[0] == column
        rows = scope.filter.rows(self.reviews) if is_market else self.rows
        both = sides.of_pair(self.reviews, column, rows, scope.pair)
        return self._compare(*both, over_time=column == groups.version_column(self.reviews))

    @cached_property
    def rivals(self) -> Rivals | None:
        """Our reviews against the competitors', if the user said which are theirs."""
        if self.scope.ours is None:
            return None
        (column, name), others = self.scope.ours, self.scope.filter.rows(self.reviews) & ~self.rows
        if not (found := sides.of_rivals(self.reviews, column, others)):
            return None
        ours, (rest, *largest) = Side(self.reviews, name, self.rows), found
        each = [self._compare(side, ours, over_time=False, among=len(largest)) for side in largest]
        whole = self._compare(rest, ours, over_time=False)
        return Rivals(whole, each, self.requests, self.problems.commonest)
