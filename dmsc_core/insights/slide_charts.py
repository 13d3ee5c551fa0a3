"""The figures in each slide's chart."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from dmsc_core.insights import wording
from dmsc_core.insights.breakdown import Breakdown
from dmsc_core.insights.comparison import Comparison
from dmsc_core.insights.costs import RatingDriver
from dmsc_core.insights.intervals import FEWEST_TO_PLOT, Estimate
from dmsc_core.insights.measures import Change, Measure
from dmsc_core.insights.rankings import RankedItem
from dmsc_core.insights.rivals import Rivals
from dmsc_core.insights.summary import Summary
from dmsc_core.results import style
from dmsc_core.schema import SENTIMENT, Scale

FEWEST_BARS, MOST_BARS, MOST_PAIRS, MOST_POINTS, NAME_WIDTH = 3, 7, 6, 12, 72
SHARE_FORMAT = "[=0]0%;[<0.0995]0.0%;0%"  # as `style.percent` writes it


@dataclass(frozen=True)
class Series:
    name: str
    values: Sequence[float]
    colour: str


@dataclass(frozen=True)
class Chart:
    """Bars, or a line, with a value of each series for each category.

    Attributes:
        marked: The places of the bars that the title is about. Any others are paler.
        line_scale: Makes it a line, on the whole of this scale so that noise does not look large.
    """

    heading: str
    categories: Sequence[str]
    series: Sequence[Series]
    number_format: str = SHARE_FORMAT
    marked: Sequence[int] = ()
    line_scale: Scale | None = None


def _name(title: str, ending: str = "") -> str:
    return f"{wording.shortened(title, NAME_WIDTH - len(ending))} {ending}".strip()


def _number_format(measure: Measure) -> str:
    if measure.is_share:
        return SHARE_FORMAT
    return (
        "+0;−0;0" if measure.unit else "+0.00;−0.00;0.00" if measure.scale == SENTIMENT else "0.00"
    )


def of_aspects(summary: Summary) -> Chart | None:
    """Returns the praise and the complaints of the aspects that have the most of both."""
    sides = (summary.aspect_praise, summary.aspect_complaints)
    praise, complaints = (
        dict(zip(own.mentions.titles, own.counts / max(own.read, 1), strict=True)) for own in sides
    )
    listed = dict.fromkeys(item.title for own in sides for item in own.commonest)
    named = {item.title for own in sides for item in own.commonest[:1]}  # by the slide's title
    size = {name: praise.get(name, 0) + complaints.get(name, 0) for name in listed}
    names = sorted(listed, key=lambda name: (name not in named, -size[name]))[:MOST_PAIRS]
    names.sort(key=lambda name: -complaints.get(name, 0))
    series = [
        Series(side, [shares.get(name, 0) for name in names], colour)
        for side, shares, colour in (
            ("Praise", praise, style.POSITIVE),
            ("Complaints", complaints, style.NEGATIVE),
        )
    ]
    heading = "Share of reviews that praise or complain about each aspect"
    return Chart(heading, list(map(_name, names)), series) if names else None


def of_gaps(comparison: Comparison, changes: Sequence[Change]) -> Chart | None:
    """Returns each side's complaints, or its ratings. An arrow marks a gap beyond chance."""
    if not (changes := changes[:MOST_PAIRS]):
        return None
    first = changes[0].measure
    before, after = (
        Series(wording.shortened(side.name, 40), means, colour)
        for side, means, colour in (
            (comparison.before, [one.before.mean for one in changes], style.NEUTRAL),
            (
                comparison.after,
                [one.after.mean for one in changes],
                style.side_colour(first.polarity),
            ),
        )
    )
    return Chart(
        "Share of reviews that complain" if first.is_share else "The reviewers' own ratings",
        [_name(one.measure.title, wording.arrow(one.gap)) for one in changes],
        comparison.in_order(before, after),
        _number_format(first),
    )


