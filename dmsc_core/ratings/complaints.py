"""Complaints and praise for fixed aspects: each clause's subject and tone, joined with the stars.

Stars alone will not do. Who praises much and complains of one thing seldom gives it one star.

Shapes: N reviews, C clauses, W attended words, K aspects. A last axis of 2 is complaint, praise.
"""

from __future__ import annotations

import json
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np
from scipy.special import expit, logit

from dmsc_core.ratings import tone
from dmsc_core.records import from_data
from dmsc_core.runtime import checkpoint
from dmsc_core.schema import Array, Aspect
from dmsc_core.text import Tokens

JOINING = tone.SHIPPED / "joining.json"
COUNTED = 3  # of a review's clauses, the strongest: a thousand faint ones must not add up
_SURE = 1 - 1e-4


def _firsts(numbers: Array) -> Array:
    return np.flatnonzero(np.diff(numbers, prepend=-1))


def _strongest(values: Array, group: Array) -> tuple[Array, Array]:
    """For each run of rows in one group: each column's greatest value, and its first row."""
    first = _firsts(group)
    best = np.maximum.reduceat(values, first)
    reached = values == np.repeat(best, np.diff(first, append=len(group)), axis=0)
    rows = np.where(reached, np.arange(len(values), dtype=np.int32)[:, None], len(values) - 1)
    return best, np.minimum.reduceat(rows, first)


@dataclass(frozen=True, eq=False)
class Clauses:
    """Those that hold an attended word, of which every review has one.

    Attributes:
        row: (C,) the review that each is in.
        mention: (C, K) the logit that it speaks of an aspect: that of its strongest word.
        offset: (C, K) where that word starts.
        tone: (C, 2) logits.
    """

    row: Array
    mention: Array
    offset: Array
    tone: Array

    @classmethod
    def of(
        cls, tokens: Tokens, clause: Array, tones: Array, attended: Array, mention: Array
    ) -> Clauses:
        """From the (W, K) mention logits of the tokens numbered in `attended`."""
        first = attended[_firsts(clause[attended])]
        strongest, word = _strongest(mention, clause[attended])
        return cls(
            tokens.text[first], strongest, tokens.start[attended][word], tones[clause[first]]
        )


def leaning(probabilities: Array, aspects: Sequence[Aspect]) -> Array:
    """(N, K) the logit of each expected rating's place on its scale: 0 is the middle."""
    steps = np.array([aspect.scale.size - 1 for aspect in aspects])
    place = probabilities @ np.arange(probabilities.shape[-1]) / steps
    return np.asarray(logit(place.clip(0.02, 0.98)), np.float32)


@dataclass(frozen=True, eq=False)
class Voicing:
    """(N, K) chances, and the offset of a word in the clause that adds most to each."""

    chance: Array
    at: Array


@dataclass(frozen=True)
class Side:
    """The weights of one side, the same for every aspect. `recipes/joining.py` fits them.

    A clause voices the side if it is about the aspect, and has that tone.

    Attributes:
        stars, standing_out: Of the aspect's `leaning`, and of how far that is from the others'.
        shift: Of the review's logit, so that one half is the threshold with the best F1.
    """

    about_bias: float = 0.0
    mention: float = 1.0
    tone_bias: float = 0.0
    tone: float = 1.0
    stars: float = 0.0
    standing_out: float = 0.0
    shift: float = 0.0

    def _of_clauses(self, found: Clauses, side: int, lean: Array) -> Array:
        """(C, K) chances."""
        about = self.about_bias + self.mention * found.mention
        rated = self.stars * lean + self.standing_out * (lean - lean.mean(1, keepdims=True))
        toned = self.tone_bias + self.tone * found.tone[:, side, None] + rated[found.row]
        return np.asarray(expit(about) * expit(toned))

    def __call__(self, found: Clauses, side: int, lean: Array) -> Voicing:
        """A review voices it if any of its strongest clauses does."""
        chances, places = self._of_clauses(found, side, lean), []
        none = np.zeros(lean.shape, chances.dtype)  # the log of the chance that none does
        for _ in range(COUNTED):
            best, clause = _strongest(chances, found.row)
            np.put_along_axis(chances, clause, 0, axis=0)
            none += np.log1p(-_SURE * best)
            places.append(clause)
        chance = expit(logit(-np.expm1(none)) + self.shift)
        return Voicing(chance, np.take_along_axis(found.offset, places[0], axis=0))


@dataclass(frozen=True)
class Joining:
    complaint: Side
    praise: Side

    def __call__(self, found: Clauses, lean: Array) -> tuple[Voicing, Voicing]:
        return self.complaint(found, 0, lean), self.praise(found, 1, lean)


@cache
def usual_joining() -> Joining:
    """For a model with none of its own. It was fitted to the hotel model."""
    with checkpoint.reading(tone.SHIPPED):
        return from_data(Joining, json.loads(JOINING.read_text("utf-8")))
