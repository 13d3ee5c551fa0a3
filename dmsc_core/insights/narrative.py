"""The findings, in the sentences that the page, the report, the slides and the workbook share."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from dmsc_core.insights import groups, measures
from dmsc_core.insights.comparison import Comparison, Mix
from dmsc_core.insights.costs import RatingDriver
from dmsc_core.insights.intervals import Estimate
from dmsc_core.insights.measures import Change, Measure
from dmsc_core.insights.mentions import ASPECT, TOPIC
from dmsc_core.insights.rankings import RankedItem
from dmsc_core.insights.rivals import Opening, Rivals
from dmsc_core.insights.shifts import Shift
from dmsc_core.insights.sides import Side
from dmsc_core.insights.summary import Summary
from dmsc_core.insights.wording import (
    ASSOCIATION,
    OUTCOMES,
    cost_in,
    gap_interval,
    listing,
    named,
    shortened,
)
from dmsc_core.results import style
from dmsc_core.results.style import percent
from dmsc_core.topics.catalogue import PRAISE

MOST_NAMED = 3  # in one sentence
ABOUT_RATINGS = (
    "A low rating is one below the middle of its scale. Its cost is what goes with those ratings, "
    "with the other ratings held equal."
)


@dataclass(frozen=True)
class Finding:
    """A title that states what was found, with no full stop, and the sentences that support it."""

    title: str
    sentences: list[str]

    def __str__(self) -> str:
        return " ".join(self.sentences)


def finding(title: str, *sentences: str) -> Finding:
    return Finding(style.capital(title), list(filter(None, sentences)))


def subject_of(measure: Measure) -> str:
    return style.capital(OUTCOMES.get(measure.name, f"the {measure.title.lower()}"))


def name_of(shift: Shift) -> str:
    return named(shift.title, shift.kind)


def against(change: Change) -> str:
    ours, theirs = (change.measure.figure(own.mean) for own in (change.after, change.before))
    return f"{ours} against {theirs}"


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
        f"{named(item.title, TOPIC)} ({item.estimate.shown})"
        for item in summary.new_topics[:MOST_NAMED]
    ]
    arrived = f"New topics: {listing(new)}." if new and summary.added is not None else ""
    return finding(first.title, *first.sentences, *more, arrived)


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
    chief = [f"{named(item.title, TOPIC)} ({item.estimate.shown})" for item in under][:2]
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


def _standing(verb: str, changes: Sequence[Change], rivals: Rivals) -> str:
    """Says where we lead or lag: in the reviewers' own ratings, and then in complaints."""
    rated = [one for one in changes if not one.measure.is_share][:MOST_NAMED]
    movers = [one for one in rivals.rest.movers if one.change in changes][:MOST_NAMED]
    ratings = listing([f"{named(one.measure.title, ASPECT)} ({against(one)})" for one in rated])
    complaints = listing([f"{name_of(one)} ({against(one.change)})" for one in movers])
    parts = [f"{'higher' if verb == 'leads' else 'lower'} ratings for {ratings}"] * bool(rated)
    parts += [f"{'fewer' if verb == 'leads' else 'more'} complaints about {complaints}"] * bool(
        movers
    )
    ours = style.capital(shortened(rivals.ours))
    return f"{ours} {verb} with {', and '.join(parts)}." if parts else ""


def _against_each(rivals: Rivals) -> str:
    """Names the competitors that we are ahead of, or behind, in the outcome and beyond chance."""
    ways: dict[str, list[str]] = {}
    for one in (one for one in rivals.each if one.outcome_differs):
        lead = one.headline[0]
        name = f"{shortened(one.before.name, 30)} ({lead.measure.figure(lead.before.mean)})"
        ways.setdefault("ahead of" if lead.is_better else "behind", []).append(name)
    parts = [f"{way} {listing(names)}" for way, names in ways.items()]
    return (
        f"{style.capital(shortened(rivals.ours, 30))} is {', and '.join(parts)}." if parts else ""
    )


def _opening(found: Opening, ours: str) -> str:
    """Says what our reviews want, and how much more a competitor is praised under that aspect."""
    asked, change = found.asked, found.praised.change
    verb = "complain of" if asked.ranking.mentions.polarity else "ask for"
    return (
        f"Praise for {name_of(found.praised)} is commoner for {shortened(found.rival)} "
        f"({percent(change.before.mean)} of reviews against {percent(change.after.mean)}), while "
        f"{asked.estimate.number} reviews of {shortened(ours)} {verb} {named(asked.title, TOPIC)}."
    )


def how_we_compare(summary: Summary) -> Finding | None:
    """Returns where our reviews lead and lag the rest beyond chance, and what others do better."""
    if (rivals := summary.rivals) is None:
        return None
    rest, names = rivals.rest, {one.change: name_of(one) for one in rivals.rest.movers}
    firsts = {
        verb: names.get(own[0]) or named(own[0].measure.title, ASPECT)
        for verb, own in (("leads", rivals.leads), ("lags", rivals.lags))
        if own
    }
    ours, theirs = shortened(rivals.ours, 30), shortened(rest.before.name, 30)
    standing = listing([f"{verb} on {name}" for verb, name in firsts.items()])
    title = f"Against {theirs}, {ours} {standing or 'shows no clear lead or lag'}"
    if rest.outcome_differs:
        lead = rest.headline[0]
        verb = "leads" if lead.is_better else "lags"
        most = f", most of all on {firsts[verb]}" if verb in firsts else ""
        title = f"{ours} {verb} {theirs}, {against(lead)}{most}"
    return finding(
        title,
        *(outcome_gap(lead, rest) for lead in rest.headline[:1]),
        _against_each(rivals),
        _standing("leads", rivals.leads, rivals),
        _standing("lags", rivals.lags, rivals),
        *(_opening(one, rivals.ours) for one in rivals.openings[:2]),
    )


def who_differs(summary: Summary) -> Finding | None:
    """Returns the two groups that the user chose, or else the best and the worst beyond chance."""
    if summary.scope.pair and summary.pair:
        return None if summary.pair.over_time else compared(summary.pair)
    table = summary.segments
    if table is None or not summary.headline:
        return None
    lead, names, gaps = table.measures[0], table.groups.names, table.gaps[0]
    unnamed = (groups.BLANK, groups.OTHERS)
    marked = [at for at, name in enumerate(names) if gaps[at].differs and name not in unnamed]
    ends = {}
    for word, sign in (("highest", 1), ("lowest", -1)):
        if found := [(sign * gaps[at].size, at) for at in marked if sign * gaps[at].size > 0]:
            name, mean = shortened(names[max(found)[1]]), table.means[0][max(found)[1]]
            ends[f"{word} in {name}"] = f"{lead.figure(mean.mean)}, {mean.count:,} reviews"
    if not ends:
        return None
    said = f"By {style.title(str(summary.segment)).lower()}, {subject_of(lead).lower()} is"
    figures = listing([f"{end} ({figure})" for end, figure in ends.items()])
    return finding(f"{said} {listing(list(ends))}", f"{said} {figures}.")
