"""From reviews to topics, in the one pass of the encoder that named aspects make too."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import accumulate, takewhile
from typing import TYPE_CHECKING

import numpy as np

from dmsc_core.keywords.lexicon import tag_keywords
from dmsc_core.keywords.tagger import load_tagger
from dmsc_core.models import RatingModel, load_general_model
from dmsc_core.pipeline import passes
from dmsc_core.ratings.sentences import Encoding
from dmsc_core.results.analysis import Analysis, concatenate
from dmsc_core.runtime.checkpoint import GENERAL, languages_of
from dmsc_core.schema import Array, Progress, Reviews, Rows, within
from dmsc_core.text import Texts
from dmsc_core.topics import moods, standing
from dmsc_core.topics.corpus import Corpus
from dmsc_core.topics.topic_passages import Passages, join_passages, to_passages, unit
from dmsc_core.topics.topic_results import Topics

if TYPE_CHECKING:
    from dmsc_core.ratings.general_model import GeneralModel

SAMPLE_CHARACTERS = 2_000_000
"""What is encoded unasked when the ratings come from another, far quicker, model."""
WORDS = 0.5  # the weight of a passage's own words beside its meaning
PART_CHARACTERS = 400_000  # encoded and held at once


def _gist(encoding: Encoding, model: GeneralModel) -> Array:
    """Meaning alone would group "They ignored us" with "They overcharged us"."""
    return unit(encoding.meaning + WORDS * model.spelling(encoding))


def embed(texts: Sequence[str], model: GeneralModel) -> Array:
    """A unit vector for each text: the mean of its passages'."""
    found = model.encode(texts)
    firsts = np.flatnonzero(np.diff(found.sentences.row, prepend=-1))
    return unit(np.add.reduceat(_gist(found, model), firsts))


@lru_cache(maxsize=1)
def _examples(model: GeneralModel) -> Array:
    return embed(moods.EXAMPLES, model)


def passages_of(encoding: Encoding, model: GeneralModel) -> Passages:
    """Rows count in the encoding's own texts."""
    cut = encoding.sentences
    tone, examples = model.tone(encoding), _examples(model)
    return to_passages(cut.texts, cut.tokens, cut.row, _gist(encoding, model), tone, examples)


def _sizes(reviews: Reviews, rows: Rows) -> Array:
    return np.array([len(reviews.texts[row]) for row in rows], dtype=np.int64)


def affordable(reviews: Reviews, plan: Sequence[Rows], most: int | None = None) -> list[Rows]:
    """The first parts of a plan, up to `most` characters or else `SAMPLE_CHARACTERS`."""
    before = accumulate((_sizes(reviews, rows).sum() for rows in plan), initial=0)
    fitting = takewhile(lambda size: size < (most or SAMPLE_CHARACTERS), before)
    return [rows for rows, _ in zip(plan, fitting, strict=False)]


def _encodings(
    reviews: Reviews, rows: Rows, model: GeneralModel, progress: Progress | None
) -> Iterator[tuple[Rows, Encoding]]:
    part = _sizes(reviews, rows).cumsum() // PART_CHARACTERS
    done = 0
    for own in filter(len, np.split(rows, np.flatnonzero(np.diff(part)) + 1)):
        texts = Texts(reviews.texts[row] for row in own)
        yield own, model.encode(texts, within(progress, done, len(rows)))
        done += len(own)


def _topics(reviews: Reviews, found: list[tuple[Rows, Passages]]) -> Topics:
    """Empties `found`, so that the vectors are not held twice."""
    read = np.zeros(len(reviews), dtype=bool)
    if not found:
        return Topics.none(read)
    passages = join_passages([replace(own, row=rows[own.row]) for rows, own in found])
    found.clear()
    read[passages.row] = True
    return standing.find(Corpus(passages, reviews), read)


def find_topics(
    reviews: Reviews,
    model: GeneralModel | None = None,
    *,
    sample: int | None = None,
    progress: Progress | None = None,
) -> Topics:
    """Of every review that `general` can read, or of a random `sample` of so many characters."""
    reviews, model = reviews.read_in(languages_of(GENERAL)), model or load_general_model()
    rows = np.flatnonzero(reviews.readable)
    if sample and len(rows):
        rows = np.sort(np.concatenate(affordable(reviews, passes.sample_first(reviews), sample)))
    encodings = _encodings(reviews, rows, model, progress)
    return _topics(reviews, [(own, passages_of(encoding, model)) for own, encoding in encodings])


def analyze_with_topics(
    reviews: Reviews,
    model: RatingModel,
    tagger: str | None = None,
    progress: Progress | None = None,
    each: Callable[[Analysis], Analysis] = lambda analysis: analysis,
) -> tuple[Analysis, Topics]:
    """`each` is applied to every part's analysis. `model` must be able to read some review."""
    reviews = reviews.read_in(languages_of(model.kind))
    rows, parts = np.flatnonzero(reviews.readable), list[Analysis]()
    general, found = load_general_model(model), []
    for own, encoding in _encodings(reviews, rows, general, progress):
        part, texts = general.rate(encoding), encoding.sentences.texts
        if tagger:
            words = tag_keywords(load_tagger(tagger), part.words, texts, reviews.language[own])
            part = replace(part, words=words)
        parts.append(each(part))
        found.append((own, passages_of(encoding, general)))
    analysis = concatenate(parts).spread(rows, len(reviews))
    return analysis, _topics(reviews, found).under(analysis)
