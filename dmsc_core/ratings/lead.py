"""LEAD (equations 12 and 13) and the scores it is compared with. In all, higher is less sure.

An audience is a variant of the model's classifier. All of them share the same encoder pass, and
they are the same for every review, so a score does not depend on what else is in the file.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.special import entr, log_softmax, softmax

from dmsc_core.ratings.fedar_weights import RatingHead
from dmsc_core.results.analysis import AUDIENCES
from dmsc_core.schema import Array

AUDIENCE_DROPOUT = 0.1
MC_SAMPLES, MC_DROPOUT = 50, 0.5
LAMBDA = ETA = ZETA = 1.0


@dataclass(frozen=True, eq=False)
class Assessment:
    """The fields of an `Analysis` that come from the classifier and its audiences."""

    probabilities: Array
    uncertainty: Array
    doubt: Array
    votes: Array
    uncertainty_baselines: dict[str, Array]


def pruned(classifier: RatingHead, count: int, rate: float) -> tuple[RatingHead, ...]:
    """Return copies of a classifier that each lack a seeded random share of their inputs."""
    hidden = classifier.weights["hidden"]
    # The numbers of `torch.rand` with this seed, so that stored models keep their scores.
    bits = np.random.RandomState(0).randint(2**32, size=(count, *hidden.shape[:2], 1), dtype="u4")
    return tuple(
        replace(classifier, weights={**classifier.weights, "hidden": hidden * keep / (1 - rate)})
        for keep in bits % 2**24 / 2**24 >= rate
    )


def cross_entropy(lecturer: Array, audiences: Array) -> Array:
    """Return (audiences, B, K): each audience's cross-entropy with the lecturer (equation 12)."""
    return -np.take_along_axis(audiences, lecturer.argmax(-1)[None, ..., None], -1)[..., 0]


def lead_score(psi: Array) -> Array:
    """Return the logarithm of equation 13, which itself overflows float32."""
    over_aspects = np.log(psi + LAMBDA).sum(-1)
    return ZETA * np.logaddexp(over_aspects, math.log(ETA)).sum(0)


def max_margin(logits: Array) -> Array:
    """Return one minus the top probability, also known as least confidence."""
    return 1 - softmax(logits, -1).max(-1).mean(-1)


def pl_variance(logits: Array, classes: Sequence[int]) -> Array:
    """Return minus the variance of the logits: flat logits mean doubt."""
    return -np.mean([logits[:, k, :n].var(-1, ddof=1) for k, n in enumerate(classes)], 0)


def mc_dropout(samples: Array) -> Array:
    """Return the entropy of the mean prediction under heavy dropout."""
    return entr(np.exp(samples).mean(0)).sum(-1).mean(-1)


def assess(
    classifier: RatingHead,
    summary: Array,
    *,
    overall: Array | None = None,
    calibrate: Callable[[Array], Array] = lambda logits: logits,
    audiences: Sequence[RatingHead] = (),
    uncertainty_baselines: bool = False,
) -> Assessment:
    """Return the ratings of (N, K, H) summaries and their uncertainty, by default from dropout.

    A classifier made for one aspect serves all K.
    """

    def log_chances(by: Sequence[RatingHead]) -> Array:
        return np.stack([log_softmax(calibrate(one(summary, overall)), -1) for one in by])

    logits = calibrate(classifier(summary, overall))
    chances = log_chances(audiences or pruned(classifier, AUDIENCES, AUDIENCE_DROPOUT))
    psi = cross_entropy(logits, chances)
    votes = chances.argmax(-1, keepdims=True) == np.arange(logits.shape[-1])
    others = {}
    if uncertainty_baselines:
        classes = np.broadcast_to((~classifier.unused).sum(-1), logits.shape[1]).tolist()
        others = {
            "Max-Margin": max_margin(logits),
            "PL-Variance": pl_variance(logits, classes),
            "MC dropout": mc_dropout(log_chances(pruned(classifier, MC_SAMPLES, MC_DROPOUT))),
        }
    return Assessment(
        probabilities=softmax(logits, -1),
        uncertainty=lead_score(psi),
        doubt=psi.mean(0),
        votes=votes.sum(0).astype(np.uint8),
        uncertainty_baselines=others,
    )
