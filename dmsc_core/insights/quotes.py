"""Quotes from reviews. Every quote is made here, with its personal details masked."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from dmsc_core.keywords.highlights import highlight
from dmsc_core.results.analysis import Words
from dmsc_core.schema import Reviews, Rows, Span
from dmsc_core.terms.term_parts import TermPart
from dmsc_core.text import sentence_at
from dmsc_core.text.masking import find_details, mask

MOST_SHARED_WORDS = 0.6
SHORT_SENTENCE, SHORT_PASSAGE = 140, 25  # characters
JOINING_MARKS = " ,;:-–—，、"
Highlight = tuple[int, int, float]
"""A start, an end, and a strength from 0 to 1."""


@dataclass(frozen=True)
class Quote:
    """The `span` of the review in `row`, as runs of text, each with its highlight's strength.

    Masking changes the runs' lengths, so `strongest` keeps the strongest highlight's own span.
    """

    row: int
    span: Span
    runs: tuple[tuple[str, float], ...]
    strongest: Span | None = None

    @property
    def text(self) -> str:
        return "".join(text for text, _ in self.runs)


@dataclass(frozen=True, eq=False)
class Quotes:
    """A quote for each of `rows`, the best first. `at(i)` builds the i-th one on demand."""

    rows: Rows
    at: Callable[[int], Quote]


def joined(lists: Sequence[Quotes], *, in_turn: bool = False) -> Quotes:
    """Returns the lists end to end, or taking from each `in_turn`, with one quote a review."""
    places = [(one, at) for one in lists for at in range(len(one.rows))]
    if in_turn:
        places.sort(key=lambda place: place[1])
    rows = np.array([one.rows[at] for one, at in places], dtype=np.intp)
    first = np.sort(np.unique(rows, return_index=True)[1])
    return Quotes(rows[first], lambda n: places[first[n]][0].at(places[first[n]][1]))


def of_span(reviews: Reviews, row: int, span: Span, highlights: Sequence[Highlight] = ()) -> Quote:
    """Returns a quote of these characters. A highlight inside a personal detail is dropped."""
    text, (at, stop) = reviews.texts[row], span
    runs, details = [], find_details(text)
    for start, end, strength in highlights:
        is_masked = any(one.start < end and start < one.end for one in details)
        if at <= start < stop and not is_masked:
            runs += [(mask(text, at, start, details), 0.0), (text[start:end], strength)]
            at = end
    runs.append((mask(text, at, stop, details), 0.0))
    strongest = max(highlights, key=lambda one: one[2])[:2] if highlights else None
    return Quote(row, span, tuple(run for run in runs if run[0]), strongest)


def of_passage(reviews: Reviews, row: int, span: Span) -> Quote:
    """Returns a quote of a passage. A fragment of a short sentence is highlighted within it.

    A fragment that starts in mid-sentence is given the words before it, and a very short one the
    whole sentence.
    """
    text, (start, end) = reviews.texts[row], span
    end = start + len(text[start:end].rstrip(JOINING_MARKS + "("))
    start = end - len(text[start:end].lstrip(JOINING_MARKS))
    first, last = sentence_at(text, start)
    first = start if re.match(r"[A-Z][a-z]", text[start:end]) else first  # it reads as a start
    last = max(last, end) if end - start < SHORT_PASSAGE else end
    if any(map(str.isalpha, text[first:start] + text[end:last])) and last - first <= SHORT_SENTENCE:
        return of_span(reviews, row, (first, last), [(start, end, 0.1)])
    return of_span(reviews, row, (start, end))


def of_passages(reviews: Reviews, passages: pd.DataFrame) -> Quotes:
    """Returns a quote for each row of a table with the columns `row`, `start` and `end`."""
    row, start, end = (passages[name].to_numpy() for name in ("row", "start", "end"))
    return Quotes(row, lambda at: of_passage(reviews, int(row[at]), (int(start[at]), int(end[at]))))


def of_word(reviews: Reviews, words: Words, k: int, row: int, offset: int) -> Quote:
    """Returns the sentence at `offset`, highlighting that word and aspect `k`'s strongest."""
    text, own = reviews.texts[row], words.of(row)
    start, end, (share,), _ = highlight(text, words.start[own], words.attention[own, k][None])
    strength = np.where((start <= offset) & (offset < end), 1.0, share / share.max(initial=1e-9))
    shown = [(int(start[p]), int(end[p]), float(strength[p])) for p in np.flatnonzero(strength)]
    return of_span(reviews, row, sentence_at(text, offset), shown)


def of_term(reviews: Reviews, part: TermPart, number: int) -> Quote:
    """Returns the sentence of one of `part.terms`, highlighting it, and faintly its opinions."""
    term, cues = part.terms.iloc[number], part.cues[part.cues.term == number]
    faint = ((start, end, 0.1) for start, end in zip(cues.start, cues.end, strict=True))
    span = sentence_at(reviews.texts[term.row], term.start)
    return of_span(reviews, term.row, span, sorted([(term.start, term.end, 1.0), *faint]))


def distinct(quotes: Iterable[Quote], count: int, unlike: Sequence[str] = ()) -> list[Quote]:
    """Returns the first `count` quotes that share few words with each other and with `unlike`."""

    def words(text: str) -> set[str]:
        return set(re.findall(r"\w+", text.casefold()))

    kept, seen = list[Quote](), list(map(words, unlike))
    for quote in quotes:
        own = words(quote.text)
        if all(len(own & other) < MOST_SHARED_WORDS * max(len(own), len(other)) for other in seen):
            kept.append(quote)
            seen.append(own)
        if len(kept) >= count:
            break
    return kept
