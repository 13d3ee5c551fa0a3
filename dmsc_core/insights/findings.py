"""What a rating model found in the reviews, with the user's labels in place of its guesses."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from dmsc_core.insights import mentions
from dmsc_core.insights.mentions import COMPLAINT, PRAISE, MentionMatrix
from dmsc_core.results.analysis import Analysis, Words
from dmsc_core.results.verdicts import Labels, decide
from dmsc_core.schema import Array, Aspect, Mask, Rows


@dataclass(frozen=True, eq=False)
class Findings:
    """What N reviews say of K aspects. (N, K) ratings are NaN where an aspect is not mentioned.

    Attributes:
        read: (N,) the reviews that the model has read.
        value: The expected rating.
        rating: The nearest whole rating.
        focus: The offset of a word in the sentence that is most about the aspect.
        predicted: `value` as the model gave it, before any label replaced it.
        audited: Those of the `labelled` that were asked for at random.
    """

    aspects: tuple[Aspect, ...]
    read: Mask
    value: Array
    rating: Array
    focus: Array
    complaints: MentionMatrix
    praise: MentionMatrix
    words: Words
    predicted: Array
    labelled: Mask
    audited: Mask

    @classmethod
    def none(cls, reviews: int) -> Findings:
        """Returns the findings of reviews that no model has read."""
        blank, no, nowhere = np.zeros((reviews, 0)), np.zeros((reviews, 0), bool), np.arange(0)
        unread = np.zeros(reviews, bool)
        words = Words.untagged(nowhere, nowhere, nowhere, blank[:0])
        complaints, praise = (
            mentions.of_aspects((), polarity, unread, no, blank, blank, words)
            for polarity in (COMPLAINT, PRAISE)
        )
        return cls((), unread, blank, blank, blank, complaints, praise, words, blank, no, no)

    @property
    def names(self) -> list[str]:
        return [aspect.name for aspect in self.aspects]

    @cached_property
    def polarity(self) -> Array:
        """(N, K) 1 for praise, -1 for a complaint, and 0 for both or neither."""
        return self.praise.hits.astype(np.int8) - self.complaints.hits


def from_ratings(
    analysis: Analysis, labels: Labels | None = None, audit: Labels | None = None
) -> Findings:
    """Returns the findings of an analysis. `audit` is the labels that were drawn at random."""
    guessed = decide(analysis)
    decided = decide(analysis, labels) if labels else guessed
    aspects, read, words = analysis.aspects, analysis.read, analysis.words
    only_complains = analysis.complaint - analysis.praise / 2
    only_praises = analysis.praise - analysis.complaint / 2
    return Findings(
        aspects=aspects,
        read=read,
        value=np.where(decided.mentioned, decided.mean, np.nan),
        rating=decided.stated,
        focus=analysis.focus,
        complaints=mentions.of_aspects(
            aspects,
            COMPLAINT,
            read,
            decided.complains,
            only_complains,
            analysis.complaint_at,
            words,
        ),
        praise=mentions.of_aspects(
            aspects, PRAISE, read, decided.praises, only_praises, analysis.praise_at, words
        ),
        words=words,
        predicted=np.where(guessed.mentioned, guessed.mean, np.nan),
        labelled=decided.labelled,
        audited=(audit or guessed.labels).given,
    )


def by_rating(findings: Findings, rows: Mask, k: int | None, *, lowest: bool) -> Rows:
    """Returns the rows that mention aspect `k` in order of its rating, or all by their mean."""
    value = findings.value if k is None else findings.value[:, [k]]
    found = np.flatnonzero(rows if k is None else rows & ~np.isnan(value[:, 0]))
    mean = np.ma.masked_invalid(value[found]).mean(1).filled(np.nan)
    return found[np.argsort(mean if lowest else -mean, kind="stable")]
