"""What changed, what to fix and how we compare, in the sentences of the page, report and slides."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from dmsc_core.insights import groups, measures
from dmsc_core.insights.comparison import Comparison, Mix
from dmsc_core.insights.costs import RatingDriver
from dmsc_core.insights.groups import Side
from dmsc_core.insights.intervals import Estimate
from dmsc_core.insights.measures import Change, Measure
from dmsc_core.insights.mentions import ASPECT, TOPIC
from dmsc_core.insights.rankings import RankedItem
from dmsc_core.insights.rivals import Opening, Rivals
from dmsc_core.insights.shifts import Shift
from dmsc_core.insights.summary import Summary
from dmsc_core.insights.wording import (
    OUTCOMES,
    cost_in,
    count,
    gap_interval,
    listing,
    named,
    shortened,
)
from dmsc_core.results import style
from dmsc_core.results.style import percent
from dmsc_core.topics.catalogue import PRAISE

MOST_NAMED = 3
ABOUT_RATINGS = (
    "A low rating is one below the middle of its scale. Its cost is what goes with those ratings, "
    "with the other ratings held equal."
)
ABOUT_RIVALS = "▲ and ▼ mark a figure that is above or below yours beyond chance."
ASSOCIATION = "These are associations, not proof of cause."


@dataclass(frozen=True)
class Finding:
    """A title that states what was found, with no full stop, and the sentences that support it."""

    title: str
    sentences: list[str]

    def __str__(self) -> str:
        return " ".join(self.sentences)


def _finding(title: str, *sentences: str) -> Finding:
    return Finding(style.capital(title), list(filter(None, sentences)))


def _subject(measure: Measure) -> str:
    return style.capital(OUTCOMES.get(measure.name, f"the {measure.title.lower()}"))


def _in(figure: str, side: Side, comparison: Comparison) -> str:
    return f"{figure} {'in' if comparison.over_time else 'for'} {shortened(side.name)}"


def _on_each_side(comparison: Comparison, before: str, after: str) -> str:
    """Returns two figures, each named with its side, so that neither is taken for the other."""
    sides = (before, comparison.before), (after, comparison.after)
    return ", ".join(comparison.in_order(*(_in(*one, comparison) for one in sides)))


def _gap(change: Change, comparison: Comparison) -> str:
    measure, gap = change.measure, change.gap
    subject = _subject(measure)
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


def _against(change: Change) -> str:
    ours, theirs = (change.measure.figure(own.mean) for own in (change.after, change.before))
    return f"{ours} against {theirs}"


def _way(change: Change) -> str:
    return "rose" if change.gap.size > 0 else "fell"


def _name(shift: Shift) -> str:
    return named(shift.title, shift.kind)


def _mover(shift: Shift, comparison: Comparison) -> str:
    """Says how a complaint differs, its part of the outcome's gap, and its chief topic."""
    change, lead = shift.change, comparison.headline[:1]
    before, after = percent(change.before.mean), percent(change.after.mean)
    if comparison.over_time:
        said = f"Complaints about {_name(shift)} {_way(change)} from {before} of reviews to {after}"
    else:
        said = f"Complaints about {_name(shift)} are at {_on_each_side(comparison, before, after)}"
    if shift.part and shift.part * lead[0].gap.size > 0:
        outcome, whole = lead[0].measure, lead[0].gap.size
        part = f"{outcome.amount(shift.part)}{outcome.unit}" if shift.part / whole < 1 else "all"
        gap = "gap" if not comparison.over_time else "rise" if whole > 0 else "fall"
        said += f", which goes with {part} of the {gap}"
    chief = next((t for t in shift.topics if t.change.gap.size / change.gap.size >= 0.2), None)
    if chief is None:
        return f"{said}."
    ends = (_from_to if comparison.over_time else _against)(chief.change)
    return f"{said}; the largest part is {_name(chief)} ({ends})."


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
            ways.setdefault(f"is {way}", []).append(f"{name} ({_against(change)})")
    parts = [f"{way} {listing(names)}" for way, names in ways.items()]
    return f"{what} {', and '.join(parts)}." if parts else ""


