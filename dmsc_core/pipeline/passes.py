"""A model's pass over reviews in memory: which rows it reads, in what parts, with what progress."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain, islice
from typing import TYPE_CHECKING

import numpy as np

from dmsc_core.errors import InputError
from dmsc_core.keywords.lexicon import tag_keywords
from dmsc_core.keywords.tagger import SHIPPED, load_tagger
from dmsc_core.models import RatingModel
from dmsc_core.results.analysis import Analysis, concatenate
from dmsc_core.results.ranking import at_random
from dmsc_core.schema import Array, Progress, Reviews, Rows, Span, within
from dmsc_core.terms.targets import listed_spans
from dmsc_core.terms.term_parts import TermPart, to_part
from dmsc_core.terms.term_results import Terms
from dmsc_core.text import Texts

if TYPE_CHECKING:
    from dmsc_core.terms.term_model import TermModel

CHUNK_ROWS, CHUNK_CHARACTERS = 10_000, 12_000_000
FIRST_PART, LARGEST_PART, SAMPLE = 100, 1000, 1000
CHARACTERS_A_ROW = 400
"""Parts and the sample hold fewer rows than the above where reviews are longer than this."""


@dataclass(frozen=True)
class Wanted:
    """What a rating pass takes and gives, beyond texts and their ratings.

    Attributes:
        overall: Give the model the reviewer's overall rating as an input.
        tagger: A spaCy pipeline's name, to prepare keywords too.
        rivals: Also compute the uncertainty scores that LEAD is compared with.
    """

    overall: bool = False
    tagger: str | None = None
    rivals: bool = False


PLAIN = Wanted()


def chunks(reviews: Reviews) -> Iterator[Reviews]:
    """Runs of rows small enough to work on in bounded memory; one empty run if there are none."""
    sizes = np.cumsum([0, *map(len, reviews.texts)])
    first = 0
    while True:
        fits = int(np.searchsorted(sizes, sizes[first] + CHUNK_CHARACTERS))
        last = min(first + CHUNK_ROWS, fits, len(reviews))
        yield reviews if last - first == len(reviews) else reviews.take(np.arange(first, last))
        if (first := last) == len(reviews):
            return


def _how_many(lengths: Array, most: int) -> int:
    ends = np.cumsum(lengths[:most])
    return min(int(np.searchsorted(ends, most * CHARACTERS_A_ROW)) + 1, len(ends))


def sample_first(
    reviews: Reviews, waiting: Rows | None = None, first: int = FIRST_PART
) -> list[Rows]:
    """The readable rows in random order and growing parts: whatever is done is a fair sample.

    With `waiting`, the parts that those rows are still to fill.
    """
    order = np.random.default_rng(0).permutation(np.flatnonzero(reviews.readable))
    plan, total = [], len(order)
    order = order if waiting is None else order[np.isin(order, waiting)]
    lengths = np.fromiter(map(len, reviews.texts), np.int64)
    while len(order):
        most = max(min((total - len(order)) // 2, LARGEST_PART), first)
        rows, order = np.split(order, [_how_many(lengths[order[:most]], most)])
        plan.append(rows)
    return plan


def sample_of(reviews: Reviews, plan: Sequence[Rows]) -> list[Rows]:
    """The first parts: few enough to hold encoded, and to rate while a person waits."""
    first = islice(chain(*plan), SAMPLE)
    wanted = _how_many(np.array([len(reviews.texts[row]) for row in first]), SAMPLE)
    last = int(np.searchsorted(np.cumsum([len(rows) for rows in plan]), wanted))
    return list(plan[: last + 1])


def with_random(found: Analysis, reviews: Reviews, rows: Rows) -> Analysis:
    """The analysis of these rows, with a random order among LEAD's rivals."""
    random = at_random([reviews.ids[row] for row in rows])
    return replace(found, rivals=found.rivals | {"Random": random})


def _rate(reviews: Reviews, model: RatingModel, wanted: Wanted, progress: Progress) -> Analysis:
    rows, overall = np.flatnonzero(reviews.readable), None
    if wanted.overall:
        if reviews.overall is None:
            raise InputError("No overall rating column was found. Name it with --overall.")
        overall = reviews.overall.position[rows]
    tagger = load_tagger(wanted.tagger) if wanted.tagger else None
    texts = Texts(reviews.texts[row] for row in rows)
    found = model.read(texts, overall=overall, rivals=wanted.rivals, progress=progress)
    if wanted.rivals:
        found = with_random(found, reviews, rows)
    if tagger is not None:
        found = replace(
            found, words=tag_keywords(tagger, found.words, texts, reviews.language[rows])
        )
    progress(len(reviews), len(reviews))
    return found.spread(rows, len(reviews))


def analyze(
    reviews: Reviews, model: RatingModel, wanted: Wanted = PLAIN, progress: Progress | None = None
) -> Analysis:
    """Rate every readable review, a chunk at a time."""
    parts: list[Analysis] = []
    for chunk in chunks(reviews):
        advance = within(progress, sum(map(len, parts)), len(reviews))
        parts.append(_rate(chunk, model, wanted, advance))
    return concatenate(parts)


def find_terms(
    reviews: Reviews,
    model: TermModel,
    parts: Iterable[Rows],
    progress: Progress,
    listed: Sequence[str] = (),
    given: Sequence[Sequence[Span]] | None = None,
) -> Iterator[tuple[Terms, Texts, Rows]]:
    """Each part's terms: those `listed`, else each row's `given` spans, else those found."""
    done = 0
    for rows in parts:
        texts = Texts(reviews.texts[row] for row in rows)
        spans = [given[row] for row in rows] if given else None
        spans = list(listed_spans(texts, listed)) if listed else spans
        yield model.read(texts, spans, progress=within(progress, done, len(reviews))), texts, rows
        done += len(rows)


def term_parts(
    reviews: Reviews,
    model: TermModel,
    *,
    tagger: str = SHIPPED,
    listed: Sequence[str] = (),
    waiting: Sequence[Rows] | None = None,
    progress: Progress | None = None,
) -> Iterator[TermPart]:
    """The terms, ready for themes, of `sample_first`'s parts: all, or those still `waiting`."""
    plan, total = sample_first(reviews) if waiting is None else waiting, int(reviews.readable.sum())
    advance = within(progress, total - sum(map(len, plan)), total)
    for found in find_terms(reviews, model, plan, advance, listed):
        yield to_part(*found, tagger)
