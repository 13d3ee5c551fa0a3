"""The rating that counts for each review and aspect: a person's label, else the prediction."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from dmsc_core.results.analysis import MENTIONED, Analysis
from dmsc_core.schema import Array, Aspect, Reviews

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

    given: Array
    rating: Array

    @classmethod
    def none(cls, reviews: int, aspects: int) -> Labels:
        return cls(np.zeros((reviews, aspects), bool), np.full((reviews, aspects), np.nan))

    @property
    def done(self) -> Array:
        """(N,) whether a review has any label."""
        return np.asarray(self.given.any(1))

    def over(self, predicted: Array) -> Array:
        return np.where(self.given, self.rating, predicted)


@dataclass(frozen=True, eq=False)
class Verdicts:
    """All (N, K).

    Attributes:
        rating: The label if there is one, else the likeliest rating.
        truth: The label if there is one, else the file's own rating; NaN if neither.
        grouping: What opinion keywords are grouped by: `truth` where known, else `rating`.
    """

    aspects: tuple[Aspect, ...]
    mentioned: Array
    rating: Array
    truth: Array
    grouping: Array


def name_words(name: str) -> list[str]:
    """The words of a column's name that say what it rates: `score_WorkLife` gives work, life."""
    words = re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower())
    return [word for word in words if word not in _FILLER] or words


def rating_columns(columns: Sequence[str], aspects: Sequence[Aspect]) -> dict[str, str]:
    """Which column rates each aspect, by name: `Rooms rating` rates `room`."""

    def key(name: str) -> str:
        return "".join(word.removesuffix("s") for word in name_words(name))

    tests = (str.__eq__, lambda c, a: key(c) == key(a), lambda c, a: key(c).startswith(key(a)))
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


def decide(reviews: Reviews, analysis: Analysis, labels: Labels | None = None) -> Verdicts:
    labels = labels or Labels.none(len(reviews), len(analysis.aspects))
    rating = labels.over(analysis.ratings)
    truth = labels.over(true_ratings(reviews, analysis.aspects))
    return Verdicts(
        aspects=analysis.aspects,
        mentioned=np.where(labels.given, ~np.isnan(labels.rating), analysis.mentioned >= MENTIONED),
        rating=rating,
        truth=truth,
        grouping=np.where(np.isnan(truth), rating, truth),
    )
