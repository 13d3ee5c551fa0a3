"""Complaints and praise for fixed aspects, from each clause's subject and tone and from the stars.

Stars alone miss most complaints, since a reviewer who praises much and criticises one thing
seldom gives it one star.

Shapes: N reviews, C clauses, W attended words, K aspects, R ratings on a scale. A last axis of 2
holds the two sides: complaint, then praise.
"""

from __future__ import annotations

import json
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np
from scipy.special import expit, logit

from dmsc_core.ratings.tone import SHIPPED, Stream, Tone, load_tone, to_stream
from dmsc_core.records import from_data
from dmsc_core.results.analysis import sides, voiced
from dmsc_core.runtime import checkpoint
from dmsc_core.runtime.batching import run_max, run_starts
from dmsc_core.schema import Array, Aspect, Mask
from dmsc_core.text import Tokens, clauses

DEFAULT_WEIGHTS = SHIPPED / "joining.json"
COMPLAINT, PRAISE = 0, 1
COUNTED = 3  # of a review's clauses, the strongest: a thousand faint ones must not add up
_SURE = 1 - 1e-4


def _at_ends(probabilities: Array, aspects: Sequence[Aspect]) -> Mask:
    """Return (N, K, 2): whether the likeliest rating is its scale's lowest, and its highest."""
    ends = np.array([(0, aspect.scale.size - 1) for aspect in aspects])
    return np.asarray(probabilities.argmax(-1)[..., None] == ends)


def rating_logits(probabilities: Array, aspects: Sequence[Aspect]) -> Array:
    """Return the (N, K) logit of each expected rating's place on its scale: 0 is the middle."""
    steps = np.array([aspect.scale.size - 1 for aspect in aspects])
    place = probabilities @ np.arange(probabilities.shape[-1]) / steps
    return np.asarray(logit(place.clip(0.02, 0.98)), np.float32)


@dataclass(frozen=True, eq=False)
class Clauses:
    """The clauses that hold an attended word. Every review has at least one.

    Attributes:
        row: (C,) the review that each is in.
        mention: (C, K) the logit that it speaks of an aspect, which is that of its strongest word.
        offset: (C, K) where that word starts.
        tone: (C, 2) the tone network's logits.
    """

    row: Array
    mention: Array
    offset: Array
    tone: Array

    def stated(self) -> Mask:
        """Return (N, K, 2): whether some clause about an aspect takes a side by its own words."""
        takes_side = (self.mention > 0)[..., None] & (self.tone > 0)[:, None]
        return np.asarray(np.logical_or.reduceat(takes_side, run_starts(self.row)))


@dataclass(frozen=True, eq=False)
class Polarity:
    """The complaints and praise of N reviews.

    Attributes:
        chance: (N, K, 2) the chance that a review criticises an aspect, and that it praises it.
        offset: (N, K, 2) where a word starts in the clause that adds most to that chance.
    """

    chance: Array
    offset: Array

    @classmethod
    def from_stars(cls, probabilities: Array, aspects: Sequence[Aspect], focus: Array) -> Polarity:
        """Return the chances of a low and a high rating, for a model that cannot tell mentions."""
        chance = np.stack(sides(probabilities, aspects), -1).astype(np.float32)
        return cls(chance, np.stack([focus, focus], -1))

    def constrain(self, probabilities: Array, aspects: Sequence[Aspect]) -> Array:
        """Return the (N, K, R) chances of the ratings, without a contradiction at either end.

        The highest rating is ruled out where it would stand beside a complaint alone, and the
        lowest where it would stand beside praise alone.
        """
        said = voiced(self.chance)
        wrong = (_at_ends(probabilities, aspects) & said[..., ::-1] & ~said).any(-1)
        rest = probabilities[wrong]
        np.put_along_axis(rest, rest.argmax(-1)[:, None], 0, axis=-1)
        constrained = probabilities.copy()
        constrained[wrong] = rest / rest.sum(-1, keepdims=True)
        return constrained