def _title(comparison: Comparison) -> str:
    before, after = (shortened(side.name, 30) for side in (comparison.before, comparison.after))
    movers = comparison.movers
    if comparison.outcome_differs:
        lead = comparison.headline[0]
        behind = [one for one in movers if one.change.is_better == lead.is_better][:2]
        names = listing([_name(one) for one in behind if one.kind == ASPECT or one is behind[0]])
        why = f", with {'fewer' if lead.is_better else 'more'} complaints about {names}" * bool(
            names
        )
        if comparison.over_time:
            return f"{_subject(lead.measure)} {_way(lead)} from {_from_to(lead)} in {after}{why}"
        return f"{after} scores {_against(lead)} for {before}{why}"
    if not comparison.can_judge:
        return f"Too few reviews to compare {after} with {before}"
    if not movers:
        what = next((_subject(one.measure).lower() for one in comparison.headline), "complaints")
        gap = "change" if comparison.over_time else "gap"
        return f"No clear {gap} in {what} between {before} and {after}"
    change, name = movers[0].change, _name(movers[0])
    if comparison.over_time:
        return f"Complaints about {name} {_way(change)} from {_from_to(change)} in {after}"
    fewer = "fewer" if change.is_better else "more"
    return f"{after} has {fewer} complaints about {name} than {before}"


def compared(comparison: Comparison) -> Finding:
    """Returns the outcome's gap, the biggest movers, and what else lies behind it.

    Praise, ratings and groups are told only once the outcome or a complaint differs, so that chance
    does not get a try at each of them.
    """
    found = [_gap(lead, comparison) for lead in comparison.headline[:1]]
    found += [_mover(shift, comparison) for shift in comparison.movers[:MOST_NAMED]]
    if comparison.has_news:
        own = [one for one in comparison.aspects if one.measure.source == measures.FILE]
        rated = ((f"for {named(one.measure.title, ASPECT)}", one) for one in own)
        praised = ((f"for {_name(one)}", one.change) for one in comparison.shifts(PRAISE))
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
        found.append(_moved(_subject(comparison.headline[0].measure), within, comparison))
    return _finding(_title(comparison), *found, _mix(comparison) if comparison.headline else "")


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
    return _finding(first.title, *first.sentences, *more, arrived)


def _cost(outcome: Measure, cost: Estimate | None) -> str:
    figure, interval = cost_in(outcome, cost)
    return f"{figure}{outcome.unit} ({interval})"


