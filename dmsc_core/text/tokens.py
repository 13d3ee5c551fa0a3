"""Texts as tokens: repaired spellings, with offsets into the untouched text."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Callable, Container, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise

import numpy as np
import pandas as pd

from dmsc_core.schema import Array, Mask
from dmsc_core.text.repairs import FILLER, mend_in_place, seams
from dmsc_core.text.sentence_starts import before, sentence_starts
from dmsc_core.text.spelling import fold, is_word
from dmsc_core.text.unspaced import UNSPACED, word_breaks

_TAG = r"</?(?i:br|p|div|span|b|i|u|em|strong|ul|ol|li)\s*/?>"
_UNSEEN = rf"\xad\u200c-\u200f{FILLER}\ufe0e\ufe0f\ufeff"
_MARKS = rf"\u0300-\u036f\u0483-\u0489\u064b-\u065f\u0670\u3099\u309a{_UNSEEN}"
_LETTERS = rf"[^\W_][\w{_MARKS}]*"
_TOKEN = re.compile(
    r"((?:Mrs?|Ms|Dr|St|Ave|vs|approx|e\.g|i\.e|z\. ?B|d\. ?h)\.|\d+(?:[.,:]\d+)+"
    rf"|{_LETTERS}(?:['’`´]{FILLER}*{_LETTERS})*"
    rf"|{_TAG}|[.!?]+{FILLER}*|\n\s*|\S[{_MARKS}\U0001f3fb-\U0001f3ff]*)"
)
_BREAK = re.compile(r"\n\s*|</?(?:br|p|div|li)\s*/?>", re.IGNORECASE)
_MARKUP = re.compile(_TAG)
_HIDDEN = re.compile(rf"{_TAG}|[{_UNSEEN}\u200b]")
_APOSTROPHES = str.maketrans("’`´", "'''")


def plain(form: str) -> str:
    """Return a token as it is read: a line break as a stop, other tags gone, accents composed."""
    if form.isascii() and form.isalnum():
        return form
    if _BREAK.fullmatch(form):
        return "."
    return unicodedata.normalize("NFC", _HIDDEN.sub("", form)).translate(_APOSTROPHES)


@dataclass(frozen=True, eq=False)
class Tokens:
    """The tokens of many texts, end to end. Text i owns tokens `bounds[i]:bounds[i + 1]`.

    Attributes:
        forms: The distinct tokens, made `plain`. Work that depends only on a token's spelling
            is done once a form and spread with `form`.
        form: Each token's index in `forms`.
    """

    forms: list[str]
    form: Array
    start: Array
    end: Array
    bounds: Array

    @cached_property
    def text(self) -> Array:
        """The text that each token belongs to."""
        return np.repeat(np.arange(len(self.bounds) - 1, dtype=np.int32), np.diff(self.bounds))

    @cached_property
    def opens_text(self) -> Mask:
        return np.diff(self.text, prepend=-1) != 0

    @cached_property
    def joined(self) -> Mask:
        """Whether each token follows the one before it with no space between."""
        return np.asarray((self.start == np.roll(self.end, 1)) & ~self.opens_text)

    @cached_property
    def sentence(self) -> Array:
        """Each token's sentence, numbered through all the texts."""
        return np.cumsum(sentence_starts(self), dtype=np.int32) - 1

    @cached_property
    def folded(self) -> list[str]:
        """The `forms`, folded for comparing in any case."""
        return [fold(form) for form in self.forms]

    def at(self, texts: Array, offsets: Array) -> Array:
        """Return the token at a character of each of these texts."""
        places = (self.text.astype(np.int64) << 32) + self.start
        return np.searchsorted(places, (texts.astype(np.int64) << 32) + offsets, side="right") - 1

    def where(self, test: Callable[[str], bool]) -> Array:
        """Whether each token passes a test of its form."""
        return np.array([test(form) for form in self.forms], dtype=bool)[self.form]

    def among(self, words: Container[str]) -> Mask:
        """Whether each token, in any case, is one of these words."""
        return np.array([form in words for form in self.folded], dtype=bool)[self.form]


class Texts(tuple[str, ...]):
    """Texts that are tokenized once, however many steps ask for their tokens."""

    @cached_property
    def tokens(self) -> Tokens:
        return tokenize(list(self))


