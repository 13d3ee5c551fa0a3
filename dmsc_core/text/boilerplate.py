"""What a site adds to nearly every review, such as "Stayed in March 2024" or "Read more"."""

from __future__ import annotations

import numpy as np
import pandas as pd

from dmsc_core.schema import Array, Mask
from dmsc_core.text.spelling import is_word
from dmsc_core.text.tokens import Tokens

FEWEST_TEXTS = 20
SHARE = 0.7  # of the texts, which must have the same word in the same place
LONGEST_SLOT = 2  # words that may vary, as a month does, between two that do not
_NUMBER = "0"  # stands for every number, and is spelling 0


def _shared(spelling: Array, edge: Array, size: Array, step: int) -> Mask:
    """Return which words belong to a phrase common at the texts' edges, read inward by `step`."""
    matching, phrase, words, place = np.ones(len(edge), bool), 0, 0, 0
    while place - phrase <= LONGEST_SLOT:
        here = np.where(place < size, spelling[edge + step * np.minimum(place, size - 1)], -1)
        commonest = np.bincount(here[matching & (here >= 0)], minlength=1).argmax()
        agreeing = matching & (here == commonest)
        place += 1
        if agreeing.mean() >= SHARE:
            matching, phrase, words = agreeing, place, words + (commonest != 0)
    marks = np.zeros(len(spelling), bool)
    if words >= 2:
        marks[edge[matching, None] + step * np.arange(phrase)] = True
    return marks


def boilerplate(tokens: Tokens) -> Mask:
    """Return which tokens belong to a phrase that most of these texts end with, or start with.

    All numbers count as one word. A phrase that is most of the reviews' words is what they say.
    """
    marks, word = np.zeros(len(tokens.form), bool), np.flatnonzero(tokens.where(is_word))
    keys = [_NUMBER, *(_NUMBER if form[:1].isdigit() else form for form in tokens.folded)]
    spelling = pd.factorize(np.array(keys, dtype=object))[0][1:][tokens.form[word]]
    _, first, size = np.unique(tokens.text[word], return_index=True, return_counts=True)
    if len(first) < FEWEST_TEXTS:
        return marks
    for edge, step in ((first + size - 1, -1), (first, 1)):
        shared = _shared(spelling, edge, size, step)
        if shared.mean() < 0.5:
            marks[word[shared]] = True
    # Punctuation goes with the word before it, or at a text's start with the word after it.
    owner = np.searchsorted(word, np.arange(len(marks)), side="right") - 1
    owner += (owner < 0) | (tokens.text[word[owner]] != tokens.text)
    nearest = word[np.minimum(owner, len(word) - 1)]
    return np.asarray(marks[nearest] & (tokens.text[nearest] == tokens.text))
