"""Highlights: the phrases that draw an aspect's attention, with the opinion that goes with them.

Attention alone often marks a noun and leaves out what is said of it, or marks "clean" in
"not clean". Shapes: K aspects, W attended words, P phrases.
"""

from typing import NamedTuple

import numpy as np

from dmsc_core.keywords.lexicon import DEGREE, EMPTY, LINKING, NEGATION_REACH, is_negator
from dmsc_core.schema import Array, Mask
from dmsc_core.text import CONTRASTS, FUNCTION_WORDS, Tokens, clauses, is_word, spans, tokenize
from dmsc_core.text.sentence_starts import after, before

_SILENT = EMPTY | CONTRASTS


class Highlights(NamedTuple):
    """A text's phrases, in order. Most are one word."""

    start: Array  # (P,)
    end: Array  # (P,)
    share: Array  # (K, P) the attention on a phrase that is highlighted, and else 0
    phrase: Array  # (W,) the phrase that each attended word is in


def stands_out(weights: Array) -> Mask:
    """Return which words have well above an even share of attention, and are near the top."""
    strongest = weights.max(-1, keepdims=True)
    floor = np.maximum(1.5 / weights.shape[-1], 0.12 * strongest)
    return np.asarray(weights >= np.minimum(floor, strongest))


def _says_something(form: str) -> bool:
    is_particle = form.isascii() and len(form) < 3  # in most languages of the Latin script
    return is_word(form) and not is_particle and form.lower() not in _SILENT


def _phrases(tokens: Tokens, clause: Array) -> Array:
    """Return each token's phrase: a word with the English negation and degree that lead to it."""
    goes_on = after(tokens.where(is_word)) & (np.diff(clause, append=-1) == 0)
    negator, linking = tokens.where(is_negator), tokens.among(LINKING)
    joins_next = tokens.among(DEGREE) & ~after(tokens.among(FUNCTION_WORDS))
    joins_next |= tokens.among({"can", "could", "would"}) & after(negator)
    hyphen = tokens.among({"-"}) & tokens.joined & after(tokens.joined)
    hyphen &= before(tokens.where(is_word)) & goes_on
    for at in np.flatnonzero(negator):
        steps = np.flatnonzero(~linking[at + 1 : at + 1 + NEGATION_REACH])
        if len(steps) and goes_on[lead := slice(at, at + 1 + steps[0])].all():
            joins_next[lead] = True
    ends = ~(joins_next & goes_on | hyphen | after(hyphen))
    return np.asarray(np.cumsum(ends) - ends)


def highlight(text: str, start: Array, weights: Array) -> Highlights:
    """Return a text's highlights, from the (K, W) attention on the words at `start`.

    A phrase is highlighted if a word of it stands out. In each clause that has one, so is the
    most attended of the other phrases that say something, which is usually the opinion.
    """
    if not len(start):
        return Highlights(start, start, weights, start)
    tokens = tokenize([text])
    clause, token = clauses(tokens), tokens.at(np.zeros_like(start), start)
    of_token = _phrases(tokens, clause)
    _, starts, ends = spans(tokens, of_token)
    last, phrase = np.flatnonzero(np.diff(of_token, append=-1)), of_token[token]
    says_something, clause = tokens.where(_says_something)[last], clause[last]
    share = np.zeros((len(weights), len(starts)))
    for own, attention in zip(share, weights.astype(float), strict=True):
        total = np.bincount(phrase, attention, len(starts))
        chosen = phrase[stands_out(attention)]
        own[chosen] = total[chosen]
        others = np.flatnonzero(says_something & (own == 0) & np.isin(clause, clause[own > 0]))
        others = others[np.argsort(-total[others], kind="stable")]
        best = others[np.unique(clause[others], return_index=True)[1]]
        own[best] = total[best]
    return Highlights(starts, ends, share, phrase)
