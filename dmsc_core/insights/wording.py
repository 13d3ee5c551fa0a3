"""The words for a summary's figures, the same on screen, in the report and in the workbook."""

import re
import unicodedata
from collections.abc import Sequence
from itertools import accumulate

from rich.cells import cell_len, set_cell_size

from dmsc_core.insights import count_ranges, measures, trust
from dmsc_core.insights.comparison import Comparison
from dmsc_core.insights.intervals import FEWEST_TO_LIST, Estimate, Gap
from dmsc_core.insights.measures import Change, Measure
from dmsc_core.insights.mentions import ASPECT, TOPIC, quotation
from dmsc_core.insights.rankings import RankedItem, Ranking
from dmsc_core.insights.scorecard import TextScore
from dmsc_core.insights.summary import Summary
from dmsc_core.insights.topic_view import TopicView
from dmsc_core.results import style
from dmsc_core.results.style import percent
from dmsc_core.schema import SENTIMENT
from dmsc_core.text.masking import mask

SOURCES = {measures.FILE: "the file", measures.LABELS: "labels", measures.MODEL: "the model"}
OUTCOMES = {
    measures.OVERALL: "the overall rating",
    measures.RECOMMEND: "the share who recommend",
    measures.NPS: "the net promoter score",
}
FIGURE_SENTENCES = {
    measures.OVERALL: "Reviewers give {0} out of {1}",
    measures.RECOMMEND: "{0} of reviewers would recommend",
    measures.NPS: "Reviewers give a net promoter score of {0}",
}
ABOUT_ARROWS = "▲ and ▼ mark the gaps that chance does not explain."
ASSOCIATION = "These are associations, not proof of cause."
ABOUT_MODEL_COUNTS = (
    "A topic's count is a model's reading of the text. The true count lies in the range beside it "
    f"about {count_ranges.COVERAGE * 10:.0f} times in 10."
)
ABOUT_CHECKS = (
    "“Checked” means that a person read its reviews, or a random sample of them if it says “about”."
)
ABOUT_COUNTS = f"{ABOUT_MODEL_COUNTS} {ABOUT_CHECKS}"
BRIEF_PROBLEMS, REPORT_PROBLEMS, REPORT_OTHERS, REPORT_ASPECTS = 5, 10, 5, 15
FEWEST_IN_BRIEF = 5
"""The reviews behind a request or the headline's aspect, since up to half may be misread."""
UNPRINTABLE = re.compile(r"[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")
LEFT_TO_RIGHT_MARK = "\u200e"
REST = "Complaints that no problem covers"


def listing(parts: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(parts[:-1]), *parts[-1:]]))


def first_sentences(sentences: Sequence[str], width: int) -> list[str]:
    """Returns the first sentence, and as many after it as fit this many characters in all."""
    ends = accumulate(map(cell_len, sentences))
    return list(sentences[: max(sum(end <= width for end in ends), 1)])


def one_line(text: str) -> str:
    """Returns the text on one line, without the control characters that no document may hold."""
    return " ".join(UNPRINTABLE.sub(" ", text).split())


def is_right_to_left(text: str) -> bool:
    """Returns whether most of the letters are of a script that is read from the right."""
    classes = list(map(unicodedata.bidirectional, text))
    return classes.count("R") + classes.count("AL") > classes.count("L")


def shortened(text: str, width: int = 60) -> str:
    """Returns the text on one line, cut to a width in which a Chinese character counts as two.

    Arabic or Hebrew is followed by a left-to-right mark, or it would draw in the figure after it.
    """
    text = one_line(style.readable(text))
    if cell_len(text) > width:
        closing = "”" * (text[0] + text[-1] == "“”")
        cut = set_cell_size(text, width - len(closing))
        words = cut.rpartition(" ")[0]
        text = (words if 2 * len(words) > len(cut) else cut[:-1]).rstrip(",;: ") + "…" + closing
    return text + LEFT_TO_RIGHT_MARK * is_right_to_left(text)


def heading(name: str) -> str:
    """Returns a dataset's name as a title: `play_store.csv` is "Play store"."""
    bare = re.sub(r"\.(csv|tsv|txt|xlsx?|jsonl?|parquet)$", "", name, flags=re.IGNORECASE)
    return shortened(style.title(bare) if bare != name else name, 45)


def title(summary: Summary) -> str:
    """Returns the dataset's name, after the user's own group if they have competitors."""
    ours = f"{shortened(summary.scope.ours[1], 40)} · " if summary.scope.ours else ""
    return style.capital(ours) + heading(summary.name)


def filters(summary: Summary, width: int) -> str:
    return shortened(mask(str(summary.scope.filter)), width)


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


def arrow(gap: Gap, sign: int = 1) -> str:
    """Returns ▲ or ▼ for a gap beyond chance. With `sign` -1, it is seen from the other side."""
    return ("▲" if gap.size * sign > 0 else "▼") * gap.differs


def verdict(measure: Measure, gap: Gap) -> str:
    if gap.differs:
        return f"{arrow(gap)} {measure.step(gap.size).lstrip('+−')}{measure.unit}"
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


