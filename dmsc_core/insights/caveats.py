"""What a reader must know before any figure: above all, which reviews are not in it."""

from __future__ import annotations

from collections import Counter

from dmsc_core.insights import groups, measures
from dmsc_core.insights.comparison import Coverage
from dmsc_core.insights.scope import ENOUGH_A_SIDE
from dmsc_core.insights.summary import Summary
from dmsc_core.insights.wording import listing, shortened
from dmsc_core.results import style
from dmsc_core.results.style import percent
from dmsc_core.schema import WHY_LEFT_OUT, Reviews

MANY_REPEATS = 0.05


def by_side(found: Coverage) -> str:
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
    reasons = Counter(summary.reviews.status[summary.rows & summary.left_out].tolist())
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


def _of_reading(reviews: Reviews) -> list[str]:
    """With the figures called as the report calls them, and not by their columns."""
    found = list(reviews.caveats)
    for role, title in measures.TITLES.items():
        column = f"'{getattr(reviews.columns, role)}'"
        found = [sentence.replace(column, f"“{title}”") for sentence in found]
    return found


def of(summary: Summary) -> list[str]:
    repeats = summary.count - int(groups.once(summary.reviews, summary.rows).sum())
    compared = (summary.change, summary.pair if summary.scope.pair else None, summary.segments)
    coverages = [uneven(one.coverage) for one in compared if one]
    found = [
        *summary.warnings,
        *_of_reading(summary.reviews),
        f"There are only {summary.count:,} reviews, so the figures are rough."
        * (1 < summary.count < ENOUGH_A_SIDE),
        " ".join(filter(None, [left_out(summary), next(filter(None, coverages), "")])),
        f"{repeats:,} reviews repeat another. They are counted, but add nothing to any interval."
        * (repeats > MANY_REPEATS * summary.count),
        so_far(summary),
        _topic_sample(summary),
    ]
    return list(filter(None, found))
