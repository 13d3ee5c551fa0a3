"""Grouping vectors, with no number of groups given. Settings: benchmarks/topic_settings.py."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from dmsc_core.schema import Array
from dmsc_core.topics.topic_passages import unit
from dmsc_core.topics.topic_results import UNPLACED

SAMPLE = 6000  # Ward's linkage is quadratic, so it sees this many and the rest join the nearest
LEADING = 96  # principal components, which are as good for the linkage and far quicker


@dataclass(frozen=True)
class Settings:
    """
    Attributes:
        style_axes: How many of the directions along which moods and phrasing differ are ignored.
        neighbours: A vector is replaced, twice, by the mean of itself and this many others.
        fineness: Of n vectors, this times the root of n groups are made.
        same: Two groups are one topic if the cosine of their centres is this share of the usual
            fit within a group. So a file of loosely put complaints is merged more readily.
        fit: A vector needs this cosine with the rest of its group, or it stays unplaced.
        tight: The mean cosine within a small group that is made of what was left unplaced.
    """

    style_axes: int = 40
    neighbours: int = 10
    fineness: float = 2.0
    same: float = 1.0
    fit: float = 0.3
    tight: float = 0.4


SETTINGS = Settings()


def totals(vectors: Array, labels: Array, count: int) -> Array:
    """(count, D) the sum of each label's vectors. Unplaced ones are left out."""
    return (labels == np.arange(count)[:, None]).astype(np.float32) @ vectors


def _smoothed(vectors: Array, neighbours: int) -> Array:
    means = []
    for some in np.array_split(vectors, len(vectors) // 250 + 1):
        nearest = np.argpartition(some @ vectors.T, -neighbours - 1)[:, -neighbours - 1 :]
        means.append(vectors[nearest].sum(1))
    return unit(np.concatenate(means))


def _tree(vectors: Array, method: str) -> Array:
    from scipy.cluster.hierarchy import linkage  # slow to import
    from scipy.spatial.distance import squareform

    apart = (1 - squareform(vectors @ vectors.T, checks=False)).clip(0)
    return linkage(np.sqrt(apart) if method == "ward" else apart, method)


def _cut(vectors: Array, method: str, limit: float, criterion: str) -> Array:
    from scipy.cluster.hierarchy import fcluster

    if len(vectors) < 2:
        return np.zeros(len(vectors), np.intp)
    return fcluster(_tree(vectors, method), limit, criterion).astype(np.intp) - 1


def divide(vectors: Array, count: int, settings: Settings = SETTINGS) -> Array:
    """Labels from 0 for at most `count` groups: Ward's linkage, then two steps of k-means."""
    neighbours = min(settings.neighbours, len(vectors) // count // 2)
    short = vectors
    if len(vectors) > 10 * LEADING:
        short = unit(vectors @ np.linalg.eigh(vectors.T @ vectors)[1][:, -LEADING:])
    labels = _cut(_smoothed(_smoothed(short, neighbours), neighbours), "ward", count, "maxclust")
    for _ in range(2):
        nearest = (vectors @ unit(totals(vectors, labels, labels.max() + 1)).T).argmax(1)
        labels = np.unique(nearest, return_inverse=True)[1]
    return labels


def fits(vectors: Array, labels: Array) -> Array:
    """Each vector's cosine with the others of its label, so that none vouches for itself."""
    others = totals(vectors, labels, labels.max() + 1)[labels] - vectors
    return (unit(others) * vectors).sum(1) * (np.bincount(labels)[labels] > 1)


def cohesion(vectors: Array) -> float:
    """The mean of their `fits` as one group."""
    return float(fits(vectors, np.zeros(len(vectors), np.intp)).mean())


def group(vectors: Array, settings: Settings = SETTINGS) -> Array:
    """Each vector's group, or `UNPLACED`. A group has at least two."""
    if len(vectors) < 2:
        return np.full(len(vectors), UNPLACED)
    labels = divide(vectors, round(settings.fineness * len(vectors) ** 0.5), settings)
    placed = fits(vectors, labels) >= settings.fit
    placed &= np.bincount(labels, placed)[labels] > 1
    return np.where(placed, labels, UNPLACED)


def pockets(vectors: Array, weights: Array, fewest: int, settings: Settings = SETTINGS) -> Array:
    """Small, tight groups, which `group` is too coarse for. The other vectors are `UNPLACED`."""
    labels = _cut(vectors, "average", 1 - settings.tight, "distance")
    return np.where(np.bincount(labels, weights)[labels] >= fewest, labels, UNPLACED)


def alike(groups: Sequence[Array], settings: Settings = SETTINGS) -> Array:
    """A label for each group of vectors, shared by those that say the same."""
    usual = [cohesion(own) for own in groups if len(own) > 1] or [1.0]
    centres = np.array([unit(own.sum(0)) for own in groups])
    return _cut(centres, "average", 1 - settings.same * float(np.median(usual)), "distance")
