"""How we compare with competitors, and which groups differ, in sentences."""

from collections.abc import Sequence

from dmsc_core.insights import groups
from dmsc_core.insights.measures import Change
from dmsc_core.insights.mentions import ASPECT, TOPIC
from dmsc_core.insights.narrative.changes import compared, outcome_gap
from dmsc_core.insights.narrative.phrases import (
    MOST_NAMED,
    Finding,
    against,
    finding,
    name_of,
    subject_of,
)
from dmsc_core.insights.rivals import Opening, Rivals
from dmsc_core.insights.summary import Summary
from dmsc_core.insights.wording import (
    listing,
    named,
    shortened,
)
from dmsc_core.results import style
from dmsc_core.results.style import percent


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
