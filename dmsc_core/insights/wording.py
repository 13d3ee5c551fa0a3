"""A summary in plain sentences, the same on screen, in the brief and in the workbook."""

from __future__ import annotations

import re
import textwrap
from collections import Counter
from collections.abc import Iterable, Sequence

import numpy as np

from dmsc_core.insights import groups, measures, trust
from dmsc_core.insights.comparison import Comparison, Coverage, Mix
from dmsc_core.insights.intervals import FEWEST_TO_JUDGE, FEWEST_TO_LIST, Estimate, Gap
from dmsc_core.insights.measures import Change, Measure
from dmsc_core.insights.rankings import Point, Ranking
from dmsc_core.insights.remarks import TOPIC
from dmsc_core.insights.scope import ENOUGH_A_SIDE
from dmsc_core.insights.scorecard import Said
from dmsc_core.insights.summary import Summary
from dmsc_core.results import style
from dmsc_core.results.style import percent
from dmsc_core.schema import SENTIMENT, WHY_LEFT_OUT

SOURCES = {measures.FILE: "the file", measures.LABELS: "labels", measures.MODEL: "the model"}
SUBJECTS = {
    measures.OVERALL: "The overall rating",
    measures.RECOMMEND: "The share who would recommend",
    measures.NPS: "The net promoter score",
}
ABOUT_SEGMENTS = (
    "Only ▲ and ▼ differ from the other groups beyond chance. "
    f"Grey italics have under {FEWEST_TO_JUDGE} reviews, too few to judge."
)
ABOUT_GAPS = "Intervals widen with the number of gaps tested, so that chance seldom marks any."
MANY_REPEATS = 0.05


def listing(parts: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(parts[:-1]), *parts[-1:]]))


def shortened(text: str, width: int = 60) -> str:
    """On one line, and cut between words unless the first is itself too long."""
    text = " ".join(style.readable(text).split())
    cut = re.sub("[,;:]…?$", "…", textwrap.shorten(text, width, placeholder="…"))
    return text[: width - 1] + "…" if cut == "…" else cut


def heading(name: str) -> str:
    """A dataset's name as a title: `play_store.csv` is "Play store"."""
    bare = re.sub(r"\.(csv|tsv|txt|xlsx?|jsonl?|parquet)$", "", name, flags=re.IGNORECASE)
    return shortened(style.title(bare) if bare != name else name, 45)


def named(title: str, kind: str) -> str:
    """A topic or an aspect, within a sentence."""
    return f"“{shortened(title).rstrip('.')}”" if kind == TOPIC else shortened(title).lower()


def source(measure: Measure, found: Estimate) -> str:
    return f"from {SOURCES[measure.source]}, {style.count(found.count, 'review')}"


def said_source(said: Said) -> str:
    if said.mean.audited:
        return f"{style.count(said.labelled, 'label')}, audited"
    return f"model, {style.count(said.labelled, 'label')}" if said.labelled else "model"


def verdict(measure: Measure, gap: Gap) -> str:
    if gap.differs:
        return f"{'▲' if gap.size > 0 else '▼'} {measure.step(gap.size)[1:]}{measure.unit}"
    return "within chance" if gap.judged else "too few to judge"


def gap_interval(measure: Measure, gap: Gap) -> str:
    return f"{measure.step(gap.low)} to {measure.step(gap.high)}" * gap.judged


def latest(change: Change, comparison: Comparison) -> str:
    """A headline figure on each side."""
    sides = ((change.before, comparison.before), (change.after, comparison.after))
    return " → ".join(f"{change.measure.figure(own.mean)} in {side.name}" for own, side in sides)


def trend(point: Point) -> str:
    """Between the two periods that the summary compares."""
    if point.ranking.summary.change is None:
        return ""
    if (change := point.change) is None or not change.gap.differs:
        return "no clear change" if change and change.gap.judged else "too few to judge"
    way = "up" if change.gap.size > 0 else "down"
    return f"{way} from {percent(change.before.mean)} to {percent(change.after.mean)}"