def count_range(item: RankedItem) -> str:
    """Returns a topic's range in brackets. An aspect has none: its counts were not calibrated."""
    reach = item.estimate.shown_range
    return f"({reach})" if reach and item.ranking.mentions.kind == TOPIC else ""


def headline(summary: Summary) -> str:
    """States the first figure, and the aspects that draw the most praise and complaints."""
    figure = f"The file has {style.count(summary.count, 'review')}"
    if summary.headline and summary.figures[0].count:
        lead = summary.headline[0]
        pattern = FIGURE_SENTENCES.get(lead.name, "{0} of reviewers make a complaint")
        figure = pattern.format(lead.figure(summary.figures[0].mean), lead.scale.high)
    liked, disliked = (
        next((named(i.title, ASPECT) for i in ranking.commonest if i.hits >= FEWEST_IN_BRIEF), "")
        for ranking in (summary.aspect_praise, summary.aspect_complaints)
    )
    if liked and liked == disliked:
        return f"{figure}. Both praise and complaints are most often about {liked}"
    most = [f"praise is most often for {liked}"] * bool(liked)
    most += [f"complaints are most often about {disliked}"] * bool(disliked)
    return ". ".join(filter(None, [figure, style.capital(", and ".join(most))]))


def commonest(items: Sequence[RankedItem], noun: str) -> str:
    """States the first of these problems, requests or praises, which are the commonest first."""
    first, kind = items[0], items[0].ranking.mentions.kind
    joint = "joint " * any(item.count == first.count for item in items[1:])
    subject = "about " * (kind == ASPECT) + named(first.title, kind)
    return f"The {joint}commonest {noun} is {subject}, in {percent(first.share)} of reviews"


def counted(item: RankedItem) -> str:
    found = item.estimate
    said = " ".join(filter(None, [found.number, count_range(item)]))
    return (
        f"That is {said} of {style.count(found.of, 'review')}{', checked' * bool(found.answers)}."
    )


def about_counts(items: Sequence[RankedItem]) -> str:
    """Says how to read these counts. It explains the mark of a check only if one has it."""
    if not any(item.ranking.mentions.kind == TOPIC for item in items):
        return "Problems and praise are a model's reading of the text."
    return ABOUT_COUNTS if any(item.estimate.answers for item in items) else ABOUT_MODEL_COUNTS


def sizes(comparison: Comparison) -> str:
    sides = comparison.in_order(comparison.before, comparison.after)
    return f"Reviews: {listing([f'{one.rows.sum():,} in {shortened(one.name)}' for one in sides])}."


def coverage(view: TopicView | None, shown: Sequence[RankedItem] = ()) -> str:
    """Says what share of the complaining reviews all problems cover, and the `shown` ones."""
    covered, complaining = view.topics.coverage(view.rows) if view else (0, 0)
    if view is None or not covered or any(item.ranking.mentions.kind != TOPIC for item in shown):
        return ""
    whole = percent(covered / complaining)
    ids = [int(item.key) for item in shown]
    if ids and (part := percent(view.share_covered(ids))) != whole:
        these = f"These {len(ids)} problems cover" if len(ids) > 1 else "This problem covers"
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


def cost_in(outcome: Measure | None, found: Estimate | None) -> tuple[str, str]:
    """Returns a cost and its interval in the outcome's points. An unclear one has no figure."""
    if found is None or outcome is None:
        return "", "–"
    finest = found.low if 0 < found.low < 0.005 else found.high  # a clear cost is not "0.00 to"
    mean, low, high = (outcome.amount(end, finest) for end in (found.mean, found.low, found.high))
    return (mean, f"{low} to {high}") if found.low > 0 else ("", f"0 to {high}")


def cost_heading(outcome: Measure | None) -> str:
    if outcome is None or outcome.name == measures.OVERALL:
        return "Rating cost"
    return "NPS points" if outcome.name == measures.NPS else "Recommend points"


def how_ranked(ranking: Ranking) -> str:
    if ranking.outcome is None:
        return (
            "Problems are ranked by count: the file has no overall rating, recommendation or NPS."
        )
    outcome = OUTCOMES[ranking.outcome.name]
    if not ranking.has_costs:
        none = f"no single {ranking.mentions.kind} shows a clear cost to {outcome}"
        return f"Problems are ranked by count: {none}."
    return (
        f"Cost is how much higher {outcome} would be without the problem, other things equal. "
        "A range from 0 is not clear. Where ranges overlap, the commoner problem comes first."
    )


def nothing_listed(ranking: Ranking) -> str:
    if not ranking.read:
        return "No model has read these reviews."
    what = "praise" if ranking.mentions.polarity > 0 else "problem"
    return f"No one {what} was found in {FEWEST_TO_LIST} reviews or more."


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
        about_counts([*summary.problems.costliest, *summary.requests, *summary.praise.commonest]),
        how_ranked(summary.problems),
        ASSOCIATION * bool(summary.fixes or summary.rating_drivers),
        f"Trends set {change.after.name} against {change.before.name}." if change else "",
        "Scores with a sign run from −1, all negative, to +1."
        * bool(_net_sentiment([subject.measure for subject in summary.subjects])),
        "Ratings have 95% intervals, and only gaps beyond chance are called changes.",
    ]
    return " ".join(filter(None, found))
