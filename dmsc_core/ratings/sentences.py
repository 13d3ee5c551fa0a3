"""Texts as the sentences that the general model reads one by one, and what it keeps of them."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from dmsc_core.schema import Array, Rows
from dmsc_core.text import Tokens, passages, sentence_passages, tokenize

LONGEST = 48  # tokens; a longer sentence is read in equal parts


@dataclass(frozen=True, eq=False)
class Sentences:
    """S sentences of some texts, in order. Each is a text of its own in `tokens`."""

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


def split(texts: Sequence[str], *, at_clauses: bool = True) -> Sentences:
    """Returns the texts' passages. Every text must hold a token."""
    tokens = tokenize(texts)
    passage = passages(tokens) if at_clauses else sentence_passages(tokens)
    size = np.bincount(passage)[passage]
    within = np.arange(len(size)) - np.flatnonzero(np.diff(passage, prepend=-1))[passage]
    part = within * -(-size // LONGEST) // size
    opens = np.flatnonzero((within == 0) | (np.diff(part, prepend=0) != 0))
    cut = replace(tokens, bounds=np.append(opens, len(size)))
    return Sentences(texts, cut, tokens.text[opens].astype(np.intp))


@dataclass(frozen=True, eq=False)
class Encoding:
    """All that the encoder makes of some texts. It knows of no aspect, so it serves any.

    The arrays are float16, for S sentences and their M attended words.

    Attributes:
        meaning: (S, D) unit vectors.
        keys: (M, ...) what each word speaks of.
        states: (M, ...) what is said there.
    """

    sentences: Sentences
    meaning: Array
    keys: Array
    states: Array


@dataclass(frozen=True, eq=False)
class Matches:
    """(S, K) chances that a sentence speaks of an aspect, complains of it, and praises it."""

    sentences: Sentences
    mentioned: Array
    complaint: Array
    praise: Array

    def of_texts(self, chances: Array) -> Array:
        """(N, K) from one of the arrays: a text's chance is that of its strongest sentence."""
        return np.maximum.reduceat(chances, np.flatnonzero(np.diff(self.sentences.row, prepend=-1)))