def cost(found: Estimate) -> tuple[str, str]:
    """The figure, and its interval."""
    digits = 2 if found.low >= 0.005 else 3
    return f"{found.mean:.{digits}f}", f"{found.low:.{digits}f} to {found.high:.{digits}f}"


def how_ranked(ranking: Ranking) -> str:
    rare = f"Those in under {FEWEST_TO_LIST} reviews are not listed."
    if ranking.has_costs:
        return (
            "Ranked by cost: how much higher the mean overall rating would be if these reviews "
            "rated like others that are otherwise alike. This is association, not proof of cause. "
            f"Where intervals overlap, or no cost is clear, the commoner comes first. {rare}"
        )
    why = "None shows a cost to the overall rating beyond chance."
    if ranking.summary.reviews.overall is None:
        why = "The file has no overall rating to cost them by."
    return f"Ranked by the number of reviews that complain. {why} {rare}"


def nothing_listed(ranking: Ranking) -> str:
    if not ranking.read:
        return "No model has read these reviews."
    what = "praise" if ranking.remarks.good > 0 else "complaint"
    return f"No {what} is made by {FEWEST_TO_LIST} reviews or more."


def _net_sentiment(shown: Sequence[Measure | None]) -> str:
    return style.NET_SENTIMENT * any(one and one.scale == SENTIMENT for one in shown)


def about_scorecard(summary: Summary) -> str:
    ends = _net_sentiment([subject.text for subject in summary.subjects])
    among = "Means in the text are among the reviews that mention each."
    return " ".join(filter(None, [among, ends, trust.about_intervals(summary.scores)]))


def small_print(summary: Summary) -> str:
    """How to read the brief."""
    change = summary.change
    found = [
        "Problems and praise are a model's reading of the text.",
        "Cost is how much higher the mean overall rating would be without the problem, other "
        "things equal: an association, not proof of cause. Of like costs, the commoner is first."
        if summary.problems.has_costs
        else "They are ranked by count.",
        f"Trends set {change.after.name} against {change.before.name}." if change else "",
        "Scores with a sign run from −1, all negative, to +1."
        * bool(_net_sentiment([subject.measure for subject in summary.subjects])),
        "Ranges are 95% intervals, and only gaps beyond chance are called changes.",
    ]
    return " ".join(filter(None, found))


def _subject(measure: Measure) -> str:
    return SUBJECTS.get(measure.name, f"The {measure.title.lower()}")


def _gap(change: Change, comparison: Comparison) -> str:
    measure, gap = change.measure, change.gap
    subject = _subject(measure)
    before, after = (
        f"{measure.figure(own.mean)} in {shortened(side.name)}"
        for own, side in ((change.before, comparison.before), (change.after, comparison.after))
    )
    if not gap.judged:
        counts = f"{change.after.count:,} and {change.before.count:,}"
        sides = f"{comparison.after.name} with {comparison.before.name}"
        return f"There are too few reviews ({counts}) to compare {sides}."
    size = f"{measure.step(gap.size)}{measure.unit}; 95% interval {gap_interval(measure, gap)}"
    if not gap.differs:
        return f"{subject} was {before} and {after}: chance could explain the gap ({size})."
    if comparison is comparison.summary.change:
        return f"{subject} {'rose' if gap.size > 0 else 'fell'} from {before} to {after} ({size})."
    return f"{subject} is {after}, {'above' if gap.size > 0 else 'below'} the {before} ({size})."


