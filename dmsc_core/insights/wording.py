"""The words for a summary's figures, the same on screen, in the report and in the workbook."""

from __future__ import annotations

import re
import textwrap
from collections.abc import Sequence

from dmsc_core.insights import count_ranges, measures, trust
from dmsc_core.insights.comparison import Comparison
from dmsc_core.insights.intervals import FEWEST_TO_JUDGE, FEWEST_TO_LIST, Estimate, Gap
from dmsc_core.insights.measures import Change, Measure
from dmsc_core.insights.mentions import TOPIC, quotation
from dmsc_core.insights.rankings import RankedItem, Ranking
from dmsc_core.insights.scorecard import TextScore
from dmsc_core.insights.summary import Summary
from dmsc_core.insights.topic_view import TopicView
from dmsc_core.results import style
from dmsc_core.results.style import percent
from dmsc_core.schema import SENTIMENT

SOURCES = {measures.FILE: "the file", measures.LABELS: "labels", measures.MODEL: "the model"}
OUTCOMES = {
    measures.OVERALL: "the overall rating",
    measures.RECOMMEND: "the share who would recommend",
    measures.NPS: "the net promoter score",
}
ABOUT_SEGMENTS = (
    "Only ▲ and ▼ differ from the other groups beyond chance. "
    f"Grey italics have under {FEWEST_TO_JUDGE} reviews, too few to judge."
)
ABOUT_GAPS = (
    "Counts are in brackets. Only ▲ and ▼ are beyond chance, and a dash has too few reviews to "
    "judge. The marks allow for the number of gaps tested."
)
ABOUT_COUNTS = (
    "A topic's count is a model's reading of the text. The true count lies in the range beside it "
    f"about {count_ranges.COVERAGE * 10:.0f} times in 10. “Checked” means that a person read its "
    "reviews, or a random sample of them if it says “about”."
)
BRIEF_PROBLEMS = 5
REST = "Complaints that no problem covers"


def listing(parts: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(parts[:-1]), *parts[-1:]]))


def shortened(text: str, width: int = 60) -> str:
    """Returns the text on one line, cut between words unless the first is itself too long."""
    text = " ".join(style.readable(text).split())
    cut = re.sub("[,;:]…?$", "…", textwrap.shorten(text, width, placeholder="…"))
    return text[: width - 1] + "…" if cut == "…" else cut


def heading(name: str) -> str:
    """Returns a dataset's name as a title: `play_store.csv` is "Play store"."""
    bare = re.sub(r"\.(csv|tsv|txt|xlsx?|jsonl?|parquet)$", "", name, flags=re.IGNORECASE)
    return shortened(style.title(bare) if bare != name else name, 45)


def named(title: str, kind: str) -> str:
    """Returns a topic's or an aspect's title as it stands within a sentence."""
    if kind == TOPIC:
        return quotation(shortened(title.strip("“”"), 80).rstrip("."))
    return shortened(title).lower()


def source(measure: Measure, found: Estimate) -> str:
    return f"from {SOURCES[measure.source]}, {style.count(found.count, 'review')}"


def text_source(score: TextScore) -> str:
    if score.mean.audited:
        return f"{style.count(score.labelled, 'label')}, audited"
    return f"model, {style.count(score.labelled, 'label')}" if score.labelled else "model"


def verdict(measure: Measure, gap: Gap) -> str:
    if gap.differs:
        return f"{'▲' if gap.size > 0 else '▼'} {measure.step(gap.size).lstrip('+−')}{measure.unit}"
    return "within chance" if gap.judged else "too few to judge"


def gap_interval(measure: Measure, gap: Gap) -> str:
    return f"{measure.step(gap.low)} to {measure.step(gap.high)}" * gap.judged


def latest(change: Change, comparison: Comparison) -> str:
    """Returns a headline figure on each side, from the earlier to the later."""
    sides = ((change.before, comparison.before), (change.after, comparison.after))
    return " → ".join(f"{change.measure.figure(own.mean)} in {side.name}" for own, side in sides)


def table_gap(measure: Measure, gap: Gap) -> str:
    """Returns a gap for a table's cell. Only one beyond chance has an arrow."""
    if gap.judged and not gap.differs:
        return measure.step(gap.size) + measure.unit
    return verdict(measure, gap) if gap.judged else "–"


def count(item: RankedItem) -> str:
    return item.estimate.shown


def count_range(item: RankedItem) -> str:
    """Returns a topic's range in brackets. An aspect has none: its counts were not calibrated."""
    reach = item.estimate.shown_range
    return f"({reach})" if reach and item.ranking.mentions.kind == TOPIC else ""