@dataclass(frozen=True)
class SideWeights:
    """The weights of complaints or of praise, which all aspects share.

    A clause takes the side if it is about the aspect, and has that tone.

    Attributes:
        stars: The weight of the aspect's rating logit.
        standing_out: The weight of that logit's distance from the mean of the review's aspects.
        shift: It is added to the review's logit, so that one half is the threshold of best F1.
    """

    about_bias: float = 0.0
    mention: float = 1.0
    tone_bias: float = 0.0
    tone: float = 1.0
    stars: float = 0.0
    standing_out: float = 0.0
    shift: float = 0.0

    def _of_clauses(self, found: Clauses, side: int, stars: Array) -> Array:
        """Return the (C, K) chances that a clause takes this side on an aspect."""
        about = self.about_bias + self.mention * found.mention
        rated = self.stars * stars + self.standing_out * (stars - stars.mean(1, keepdims=True))
        toned = self.tone_bias + self.tone * found.tone[:, side, None] + rated[found.row]
        return np.asarray(expit(about) * expit(toned))

    def __call__(self, found: Clauses, side: int, stars: Array) -> tuple[Array, Array]:
        """Return the (N, K) chances that a review takes this side, and its best clause's offset."""
        chances, places = self._of_clauses(found, side, stars), []
        none = np.zeros(stars.shape, chances.dtype)  # the log of the chance that no clause does
        for _ in range(COUNTED):
            best, clause = run_max(chances, found.row)
            np.put_along_axis(chances, clause, 0, axis=0)
            none += np.log1p(-_SURE * best)
            places.append(clause)
        chance = expit(logit(-np.expm1(none)) + self.shift)
        return chance, np.take_along_axis(found.offset, places[0], axis=0)


@dataclass(frozen=True)
class PolarityWeights:
    """The weights of both sides, as `recipes/polarity.py` fits them."""

    complaint: SideWeights
    praise: SideWeights


@dataclass(frozen=True, eq=False)
class PolarityCombiner:
    """The source of every fixed model's complaints and praise: the tone network and its weights."""

    tone: Tone
    weights: PolarityWeights

    def split(self, tokens: Tokens) -> tuple[Array, Stream]:
        """Return each token's clause, and the tone network's input."""
        clause = clauses(tokens)
        return clause, to_stream(tokens, clause, self.tone.tokenizer)

    def read(
        self, tokens: Tokens, split: tuple[Array, Stream], attended: Array, mention: Array
    ) -> Clauses:
        """Return the clauses, given the (W, K) mention logits of the `attended` tokens."""
        clause, stream = split
        first = attended[run_starts(clause[attended])]
        strongest, word = run_max(mention, clause[attended])
        tones = self.tone.read(stream)[clause[first]]
        return Clauses(tokens.text[first], strongest, tokens.start[attended][word], tones)

    def combine(
        self, found: Clauses, mentioned: Array, probabilities: Array, aspects: Sequence[Aspect]
    ) -> Polarity:
        """Return the reviews' complaints and praise, given their ratings from the text alone.

        A rating at an end of its scale overrules a faint sign of the other side, which no clause
        states by its own words. A mention with the highest rating then counts as praise. One with
        the lowest does not count as a complaint, which would cost precision.
        """
        stars = rating_logits(probabilities, aspects)
        complaint = self.weights.complaint(found, COMPLAINT, stars)
        praise = self.weights.praise(found, PRAISE, stars)
        chance, offset = (np.stack(pair, -1) for pair in zip(complaint, praise, strict=True))

        by_stars = np.stack(sides(probabilities, aspects), -1)
        unopposed = _at_ends(probabilities, aspects) & ~found.stated()[..., ::-1]
        np.minimum(chance, by_stars, out=chance, where=unopposed[..., ::-1])
        np.maximum(chance, mentioned[..., None], out=chance, where=unopposed & [False, True])
        return Polarity(chance, offset)


@cache
def load_combiner(weights: PolarityWeights | None = None) -> PolarityCombiner:
    """Return the combiner with these weights, or else with those fitted to the hotel model."""
    if weights is None:
        with checkpoint.reading(SHIPPED):
            weights = from_data(PolarityWeights, json.loads(DEFAULT_WEIGHTS.read_text("utf-8")))
    return PolarityCombiner(load_tone(), weights)
