"""What a reader must know before any figure: above all, which reviews are not in it."""

from collections import Counter

from dmsc_core.insights import measures
from dmsc_core.insights.breakdown import Coverage
from dmsc_core.insights.scope import ENOUGH_A_SIDE
from dmsc_core.insights.summary import Summary
from dmsc_core.insights.wording import listing, shortened
from dmsc_core.results import style
from dmsc_core.results.style import percent
from dmsc_core.schema import WHY_LEFT_OUT, Mask, Reviews
from dmsc_core.topics.results import Topics


def by_side(found: Coverage) -> str:
    """Says what share of each side is left out, if any is."""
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


def topic_sample(topics: Topics, rows: Mask) -> str:
    """Says that the topics' counts are scaled up from a sample, and how thin that is in view."""
    if topics.sampled_from is None:
        return ""
    read = int((rows & topics.read).sum())
    readable = int((rows & (topics.sampled_from | topics.read)).sum())
    if read == readable:
        return ""
    if not read:
        return (
            "None of these reviews was in the sample that was read for topics, so no topic is "
            "counted."
        )
    if read < ENOUGH_A_SIDE:
        return (
            f"Topic counts rest on only {read} of these {readable:,} reviews, and are very rough."
        )
    return f"Topic counts are scaled up from a random {read:,} of the {readable:,} reviews."


def who_read(topics: Topics | None) -> str:
    """Names the chat model that read for topics, if one did, and says what it could not read."""
    if topics is None or not topics.reader:
        return ""
    failed = f" It could not read {style.count(topics.unread, 'review')}." * bool(topics.unread)
    return f"The reviews were read for topics by the chat model {topics.reader}.{failed}"


def _assumptions(reviews: Reviews) -> list[str]:
    """Returns what was assumed in reading the file, with figures named as the report does."""
    found = list(reviews.assumptions)
    titles = {getattr(reviews.columns, role): title for role, title in measures.TITLES.items()}
    titles |= {column: style.title(column) for column in reviews.ratings}
    if len(reviews.ratings) > 1:
        every = ", ".join(f"'{column}'" for column in reviews.ratings)
        found = [sentence.replace(every, "an aspect's rating") for sentence in found]
    for column, title in titles.items():
        found = [sentence.replace(f"'{column}'", f"“{title}”") for sentence in found]
    return found


def of(summary: Summary) -> list[str]:
    """Returns every caveat, as the Overview, the brief and the workbook all show them."""
    compared = (*summary.changes, summary.pair if summary.scope.pair else None, summary.segments)
    coverages = [uneven(one.coverage) for one in compared if one]
    found = [
        *summary.warnings,
        *_assumptions(summary.reviews),
        f"There are only {summary.count:,} reviews, so the figures are rough."
        * (1 < summary.count < ENOUGH_A_SIDE),
        " ".join(filter(None, [left_out(summary), next(filter(None, coverages), "")])),
        so_far(summary),
        who_read(summary.topics),
        topic_sample(summary.topics, summary.rows)
        if summary.topics
        else "Topics, which say what exactly is wrong, are not included.",
    ]
    return list(filter(None, found))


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
