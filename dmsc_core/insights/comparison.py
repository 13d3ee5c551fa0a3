"""Groups side by side; and two sides, with what accounts for the gap between them."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import product
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from dmsc_core.insights import groups, intervals, measures
from dmsc_core.insights.groups import Groups
from dmsc_core.insights.intervals import FEWEST_TO_JUDGE, Estimate, Gap
from dmsc_core.insights.measures import Change, Measure
from dmsc_core.insights.remarks import Remarks
from dmsc_core.insights.shifts import keyword_shifts
from dmsc_core.schema import Array, Mask

if TYPE_CHECKING:
    from dmsc_core.insights.summary import Summary

UNEVEN, FEWEST_LEFT_OUT = 0.1, 5
"""Coverage is uneven if shares left out are this far apart, and the larger is this many reviews."""
LEAST_PART, MOST_DRIVERS = 0.1, 3
MOST_SHIFTS = 10


@dataclass(frozen=True, eq=False)
class Coverage:
    """How many of each group's reviews no model could read."""

    names: list[str]
    reviews: Array
    left_out: Array

    @property
    def shares(self) -> Array:
        return self.left_out / np.maximum(self.reviews, 1)

    @property
    def uneven(self) -> tuple[int, int] | None:
        """The groups with most and with least left out, if that could bias a comparison."""
        shares = np.ma.masked_where(self.reviews < FEWEST_TO_JUDGE, self.shares)
        most = np.ma.masked_where(self.left_out < FEWEST_LEFT_OUT, shares)
        if not most.count() or most.max() - shares.min() < UNEVEN:
            return None
        return int(most.argmax()), int(shares.argmin())


@dataclass(frozen=True, eq=False)
class Breakdown:
    """Some measures in each group. `means` and `gaps` are by measure, then by group."""

    groups: Groups
    measures: list[Measure]
    left_out: Mask

    @cached_property
    def means(self) -> list[list[Estimate]]:
        return [measure.means(self.groups) for measure in self.measures]

    @cached_property
    def gaps(self) -> list[list[Gap]]:
        """From the other groups."""
        return measures.against_the_rest(self.measures, self.groups)

    @cached_property
    def coverage(self) -> Coverage:
        return Coverage(self.groups.names, self.groups.count(), self.groups.count(self.left_out))

    def most_telling(self, among: Sequence[int]) -> tuple[int, int]:
        """The measure and group with the widest gap beyond chance, or else the most reviews."""

        def telling(cell: tuple[int, int]) -> tuple[float, int]:
            scale, gap = self.measures[cell[0]].scale, self.gaps[cell[0]][cell[1]]
            wide = abs(gap.size) / (scale.high - scale.low) if gap.differs else 0
            return wide, self.means[cell[0]][cell[1]].count

        return max(product(among, range(len(self.groups.names))), key=telling)


@dataclass(frozen=True, eq=False)
class Side:
    name: str
    rows: Mask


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
    """Each gap is `after` less `before`."""

    summary: Summary
    before: Side
    after: Side

    @cached_property
    def _sides(self) -> tuple[Groups, Groups]:
        reviews = self.summary.reviews
        return groups.as_one(reviews, self.before.rows), groups.as_one(reviews, self.after.rows)

    def tested(self, together: Sequence[Measure]) -> list[Change]:
        return measures.changes(together, *self._sides)

    @cached_property
    def headline(self) -> list[Change]:
        return self.tested(self.summary.headline)

    @cached_property
    def aspects(self) -> list[Change]:
        return self.tested([one.measure for one in self.summary.subjects])

    def of(self, remarks: Remarks) -> dict[int, Change]:
        """By `k`, the change in the share of each that enough reviews make."""
        counts = remarks.counts(self.rows)
        enough = np.flatnonzero(counts >= FEWEST_TO_JUDGE).tolist()
        return dict(zip(enough, self.tested([remarks.measure(k) for k in enough]), strict=True))

    @cached_property
    def complaints(self) -> dict[int, Change]:
        problems = self.summary.problems
        return problems.changes if self is self.summary.change else self.of(problems.remarks)

    @cached_property
    def drivers(self) -> list[Driver]:
        """The change in each complaint's share times its cost, where that is a tenth of the gap."""
        lead = self.headline[0] if self.headline else None
        if lead is None or lead.measure.name != measures.OVERALL or not lead.gap.differs:
            return []
        costs = self.summary.problems.costs_among(self.rows)
        found = [
            Driver(change, -cost.mean * change.gap.size)
            for k, change in self.complaints.items()
            if (cost := costs[k]) and change.gap.judged
        ]
        found = [driver for driver in found if driver.part / lead.gap.size >= LEAST_PART]
        return sorted(found, key=lambda driver: -abs(driver.part))[:MOST_DRIVERS]

    def _halves(self, both: Groups) -> tuple[Groups, Groups]:
        """The same groups, with one side's reviews and with the other's."""
        before, after = (
            Groups.of(self.summary.reviews, both.names, np.where(side.rows, both.code, -1))
            for side in (self.before, self.after)
        )
        return before, after

    @cached_property
    def rows(self) -> Mask:
        return self.before.rows | self.after.rows

    @cached_property
    def split(self) -> Groups:
        """Both sides by the summary's segment."""
        return groups.by_segment(self.summary.reviews, str(self.summary.segment), self.rows)

    @cached_property
    def by_group(self) -> dict[str, Change]:
        """The first headline figure's change in each group that is on both sides."""
        if self.summary.segment is None or not self.headline:
            return {}
        lead, split = self.headline[0].measure, self._halves(self.split)
        sums = lead.sums(split[0]), lead.sums(split[1])
        gaps = intervals.gaps(*sums, int(intervals.can_judge(*sums).sum()))
        found = zip(split[0].names, lead.means(split[0]), lead.means(split[1]), gaps, strict=True)
        return {name: Change(lead, a, b, gap) for name, a, b, gap in found if a.count and b.count}

    def _mix(self, lead: Change, column: str, tests: int) -> Mix | None:
        """The groups' own gaps, averaged by their precision. None unless the sides share groups."""
        split = self._halves(groups.by_segment(self.summary.reviews, column, self.rows, None))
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
        """For the first headline figure, in each segment that the two sides share."""
        if not self.headline or not self.headline[0].gap.judged:
            return []
        lead, reviews = self.headline[0], self.summary.reviews
        columns = groups.causes(
            reviews, [self.summary.scope.segment, *groups.segment_columns(reviews)]
        )
        return [mix for column in columns if (mix := self._mix(lead, column, len(columns)))]

    @cached_property
    def coverage(self) -> Coverage:
        sides, left_out = (self.before, self.after), self.summary.left_out
        counts = np.array([(side.rows.sum(), (side.rows & left_out).sum()) for side in sides])
        return Coverage([side.name for side in sides], *counts.T)

    @cached_property
    def keywords(self) -> dict[str, pd.DataFrame]:
        """The `keyword_shifts` that "rose" most, and that "fell" most."""
        found = keyword_shifts(self.summary.findings, self.before.rows, self.after.rows)
        rose = found.after > found.before
        return {"rose": found[rose].head(MOST_SHIFTS), "fell": found[~rose][::-1].head(MOST_SHIFTS)}
