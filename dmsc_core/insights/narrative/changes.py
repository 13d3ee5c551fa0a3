"""What differs between two sides, and above all what changed over time, in sentences."""

from collections.abc import Iterable

from dmsc_core.insights import groups, measures
from dmsc_core.insights.comparison import Comparison, Mix
from dmsc_core.insights.measures import Change
from dmsc_core.insights.mentions import ASPECT, TOPIC
from dmsc_core.insights.narrative.phrases import (
    MOST_NAMED,
    Finding,
    against,
    finding,
    name_of,
    subject_of,
)
from dmsc_core.insights.shifts import Shift
from dmsc_core.insights.sides import Side
from dmsc_core.insights.summary import Summary
from dmsc_core.insights.wording import (
    count,
    gap_interval,
    listing,
    named,
    shortened,
)
from dmsc_core.results import style
from dmsc_core.results.style import percent
from dmsc_core.topics.catalogue import PRAISE


def _in(figure: str, side: Side, comparison: Comparison) -> str:
    return f"{figure} {'in' if comparison.over_time else 'for'} {shortened(side.name)}"


def _on_each_side(comparison: Comparison, before: str, after: str) -> str:
    """Returns two figures, each named with its side, so that neither is taken for the other."""
    sides = (before, comparison.before), (after, comparison.after)
    return ", ".join(comparison.in_order(*(_in(*one, comparison) for one in sides)))


def outcome_gap(change: Change, comparison: Comparison) -> str:
    measure, gap = change.measure, change.gap
    subject = subject_of(measure)
    before, after = (
        _in(measure.figure(own.mean), side, comparison)
        for own, side in ((change.before, comparison.before), (change.after, comparison.after))
    )
    if not gap.judged:
        counts = _on_each_side(comparison, f"{change.before.count:,}", f"{change.after.count:,}")
        return f"There are too few reviews to compare ({counts})."
    size = f"{measure.step(gap.size)}{measure.unit}; 95% interval {gap_interval(measure, gap)}"
    if not gap.differs:
        both = " and ".join(comparison.in_order(before, after))
        return f"{subject} was {both}: chance could explain the gap ({size})."
    if comparison.over_time:
        return f"{subject} {'rose' if gap.size > 0 else 'fell'} from {before} to {after} ({size})."
    return f"{subject} is {after}, {'above' if gap.size > 0 else 'below'} the {before} ({size})."


def _from_to(change: Change) -> str:
    return " to ".join(change.measure.figure(own.mean) for own in (change.before, change.after))


def _way(change: Change) -> str:
    return "rose" if change.gap.size > 0 else "fell"


def _mover(shift: Shift, comparison: Comparison) -> str:
    """Says how a complaint differs, its part of the outcome's gap, and its chief topic."""
    change, lead = shift.change, comparison.headline[:1]
    before, after = percent(change.before.mean), percent(change.after.mean)
    if comparison.over_time:
        said = (
            f"Complaints about {name_of(shift)} {_way(change)} from {before} of reviews to {after}"
        )
    else:
        said = (
            f"Complaints about {name_of(shift)} are at {_on_each_side(comparison, before, after)}"
        )
    if shift.part and shift.part * lead[0].gap.size > 0:
        outcome, whole = lead[0].measure, lead[0].gap.size
        part = f"{outcome.amount(shift.part)}{outcome.unit}" if shift.part / whole < 1 else "all"
        gap = "gap" if not comparison.over_time else "rise" if whole > 0 else "fall"
        said += f", which goes with {part} of the {gap}"
    chief = next((t for t in shift.topics if t.change.gap.size / change.gap.size >= 0.2), None)
    if chief is None:
        return f"{said}."
    ends = (_from_to if comparison.over_time else against)(chief.change)
    return f"{said}; the largest part is {name_of(chief)} ({ends})."


def _mix(comparison: Comparison) -> str:
    """Says whether the gap holds like for like, or comes from a change in who reviews."""
    mixes, lead = comparison.mixes, comparison.headline[0]

    def shift(mix: Mix) -> str:
        shares = _on_each_side(comparison, percent(mix.before), percent(mix.after))
        return (
            f"{shortened(mix.group)} makes up {shares}. Like for like, the gap is "
            f"{lead.measure.step(mix.within.size)}{lead.measure.unit}"
            f"{'' if mix.within.differs else ', which chance could explain'}."
        )

    def column(mix: Mix) -> str:
        return style.title(mix.column).lower()

    whole, relevant = lead.gap.size, [mix for mix in mixes if mix.matters]
    if not lead.gap.differs:
        hidden = (m for m in relevant if m.within.differs and abs(m.within.size) > 2 * abs(whole))
        mix = next(hidden, None)
        return f"A different mix by {column(mix)} hides a gap: {shift(mix)}" if mix else ""
    mix = min(relevant, key=lambda mix: mix.within.size / whole, default=None)
    if mix and mix.within.size / whole < 0.5:
        return f"Most of the gap comes from a different mix by {column(mix)}: {shift(mix)}"
    kept = [mix for mix in mixes if mix.within.size / whole >= 0.5]
    if holding := [column(mix) for mix in kept if mix.within.differs]:
        return f"The gap holds like for like, by {listing(holding[:3])}."
    return ""


