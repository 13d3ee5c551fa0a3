"""Aspects and themes in one shape, so that summaries, quotes and the report serve both."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from dmsc_core.results.analysis import Analysis, Words, highlighted
from dmsc_core.results.verdicts import Labels, decide
from dmsc_core.schema import Array, Aspect, Mask, Reviews, Rows, Span
from dmsc_core.terms.term_parts import TermPart
from dmsc_core.text import sentence_at


@dataclass(frozen=True, eq=False)
class Voiced:
    """The complaints, or the praise, of N reviews about K aspects or themes. All (N, K).

    Attributes:
        made: Whether the review makes one.
        sure: The higher, the more plainly it does.
        at: The offset of a word in the sentence that does.
    """

    made: Mask
    sure: Array
    at: Array


@dataclass(frozen=True, eq=False)
class Findings:
    """What N reviews say of K aspects or themes. (N, K) arrays are NaN where one is not mentioned.

    Attributes:
        read: (N,) the reviews that the model has read.
        value: The expected rating, or for a theme the mean of its terms' -1, 0 and 1.
        rating: The nearest whole rating.
        focus: The offset of a word in the sentence that best shows it.
        predicted: `value` as the model gave it, before any label replaced it.
        audited: Those of the `labelled` that were asked for at random.
    """

    aspects: tuple[Aspect, ...]
    read: Mask
    value: Array
    rating: Array
    focus: Array
    complaints: Voiced
    praise: Voiced
    words: Words
    predicted: Array
    labelled: Mask
    audited: Mask

    @classmethod
    def none(cls, reviews: int) -> Findings:
        """Before any model has read them."""
        blank, no, nowhere = np.zeros((reviews, 0)), np.zeros((reviews, 0), bool), np.arange(0)
        silent, words = (
            Voiced(no, blank, blank),
            Words.untagged(nowhere, nowhere, nowhere, blank[:0]),
        )
        unread = np.zeros(reviews, bool)
        return cls((), unread, blank, blank, blank, silent, silent, words, blank, no, no)

    @property
    def names(self) -> list[str]:
        return [aspect.name for aspect in self.aspects]

    @cached_property
    def side(self) -> Array:
        """(N, K) 1 for praise, -1 for a complaint, 0 for both or neither."""
        return self.praise.made.astype(np.int8) - self.complaints.made


def from_ratings(
    analysis: Analysis, labels: Labels | None = None, audit: Labels | None = None
) -> Findings:
    """The ratings that `results_table` writes. `audit` is the labels that were drawn at random."""
    guessed = decide(analysis)
    said = decide(analysis, labels) if labels else guessed
    lean = analysis.complaint - analysis.praise / 2, analysis.praise - analysis.complaint / 2
    return Findings(
        aspects=analysis.aspects,
        read=analysis.read,
        value=np.where(said.mentioned, said.mean, np.nan),
        rating=said.stated,
        focus=analysis.focus,
        complaints=Voiced(said.complains, lean[0], analysis.complaint_at),
        praise=Voiced(said.praises, lean[1], analysis.praise_at),
        words=analysis.words,
        predicted=np.where(guessed.mentioned, guessed.mean, np.nan),
        labelled=said.labelled,
        audited=(audit or guessed.labels).given,
    )


@dataclass(frozen=True)
class Quote:
    """The `span` of the review in `row`, as runs of text with a highlight's strength, 0 to 1."""

    row: int
    span: Span
    runs: tuple[tuple[str, float], ...]

    @property
    def text(self) -> str:
        return "".join(text for text, _ in self.runs)


def cut(
    text: str, span: Span, marks: list[tuple[int, int, float]]
) -> tuple[tuple[str, float], ...]:
    """`text[span]` as runs: plain ones, and the marks, each (start, end, strength), in order."""
    runs, at = [], span[0]
    for start, end, strength in marks:
        if start >= at and start < span[1]:
            runs += [(text[at:start], 0.0), (text[start:end], strength)]
            at = end
    return tuple(run for run in [*runs, (text[at : span[1]], 0.0)] if run[0])


def quote(reviews: Reviews, words: Words, k: int, row: int, offset: int) -> Quote:
    """The sentence at `offset`, with that word and the topic's other strong words marked."""
    own, text = words.of(row), reviews.texts[row]
    start, end, weights = words.start[own], words.end[own], words.attention[own, k].astype(float)
    marks = []
    if len(weights):
        shown = np.flatnonzero((highlighted(weights) & (weights > 0)) | (start == offset))
        strength = np.where(start == offset, 1.0, weights / max(weights.max(), 1e-9))
        marks = [(int(start[w]), int(end[w]), float(strength[w])) for w in shown]
    span = sentence_at(text, offset)
    return Quote(row, span, cut(text, span, marks))


def quote_term(reviews: Reviews, part: TermPart, number: int) -> Quote:
    """The sentence of one of `part.terms`, with the term marked, and faintly its opinion words."""
    term, cues = part.terms.iloc[number], part.cues[part.cues.term == number]
    faint = ((start, end, 0.1) for start, end in zip(cues.start, cues.end, strict=True))
    text, marks = reviews.texts[term.row], sorted([(term.start, term.end, 1.0), *faint])
    span = sentence_at(text, term.start)
    return Quote(term.row, span, cut(text, span, marks))


def by_rating(findings: Findings, rows: Mask, k: int | None, *, lowest: bool) -> Rows:
    """By their mean over all that they mention, or those that mention topic `k` by its rating."""
    value = findings.value if k is None else findings.value[:, [k]]
    found = np.flatnonzero(rows if k is None else rows & ~np.isnan(value[:, 0]))
    mean = np.ma.masked_invalid(value[found]).mean(1).filled(np.nan)
    return found[np.argsort(mean if lowest else -mean, kind="stable")]
