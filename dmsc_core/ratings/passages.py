"""The passages that the general model reads one by one, and its results for each."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from dmsc_core.schema import Array, Rows
from dmsc_core.text import Tokens, passages, sentence_passages, tokenize

LONGEST = 48  # tokens; a longer passage is read in equal parts


@dataclass(frozen=True, eq=False)
class Passages:
    """The S passages of some texts, in order. Each is a text of its own in `tokens`."""

    texts: Sequence[str]
    tokens: Tokens
    row: Rows

    def __len__(self) -> int:
        return len(self.row)

    @cached_property
    def start(self) -> Array:
        return self.tokens.start[self.tokens.bounds[:-1]]

    @cached_property
    def end(self) -> Array:
        return self.tokens.end[self.tokens.bounds[1:] - 1]

    @cached_property
    def strings(self) -> list[str]:
        spans = zip(self.row.tolist(), self.start.tolist(), self.end.tolist(), strict=True)
        return [self.texts[row][start:end].strip() for row, start, end in spans]


def split(texts: Sequence[str], *, at_clauses: bool = True) -> Passages:
    """Return the texts' passages. Every text must hold a token."""
    tokens = tokenize(texts)
    passage = passages(tokens) if at_clauses else sentence_passages(tokens)
    size = np.bincount(passage)[passage]
    within = np.arange(len(size)) - np.flatnonzero(np.diff(passage, prepend=-1))[passage]
    part = within * -(-size // LONGEST) // size
    opens = np.flatnonzero((within == 0) | (np.diff(part, prepend=0) != 0))
    cut = replace(tokens, bounds=np.append(opens, len(size)))
    return Passages(texts, cut, tokens.text[opens].astype(np.intp))


@dataclass(frozen=True, eq=False)
class Encoding:
    """The encoder's output for some texts, which depends on no aspect.

    The arrays are float16, for S passages and their M attended words.

    Attributes:
        embedding: (S, D) each passage's unit vector.
        keys: (M, key_dim) each word's attention key.
        states: (M, H) each word's BiLSTM state.
    """

    passages: Passages
    embedding: Array
    keys: Array
    states: Array


@dataclass(frozen=True, eq=False)
class Matches:
    """The (S, K) chances that a passage mentions an aspect, complains of it, and praises it."""

    passages: Passages
    mentioned: Array
    complaint: Array
    praise: Array

    def of_texts(self, chances: Array) -> Array:
        """Return each text's (N, K) chances, which are those of its strongest passage."""
        return np.maximum.reduceat(chances, np.flatnonzero(np.diff(self.passages.row, prepend=-1)))