def _moved(what: str, changes: Iterable[tuple[str, Change]], comparison: Comparison) -> str:
    """Names the widest gaps beyond chance: those that rose, and those that fell."""
    found = sorted((one for one in changes if one[1].gap.differs), key=lambda one: -one[1].width)
    ways: dict[str, list[str]] = {}
    for name, change in found[:MOST_NAMED]:
        if comparison.over_time:
            ways.setdefault(_way(change), []).append(f"{name} ({_from_to(change)})")
        else:
            way = f"{'higher' if change.gap.size > 0 else 'lower'} in {comparison.after.name}"
            ways.setdefault(f"is {way}", []).append(f"{name} ({against(change)})")
    parts = [f"{way} {listing(names)}" for way, names in ways.items()]
    return f"{what} {', and '.join(parts)}." if parts else ""


def _title(comparison: Comparison) -> str:
    before, after = (shortened(side.name, 30) for side in (comparison.before, comparison.after))
    movers = comparison.movers
    if comparison.outcome_differs:
        lead = comparison.headline[0]
        behind = [one for one in movers if one.change.is_better == lead.is_better][:2]
        names = listing([name_of(one) for one in behind if one.kind == ASPECT or one is behind[0]])
        why = f", with {'fewer' if lead.is_better else 'more'} complaints about {names}" * bool(
            names
        )
        if comparison.over_time:
            return f"{subject_of(lead.measure)} {_way(lead)} from {_from_to(lead)} in {after}{why}"
        return f"{after} scores {against(lead)} for {before}{why}"
    if not comparison.can_judge:
        return f"Too few reviews to compare {after} with {before}"
    if not movers:
        what = next((subject_of(one.measure).lower() for one in comparison.headline), "complaints")
        gap = "change" if comparison.over_time else "gap"
        return f"No clear {gap} in {what} between {before} and {after}"
    change, name = movers[0].change, name_of(movers[0])
    if comparison.over_time:
        return f"Complaints about {name} {_way(change)} from {_from_to(change)} in {after}"
    fewer = "fewer" if change.is_better else "more"
    return f"{after} has {fewer} complaints about {name} than {before}"


def compared(comparison: Comparison) -> Finding:
    """Returns the outcome's gap, the biggest movers, and what else lies behind it.

    Praise, ratings and groups are told only once the outcome or a complaint differs, so that chance
    does not get a try at each of them.
    """
    found = [outcome_gap(lead, comparison) for lead in comparison.headline[:1]]
    found += [_mover(shift, comparison) for shift in comparison.movers[:MOST_NAMED]]
    if comparison.has_news:
        own = [one for one in comparison.aspects if one.measure.source == measures.FILE]
        rated = ((f"for {named(one.measure.title, ASPECT)}", one) for one in own)
        praised = ((f"for {name_of(one)}", one.change) for one in comparison.shifts(PRAISE))
        found += [
            _moved("The reviewers' own rating", rated, comparison),
            _moved("Praise", praised, comparison),
        ]
    if comparison.outcome_differs and comparison.over_time:
        whole = comparison.headline[0].gap.size
        within = (
            (f"in {shortened(name)}", one)
            for name, one in comparison.by_group.items()
            if abs(one.gap.size / whole - 1) > 0.5 and name not in (groups.BLANK, groups.OTHERS)
        )
        found.append(_moved(subject_of(comparison.headline[0].measure), within, comparison))
    return finding(_title(comparison), *found, _mix(comparison) if comparison.headline else "")


def what_changed(summary: Summary) -> Finding | None:
    """Returns the first of the summary's changes in full, and the title of any other with news."""
    if not summary.changes:
        return None
    first, *others = map(compared, summary.changes)
    more = (
        f"{one.title}."
        for one, own in zip(others, summary.changes[1:], strict=True)
        if own.has_news
    )
    new = [
        f"{named(item.title, TOPIC)} ({count(item)})" for item in summary.new_topics[:MOST_NAMED]
    ]
    arrived = f"New topics: {listing(new)}." if new and summary.added is not None else ""
    return finding(first.title, *first.sentences, *more, arrived)
