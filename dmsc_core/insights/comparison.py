"""Two sets of reviews side by side: periods, versions, groups, or ours and a competitor's."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import cache, cached_property
from typing import TypeVar

import numpy as np

from dmsc_core.insights import costs, groups, intervals, measures
from dmsc_core.insights.breakdown import Coverage
from dmsc_core.insights.groups import Groups
from dmsc_core.insights.intervals import FEWEST_TO_JUDGE, Gap
from dmsc_core.insights.measures import Change, Measure
from dmsc_core.insights.mentions import MentionMatrix, MentionTree
from dmsc_core.insights.shifts import Shift, find_shifts, widest_first
from dmsc_core.insights.sides import Side
from dmsc_core.schema import Mask, Reviews
from dmsc_core.topics.catalogue import PROBLEM

RATE, RATE_ONCE_MOVED = 0.04, 0.1
"""False discovery rates. Once the outcome differs, the question is what changed and not whether.
The first leaves room for that, so that noise names something in under 5% of files."""
T = TypeVar("T")


@dataclass(frozen=True, eq=False)
class Mix:
    """A gap `within` the groups of a column, and the group whose share of reviews moved most.

    It `matters` if the whole gap is further from that than chance explains.
    """

    column: str
    within: Gap
    matters: bool
    group: str
    before: float
    after: float


@dataclass(frozen=True, eq=False)
class Comparison:
    """A summary's figures on two sides. Every gap is `after` less `before`.

    Attributes:
        over_time: Whether `after` is later than `before`, and not just another group.
        mentions: For each kind of topic, what reviews say by aspect, with the topics under each.
        segment: The column in whose groups the first headline figure is also compared.
        left_out: (N,) the reviews that no model could read.
        among: How many comparisons are shown together. They share one error rate.
    """

    before: Side
    after: Side
    over_time: bool
    headline_measures: list[Measure]
    aspect_measures: list[Measure]
    mentions: Mapping[str, MentionTree]
    segment: str | None
    left_out: Mask
    among: int = 1

    @property
    def reviews(self) -> Reviews:
        return self.after.reviews

    @cached_property
    def rows(self) -> Mask:
        return self.before.rows | self.after.rows

    def in_order(self, before: T, after: T) -> tuple[T, T]:
        """Returns the two as they are shown: the earlier period first, or the chosen group."""
        return (before, after) if self.over_time else (after, before)

    def changes(self, together: list[Measure]) -> list[Change]:
        """Returns each measure's change. The list is tested as one family."""
        return measures.changes(together, self.before.group, self.after.group, self.among)

    @cached_property
    def headline(self) -> list[Change]:
        return self.changes(self.headline_measures)

    @cached_property
    def aspects(self) -> list[Change]:
        """The change in each aspect's rating."""
        return self.changes(self.aspect_measures)

    @property
    def outcome_differs(self) -> bool:
        lead = self.headline[:1]
        return any(one.gap.differs and one.measure.source == measures.FILE for one in lead)

    @cached_property
    def shifts(self) -> Callable[[str], list[Shift]]:
        """A function from a kind of topic to its shifts by aspect, those beyond chance first."""
        rate = (RATE_ONCE_MOVED if self.outcome_differs else RATE) / self.among
        return cache(lambda kind: find_shifts(self.mentions[kind], self.before, self.after, rate))

    @property
    def by_aspect(self) -> list[Shift]:
        """The shifts in complaints."""
        return self.shifts(PROBLEM)

    def change_of(self, mentions: MentionMatrix, k: int) -> Change:
        """Returns the change in an aspect or topic of `self.mentions`, even an untested one."""
        trees = self.mentions.items()
        kind = next(kind for kind, own in trees if mentions in (*own.aspects, own.topics))
        for shift in self.shifts(kind):
            for one in (shift, *shift.topics):
                if one.mentions is mentions and one.k == k:
                    return one.change
        (change,) = self.changes([mentions.measure(k)])
        return replace(change, gap=replace(change.gap, judged=False, differs=False))

    @cached_property
    def movers(self) -> list[Shift]:
        """The complaints that differ beyond chance: aspects, and topics whose aspect does not.

        Each one's `part` is its change in share times its slope, in a regression of the outcome on
        every aspect's complaints and on the side. The widest gap is first.
        """
        still = [shift for shift in self.by_aspect if not shift.change.gap.differs]
        alone = [topic for shift in still for topic in shift.topics if topic.change.gap.differs]
        fitted = [*self.by_aspect, *alone]
        if self.outcome_differs and fitted:
            outcome = self.headline_measures[0]
            rows = self.before.distinct | self.after.distinct
            rows = rows & outcome.known & np.all([one.mentions.read for one in fitted], axis=0)
            marks = np.column_stack([shift.hits[rows] for shift in fitted])
            slopes = costs.plain_slopes(outcome.values[rows], marks, self.after.rows[rows])
            fitted = [
                shift if np.isnan(slope) else replace(shift, part=-slope * shift.change.gap.size)
                for shift, slope in zip(fitted, slopes, strict=True)
            ]
        return widest_first([shift for shift in fitted if shift.change.gap.differs])

    @property
    def can_judge(self) -> bool:
        return min(self.before.distinct.sum(), self.after.distinct.sum()) >= FEWEST_TO_JUDGE

    @property
    def has_news(self) -> bool:
        return self.outcome_differs or bool(self.movers)

    @cached_property
    def split(self) -> Groups:
        """The reviews of both sides, grouped by `segment`."""
        return groups.by_segment(self.reviews, str(self.segment), self.rows)

    @cached_property
    def by_group(self) -> dict[str, Change]:
        """The first headline figure's change in each group that is on both sides."""
        if self.segment is None or not self.headline or len(self.split.names) < 2:
            return {}
        lead = self.headline[0].measure
        split = self.before.split(self.split), self.after.split(self.split)
        sums = lead.sums(split[0]), lead.sums(split[1])
        gaps = intervals.gaps(*sums, int(intervals.can_judge(*sums).sum()))
        found = zip(split[0].names, lead.means(split[0]), lead.means(split[1]), gaps, strict=True)
        return {name: Change(lead, a, b, gap) for name, a, b, gap in found if a.count and b.count}

    def _mix(self, lead: Change, column: str, tests: int) -> Mix | None:
        """Returns the groups' own gaps, averaged by precision, if the sides share groups."""
        split = groups.by_segment(self.reviews, column, self.rows, None)
        a, b = (lead.measure.sums(side.split(split)) for side in (self.before, self.after))
        shared = (a.count > 0) & (b.count > 0)
        freedom = (a.distinct + b.distinct - 2)[shared].sum()
        if len(shared) < 2 or freedom < FEWEST_TO_JUDGE:
            return None
        if any(2 * side.count[shared].sum() < side.count.sum() for side in (a, b)):
            return None
        weight = 1 / (1 / a.distinct[shared] + 1 / b.distinct[shared])
        size = float(np.average((b.mean - a.mean)[shared], weights=weight))
        variance = (a.scatter + b.scatter)[shared].sum() / (a.count + b.count - 2)[shared].sum()
        noise = intervals.t_factor(freedom, tests) * np.sqrt(variance + 1e-12)
        lost = 1 / weight.sum() - 1 / a.distinct.sum() - 1 / b.distinct.sum()  # by splitting
        reach, slack = noise * np.sqrt([1 / weight.sum(), max(lost, 0)])
        before, after = a.count / a.count.sum(), b.count / b.count.sum()
        level = (a.total + b.total) / np.maximum(a.count + b.count, 1)
        moved = (after - before) * (level - np.average(level, weights=a.count + b.count))
        at = int(np.argmax(moved * np.sign(moved.sum())))
        within = Gap(size, size - reach, size + reach, judged=True, differs=abs(size) > reach)
        matters = abs(lead.gap.size - size) > slack
        return Mix(column, within, matters, split.names[at], before[at], after[at])

    @cached_property
    def mixes(self) -> list[Mix]:
        """The first headline figure's like-for-like gap, by each segment that both sides have."""
        if not self.headline or not self.headline[0].gap.judged:
            return []
        lead, reviews = self.headline[0], self.reviews
        columns = groups.explanatory(reviews, [self.segment, *reviews.segments])
        return [mix for column in columns if (mix := self._mix(lead, column, len(columns)))]

    @cached_property
    def coverage(self) -> Coverage:
        sides, left_out = (self.before, self.after), self.left_out
        counts = np.array([(side.rows.sum(), (side.rows & left_out).sum()) for side in sides])
        return Coverage([side.name for side in sides], *counts.T)