def _complaints(comparison: Comparison) -> str:
    """Those that account for the gap, or else those that moved."""
    kind = comparison.summary.problems.remarks.kind

    def moved(change: Change) -> str:
        ends = f"{percent(change.after.mean)} of reviews against {percent(change.before.mean)}"
        return f"{named(change.measure.title, kind)} ({ends})"

    if drivers := comparison.drivers:
        more = "More" if drivers[0].part < 0 else "Fewer"
        parts = listing([moved(driver.change) for driver in drivers])
        total = abs(sum(driver.part for driver in drivers))
        if total >= abs(comparison.headline[0].gap.size):
            return f"{more} complaints about {parts} are enough to account for it."
        return f"{more} complaints about {parts} account for about {total:.2f} of it."
    found = [change for change in comparison.complaints.values() if change.gap.differs]
    found.sort(key=lambda change: -abs(change.gap.size))
    if found:
        return f"Complaints differ beyond chance about {listing(list(map(moved, found[:2])))}."
    lead = comparison.headline[0].gap if comparison.headline else None
    return "No one complaint stands out." * bool(lead and lead.differs and comparison.complaints)


def _mix(mixes: Sequence[Mix], lead: Change) -> str:
    def shift(mix: Mix) -> str:
        return (
            f"{shortened(mix.group)} is {percent(mix.after)} of the reviews against "
            f"{percent(mix.before)}. Like for like, the gap is "
            f"{lead.measure.step(mix.within.size)}{lead.measure.unit}"
            f"{'' if mix.within.differs else ', which chance could explain'}."
        )

    def column(mix: Mix) -> str:
        return style.title(mix.column).lower()

    if not lead.gap.differs:
        hidden = (
            m for m in mixes if m.within.differs and abs(m.within.size) > 2 * abs(lead.gap.size)
        )
        mix = next(hidden, None)
        return f"A different mix by {column(mix)} hides a gap: {shift(mix)}" if mix else ""
    mix = min(mixes, key=lambda mix: mix.within.size / lead.gap.size, default=None)
    if mix and mix.within.size / lead.gap.size < 0.5:
        return f"Most of the gap comes from a different mix by {column(mix)}: {shift(mix)}"
    holding = [column(mix) for mix in mixes if mix.within.differs][:3]
    if holding:
        return f"The gap holds like for like, by {listing(holding)}: it is not a matter of mix."
    return (
        f"Like for like by {column(mix)}, there are too few reviews to confirm it." if mix else ""
    )


def account(comparison: Comparison) -> list[str]:
    """The first headline figure's gap, the complaints behind it, and whether it is one of mix."""
    if not comparison.headline:
        return []
    lead = comparison.headline[0]
    found = [_gap(lead, comparison), _complaints(comparison), _mix(comparison.mixes, lead)]
    return list(filter(None, found))


def _moved(named_changes: Iterable[tuple[str, Change]], most: int) -> list[str]:
    """The widest gaps beyond chance."""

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
    if (found := summary.new_topics) is None:
        return ""
    parts = [f"{named(row.name, TOPIC)} ({row.reviews:,})" for row in found.head(3).itertuples()]
    return f"New topics: {listing(parts)}." if parts else "No new topic came with it."


def standouts(summary: Summary) -> str:
    """The best and the worst group by the first headline figure, of those beyond chance."""
    table = summary.segments
    if table is None or not summary.headline:
        return ""
    lead, cells = (
        table.measures[0],
        zip(table.groups.names, table.means[0], table.gaps[0], strict=True),
    )
    found = [
        cell for cell in cells if cell[2].differs and cell[0] not in (groups.BLANK, groups.OTHERS)
    ]
    found.sort(key=lambda cell: cell[2].size)
    ends = [("highest", c) for c in found[-1:] if c[2].size > 0]
    ends += [("lowest", c) for c in found[:1] if c[2].size < 0]
    parts = [
        f"{word} in {shortened(name)} ({lead.figure(mean.mean)}, {mean.count:,} reviews)"
        for word, (name, mean, _) in ends
    ]
    by = f"By {style.title(str(summary.segment)).lower()}"
    subject = _subject(lead).lower()
    if not parts:
        return f"{by}, no group stands out in {subject}."
    return f"{by}, of the groups that stand out, {subject} is {listing(parts)}."


