"""The one summary. The Overview, the report, the workbook and `dmsc summary` only lay it out."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, cached_property

import numpy as np
import pandas as pd

from dmsc_core.insights import groups, measures, mentions, scorecard
from dmsc_core.insights.breakdown import Breakdown
from dmsc_core.insights.comparison import Comparison
from dmsc_core.insights.findings import Findings
from dmsc_core.insights.groups import Groups
from dmsc_core.insights.intervals import FEWEST_TO_JUDGE, Estimate
from dmsc_core.insights.measures import Change, Measure
from dmsc_core.insights.mentions import MentionMatrix
from dmsc_core.insights.rankings import RankedItem, Ranking
from dmsc_core.insights.scope import DateRange, Scope, recent_periods, span
from dmsc_core.insights.scorecard import AspectMeasures, AspectScore
from dmsc_core.insights.sides import Side, Sides
from dmsc_core.insights.topic_view import TopicView
from dmsc_core.keywords import akr
from dmsc_core.results.style import FEW
from dmsc_core.schema import OK, Mask, Reviews
from dmsc_core.topics.catalogue import KINDS, PRAISE, PROBLEM, REQUEST
from dmsc_core.topics.results import Topics


@dataclass(frozen=True, eq=False)
class Rankings:
    """The complaints and the praise of the aspects, or of the topics."""

    complaints: Ranking
    praise: Ranking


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
        return self.scope.filter.rows(self.reviews)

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
        """The file's own measures or, if it has none, the share of reviews that complain."""
        found, findings = measures.headline(self.reviews), self.findings
        if found or not findings.aspects:
            return found
        complains = np.asarray(findings.complaints.hits.any(1))
        return [measures.share("Share with a complaint", complains, findings.read)]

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

    def _ranking(self, found: MentionMatrix, praise: MentionMatrix | None = None) -> Ranking:
        return Ranking(self.reviews, self.rows, found, self.period_groups, self._time_sides, praise)

    @cached_property
    def of_aspects(self) -> Rankings:
        complaints, praise = self.findings.complaints, self.findings.praise
        return Rankings(self._ranking(complaints, praise), self._ranking(praise))

    @cached_property
    def topic_view(self) -> TopicView | None:
        if self.topics is None:
            return None
        newest = self._rows_from(self.scope.first_new or self.scope.first_added)
        return TopicView(self.reviews, self.topics, self.rows, newest)

    @cached_property
    def by_kind(self) -> dict[str, Ranking]:
        """The ranking of each kind of topic. It is empty if topics were not looked for."""
        if (view := self.topic_view) is None:
            return {}
        found = {kind: mentions.of_topics(view, kind) for kind in KINDS}
        return {
            kind: self._ranking(own, found[PRAISE] if kind == PROBLEM else None)
            for kind, own in found.items()
        }

    @cached_property
    def of_topics(self) -> Rankings | None:
        return Rankings(self.by_kind[PROBLEM], self.by_kind[PRAISE]) if self.by_kind else None

    @property
    def requests(self) -> list[RankedItem]:
        """What reviews ask for, the commonest first."""
        return self.by_kind[REQUEST].commonest if self.by_kind else []

    @staticmethod
    def _leading(aspects: Ranking, topics: Ranking | None) -> Ranking:
        return topics if topics and (topics.credible.any() or not aspects.commonest) else aspects

    @cached_property
    def problems(self) -> Ranking:
        """The complaints to lead with: the topics, or the aspects if no topic is listed."""
        topics = self.of_topics.complaints if self.of_topics else None
        return self._leading(self.of_aspects.complaints, topics)

    @cached_property
    def priorities(self) -> list[Ranking]:
        """What to fix first: `problems`, then the other ranking, if each lists anything."""
        both = [one.complaints for one in (self.of_topics, self.of_aspects) if one]
        both.sort(key=lambda ranking: ranking is not self.problems)
        return [ranking for ranking in both if ranking.costliest]

    @cached_property
    def praise(self) -> Ranking:
        topics = self.of_topics.praise if self.of_topics else None
        return self._leading(self.of_aspects.praise, topics)

    @cached_property
    def opinion_words(self) -> Callable[[int], tuple[pd.DataFrame, pd.DataFrame]]:
        """A function from aspect `k` to its ranked keywords of praise, and of complaint."""
        words, sides = self.findings.words, (self.findings.praise, self.findings.complaints)
        return cache(lambda k: akr.sides(words, k, *(self.rows & s.hits[:, k] for s in sides)))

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
        columns = groups.explanatory(reviews, groups.segment_columns(reviews))
        splits = (c for c in columns if len(groups.by_segment(reviews, c, self.rows).names) > 1)
        return self.scope.segment or next(splits, None)

    @cached_property
    def segments(self) -> Breakdown | None:
        """The figures by the groups of `segment`, if there are two groups or more."""
        found = groups.by_segment(self.reviews, self.segment, self.rows) if self.segment else None
        return self._breakdown(found) if found and len(found.names) > 1 else None

    @cached_property
    def compared_days(self) -> tuple[DateRange, DateRange] | None:
        if self.scope.periods or self.size is None:
            return self.scope.periods
        return recent_periods(self.reviews, self.scope.filter, self.size)

    def _period(self, days: DateRange) -> Side:
        """Returns a period as a side. If the reviews stop well short of it, so does its name."""
        whole, rows = span(self.reviews), replace(self.scope.filter, days=days).rows(self.reviews)
        if whole and days.first <= whole.last < days.last - (days.last - days.first) / 10:
            month_end = DateRange.of(*whole.periods("month")).last
            days = replace(days, last=month_end if month_end < days.last else whole.last)
        return Side(str(days), rows)

    def _rows_from(self, first: int | None) -> Mask | None:
        return None if first is None else np.arange(len(self.reviews)) >= first

    @cached_property
    def added(self) -> Mask | None:
        return self._rows_from(self.scope.first_added)

    def _comparison(self, sides: Sides, *, over_time: bool) -> Comparison:
        return Comparison(
            sides=sides,
            over_time=over_time,
            headline_measures=self.headline,
            aspect_measures=[subject.measure for subject in self.subjects],
            problems=self.problems,
            aspect_problems=self.of_aspects.complaints,
            findings=self.findings,
            segment=self.segment,
            left_out=self.left_out,
        )

    @cached_property
    def _time_sides(self) -> Sides | None:
        if self.added is not None:
            before = Side("the earlier reviews", self.rows & ~self.added)
            return Sides(self.reviews, before, Side("the latest addition", self.rows & self.added))
        days = self.compared_days
        return Sides(self.reviews, *map(self._period, days)) if days else None

    @cached_property
    def change(self) -> Comparison | None:
        """The comparison of two periods, or of the latest addition with the earlier reviews."""
        return self._comparison(self._time_sides, over_time=True) if self._time_sides else None

    @cached_property
    def long_run(self) -> Comparison | None:
        """The later period against every review before it, unless the user chose the sides."""
        days, whole = self.compared_days, self.span
        if self.scope.periods or self.added is not None or not (days and whole and self.change):
            return None
        if whole.first >= days[0].first:
            return None
        earlier = DateRange(DateRange.of(*whole.periods(str(self.size))).first, days[0].last)
        before = Side(str(earlier), self.rows & earlier.rows(self.reviews))
        return self._comparison(Sides(self.reviews, before, self.change.after), over_time=True)

    @cached_property
    def ranked_topics(self) -> dict[str | int, RankedItem]:
        """The topics that are in a ranking, by their ids."""
        each = ((own, k) for own in self.by_kind.values() for k in range(len(own.counts)))
        return {own.mentions.keys[k]: RankedItem(own, k) for own, k in each}

    @cached_property
    def _unranked_changes(self) -> dict[int, Change]:
        if (topics := self.topics) is None or self.change is None:
            return {}
        found = topics.counts(self.change.sides.rows)
        enough = found.topic[found.reviews >= FEWEST_TO_JUDGE].tolist()
        ids = [topic for topic in enough if topic not in self.ranked_topics]
        shares = [measures.share("", hit, topics.read) for hit in topics.members(ids).T]
        return dict(zip(ids, self.change.sides.changes(shares), strict=True))

    def topic_change(self, topic: int) -> Change | None:
        """Returns a topic's change. The topics in no ranking are tested as one more family."""
        item = self.ranked_topics.get(topic)
        return item.change if item else self._unranked_changes.get(topic)

    @cached_property
    def new_topics(self) -> list[RankedItem]:
        """The listed topics that came with the latest addition, the commonest first."""
        found = [item for own in self.by_kind.values() for item in own.commonest if item.is_new]
        return sorted(found, key=lambda item: -item.hits)

    @cached_property
    def pair(self) -> Comparison | None:
        """The comparison of the chosen groups, or of the two largest. The first is `after`."""
        if self.segment is None or (self.segments is None and self.scope.pair is None):
            return None
        names = groups.segment(self.reviews, self.segment)
        sizes = names[self.rows].value_counts().drop(groups.BLANK)
        largest = [
            *sizes[sizes > 0].sort_values(ascending=False, kind="stable").index,
            groups.BLANK,
        ]
        one, other = self.scope.pair or largest[:2]
        before, after = (Side(name, self.rows & (names == name)) for name in (other, one))
        return self._comparison(Sides(self.reviews, before, after), over_time=False)