def coverage(view: TopicView | None, shown: Sequence[RankedItem] = ()) -> str:
    """Says what share of the complaining reviews all problems cover, and the `shown` ones."""
    covered, complaining = view.topics.coverage(view.rows) if view else (0, 0)
    if view is None or not covered or any(item.ranking.mentions.kind != TOPIC for item in shown):
        return ""
    whole = percent(covered / complaining)
    ids = [int(item.key) for item in shown]
    if ids and (part := percent(view.share_covered(ids))) != whole:
        these = "These cover" if len(ids) > 1 else "This covers"
        return f"{these} {part} of the reviews that complain, and the full list {whole}."
    return f"The list of problems covers {whole} of the reviews that complain."


def movement(change: Change | None) -> str:
    """Says how a share moved, or nothing if chance could explain it."""
    if change is None or not change.gap.differs:
        return ""
    way = "up" if change.gap.size > 0 else "down"
    return f"{way} from {percent(change.before.mean)} to {percent(change.after.mean)}"


def lately(change: Change | None, comparison: Comparison | None) -> str:
    """Returns `movement`, with the period in which it happened."""
    moved = movement(change)
    return f"{moved} in {comparison.after.name}" if moved and comparison else ""


def has_trends(items: Sequence[RankedItem]) -> bool:
    """Returns whether a table of these items would have anything to show under Trend."""
    return any(movement(item.change) or len(item.trend) for item in items)


def cost(item: RankedItem) -> tuple[str, str]:
    return cost_in(item.ranking.outcome, item.cost_range)


def cost_in(outcome: Measure | None, found: Estimate | None) -> tuple[str, str]:
    """Returns a cost and its interval in the outcome's points. An unclear one has no figure."""
    if found is None or outcome is None:
        return "", "–"
    mean, low, high = (
        outcome.amount(end, found.high) for end in (found.mean, found.low, found.high)
    )
    return (mean, f"{low} to {high}") if found.low > 0 else ("", f"0 to {high}")


def cost_heading(outcome: Measure | None) -> str:
    if outcome is None or outcome.name == measures.OVERALL:
        return "Rating cost"
    return "NPS points" if outcome.name == measures.NPS else "Recommend points"


def how_ranked(ranking: Ranking) -> str:
    rare = f"Those in under {FEWEST_TO_LIST} reviews are not listed."
    if ranking.outcome is None:
        why = "The file has no overall rating, recommendation or NPS to cost them by."
    elif ranking.has_costs:
        return (
            f"Ranked by cost: how much higher {OUTCOMES[ranking.outcome.name]} would be if these "
            "reviews were like others that are otherwise alike. This is association, not "
            "proof of cause. "
            f"A range from 0 is a cost that is not clear. Where ranges overlap, the commoner "
            f"comes first. {rare}"
        )
    else:
        why = f"None shows a cost to {OUTCOMES[ranking.outcome.name]} beyond chance."
    return f"Ranked by the number of reviews that complain. {why} {rare}"


def nothing_listed(ranking: Ranking) -> str:
    if not ranking.read:
        return "No model has read these reviews."
    what = "praise" if ranking.mentions.polarity > 0 else "complaint"
    return f"No {what} is made by {FEWEST_TO_LIST} reviews or more."


def _net_sentiment(shown: Sequence[Measure | None]) -> str:
    return style.NET_SENTIMENT * any(one and one.scale == SENTIMENT for one in shown)


def about_scorecard(summary: Summary) -> str:
    ends = _net_sentiment([subject.text for subject in summary.subjects])
    among = "Means in the text are among the reviews that mention each."
    return " ".join(filter(None, [among, ends, trust.about_intervals(summary.scores)]))


def small_print(summary: Summary) -> str:
    """Returns the note at the foot of the brief, on how to read it."""
    change = summary.change if has_trends(summary.problems.costliest[:BRIEF_PROBLEMS]) else None
    found = [
        ABOUT_COUNTS
        if summary.topics
        else "Problems and praise are a model's reading of the text.",
        f"Cost is how much higher {OUTCOMES[summary.outcome.name]} would be without the problem, "
        "other things equal: an association, not proof of cause. "
        "Where costs are close, the commoner is first."
        if summary.outcome and summary.problems.has_costs
        else "Problems are ranked by count.",
        f"Trends set {change.after.name} against {change.before.name}." if change else "",
        "Scores with a sign run from −1, all negative, to +1."
        * bool(_net_sentiment([subject.measure for subject in summary.subjects])),
        "Ratings have 95% intervals, and only gaps beyond chance are called changes.",
    ]
    return " ".join(filter(None, found))