def news(summary: Summary) -> list[str]:
    """What changed, where, and who differs: a short paragraph each."""
    change, pair = summary.change, summary.pair if summary.scope.pair else None
    found = [account(change), [*_where_it_moved(change), new_topics(summary)]] if change else []
    found.append(account(pair) if pair else [standouts(summary)])
    return [" ".join(filter(None, sentences)) for sentences in found if any(sentences)]


def tables(comparison: Comparison) -> list[tuple[str, list[tuple[str, Change]]]]:
    """A comparison's figures under headings, each with its name. Empty ones are left out."""
    summary, moved = comparison.summary, list(comparison.complaints.values())
    moved.sort(key=lambda change: (not change.gap.differs, -abs(np.nan_to_num(change.gap.size))))
    figures = [
        c for c in (*comparison.headline, *comparison.aspects) if c.before.count + c.after.count
    ]
    found = [
        ("Figure (source)", [(f"{c.measure.title} ({c.measure.source})", c) for c in figures]),
        ("Share who complain of", [(c.measure.title, c) for c in moved[: style.FEW]]),
    ]
    if by_group := comparison.by_group:
        by = f"{summary.headline[0].title} by {style.title(str(summary.segment)).lower()}"
        found.append((by, list(by_group.items())))
    return [(heading, rows) for heading, rows in found if rows]


def coverage(found: Coverage) -> str:
    """The share left out on each side, if any is."""
    parts = [
        f"{percent(share)} of {name}" for name, share in zip(found.names, found.shares, strict=True)
    ]
    return f"The model leaves out {listing(parts)}." * bool(found.left_out.any())


def uneven(coverage: Coverage) -> str:
    if (ends := coverage.uneven) is None:
        return ""
    most, least = (
        f"{percent(coverage.shares[at])} of {shortened(coverage.names[at])}" for at in ends
    )
    return (
        f"The model could not read {most}, against {least}, so comparing what their texts say "
        "may mislead."
    )


def left_out(summary: Summary) -> str:
    reasons = Counter(summary.status[summary.rows & summary.left_out].tolist())
    if not reasons:
        return ""
    why = listing([f"{count:,} {WHY_LEFT_OUT[status]}" for status, count in reasons.most_common()])
    share = f"{style.count(reasons.total(), 'review')} ({percent(reasons.total() / summary.count)})"
    rated = " Their ratings in the file still count." * bool(measures.headline(summary.reviews))
    return f"The model leaves out {share}: {why}.{rated}"


def so_far(summary: Summary) -> str:
    read = f"The model has read a random {summary.read:,} of {summary.readable:,} reviews so far."
    return read * (bool(summary.findings.aspects) and summary.read < summary.readable)


def _topic_sample(summary: Summary) -> str:
    if summary.of_topics is None:
        return "Topics, which say what exactly is wrong, are not included."
    read = summary.of_topics.complaints.read
    sample = f"Topics are counted in a random {read:,} of the {summary.readable:,} reviews."
    return sample * (read < summary.readable and read != summary.read)


def caveats(summary: Summary) -> list[str]:
    """What a reader must know before any figure."""
    repeats = summary.count - int(groups.once(summary.reviews, summary.rows).sum())
    compared = (summary.change, summary.pair if summary.scope.pair else None, summary.segments)
    coverages = [uneven(one.coverage) for one in compared if one]
    found = [
        *summary.warnings,
        *summary.reviews.caveats,
        f"There are only {summary.count:,} reviews, so the figures are rough."
        * (1 < summary.count < ENOUGH_A_SIDE),
        " ".join(filter(None, [left_out(summary), next(filter(None, coverages), "")])),
        f"{repeats:,} reviews repeat another. They are counted, but add nothing to any interval."
        * (repeats > MANY_REPEATS * summary.count),
        so_far(summary),
        _topic_sample(summary),
    ]
    return list(filter(None, found))
