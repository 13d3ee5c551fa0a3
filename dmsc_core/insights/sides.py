"""Two sets of reviews to compare: two periods, two groups, or an addition and the rest."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from dmsc_core.insights import groups, measures
from dmsc_core.insights.groups import Groups
from dmsc_core.insights.measures import Change, Measure
from dmsc_core.schema import Mask, Reviews


@dataclass(frozen=True, eq=False)
class Side:
    name: str
    rows: Mask


@dataclass(frozen=True, eq=False)
class Sides:
    """Two sides. Every gap between them is `after` less `before`."""

    reviews: Reviews
    before: Side
    after: Side

    @cached_property
    def rows(self) -> Mask:
        return self.before.rows | self.after.rows

    @cached_property
    def _as_groups(self) -> list[Groups]:
        return [groups.as_one(self.reviews, side.rows) for side in (self.before, self.after)]

    def changes(self, together: Sequence[Measure]) -> list[Change]:
        """Returns each measure's change. The list is tested as one family."""
        return measures.changes(together, *self._as_groups)

    def split(self, both: Groups) -> tuple[Groups, Groups]:
        """Returns the same groups twice: with one side's reviews, and with the other's."""
        before, after = (
            Groups.of(self.reviews, both.names, np.where(side.rows, both.code, -1))
            for side in (self.before, self.after)
        )
        return before, after