def of_rivals(rivals: Rivals) -> Chart | None:
    """Returns the ratings where we lead or lag or, with no lead or lag, each side's outcome."""
    if differences := rivals.leads + rivals.lags:
        rated = [one for one in rivals.rest.aspects if one in differences]
        return of_gaps(rivals.rest, sorted(rated, key=lambda one: -one.width))
    if not (rivals.each and rivals.rest.headline):
        return None
    ours = rivals.rest.headline[0]
    names, means = [_name(rivals.ours)], [ours.after.mean]
    for other in rivals.each:
        change = other.headline[0]
        names.append(_name(other.before.name, wording.arrow(change.gap, -1)))
        means.append(change.before.mean)
    series = Series(ours.measure.title, means, style.POSITIVE)
    return Chart(ours.measure.title, names, [series], _number_format(ours.measure), marked=[0])


def of_trend(summary: Summary) -> Chart | None:
    """Returns the first headline figure in the latest periods, if three have enough reviews."""
    if (periods := summary.periods) is None or not summary.headline:
        return None
    lead, found = periods.measures[0], periods.means[0][-MOST_POINTS:]
    means = [one.mean if one.count >= FEWEST_TO_PLOT else np.nan for one in found]
    if np.count_nonzero(~np.isnan(means)) < FEWEST_BARS:
        return None
    heading, names = f"{lead.title} by {summary.size}", periods.groups.names[-MOST_POINTS:]
    series = Series(lead.title, means, style.POSITIVE)
    return Chart(heading, names, [series], _number_format(lead), line_scale=lead.scale)


def _of_costs(
    outcome: Measure, cause: str, titles: Sequence[str], costs: Sequence[Estimate]
) -> Chart:
    """Returns what each cause takes off the outcome, in its own points."""
    ranges = [f"({wording.cost_in(outcome, one)[1]})" for one in costs]
    values = [one.mean * (100 if outcome.is_share else 1) for one in costs]
    return Chart(
        f"Points off {wording.OUTCOMES[outcome.name]} that go with {cause} (95% interval)",
        list(map(_name, titles, ranges)),
        [Series("Cost", values, style.NEGATIVE)],
        "0.0" if outcome.unit else "0.00",
        marked=[0],
    )


def of_fixes(outcome: Measure, items: Sequence[RankedItem]) -> Chart:
    """Returns the problems' costs or, if they are few, the outcome with and without each."""
    titles = [item.shown_title for item in items]
    if len(items) >= FEWEST_BARS:
        return _of_costs(outcome, "each problem", titles, [one.cost for one in items if one.cost])
    saying, others = zip(*(item.outcome_means for item in items), strict=True)
    return Chart(
        f"{outcome.title}, in the reviews with and without each complaint",
        list(map(_name, titles)),
        [
            Series("With the complaint", saying, style.NEGATIVE),
            Series("Without it", others, style.NEUTRAL),
        ],
        _number_format(outcome),
    )


def of_drivers(outcome: Measure, drivers: Sequence[RatingDriver]) -> Chart:
    """Returns the costs of low ratings or, if none is clear, each rating's correlation."""
    titles = [one.measure.title for one in drivers]
    if gains := [one.gain for one in drivers if one.gain]:
        return _of_costs(outcome, "low ratings", titles[: len(gains)], gains)
    series = Series("Correlation", [one.correlation for one in drivers], style.POSITIVE)
    heading = f"Correlation with {wording.OUTCOMES[outcome.name]}"
    return Chart(heading, list(map(_name, titles)), [series], "0.00", [0])


def of_shares(items: Sequence[RankedItem]) -> Chart:
    colour = style.side_colour(items[0].ranking.mentions.polarity)
    series = Series("Share", [one.share for one in items], colour)
    names = [_name(one.shown_title) for one in items]
    return Chart("Share of reviews", names, [series], marked=[0])


def of_groups(table: Breakdown, column: str, shown: Sequence[int]) -> Chart:
    """Returns the first figure in the groups at these places. Those that stand out are marked."""
    lead, means = table.measures[0], table.means[0]
    return Chart(
        f"{lead.title} by {style.title(column).lower()} (number of reviews)",
        [_name(table.groups.names[at], f"({means[at].count:,})") for at in shown],
        [Series(lead.title, [means[at].mean for at in shown], style.POSITIVE)],
        _number_format(lead),
        [place for place, at in enumerate(shown) if table.gaps[0][at].differs],
    )
