"""The rating that counts for each review and aspect: a person's label, else the prediction."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from dmsc_core.results.analysis import MENTIONED, Analysis, Explanation, expected, likeliest, voiced
from dmsc_core.schema import Array, Aspect, Mask, Reviews
from dmsc_core.text.column_names import split_camel_case

_FILLER = frozenset({"rating", "ratings", "score", "scores", "star", "stars", "label"})


@dataclass(frozen=True)
class Label:
    """A `rating` of None says that the review does not mention the aspect."""

    row: int
    aspect: Aspect
    rating: int | None


@dataclass(frozen=True, eq=False)
class Labels:
    """What people said of N reviews and K aspects.

    Attributes:
        given: (N, K) whether there is a label.
        rating: (N, K) its rating; NaN if there is none, or if it says "not mentioned".
    """

    given: Mask
    rating: Array

    @classmethod
    def none(cls, reviews: int, aspects: int) -> Labels:
        return cls(np.zeros((reviews, aspects), bool), np.full((reviews, aspects), np.nan))

    @property
    def done(self) -> Mask:
        """(N,) whether a review has any label."""
        return np.asarray(self.given.any(1))

    def of(self, row: int) -> Labels:
        return Labels(self.given[row], self.rating[row])

    def only(self, rows: Mask) -> Labels:
        return Labels(self.given & rows[:, None], np.where(rows[:, None], self.rating, np.nan))

    def over(self, ratings: Array) -> Array:
        return np.where(self.given, self.rating, ratings)

    def over_mentions(self, chance: Array) -> Array:
        return np.where(self.given, ~np.isnan(self.rating), chance)


@dataclass(frozen=True, eq=False)
class Verdicts:
    """All (N, K), or (K,) for one review. A label stands in for each prediction, as certain.

    Each figure is worked out when it is first asked for: all of them would fill the memory.
    """

    found: Analysis | Explanation
    labels: Labels
    in_file: Array

    @property
    def aspects(self) -> tuple[Aspect, ...]:
        return self.found.aspects

    @property
    def labelled(self) -> Mask:
        return self.labels.given

    @cached_property
    def rating(self) -> Array:
        """The likeliest."""
        return self.labels.over(likeliest(self.found.probabilities, self.aspects))

    @cached_property
    def mean(self) -> Array:
        return self.labels.over(expected(self.found.probabilities, self.aspects))

    @cached_property
    def confidence(self) -> Array:
        """The chance of `rating`."""
        return np.where(self.labelled, 1.0, self.found.probabilities.max(-1))

    @cached_property
    def chance(self) -> Array:
        """That the review mentions the aspect."""
        return self.labels.over_mentions(self.found.mentioned)

    @cached_property
    def _side(self) -> Array:
        pairs = zip(self.aspects, self.labels.rating.T, strict=True)
        return np.stack([aspect.scale.side(rating) for aspect, rating in pairs]).T

    @cached_property
    def complaint(self) -> Array:
        """The chance that the review criticises the aspect."""
        return np.where(self.labelled, self._side < 0, self.found.complaint)

    @cached_property
    def praise(self) -> Array:
        return np.where(self.labelled, self._side > 0, self.found.praise)

    @cached_property
    def complains(self) -> Mask:
        return voiced(self.complaint)

    @cached_property
    def praises(self) -> Mask:
        return voiced(self.praise)

    @cached_property
    def truth(self) -> Array:
        """The label if there is one, else the file's own rating; NaN if neither."""
        return self.labels.over(self.in_file)

    @cached_property
    def mentioned(self) -> Mask:
        return self.chance >= MENTIONED

    @cached_property
    def stated(self) -> Array:
        """`rating`, or NaN where the aspect is not mentioned."""
        return np.where(self.mentioned, self.rating, np.nan)

    @cached_property
    def grouping(self) -> Array:
        """What opinion keywords are grouped by: `truth` where known, else `rating`."""
        return np.where(np.isnan(self.truth), self.rating, self.truth)


def name_words(name: str) -> list[str]:
    """The words of a column's name that say what it rates: `score_WorkLife` gives work, life."""
    words = re.findall(r"[^\W_]+", split_camel_case(name).lower())
    return [word for word in words if word not in _FILLER] or words


def rating_columns(columns: Sequence[str], aspects: Sequence[Aspect]) -> dict[str, str]:
    """Which column rates each aspect, by name: `Rooms rating` rates `room`."""

    def key(name: str) -> str:
        return "".join(word.removesuffix("s") for word in name_words(name))

    tests = (
        str.__eq__,
        lambda c, a: c == f"label_{a}",
        lambda c, a: key(c) == key(a),
        lambda c, a: key(c).startswith(key(a)),
    )
    found: dict[str, str] = {}
    for test in tests:
        for aspect in aspects:
            free = [c for c in columns if c not in found.values() and test(c, aspect.name)]
            if aspect.name not in found and len(free) == 1:
                found[aspect.name] = free[0]
    return found


def true_ratings(reviews: Reviews, aspects: Sequence[Aspect]) -> Array:
    """(N, K) the file's own ratings, as whole numbers on each aspect's scale, or NaN."""
    columns = rating_columns(list(reviews.ratings), aspects)
    truth = np.full((len(reviews), len(aspects)), np.nan)
    for k, aspect in enumerate(aspects):
        if aspect.name in columns:
            classes = aspect.scale.classes(reviews.ratings[columns[aspect.name]].on(aspect.scale))
            truth[:, k] = np.where(classes < 0, np.nan, classes + aspect.scale.low)
    return truth


def decide(
    found: Analysis | Explanation, labels: Labels | None = None, truth: Array | None = None
) -> Verdicts:
    """The one place where a label overrides a prediction. `truth` is from `true_ratings`."""
    unknown = np.broadcast_to(np.nan, found.mentioned.shape)
    labels = labels or Labels(np.zeros(unknown.shape, bool), unknown)
    return Verdicts(found, labels, unknown if truth is None else truth)
