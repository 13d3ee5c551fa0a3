"""A check that a review's highlights matter: does its rating move when they are removed?"""

from dataclasses import dataclass

import numpy as np

from dmsc_core.keywords.highlights import highlight
from dmsc_core.models import RatingModel
from dmsc_core.results.analysis import Explanation
from dmsc_core.schema import Array

RANDOM_DRAWS = 20


@dataclass(frozen=True)
class Without:
    """An aspect's expected rating without some words, and how far that moved it."""

    rating: float
    moved: float


@dataclass(frozen=True)
class Removal:
    """A rating with the highlighted words removed, and on average with as many random ones."""

    words: tuple[str, ...]
    original: float
    highlighted: Without
    random: Without


def remove_words(
    model: RatingModel, seen: Explanation, aspect: int, weights: Array, overall: float | None = None
) -> Removal:
    """Delete the words that `weights` highlights, then as many at random, and rate again."""

    def without(words: Array) -> str:
        edges = [0, *np.column_stack([seen.start, seen.end])[np.sort(words)].ravel(), None]
        kept = " ".join(seen.text[a:b] for a, b in zip(edges[::2], edges[1::2], strict=True))
        return kept if kept.strip() else "."

    start, end, (share,), phrase = highlight(seen.text, seen.start, weights[None])
    top = np.flatnonzero(share[phrase])
    rng = np.random.default_rng(0)
    draws = [rng.choice(len(weights), len(top), replace=False) for _ in range(RANDOM_DRAWS)]
    texts = [seen.text, *map(without, [top, *draws])]
    given = None if overall is None else np.full(len(texts), overall)
    ratings = model.read(texts, overall=given).expected[:, aspect]
    moved = np.abs(ratings - ratings[0])
    return Removal(
        words=tuple(seen.text[start[p] : end[p]] for p in np.flatnonzero(share)),
        original=ratings[0],
        highlighted=Without(ratings[1], moved[1]),
        random=Without(ratings[2:].mean(), moved[2:].mean()),
    )