def tokenize(texts: Sequence[str]) -> Tokens:
    """Split texts into words, numbers, punctuation and markup."""
    if isinstance(texts, Texts):
        return texts.tokens
    words: list[str] = []
    edges = [np.zeros((0, 2), dtype=np.int32)]
    bounds = [0]
    for text in texts:
        parts = _TOKEN.split(mend_in_place(text))  # gap, token, gap, ..., gap
        words += parts[1::2]
        ends = np.fromiter(map(len, parts), np.int32, len(parts)).cumsum(dtype=np.int32)
        edges.append(ends[:-1].reshape(-1, 2))
        bounds.append(len(words))
    form, distinct = pd.factorize(np.array(words, dtype=object))
    start, end = np.concatenate(edges).T
    found = _unglue(Tokens(list(distinct), form.astype(np.int32), start, end, np.array(bounds)))
    return replace(found, forms=[plain(form) for form in found.forms])


def _seams(form: str) -> list[int]:
    return word_breaks(form) if UNSPACED.search(form) else seams(form)


def _unglue(tokens: Tokens) -> Tokens:
    """Return the tokens, with each that is several glued words cut into them."""
    cuts = {number: at for number, form in enumerate(tokens.forms) if (at := _seams(form))}
    if not cuts:
        return tokens
    parts = [
        (form[a:b], a, b)
        for number, form in enumerate(tokens.forms)
        for a, b in pairwise([0, *cuts.get(number, ()), len(form)])
    ]
    spelled, low, high = zip(*parts, strict=True)
    part_form, forms = pd.factorize(np.array(spelled, dtype=object))
    first = np.flatnonzero(np.array(low) == 0)
    size = np.diff(first, append=len(parts))[tokens.form]
    edges = np.append(0, np.cumsum(size))
    part = np.repeat(first[tokens.form] - edges[:-1], size) + np.arange(edges[-1])
    start, end = (
        np.repeat(tokens.start, size) + np.array(at, np.int32)[part] for at in (low, high)
    )
    return Tokens(list(forms), part_form[part].astype(np.int32), start, end, edges[tokens.bounds])


def spans(tokens: Tokens, numbers: Array) -> tuple[Array, Array, Array]:
    """Return the text, start and end of every run of tokens with one number, such as a clause."""
    first = np.flatnonzero(np.diff(numbers, prepend=-1))
    last = np.flatnonzero(np.diff(numbers, append=-1))
    return tokens.text[first], tokens.start[first], tokens.end[last]


def sentence_spans(tokens: Tokens) -> tuple[Array, Array, Array]:
    return spans(tokens, tokens.sentence)


def sentence_at(text: str, offset: int, *, reach: int = 220) -> tuple[int, int]:
    """Return the sentence around a character, cut to whole tokens within `reach` of it."""
    tokens = tokenize([text])
    if not len(tokens.form):
        return 0, 0
    here = max(int(np.searchsorted(tokens.start, offset, side="right")) - 1, 0)
    near = (tokens.sentence == tokens.sentence[here]) & (np.abs(tokens.start - offset) <= reach)
    near[here] = True
    return int(tokens.start[near][0]), int(tokens.end[near][-1])


@dataclass(frozen=True, eq=False)
class Transcript:
    """A text as repaired, for a model that has a tokenizer of its own.

    Attributes:
        start, end: Where each character of `text` lies in the untouched text.
    """

    text: str
    start: Array
    end: Array


def transcribe(tokens: Tokens) -> list[Transcript]:
    """Return each text from its tokens, with a space between glued words, and without emoji."""
    forms = [
        "" if form and unicodedata.category(form[0]) == "So" else form for form in tokens.forms
    ]
    length = np.array([len(form) for form in forms], dtype=np.int64)[tokens.form]
    word = tokens.where(is_word)
    spaced = ~tokens.opens_text & (~tokens.joined | (length == 0) | (word & before(word)))
    edges = np.append(0, np.cumsum(length + spaced))
    token = np.repeat(np.arange(len(length)), length + spaced)
    within = np.arange(edges[-1]) - (edges[:-1] + spaced)[token]
    start = np.clip(tokens.start[token] + within, tokens.start[token], tokens.end[token] - 1)
    end = np.where(within == length[token] - 1, tokens.end[token], start + 1)
    spellings = np.array([forms, [f" {form}" for form in forms]], dtype=object)
    whole = "".join(spellings[spaced.astype(int), tokens.form])
    return [Transcript(whole[a:b], start[a:b], end[a:b]) for a, b in pairwise(edges[tokens.bounds])]
