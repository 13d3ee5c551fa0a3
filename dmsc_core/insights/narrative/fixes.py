"""What to fix first, in sentences."""

from collections.abc import Mapping, Sequence

from dmsc_core.insights.costs import RatingDriver
from dmsc_core.insights.intervals import Estimate
from dmsc_core.insights.measures import Measure
from dmsc_core.insights.mentions import ASPECT, TOPIC
from dmsc_core.insights.narrative.phrases import (
    MOST_NAMED,
    Finding,
    finding,
    subject_of,
)
from dmsc_core.insights.rankings import RankedItem
from dmsc_core.insights.summary import Summary
from dmsc_core.insights.wording import (
    ASSOCIATION,
    OUTCOMES,
    cost_in,
    count,
    listing,
    named,
)
from dmsc_core.results import style
from dmsc_core.results.style import percent

ABOUT_RATINGS = (
    "A low rating is one below the middle of its scale. Its cost is what goes with those ratings, "
    "with the other ratings held equal."
)


def _cost(outcome: Measure, cost: Estimate | None) -> str:
    figure, interval = cost_in(outcome, cost)
    return f"{figure}{outcome.unit} ({interval})"


def _first_fix(item: RankedItem, outcome: Measure) -> str:
    says, others = map(outcome.figure, item.outcome_means)
    name = named(item.title, item.ranking.mentions.kind)
    return (
        f"{subject_of(outcome)} is {says} among reviews that complain of {name}, and {others} "
        "among the rest. Other things equal, it would be "
        f"{_cost(outcome, item.cost)} higher without that complaint."
    )


def own_ratings(drivers: Sequence[RatingDriver], outcome: Measure) -> Finding:
    """Returns which of the file's own aspect ratings goes most with the outcome."""
    first, subject = drivers[0], OUTCOMES[outcome.name]
    name = named(first.measure.title, ASPECT)
    said = f"{name} follows {subject} most closely (correlation {first.correlation:.2f})"
    if first.gain:
        said = (
            f"{name} weighs most: {percent(first.low_share)} rate it low, which goes with a "
            f"loss of {_cost(outcome, first.gain)}"
        )
    return finding(
        f"{name} is the rating that matters most to {subject}",
        f"Of the reviewers' own ratings, {said}.",
    )


def _why_first(costs: Mapping[RankedItem, Estimate]) -> str:
    """Says why the first problem leads, if a later one has the larger estimate."""
    first, largest = next(iter(costs)), max(costs, key=lambda item: costs[item].mean)
    if largest is first:
        return ""
    name = style.capital(named(largest.title, largest.ranking.mentions.kind))
    return (
        f" {name} may cost more, but the ranges overlap and it is no commoner "
        f"({percent(largest.share)} of reviews against {percent(first.share)})."
    )


def what_to_fix(summary: Summary) -> Finding | None:
    """Returns the costliest problems in the outcome's points, and the weightiest aspect rating."""
    outcome, drivers = summary.outcome, summary.rating_drivers
    costs = {item: item.cost for item in summary.fixes if item.cost}
    if outcome is None or not (costs or drivers):
        return None
    subject = OUTCOMES[outcome.name]
    rated = own_ratings(drivers, outcome) if drivers else Finding("", [])
    if not costs:
        return finding(rated.title, str(rated), ASSOCIATION)
    first, *others = costs
    kind = first.ranking.mentions.kind
    others = sorted(others, key=lambda item: -costs[item].mean)[: MOST_NAMED - 1]
    rest = [f"{named(item.title, kind)} costs {_cost(outcome, costs[item])}" for item in others]
    under = (item for item in summary.problems.commonest if item.parent == first.title)
    chief = [f"{named(item.title, TOPIC)} ({count(item)})" for item in under][:2]
    name, size = named(first.title, kind), f"{outcome.amount(costs[first].mean)}{outcome.unit}"
    lead = f"Fix {name} first: it" if first is first.ranking.costliest[0] else name
    return finding(
        f"{lead} costs {subject} about {size}",
        _first_fix(first, outcome) + _why_first(costs),
        f"Under it, reviews most often say {listing(chief)}." if chief else "",
        f"{style.capital(listing(rest))}." if rest else "",
        str(rated),
        ASSOCIATION,
    )
