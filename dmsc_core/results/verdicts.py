"""The rating that counts for each review and aspect: a person's label, else the prediction."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from dmsc_core.results.analysis import MENTIONED, Analysis, Explanation, expected, likeliest, voiced
from dmsc_core.schema import Array, Aspect, Mask, Ratings, Reviews, Scale
from dmsc_core.text.column_names import aspect_key, split_camel_case

_FILLER = frozenset({"rating", "ratings", "score", "scores", "star", "stars", "label"})


@dataclass(frozen=True)
class Label:
    """A person's rating of one aspect of one review. None means "not mentioned"."""

    row: int
    aspect: Aspect
    rating: int | None


@dataclass(frozen=True, eq=False)
class Labels:
    """The labels of N reviews and K aspects, as arrays on the aspects' present scales.

    A label such as "positive" gives no exact rating on a finer scale. On 1 to 5 it is the range
    from 4 to 5, which is held as a `rating` of 4.5 with a `margin` of 0.5.

    Attributes:
        given: (N, K) whether there is a label.
        rating: (N, K) its rating; NaN if there is none, or if it says "not mentioned".
        margin: (N, K) how far the true rating may lie from `rating`; 0 for an exact label.
    """

    given: Mask
    rating: Array
    margin: Array

    @classmethod
    def none(cls, reviews: int, aspects: int) -> Labels:
        shape = reviews, aspects
        return cls(np.zeros(shape, bool), np.full(shape, np.nan), np.zeros(shape, np.float32))

    @property
    def done(self) -> Mask:
        """(N,) whether a review has any label."""
        return np.asarray(self.given.any(1))

    @property
    def side_only(self) -> Mask:
        """(N, K) whether a label gives only a side of the scale, and no exact rating."""
        return np.asarray(self.margin > 0)

    def of(self, row: int) -> Labels:
        return Labels(self.given[row], self.rating[row], self.margin[row])

    def only(self, rows: Mask) -> Labels:
        kept = rows[:, None]
        return Labels(self.given & kept, np.where(kept, self.rating, np.nan), self.margin * kept)

    def allowed_classes(self, aspects: Sequence[Aspect], classes: int) -> Mask:
        """Return (N, K, classes): the classes within each side-only label, and none elsewhere."""
        ratings = np.array([aspect.scale.low for aspect in aspects])[:, None] + np.arange(classes)
        cells = np.nonzero(self.side_only)
        allowed = np.zeros((*self.given.shape, classes), bool)
        distance = np.abs(ratings[cells[-1]] - self.rating[cells][:, None])
        allowed[cells] = distance <= self.margin[cells][:, None]
        return allowed

    def over(self, ratings: Array) -> Array:
        """Return the ratings with labels in their place.

        A side-only label keeps a rating that lies on its side, and turns any other into NaN.
        """
        found = np.where(self.given, self.rating, ratings)
        cells = np.nonzero(self.side_only)
        agrees = np.abs(ratings[cells] - self.rating[cells]) <= self.margin[cells] + 1e-4
        found[cells] = np.where(agrees, ratings[cells], np.nan)
        return found

    def over_mentions(self, chance: Array) -> Array:
        """Return the chances of a mention, with 1 or 0 where there is a label."""
        return np.where(self.given, ~np.isnan(self.rating), chance)


@dataclass(frozen=True, eq=False)
class Verdicts:
    """A model's predictions with people's labels in their place.

    Each figure is (N, K), or (K,) for one review. It is worked out when first asked for, since all
    of them would fill the memory.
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
    def _probabilities(self) -> Array:
        """The model's probabilities, given that a rating lies on the side that its label says."""
        chances, side_only = self.found.probabilities, self.labels.side_only
        if not side_only.any():
            return chances
        allowed = self.labels.allowed_classes(self.aspects, chances.shape[-1])[side_only]
        within = allowed * (np.nan_to_num(chances[side_only]) + 1e-9)
        chances = chances.copy()
        chances[side_only] = within / within.sum(-1, keepdims=True)
        return chances

    @cached_property
    def rating(self) -> Array:
        """The likeliest rating."""
        return self.labels.over(likeliest(self._probabilities, self.aspects))

    @cached_property
    def mean(self) -> Array:
        """The expected rating."""
        return self.labels.over(expected(self._probabilities, self.aspects))

    @cached_property
    def confidence(self) -> Array:
        """The chance that `rating` is right, which is 1 for an exact label."""
        return np.where(self.labelled & ~self.labels.side_only, 1.0, self._probabilities.max(-1))

    @cached_property
    def chance(self) -> Array:
        """The chance that the review mentions the aspect."""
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
        """The likeliest rating, or NaN where the aspect is not mentioned."""
        return np.where(self.mentioned, self.rating, np.nan)

    @cached_property
    def grouping(self) -> Array:
        """The rating that opinion keywords are grouped by: `truth` where known, else `rating`."""
        return np.where(np.isnan(self.truth), self.rating, self.truth)


def name_words(name: str) -> list[str]:
    """Return the words that say what a column rates: `score_WorkLife` gives work and life."""
    words = re.findall(r"[^\W_]+", split_camel_case(name).lower())
    return [word for word in words if word not in _FILLER] or words


def rating_columns(columns: Sequence[str], aspects: Sequence[Aspect]) -> dict[str, str]:
    """Return the column that rates each aspect, by name: `Rooms rating` rates `room`."""

    def key(name: str) -> str:
        return "".join(word.removesuffix("s") for word in name_words(name))

    tests = (
        str.__eq__,
        lambda c, a: c == f"label_{a}",
        lambda c, a: aspect_key(c) in (aspect_key(a), aspect_key(f"label_{a}")),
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
    """Return (N, K): the file's own ratings, as whole numbers on each aspect's scale, or NaN."""
    columns = rating_columns(list(reviews.ratings), aspects)
    truth = np.full((len(reviews), len(aspects)), np.nan)
    for k, aspect in enumerate(aspects):
        if aspect.name in columns:
            classes = aspect.scale.classes(reviews.ratings[columns[aspect.name]].on(aspect.scale))
            truth[:, k] = np.where(classes < 0, np.nan, classes + aspect.scale.low)
    return truth


def on_scale(label: Label, scale: Scale) -> tuple[float, float]:
    """Return a label's rating and margin on a scale that may not be the one it was given on.

    A scale of two or three steps says only bad, middling or good. So to or from such a scale, a
    label keeps its side and no more. Between finer scales, end is mapped to end.
    """
    own = label.aspect.scale
    if label.rating is None:
        return np.nan, 0
    if own == scale:
        return label.rating, 0
    rating = np.array(label.rating)
    if min(own.size, scale.size) > 3:
        return float(scale.low + scale.classes(Ratings(rating, own).on(scale))), 0
    ratings = np.array(scale.values)
    on_side = ratings[scale.side(ratings) == own.side(rating)]
    if not len(on_side):  # an even scale has no middle rating
        return (scale.low + scale.high) / 2, 0.5
    return float(on_side.mean()), float(np.ptp(on_side)) / 2


def decide(
    found: Analysis | Explanation, labels: Labels | None = None, truth: Array | None = None
) -> Verdicts:
    """Return the predictions with labels in their place. `truth` is from `true_ratings`."""
    unknown = np.broadcast_to(np.nan, found.mentioned.shape)
    labels = labels or Labels(
        np.zeros(unknown.shape, bool), unknown, np.broadcast_to(0.0, unknown.shape)
    )
    return Verdicts(found, labels, unknown if truth is None else truth)
