"""Anything that a review has a number for, and its mean by group or against other reviews."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from dmsc_core.insights import intervals
from dmsc_core.insights.groups import Groups
from dmsc_core.insights.intervals import Estimate, Gap, Sums
from dmsc_core.results import style
from dmsc_core.schema import Array, Mask, Reviews, Scale

FILE, LABELS, MODEL = "file", "labels", "model"
OVERALL, RECOMMEND, NPS = "overall", "recommend", "nps"
TITLES = {OVERALL: "Overall rating", RECOMMEND: "Would recommend", NPS: "Net promoter score"}
YES_OR_NO, PROMOTER = Scale(0, 1), Scale(-100, 100)


@dataclass(frozen=True, eq=False)
class Measure:
    """A number for each review, which counts where it is `known`. A share's are 0 or 1.

    `polarity` is 1 if more is better, and -1 if it is worse.
    """

    name: str
    title: str
    values: Array
    known: Mask
    scale: Scale
    source: str
    is_share: bool = False
    polarity: int = 1

    def sums(self, groups: Groups) -> Sums:
        return groups.sums(self.values, self.known)

    def means(self, groups: Groups) -> list[Estimate]:
        return self.means_from(self.sums(groups))

    def means_from(self, sums: Sums) -> list[Estimate]:
        return intervals.shares(sums) if self.is_share else intervals.means(sums, self.scale)

    def figure(self, value: float) -> str:
        if value == value and self.is_share:
            return style.percent(value)
        if value == value and self.scale == PROMOTER:
            return style.signed(value, 0)
        return style.figure(value, self.scale)

    def interval(self, found: Estimate) -> str:
        return f"{self.figure(found.low)} to {self.figure(found.high)}" * (found.low == found.low)

    def step(self, size: float) -> str:
        """Returns a signed difference as text. That of a share is in percentage points."""
        if self.is_share:
            return style.signed(100 * size, 0 if abs(size) >= 0.01 else 1)
        return style.signed(size, 0 if self.scale == PROMOTER else 2)

    def amount(self, size: float, beside: float = 0) -> str:
        """Returns an unsigned size in the units of a `step`, to the digits that `beside` needs."""
        if self.unit:
            return f"{abs(size) * (100 if self.is_share else 1):.1f}"
        return f"{abs(size):.{2 if abs(beside or size) >= 0.02 else 3}f}"

    @property
    def unit(self) -> str:
        """What follows a `step`."""
        return " points" * (self.is_share or self.scale == PROMOTER)

    @property
    def out_of(self) -> str:
        """What follows a `figure`."""
        return "" if self.unit else style.out_of(self.scale)


def rating(name: str, values: Array, scale: Scale, source: str) -> Measure:
    """Returns a measure of ratings, which are NaN where there is none."""
    return Measure(name, style.title(name), values, ~np.isnan(values), scale, source)


def share(name: str, hit: Mask, among: Mask, polarity: int = -1) -> Measure:
    return Measure(name, name, hit, among, YES_OR_NO, MODEL, is_share=True, polarity=polarity)


def headline(reviews: Reviews) -> list[Measure]:
    """Returns the file's overall rating, recommendation and NPS, where it has them."""

    def made(name: str, values: Array, scale: Scale) -> Measure:
        known = ~np.isnan(values)
        return Measure(name, TITLES[name], values, known, scale, FILE, name == RECOMMEND)

    found = []
    if reviews.overall is not None:
        found.append(made(OVERALL, reviews.overall.values, reviews.overall.scale))
    if reviews.recommend is not None:
        found.append(made(RECOMMEND, reviews.recommend.values, YES_OR_NO))
    if reviews.nps is not None:
        answer = reviews.nps.values
        score = np.select([answer >= 9, answer >= 7, answer >= 0], [100, 0, -100], np.nan)
        found.append(made(NPS, score, PROMOTER))
    return found


@dataclass(frozen=True, eq=False)
class Change:
    """A measure on two sides. `gap` is `after` less `before`."""

    measure: Measure
    before: Estimate
    after: Estimate
    gap: Gap

    @property
    def is_better(self) -> bool:
        return self.gap.size * self.measure.polarity > 0

    @property
    def width(self) -> float:
        """The size of the gap, as a share of the measure's scale."""
        return abs(self.gap.size) / (self.measure.scale.high - self.measure.scale.low)


def changes(
    measures: Sequence[Measure], before: Groups, after: Groups, among: int = 1
) -> list[Change]:
    """Returns each measure's change. Chance marks any in `among` such lists in 5% of samples."""
    sums = [(measure.sums(before), measure.sums(after)) for measure in measures]
    tests = among * sum(int(intervals.can_judge(*pair).sum()) for pair in sums)
    return [
        Change(one, one.means_from(a)[0], one.means_from(b)[0], intervals.gaps(a, b, tests)[0])
        for one, (a, b) in zip(measures, sums, strict=True)
    ]


def against_the_rest(measures: Sequence[Measure], groups: Groups) -> list[list[Gap]]:
    """Returns each measure's gap in each group. Chance marks any cell in 5% of such tables."""
    sums = [(own.rest(), own) for own in (measure.sums(groups) for measure in measures)]
    tests = sum(int(intervals.can_judge(*pair).sum()) for pair in sums)
    tests //= 2 if len(groups.names) == 2 else 1  # each is the other's rest
    return [intervals.gaps(*pair, tests) for pair in sums]
