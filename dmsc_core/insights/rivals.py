"""Our reviews beside each competitor's, and beside all the rest."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from dmsc_core.insights.comparison import Comparison
from dmsc_core.insights.measures import FILE, Change
from dmsc_core.insights.rankings import RankedItem
from dmsc_core.insights.shifts import Shift
from dmsc_core.insights.sides import Side
from dmsc_core.topics.catalogue import PRAISE


@dataclass(frozen=True, eq=False)
class Opening:
    """What our reviews ask for or complain of, and the `rival`'s praise under the same aspect."""

    asked: RankedItem
    praised: Shift
    rival: str


@dataclass(frozen=True, eq=False)
class Rivals:
    """The comparisons of our reviews, which are `after` in every one, with the others.

    Attributes:
        each: The largest competitors. It is empty if there is only one, which is then the `rest`.
        requests, problems: Those of our reviews, the commonest first.
    """

    rest: Comparison
    each: list[Comparison]
    requests: Sequence[RankedItem]
    problems: Sequence[RankedItem]

    @property
    def ours(self) -> str:
        return self.rest.after.name

    @property
    def comparisons(self) -> list[Comparison]:
        return [self.rest, *self.each]

    @property
    def sides(self) -> list[Side]:
        """The table's columns: ours, all the rest, and each competitor."""
        return [self.rest.after, *(one.before for one in self.comparisons)]

    @cached_property
    def _differences(self) -> list[Change]:
        """The ratings, and then the complaints, that differ from the rest's beyond chance."""
        found = [one for one in self.rest.aspects if one.gap.differs and one.measure.source == FILE]
        found.sort(key=lambda one: -one.width)
        return found + [shift.change for shift in self.rest.movers]

    @property
    def leads(self) -> list[Change]:
        return [one for one in self._differences if one.is_better]

    @property
    def lags(self) -> list[Change]:
        return [one for one in self._differences if not one.is_better]

    @cached_property
    def openings(self) -> list[Opening]:
        """For each aspect that a competitor is praised for beyond chance, our commonest request.

        Failing a request, it is our commonest problem under that aspect.
        """
        praised: dict[str, tuple[Shift, str]] = {}
        for comparison in self.comparisons:
            for shift in comparison.shifts(PRAISE):
                if shift.change.gap.differs and shift.change.gap.size < 0:
                    praised.setdefault(shift.title, (shift, comparison.before.name))
        return [
            Opening(item, *praised.pop(item.parent))
            for item in (*self.requests, *self.problems)
            if item.parent in praised
        ]
