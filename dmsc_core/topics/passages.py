"""Passages as topics need them: where each lies, its vector and its kind."""

from __future__ import annotations

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, fields
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd

from dmsc_core.schema import Array, Mask, Reviews, Rows
from dmsc_core.text import Tokens, boilerplate, mend, tokenize
from dmsc_core.text.kinds import NEGATIVE_KINDS, PASSAGE_KINDS, POSITIVE_KINDS

COMMONPLACE, OWN_WORDS = 3, 7
"""Many people write the same three words, though not on the same day, and a few the same six.
Seven alike were copied."""


def unit(vectors: Array) -> Array:
    floats = vectors.astype(np.float32, copy=False)
    return floats / np.sqrt(np.einsum("...d,...d", floats, floats).clip(1e-12))[..., None]


def to_int8(vectors: Array) -> Array:
    """Returns the vectors' directions in int8, so that a million fit in memory."""
    return np.round(vectors * (127 / np.abs(vectors).max(1, keepdims=True))).astype(np.int8)


def text_key(text: str) -> int:
    digest = hashlib.blake2b(text.encode(errors="replace"), digest_size=8).digest()
    return int.from_bytes(digest, "little", signed=True)


@dataclass(frozen=True, eq=False)
class Passages:
    """S passages of some reviews.

    Attributes:
        key: A hash of its words, by which it is known in any analysis and under any encoder.
        words: How many it has, without boilerplate.
        kinds: (S, C) the chances of `PASSAGE_KINDS`.
        vectors: (S, D) statement vectors, from `to_int8`.
    """

    row: Rows
    start: Array
    end: Array
    key: Array
    words: Array
    kinds: Array
    vectors: Array

    def __len__(self) -> int:
        return len(self.row)

    def chance_of(self, *kinds: str) -> Array:
        columns = [PASSAGE_KINDS.index(kind) for kind in kinds]
        return self.kinds[:, columns].sum(1, dtype=np.float32)

    @property
    def side(self) -> Array:
        """-1 for a negative passage, 1 for a positive one, and 0 for any other."""
        negative = self.chance_of(*NEGATIVE_KINDS) >= 0.5
        return np.where(negative, -1, self.chance_of(*POSITIVE_KINDS) >= 0.5).astype(np.int8)

    def take(self, at: Array | slice) -> Passages:
        return Passages(*(getattr(self, field.name)[at] for field in fields(self)))


def join_passages(parts: Sequence[Passages]) -> Passages:
    names = [field.name for field in fields(Passages)]
    return Passages(*(np.concatenate([getattr(part, name) for part in parts]) for name in names))


class Wordings(NamedTuple):
    """The fields of `Passages` that need no model."""

    start: Array
    end: Array
    key: Array
    words: Array


def wordings_of(texts: Sequence[str], cut: Tokens) -> Wordings:
    """`cut` is the tokens of `texts`, with each passage as a text. Boilerplate is trimmed off."""
    firsts = cut.bounds[:-1]
    own = ~boilerplate(tokenize(texts))
    is_word = own & cut.where(lambda form: form[:1].isalpha())
    words = np.add.reduceat(is_word, firsts, dtype=np.int32)
    shown = (own & cut.where(bool)) | (words == 0)[cut.text]
    spelled = np.array(cut.folded, dtype=object)[cut.form[is_word]].tolist()
    ends = words.cumsum().tolist()
    keys = [text_key(" ".join(spelled[end - n : end])) for end, n in zip(ends, words, strict=True)]
    return Wordings(
        start=np.minimum.reduceat(np.where(shown, cut.start, cut.end.max()), firsts),
        end=np.maximum.reduceat(np.where(shown, cut.end, 0), firsts),
        key=np.array(keys, dtype=np.int64),
        words=words,
    )


def to_passages(
    texts: Sequence[str], cut: Tokens, row: Rows, vectors: Array, kinds: Array
) -> Passages:
    return Passages(row, *wordings_of(texts, cut), kinds.astype(np.float16), to_int8(vectors))


@dataclass(frozen=True, eq=False)
class Corpus:
    """A dataset's passages with its reviews."""

    passages: Passages
    reviews: Reviews

    @cached_property
    def first(self) -> Rows:
        """For each passage, the earliest one with the same words."""
        order = np.argsort(self.passages.row, kind="stable")
        keys, first = np.unique(self.passages.key[order], return_index=True)
        return order[first][np.searchsorted(keys, self.passages.key)]

    @cached_property
    def advertising(self) -> Mask:
        return self.passages.chance_of("advertising") >= 0.5

    @cached_property
    def distinct(self) -> Rows:
        """One passage of each wording that may be counted. Any prefix is a random sample."""
        at = np.unique(self.first)
        at = at[(self.passages.words[at] > 0) & ~self.advertising[at]]
        return at[np.argsort(self.passages.key[at])]

    @cached_property
    def copied(self) -> Mask:
        """The passages that were copied from an earlier review, and so do not count."""
        words, again = self.passages.words, self.reviews.duplicate[self.passages.row]
        repeated = self.first != np.arange(len(self.passages))
        days = self.reviews.days[self.passages.row]
        same_day = days == days[self.first]
        return repeated & ((words >= OWN_WORDS) | (again & (words + same_day > COMMONPLACE)))

    @cached_property
    def surroundings(self) -> Array:
        """(S, 2) the mean chances that the review's other passages praise, and that they complain.

        Each mean is drawn toward a third by one and a half passages.
        """
        row, sides = self.passages.row, (POSITIVE_KINDS, NEGATIVE_KINDS)
        chances = (self.passages.chance_of(*kinds) for kinds in sides)
        others = np.column_stack([np.bincount(row, own)[row] - own for own in chances])
        return ((others + 0.5) / (np.bincount(row)[row, None] + 0.5)).astype(np.float32)

    def vectors(self, at: Rows) -> Array:
        return unit(self.passages.vectors[at])

    def find(self, keys: Array) -> Rows:
        """Returns the one among `distinct` that has each key, or -1."""
        places = pd.Index(self.passages.key[self.distinct]).get_indexer(keys)
        return np.append(self.distinct, -1)[places]

    def cosines(self, directions: Array) -> Array:
        """Returns every passage's cosine with a unit vector, or with each of (K, D) such."""
        blocks = np.array_split(self.passages.vectors, len(self.passages) // 10_000 + 1)
        return np.concatenate([unit(block) @ directions.T for block in blocks])

    def texts(self, at: Rows) -> list[str]:
        found, texts = self.passages, self.reviews.texts
        spans = zip(*(own[at].tolist() for own in (found.row, found.start, found.end)), strict=True)
        return [" ".join(mend(texts[row][start:end]).split()) for row, start, end in spans]
