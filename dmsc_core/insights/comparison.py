"""The gap between two sets of reviews, and what accounts for it."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import TypeVar

import numpy as np
import pandas as pd

from dmsc_core.insights import groups, intervals, measures
from dmsc_core.insights.breakdown import Coverage
from dmsc_core.insights.findings import Findings
from dmsc_core.insights.groups import Groups
from dmsc_core.insights.intervals import FEWEST_TO_JUDGE, Gap
from dmsc_core.insights.measures import Change, Measure
from dmsc_core.insights.rankings import Ranking
from dmsc_core.insights.shifts import keyword_shifts
from dmsc_core.insights.sides import Side, Sides
from dmsc_core.schema import Mask

LEAST_PART, MOST_DRIVERS = 0.1, 3
MOST_SHIFTS = 10
T = TypeVar("T")


@dataclass(frozen=True, eq=False)
class Driver:
    """A complaint whose `change` accounts for this much of the change in the overall rating."""

    change: Change
    part: float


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
    """A summary's figures on two sides.

    Attributes:
        over_time: Whether `after` is later than `before`, and not just another group.
        aspect_problems: The complaints by aspect, which may move when no one of `problems` does.
        segment: The column in whose groups the first headline figure is also compared.
        left_out: (N,) the reviews that no model could read.
    """

    sides: Sides
    over_time: bool
    headline_measures: list[Measure]
    aspect_measures: list[Measure]
    problems: Ranking
    aspect_problems: Ranking
    findings: Findings
    segment: str | None
    left_out: Mask

    @property
    def before(self) -> Side:
        return self.sides.before

    @property
    def after(self) -> Side:
        return self.sides.after

    def in_order(self, before: T, after: T) -> tuple[T, T]:
        """Returns the two as they are shown: the earlier period first, or the chosen group."""
        return (before, after) if self.over_time else (after, before)

    @cached_property
    def headline(self) -> list[Change]:
        return self.sides.changes(self.headline_measures)

    @cached_property
    def aspects(self) -> list[Change]:
        return self.sides.changes(self.aspect_measures)

    @cached_property
    def complaints(self) -> dict[int, Change]:
        return self.problems.changes_between(self.sides)

    @cached_property
    def drivers(self) -> list[Driver]:
        """The complaints whose change in share, times their cost, is a tenth of the gap."""
        lead = self.headline[0] if self.headline else None
        if lead is None or lead.measure.name != measures.OVERALL or not lead.gap.differs:
            return []
        costs = self.problems.costs_among(self.sides.rows)
        found = [
            Driver(change, -cost.mean * change.gap.size)
            for k, change in self.complaints.items()
            if (cost := costs[k]) and change.gap.judged
        ]
        found = [driver for driver in found if driver.part / lead.gap.size >= LEAST_PART]
        return sorted(found, key=lambda driver: -abs(driver.part))[:MOST_DRIVERS]

    @cached_property
    def split(self) -> Groups:
        """The reviews of both sides, grouped by `segment`."""
        return groups.by_segment(self.sides.reviews, str(self.segment), self.sides.rows)

    @cached_property
    def by_group(self) -> dict[str, Change]:
        """The first headline figure's change in each group that is on both sides."""
        if self.segment is None or not self.headline:
            return {}
        lead, split = self.headline[0].measure, self.sides.split(self.split)
        sums = lead.sums(split[0]), lead.sums(split[1])
        gaps = intervals.gaps(*sums, int(intervals.can_judge(*sums).sum()))
        found = zip(split[0].names, lead.means(split[0]), lead.means(split[1]), gaps, strict=True)
        return {name: Change(lead, a, b, gap) for name, a, b, gap in found if a.count and b.count}

    def _mix(self, lead: Change, column: str, tests: int) -> Mix | None:
        """Returns the groups' own gaps, averaged by precision, if the sides share groups."""
        split = self.sides.split(
            groups.by_segment(self.sides.reviews, column, self.sides.rows, None)
        )
        a, b = map(lead.measure.sums, split)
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
        within = Gap(size, size - reach, size + reach, judged=True)
        return Mix(
            column,
            within,
            abs(lead.gap.size - size) > slack,
            split[0].names[at],
            before[at],
            after[at],
        )

    @cached_property
    def mixes(self) -> list[Mix]:
        """The first headline figure's like-for-like gap, by each segment that both sides have."""
        if not self.headline or not self.headline[0].gap.judged:
            return []
        lead, reviews = self.headline[0], self.sides.reviews
        columns = groups.explanatory(reviews, [self.segment, *groups.segment_columns(reviews)])
        return [mix for column in columns if (mix := self._mix(lead, column, len(columns)))]

    @cached_property
    def coverage(self) -> Coverage:
        sides, left_out = (self.before, self.after), self.left_out
        counts = np.array([(side.rows.sum(), (side.rows & left_out).sum()) for side in sides])
        return Coverage([side.name for side in sides], *counts.T)

    @cached_property
    def keywords(self) -> dict[str, pd.DataFrame]:
        """The `keyword_shifts` that "rose" most, and that "fell" most."""
        found = keyword_shifts(self.findings, self.before.rows, self.after.rows)
        rose = found.after > found.before
        return {"rose": found[rose].head(MOST_SHIFTS), "fell": found[~rose][::-1].head(MOST_SHIFTS)}
