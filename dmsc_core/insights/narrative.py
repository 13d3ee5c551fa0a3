"""What changed and who differs, in plain sentences filled from the figures."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace

from dmsc_core.insights import groups, measures
from dmsc_core.insights.comparison import Comparison, Mix
from dmsc_core.insights.measures import Change, Measure
from dmsc_core.insights.mentions import TOPIC
from dmsc_core.insights.summary import Summary
from dmsc_core.insights.wording import count, gap_interval, listing, named, shortened
from dmsc_core.results import style
from dmsc_core.results.style import percent

SUBJECTS = {
    measures.OVERALL: "The overall rating",
    measures.RECOMMEND: "The share who would recommend",
    measures.NPS: "The net promoter score",
}


def _subject(measure: Measure) -> str:
    return SUBJECTS.get(measure.name, f"The {measure.title.lower()}")


def _on_each_side(comparison: Comparison, before: str, after: str) -> str:
    """Returns two figures, each named with its side, so that neither is taken for the other."""
    before += f" in {shortened(comparison.before.name)}"
    after += f" in {shortened(comparison.after.name)}"
    return ", ".join(comparison.in_order(before, after))


def _gap(change: Change, comparison: Comparison) -> str:
    measure, gap = change.measure, change.gap
    subject = _subject(measure)
    before, after = (
        f"{measure.figure(own.mean)} in {shortened(side.name)}"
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


def _complaints(comparison: Comparison) -> str:
    """Names the complaints that account for the gap, or else those that moved.

    If no topic does either, it looks at the aspects, each of which gathers several topics.
    """
    kind = comparison.problems.mentions.kind

    def moved(change: Change) -> str:
        ends = _on_each_side(comparison, percent(change.before.mean), percent(change.after.mean))
        return f"{named(change.measure.title, kind)} ({ends})"

    if drivers := comparison.drivers:
        more = "More" if drivers[0].part < 0 else "Fewer"
        where = "" if comparison.over_time else f" in {shortened(comparison.after.name)}"
        parts = listing([moved(driver.change) for driver in drivers])
        total = abs(sum(driver.part for driver in drivers))
        if total >= abs(comparison.headline[0].gap.size):
            return f"{more} complaints{where} about {parts} are enough to account for it."
        return f"{more} complaints{where} about {parts} account for about {total:.2f} of it."
    found = [change for change in comparison.complaints.values() if change.gap.differs]
    found.sort(key=lambda change: -abs(change.gap.size))
    if found:
        return f"Complaints differ beyond chance about {listing(list(map(moved, found[:2])))}."
    if kind == TOPIC and comparison.aspect_problems.commonest:
        return _complaints(replace(comparison, problems=comparison.aspect_problems))
    lead = comparison.headline[0].gap if comparison.headline else None
    return "No one complaint stands out." * bool(lead and lead.differs and comparison.complaints)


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
    by = listing([column(mix) for mix in kept or mixes][:3])
    if kept:
        return f"A different mix by {by} does not explain the gap."
    return f"There are too few reviews to tell whether it holds by {by}." * bool(mixes)


def explain(comparison: Comparison) -> list[str]:
    """Returns sentences on the first headline figure's gap, and on what lies behind it."""
    if not comparison.headline:
        return []
    lead = comparison.headline[0]
    found = [_gap(lead, comparison), _complaints(comparison), _mix(comparison)]
    return list(filter(None, found))


def _moved(named_changes: Iterable[tuple[str, Change]], most: int) -> list[str]:
    """Returns phrases for the widest gaps beyond chance: those that rose, and those that fell."""

    def width(pair: tuple[str, Change]) -> float:
        return abs(pair[1].gap.size) / (pair[1].measure.scale.high - pair[1].measure.scale.low)

    found = sorted((pair for pair in named_changes if pair[1].gap.differs), key=width, reverse=True)
    ways: dict[str, list[str]] = {}
    for name, change in found[:most]:
        ends = (change.measure.figure(side.mean) for side in (change.before, change.after))
        way = "rose" if change.gap.size > 0 else "fell"
        ways.setdefault(way, []).append(f"{name} ({' to '.join(ends)})")
    return [f"{way} {listing(parts)}" for way, parts in ways.items()]


def _where_it_moved(change: Comparison) -> list[str]:
    within = _moved(((f"in {shortened(name)}", c) for name, c in change.by_group.items()), 2)
    rated = _moved(((f"for {shortened(c.measure.title).lower()}", c) for c in change.aspects), 3)
    lead = _subject(change.headline[0].measure) if within else ""
    return [
        f"{what} {', and '.join(parts)}."
        for what, parts in ((lead, within), ("Scores", rated))
        if parts
    ]


def new_topics(summary: Summary) -> str:
    if summary.added is None or summary.topics is None:
        return ""
    parts = [f"{named(item.title, TOPIC)} ({count(item)})" for item in summary.new_topics[:3]]
    return f"New topics: {listing(parts)}." if parts else "No new topic came with it."


def standouts(summary: Summary) -> str:
    """Names the best and the worst group by the first headline figure, if beyond chance."""
    table = summary.segments
    if table is None or not summary.headline:
        return ""
    lead, names, gaps = table.measures[0], table.groups.names, table.gaps[0]
    unnamed = (groups.BLANK, groups.OTHERS)
    marked = [at for at, name in enumerate(names) if gaps[at].differs and name not in unnamed]
    parts = []
    for word, sign in (("highest", 1), ("lowest", -1)):
        if found := [(sign * gaps[at].size, at) for at in marked if sign * gaps[at].size > 0]:
            name, mean = shortened(names[max(found)[1]]), table.means[0][max(found)[1]]
            parts.append(f"{word} in {name} ({lead.figure(mean.mean)}, {mean.count:,} reviews)")
    by = f"By {style.title(str(summary.segment)).lower()}"
    subject = _subject(lead).lower()
    return f"{by}, {subject} stands out as {listing(parts)}." if parts else ""


def _long_run(summary: Summary) -> str:
    """Reports a slow drift, which shows only against all the earlier reviews together."""
    if summary.long_run is None or summary.change is None or not summary.headline:
        return ""
    step, drift = summary.change.headline[0], summary.long_run.headline[0]
    if step.gap.differs or not drift.gap.differs:
        return ""
    way, before = (
        "above" if drift.gap.size > 0 else "below",
        drift.measure.figure(drift.before.mean),
    )
    sides = summary.long_run
    return (
        f"But {sides.after.name} is clearly {way} the {before} of {sides.before.name} as a whole."
    )


def news(summary: Summary) -> list[str]:
    """Returns a short paragraph each on what changed, where it did, and who differs."""
    change, pair = summary.change, summary.pair if summary.scope.pair else None
    found = []
    if change:
        first, *rest = explain(change) or [""]
        found = [
            [first, _long_run(summary), *rest],
            [*_where_it_moved(change), new_topics(summary)],
        ]
    found.append(explain(pair) if pair else [standouts(summary)])
    return [" ".join(filter(None, sentences)) for sentences in found if any(sentences)]
