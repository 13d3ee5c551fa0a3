"""Whether reviews are about what a model was trained on, judged by their vocabulary."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from dmsc_core.runtime.checkpoint import Domain
from dmsc_core.schema import Array
from dmsc_core.text import FUNCTION_WORDS, tokenize, word_set

FITS = 0.38
"""From this likeness up, reviews count as a model's kind. docs/results.md has the measurements."""

_WORDS, _SAMPLE = 120, 2000
_ANY_REVIEW = FUNCTION_WORDS | word_set(
    """not but very great good nice all would will can could just one two out up about when what if
    more most only some no too really well get got like love loved best better bad excellent amazing
    awesome perfect wonderful easy much even other than after before over again back here time times
    day days first new don't didn't how because any every ever never always highly recommend use
    used make made go going went now still off while where little bit lot many thing things way take
    took need want know see said told say should though quite few everything experience year
    years"""
)


def _counts(texts: Sequence[str]) -> Counter[str]:
    tokens = tokenize(texts[:: max(len(texts) // _SAMPLE, 1)])
    counts: Counter[str] = Counter()
    for form, count in zip(tokens.forms, np.bincount(tokens.form).tolist(), strict=True):
        if form.isalpha() and len(form) > 2 and form.lower() not in _ANY_REVIEW:
            counts[form.lower()] += count
    return counts


def _shares(counts: Counter[str], words: Sequence[str]) -> Array:
    return np.array([counts[word] for word in words]) / max(counts.total(), 1)


def _weights(words: Sequence[str]) -> Array:
    """Return each word's weight, which falls with its rank as its share does under Zipf's law."""
    return 1 / (np.arange(len(words)) + 4)


def describe(texts: Sequence[str]) -> Domain | None:
    counts = _counts(texts)
    words = tuple(word for word, _ in counts.most_common(_WORDS))
    return Domain(words, float(_shares(counts, words) @ _weights(words))) if words else None


def _likeness(counts: Counter[str], domain: Domain) -> float:
    """No word counts for over twice its usual share, so "food" cannot make up for "room"."""
    weights = _weights(domain.words)
    usual = weights * domain.coverage / (weights @ weights)
    return float(np.minimum(_shares(counts, domain.words), 2 * usual) @ weights / domain.coverage)


def likeness(texts: Sequence[str], domains: Sequence[Domain]) -> list[float]:
    """Return how much of the texts each domain's words cover, where 1 is as in training."""
    counts = _counts(texts)
    return [_likeness(counts, domain) for domain in domains]
