"""Tokens and sentences, as offsets into the untouched text."""

from __future__ import annotations

import html
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from dmsc_core.schema import Array, Mask

_TAG = r"</?(?i:br|p|div|span|b|i|u|em|strong|ul|ol|li)\s*/?>"
_LETTERS = r"[^\W_][\w\u0300-\u036f]*"
_TOKEN = re.compile(
    r"((?:Mrs?|Ms|Dr|St|Ave|vs|approx|e\.g|i\.e)\.|\d+(?:[.,:]\d+)+"
    rf"|{_LETTERS}(?:(?:['’`´]|&#0?39;|&#x27;|&apos;|&rsquo;){_LETTERS})*"
    rf"|{_TAG}|&#?\w{{2,8}};|[.!?]+|\n\s*|\S)"
)
_BREAK = re.compile(r"\n\s*|</?(?:br|p|div|li)\s*/?>", re.IGNORECASE)
_MARKUP = re.compile(_TAG)
_MARKUP_OR_ENTITY = re.compile(rf"{_TAG}|&#?\w{{2,8}};")
_APOSTROPHES = str.maketrans("’`´", "'''")


def word_set(words: str) -> frozenset[str]:
    return frozenset(words.split())


def split_list(typed: str) -> tuple[str, ...]:
    """The distinct items of a list typed with commas or line breaks."""
    items = (" ".join(item.split()) for item in re.split("[,\n]", typed))
    return tuple(dict.fromkeys(filter(None, items)))


def containing(texts: Sequence[str], words: str) -> Mask:
    """Which texts hold every one of the words, in any case."""
    needles, folded = words.casefold().split(), (text.casefold() for text in texts)
    return np.array([all(needle in text for needle in needles) for text in folded])


FUNCTION_WORDS = word_set(
    """a an the and or of to in on at by for from with as into that this these those which who i me
    my we us our you your he him his she her it its they them their there it's i'm i've we've am is
    are was were be been being has have had do does did so then also"""
)


def plain(form: str) -> str:
    """A token as a reader sees it: entities decoded, line breaks a full stop, other tags gone."""
    if _BREAK.fullmatch(form):
        return "."
    if _MARKUP.fullmatch(form):
        return ""
    return html.unescape(form).translate(_APOSTROPHES)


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
    def sentence(self) -> Array:
        """Each token's sentence, numbered through all the texts."""
        stop = self.where(lambda form: form != "" and form.strip(".!?…") == "")
        opens = np.zeros(len(self.form) + 1, dtype=bool)
        opens[1:-1] = stop[:-1] & ~stop[1:]
        opens[self.bounds] = True
        return np.cumsum(opens[:-1], dtype=np.int32) - 1

    def at(self, texts: Array, offsets: Array) -> Array:
        """The token at a character of each of these texts."""
        places = (self.text.astype(np.int64) << 32) + self.start
        return np.searchsorted(places, (texts.astype(np.int64) << 32) + offsets, side="right") - 1

    def where(self, test: Callable[[str], bool]) -> Array:
        """Whether each token passes a test of its form."""
        return np.array([test(form) for form in self.forms], dtype=bool)[self.form]


def is_word(form: str) -> bool:
    return form[:1].isalnum()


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
        parts = _TOKEN.split(text)  # gap, token, gap, ..., gap
        words += parts[1::2]
        ends = np.fromiter(map(len, parts), np.int32, len(parts)).cumsum(dtype=np.int32)
        edges.append(ends[:-1].reshape(-1, 2))
        bounds.append(len(words))
    form, distinct = pd.factorize(np.array(words, dtype=object))
    start, end = np.concatenate(edges).T
    return Tokens([plain(f) for f in distinct], form.astype(np.int32), start, end, np.array(bounds))


def sentence_spans(tokens: Tokens) -> tuple[Array, Array, Array]:
    """The text, start and end of every sentence."""
    first = np.flatnonzero(np.diff(tokens.sentence, prepend=-1))
    last = np.flatnonzero(np.diff(tokens.sentence, append=-1))
    return tokens.text[first], tokens.start[first], tokens.end[last]


def sentence_at(text: str, offset: int, *, reach: int = 220) -> tuple[int, int]:
    """The sentence round a character, cut to whole tokens within `reach` characters of it."""
    tokens = tokenize([text])
    if not len(tokens.form):
        return 0, 0
    here = max(int(np.searchsorted(tokens.start, offset, side="right")) - 1, 0)
    near = (tokens.sentence == tokens.sentence[here]) & (np.abs(tokens.start - offset) <= reach)
    near[here] = True
    return int(tokens.start[near][0]), int(tokens.end[near][-1])


def blank_markup(text: str) -> str:
    """The text with tags and entities replaced by as many characters, so offsets still hold."""
    return _MARKUP_OR_ENTITY.sub(lambda found: plain(found[0]).ljust(len(found[0])), text)
