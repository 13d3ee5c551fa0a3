"""Our reviews beside each competitor's, and beside all the rest."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from dmsc_core.insights.comparison import Comparison
from dmsc_core.insights.groups import Side
from dmsc_core.insights.measures import FILE, Change
from dmsc_core.insights.rankings import RankedItem
from dmsc_core.insights.shifts import Shift
from dmsc_core.results.style import FEW
from dmsc_core.topics.catalogue import PRAISE

MOST_RIVALS, TOPICS_AN_ASPECT = 6, 2


@dataclass(frozen=True, eq=False)
class Row:
    """A figure against all the rest, and then against each competitor. Ours is each one's `after`.

    A complaint has its `shift` against the rest, and a topic under its aspect is `indented`.
    """

    title: str
    changes: list[Change]
    shift: Shift | None = None
    indented: bool = False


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

    column: str
    rest: Comparison
    each: list[Comparison]
    requests: Sequence[RankedItem]
    problems: Sequence[RankedItem]

    @property
    def ours(self) -> str:
        return self.rest.after.name

    @property
    def sides(self) -> list[Side]:
        """The table's columns: ours, all the rest, and each competitor."""
        return [self.rest.after, *(one.before for one in (self.rest, *self.each))]

    @cached_property
    def _ratings(self) -> list[int]:
        """The places of the aspects' ratings to show: the file's own, or else the model's."""
        judged = {at: one for at, one in enumerate(self.rest.aspects) if one.gap.judged}
        own = [at for at, one in judged.items() if one.measure.source == FILE]
        return own or list(judged)

    @cached_property
    def _differences(self) -> list[Change]:
        """The ratings, and then the complaints, that differ from the rest's beyond chance."""
        rated = (self.rest.aspects[at] for at in self._ratings)
        found = [one for one in rated if one.gap.differs and one.measure.source == FILE]
        found.sort(key=lambda one: -one.width)
        return found + [shift.change for shift in self.rest.movers]

    @property
    def leads(self) -> list[Change]:
        return [one for one in self._differences if one.is_better]

    @property
    def lags(self) -> list[Change]:
        return [one for one in self._differences if not one.is_better]

    def _complaint(self, shift: Shift, *, indented: bool = False) -> Row:
        changes = [one.change_of(shift.mentions, shift.k) for one in (self.rest, *self.each)]
        return Row(shift.title, changes, shift, indented)

    @cached_property
    def table(self) -> list[tuple[str, list[Row]]]:
        """The one table, in sections that each have a heading. None is empty."""
        every, complaints = (self.rest, *self.each), []
        figures = zip(*(one.headline for one in every), strict=True)
        ratings = ([one.aspects[at] for one in every] for at in self._ratings)
        for shift in self.rest.by_aspect[: max(FEW, len(self.rest.movers))]:
            complaints.append(self._complaint(shift))
            complaints += [
                self._complaint(t, indented=True) for t in shift.topics[:TOPICS_AN_ASPECT]
            ]
        found = [
            ("Overall", [Row(own[0].measure.title, list(own)) for own in figures]),
            ("Aspects", [Row(own[0].measure.title, own) for own in ratings]),
            ("Share who complain of", complaints),
        ]
        return [(heading, rows) for heading, rows in found if rows]

    @cached_property
    def openings(self) -> list[Opening]:
        """For each aspect that a competitor is praised for beyond chance, our commonest request.

        Failing a request, it is our commonest problem under that aspect.
        """
        praised: dict[str, tuple[Shift, str]] = {}
        for comparison in (self.rest, *self.each):
            for shift in comparison.shifts(PRAISE):
                if shift.change.gap.differs and shift.change.gap.size < 0:
                    praised.setdefault(shift.title, (shift, comparison.before.name))
        return [
            Opening(item, *praised.pop(item.parent))
            for item in (*self.requests, *self.problems)
            if item.parent in praised
        ]
