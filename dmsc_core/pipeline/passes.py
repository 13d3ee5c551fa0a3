"""A rating model's pass over reviews that are in memory."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from dmsc_core.errors import InputError
from dmsc_core.keywords.lexicon import tag_keywords
from dmsc_core.keywords.tagger import load_tagger
from dmsc_core.models import RatingModel
from dmsc_core.ratings.tone import load_tone, to_stream
from dmsc_core.results.analysis import Analysis, Words, concatenate
from dmsc_core.results.ranking import at_random
from dmsc_core.schema import Array, Progress, Reviews, Rows, within
from dmsc_core.text import Texts, Tokens

CHUNK_ROWS, CHUNK_CHARACTERS = 10_000, 12_000_000


@dataclass(frozen=True)
class AnalyzeOptions:
    """What a rating pass takes and gives, beyond texts and their ratings.

    Attributes:
        overall: Give the model the reviewer's overall rating as an input.
        tagger: The name of a spaCy pipeline, if keywords are wanted too.
        uncertainty_baselines: Also compute the uncertainty scores that LEAD is compared with.
    """

    overall: bool = False
    tagger: str | None = None
    uncertainty_baselines: bool = False


RATINGS_ONLY = AnalyzeOptions()


def chunks(reviews: Reviews, rows: int | None = None) -> Iterator[Reviews]:
    """Yield runs of rows that fit in bounded memory, or one empty run if there are no rows."""
    sizes = np.cumsum([0, *map(len, reviews.texts)])
    first = 0
    while True:
        fits = int(np.searchsorted(sizes, sizes[first] + CHUNK_CHARACTERS))
        last = min(first + (rows or CHUNK_ROWS), fits, len(reviews))
        yield reviews if last - first == len(reviews) else reviews.take(slice(first, last))
        if (first := last) == len(reviews):
            return


def texts_of(reviews: Reviews, rows: Rows) -> Texts:
    return Texts(reviews.texts[row] for row in rows)


def with_random_baseline(found: Analysis, reviews: Reviews, rows: Rows) -> Analysis:
    """Return the analysis of these rows, with a random order among its uncertainty baselines."""
    random = at_random([reviews.ids[row] for row in rows])
    return replace(found, uncertainty_baselines=found.uncertainty_baselines | {"Random": random})


def _clause_tones(tokens: Tokens, clause: Array) -> Array:
    tone = load_tone()
    return tone.read(to_stream(tokens, clause, tone.tokenizer))


def with_keywords(tagger: str, words: Words, texts: Sequence[str], languages: Array) -> Words:
    """Return a model's attended words with their keywords. `tagger` names a spaCy pipeline."""
    return tag_keywords(load_tagger(tagger), words, texts, languages, _clause_tones)


def rate(
    reviews: Reviews, rows: Rows, model: RatingModel, options: AnalyzeOptions, progress: Progress
) -> Analysis:
    """Return the analysis of just these rows, all of which must be readable."""
    overall = None
    if options.overall:
        if reviews.overall is None:
            raise InputError("No overall rating column was found. Name it with --overall.")
        overall = reviews.overall.position[rows]
    if tagger := options.tagger:
        load_tagger(tagger)  # a wrong name fails before the slow pass
    texts = texts_of(reviews, rows)
    found = model.read(
        texts,
        overall=overall,
        uncertainty_baselines=options.uncertainty_baselines,
        progress=progress,
    )
    if options.uncertainty_baselines:
        found = with_random_baseline(found, reviews, rows)
    if not tagger:
        return found
    return replace(found, words=with_keywords(tagger, found.words, texts, reviews.language[rows]))


def analyze(
    reviews: Reviews,
    model: RatingModel,
    options: AnalyzeOptions = RATINGS_ONLY,
    progress: Progress | None = None,
) -> Analysis:
    """Rate every readable review, a chunk at a time."""
    parts: list[Analysis] = []
    for chunk in chunks(reviews):
        rows = np.flatnonzero(chunk.readable)
        advance = within(progress, sum(map(len, parts)), len(reviews))
        parts.append(rate(chunk, rows, model, options, advance).spread(rows, len(chunk)))
        advance(len(chunk), len(chunk))
    return concatenate(parts)