def _first_fix(item: RankedItem, outcome: Measure) -> str:
    says, others = map(outcome.figure, item.outcome_means)
    name = named(item.title, item.ranking.mentions.kind)
    return (
        f"{_subject(outcome)} is {says} among reviews that complain of {name}, and {others} among "
        "the rest. Other things equal, it would be "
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
    return _finding(
        f"{name} is the rating that matters most to {subject}",
        f"Of the reviewers' own ratings, {said}.",
    )


def fixes(summary: Summary) -> dict[RankedItem, Estimate]:
    """Returns the problems that show a cost, in order. They are aspects if no topic leads."""
    rankings = [ranking for ranking in summary.priorities if ranking.has_costs]
    rankings.sort(key=lambda ranking: ranking.costliest[0].cost is None)
    return {item: item.cost for own in rankings[:1] for item in own.costliest if item.cost}


def what_to_fix(summary: Summary) -> Finding | None:
    """Returns the costliest problems in the outcome's points, and the weightiest aspect rating."""
    outcome, drivers, costs = summary.outcome, summary.rating_drivers, fixes(summary)
    if outcome is None or not (costs or drivers):
        return None
    subject = OUTCOMES[outcome.name]
    rated = own_ratings(drivers, outcome) if drivers else Finding("", [])
    if not costs:
        return _finding(rated.title, str(rated), ASSOCIATION)
    first, *others = costs
    kind = first.ranking.mentions.kind
    others = sorted(others, key=lambda item: -costs[item].mean)[: MOST_NAMED - 1]
    rest = [f"{named(item.title, kind)} costs {_cost(outcome, costs[item])}" for item in others]
    under = (item for item in summary.problems.commonest if item.parent == first.title)
    chief = [f"{named(item.title, TOPIC)} ({count(item)})" for item in under][:2]
    name, size = named(first.title, kind), f"{outcome.amount(costs[first].mean)}{outcome.unit}"
    lead = f"Fix {name} first: it" if first is first.ranking.costliest[0] else name
    return _finding(
        f"{lead} costs {subject} about {size}",
        _first_fix(first, outcome),
        f"Under it, reviews most often say {listing(chief)}." if chief else "",
        f"{style.capital(listing(rest))}." if rest else "",
        str(rated),
        ASSOCIATION,
    )


def _standing(verb: str, changes: Sequence[Change], rivals: Rivals) -> str:
    """Says where we lead or lag: in the reviewers' own ratings, and then in complaints."""
    rated = [one for one in changes if not one.measure.is_share][:MOST_NAMED]
    movers = [one for one in rivals.rest.movers if one.change in changes][:MOST_NAMED]
    ratings = listing([f"{named(one.measure.title, ASPECT)} ({_against(one)})" for one in rated])
    complaints = listing([f"{_name(one)} ({_against(one.change)})" for one in movers])
    parts = [f"{'higher' if verb == 'leads' else 'lower'} ratings for {ratings}"] * bool(rated)
    parts += [f"{'fewer' if verb == 'leads' else 'more'} complaints about {complaints}"] * bool(
        movers
    )
    return f"{shortened(rivals.ours)} {verb} with {', and '.join(parts)}." if parts else ""


def opening(found: Opening, ours: str) -> str:
    """Says what our reviews want, and how much more a competitor is praised under that aspect."""
    asked, change = found.asked, found.praised.change
    verb = "complain of" if asked.ranking.mentions.polarity else "ask for"
    return (
        f"Praise for {_name(found.praised)} is commoner for {shortened(found.rival)} "
        f"({percent(change.before.mean)} of reviews against {percent(change.after.mean)}), while "
        f"{asked.estimate.number} reviews of {shortened(ours)} {verb} {named(asked.title, TOPIC)}."
    )


def how_we_compare(summary: Summary) -> Finding | None:
    """Returns where our reviews lead and lag the rest beyond chance, and what others do better."""
    if (rivals := summary.rivals) is None:
        return None
    rest, names = rivals.rest, {one.change: _name(one) for one in rivals.rest.movers}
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
        title = f"{ours} {verb} {theirs}, {_against(lead)}{most}"
    return _finding(
        title,
        *(_gap(lead, rest) for lead in rest.headline[:1]),
        _standing("leads", rivals.leads, rivals),
        _standing("lags", rivals.lags, rivals),
        *(opening(one, rivals.ours) for one in rivals.openings[:2]),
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
    said = f"By {style.title(str(summary.segment)).lower()}, {_subject(lead).lower()} is"
    figures = listing([f"{end} ({figure})" for end, figure in ends.items()])
    return _finding(f"{said} {listing(list(ends))}", f"{said} {figures}.")


def missing(summary: Summary) -> str:
    """Says in one line what would bring in the parts that these reviews leave out."""
    needs = []
    if not summary.changes:
        dated = summary.reviews.dates is not None
        need = "reviews from a longer time" if dated else "a column of dates or versions"
        needs.append(f"{need} would show what changed")
    if summary.outcome is None:
        needs.append("an overall rating, a recommendation or NPS would show what to fix first")
    if summary.rivals is None:
        splits = summary.segments and not summary.scope.ours
        need = (
            "saying which group is yours" if splits else "competitors' reviews, named in a column,"
        )
        needs.append(f"{need} would show how you compare")
    return f"{style.capital('; '.join(needs))}." if needs else ""


def tables(comparison: Comparison) -> list[tuple[str, list[tuple[str, Change]]]]:
    """Returns a comparison's tables, each a heading and named rows. None is empty."""
    figures = [
        c for c in (*comparison.headline, *comparison.aspects) if c.before.count + c.after.count
    ]
    complaints = []
    for shift in comparison.by_aspect[: style.FEW]:
        topics = (
            shift.topics[:MOST_NAMED]
            if any(s.change.gap.differs for s in (shift, *shift.topics))
            else ()
        )
        complaints += [(shift.title, shift.change)]
        complaints += [(f"{shift.title} › {topic.title}", topic.change) for topic in topics]
    found = [
        ("Share who complain of", complaints),
        ("Figure (source)", [(f"{c.measure.title} ({c.measure.source})", c) for c in figures]),
    ]
    if by_group := comparison.by_group:
        column = style.title(str(comparison.segment)).lower()
        by = f"{comparison.headline[0].measure.title} by {column}"
        few = len(by_group) <= style.FEW
        found.append((by, [(name, c) for name, c in by_group.items() if few or c.gap.judged]))
    return [(heading, rows) for heading, rows in found if rows]
