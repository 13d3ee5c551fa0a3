"""Figures by period or by group, and how much of each group the model could read."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from dmsc_core.insights import measures
from dmsc_core.insights.groups import BLANK, OTHERS, Groups
from dmsc_core.insights.intervals import FEWEST_TO_JUDGE, Estimate, Gap
from dmsc_core.insights.measures import Measure
from dmsc_core.schema import Array, Mask

UNEVEN, FEWEST_LEFT_OUT = 0.1, 5
"""Coverage is uneven if shares left out are this far apart, and the larger is this many reviews."""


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
        """Each group's gap from all the other groups."""
        return measures.against_the_rest(self.measures, self.groups)

    @cached_property
    def coverage(self) -> Coverage:
        return Coverage(self.groups.names, self.groups.count(), self.groups.count(self.left_out))

    def notable_groups(self, most: int) -> list[int]:
        """Returns the groups that stand out in the first measure, and then the largest.

        Those with too few reviews to judge are left out, unless that is all of them.
        """
        sizes, gaps = self.coverage.reviews, self.gaps[0]
        named = [at for at, name in enumerate(self.groups.names) if name not in (BLANK, OTHERS)]
        judged = [at for at in named if gaps[at].judged] or named
        return sorted(sorted(judged, key=lambda at: (not gaps[at].differs, -sizes[at]))[:most])

    def notable_measures(self, groups: Sequence[int], most: int) -> list[int]:
        """Returns the first measure, those in which one of these groups stands out, and others."""
        marked = [any(gaps[at].differs for at in groups) for gaps in self.gaps]
        return sorted(sorted(range(len(marked)), key=lambda at: at > 0 and not marked[at])[:most])
