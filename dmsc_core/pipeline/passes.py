"""A model's pass over reviews in memory: which rows it reads, in what parts, with what progress."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np

from dmsc_core.errors import InputError
from dmsc_core.keywords.lexicon import tag_keywords
from dmsc_core.keywords.tagger import SHIPPED, load_tagger
from dmsc_core.models import RatingModel
from dmsc_core.results.analysis import Analysis, concatenate
from dmsc_core.results.ranking import at_random
from dmsc_core.schema import Progress, Reviews, Rows, Span, within
from dmsc_core.terms.targets import listed_spans
from dmsc_core.terms.term_parts import TermPart, to_part
from dmsc_core.terms.term_results import Terms
from dmsc_core.text import Texts

if TYPE_CHECKING:
    from dmsc_core.terms.term_model import TermModel

CHUNK_ROWS, CHUNK_CHARACTERS = 10_000, 12_000_000
FIRST_PART, LARGEST_PART = 100, 1000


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


def sample_first(reviews: Reviews, finished: Sequence[int] = ()) -> Iterator[Rows]:
    """The readable rows in random order and growing parts: whatever is done is a fair sample."""
    order = np.random.default_rng(0).permutation(np.flatnonzero(reviews.readable))
    waiting = order[~np.isin(order, finished)]
    while len(waiting):
        size = int(np.clip((len(order) - len(waiting)) // 2, FIRST_PART, LARGEST_PART))
        rows, waiting = np.split(waiting, [size])
        yield rows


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
        random = at_random([reviews.ids[row] for row in rows])
        found = replace(found, rivals=found.rivals | {"Random": random})
    if tagger is not None:
        found = replace(found, words=tag_keywords(tagger, found.words, texts))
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
    finished: Sequence[int] = (),
    progress: Progress | None = None,
) -> Iterator[TermPart]:
    """The terms, ready for themes, of the rows that are not `finished`, a random sample first."""
    advance = within(progress, len(finished), int(reviews.readable.sum()))
    for found in find_terms(reviews, model, sample_first(reviews, finished), advance, listed):
        yield to_part(*found, tagger)
