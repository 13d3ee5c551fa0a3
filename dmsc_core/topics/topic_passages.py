"""Passages as topics need them. Everything after this step works without a model."""

from __future__ import annotations

import hashlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, fields, replace
from functools import cached_property

import numpy as np

from dmsc_core.results.analysis import voiced
from dmsc_core.schema import Array, Reviews, Rows
from dmsc_core.text import Tokens, boilerplate, mend, tokenize
from dmsc_core.topics import moods

BLOCK = 20_000  # passages whose vectors are held as floats at once


def unit(vectors: Array) -> Array:
    floats = vectors.astype(np.float32, copy=False)
    return floats / np.sqrt(np.einsum("...d,...d", floats, floats).clip(1e-12))[..., None]


def blocks(at: Rows) -> Iterator[Rows]:
    return (at[first : first + BLOCK] for first in range(0, len(at), BLOCK))


@dataclass(frozen=True, eq=False)
class Passages:
    """S passages of some reviews.

    Attributes:
        key: A hash of its words, by which it is known in any analysis and under any encoder.
        words: How many it has, without boilerplate.
        tone: (S, 2) the chances that it complains, and that it praises.
        meaning: (S, D) directions, in int8 so that a million fit in memory.
        examples: (E, D) unit vectors of `moods.EXAMPLES`, from the same encoder.
    """

    row: Rows
    start: Array
    end: Array
    key: Array
    words: Array
    tone: Array
    meaning: Array
    examples: Array

    def __len__(self) -> int:
        return len(self.row)

    @cached_property
    def side(self) -> Array:
        """-1 for a complaint, 1 for praise and 0 for neither. Of both, the likelier."""
        return np.where(voiced(self.tone).any(1), 2 * self.tone.argmax(1) - 1, 0)

    @cached_property
    def mood(self) -> Array:
        """Near 1 for a verdict that gives no reason: the probe, and the nearest mood's cosine."""
        weights, bias = moods.probe(self.examples)
        along = np.linalg.norm(weights) * self.likeness(unit(weights[None]))
        return (along + bias + self.likeness(self.examples[: len(moods.MOODS)])) / 2

    def likeness(self, others: Array) -> Array:
        """Each passage's cosine with the nearest of these unit vectors."""
        found = np.zeros(len(self), np.float32)
        for at in blocks(np.arange(len(self))):
            found[at] = (unit(self.meaning[at]) @ others.T).max(1)
        return found

    def text(self, reviews: Reviews, at: int) -> str:
        return " ".join(mend(reviews.texts[self.row[at]][self.start[at] : self.end[at]]).split())

    def take(self, at: Array | slice) -> Passages:
        return replace(self, **{name: getattr(self, name)[at] for name in PER_PASSAGE})


PER_PASSAGE = tuple(field.name for field in fields(Passages) if field.name != "examples")


def _key(words: Sequence[str]) -> int:
    digest = hashlib.blake2b(" ".join(words).encode(errors="replace"), digest_size=8).digest()
    return int.from_bytes(digest, "little", signed=True)


def to_passages(
    texts: Sequence[str], cut: Tokens, row: Rows, meaning: Array, tone: Array, examples: Array
) -> Passages:
    """`cut` is the tokens of `texts`, with each passage as a text. Boilerplate is trimmed off."""
    firsts = cut.bounds[:-1]
    own = ~boilerplate(tokenize(texts))
    is_word = own & cut.where(lambda form: form[:1].isalpha())
    words = np.add.reduceat(is_word, firsts, dtype=np.int32)
    shown = (own & cut.where(bool)) | (words == 0)[cut.text]
    spelled = np.array(cut.folded, dtype=object)[cut.form[is_word]].tolist()
    ends = words.cumsum().tolist()
    keys = [_key(spelled[end - count : end]) for end, count in zip(ends, words, strict=True)]
    largest = np.abs(meaning).max(1, keepdims=True).astype(np.float32).clip(1e-6)
    return Passages(
        row=row,
        start=np.minimum.reduceat(np.where(shown, cut.start, cut.end.max()), firsts),
        end=np.maximum.reduceat(np.where(shown, cut.end, 0), firsts),
        key=np.array(keys, dtype=np.int64),
        words=words,
        tone=tone.astype(np.float16),
        meaning=np.round(meaning * (127 / largest)).astype(np.int8),
        examples=unit(examples),
    )


def join_passages(parts: Sequence[Passages]) -> Passages:
    joined = {name: np.concatenate([getattr(p, name) for p in parts]) for name in PER_PASSAGE}
    return Passages(**joined, examples=parts[0].examples)
