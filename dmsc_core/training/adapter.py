"""Learns from yes and no answers, by a ridge logistic regression on top of the model's logit."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from scipy import special

from dmsc_core.schema import Array

WEIGHT_VARIANCE, SHIFT_VARIANCE = 16.0, 2.0  # of the priors on an adapter's weights and shift
HALF_TRUSTED = 30  # answers at which the priors are half as wide as they become
YES_WEIGHT = 2.0  # as in the model's own training: a yes is the rarer answer
MOST_ANSWERS = 500  # that an adapter is fitted to, which takes their cube in time
_NEWTON_STEPS = 12


@dataclass(frozen=True)
class LogisticAdapter:
    """A correction to a passage's logit: `weights . embedding + shift`."""

    weights: tuple[float, ...]
    shift: float

    def __call__(self, embedding: Array) -> Array:
        return embedding.astype(np.float32) @ np.array(self.weights, np.float32) + self.shift

    def __add__(self, other: LogisticAdapter) -> LogisticAdapter:
        return LogisticAdapter(
            tuple(np.add(self.weights, other.weights).tolist()), self.shift + other.shift
        )


def fit_adapter(embedding: Array, logits: Array, yes: Array) -> LogisticAdapter:
    """Return the adapter for answered sentences, by Newton's method: sklearn takes no offset."""
    count, weight = len(yes), np.where(yes, YES_WEIGHT, 1.0)
    centre = embedding.sum(0, dtype=float) / max(count, 1)  # what they all share tells nothing
    inputs = np.column_stack([embedding - centre, np.ones(count)])
    prior = np.append(np.full(len(centre), WEIGHT_VARIANCE), SHIFT_VARIANCE)
    prior *= count / (count + HALF_TRUSTED)
    kernel, dual = (inputs * prior) @ inputs.T, np.zeros(count)
    for _ in range(_NEWTON_STEPS):
        chance = special.expit(logits + kernel @ dual)
        curvature = weight * np.maximum(chance * (1 - chance), 0.1)  # a floor, or steps overshoot
        slope = weight * (yes - chance) - dual
        dual += np.linalg.solve(np.eye(count) + curvature[:, None] * kernel, slope)
    weights, shift = np.split(prior * (dual @ inputs), [-1])
    return LogisticAdapter(
        tuple(weights.round(5).tolist()), round(float(shift[0] - weights @ centre), 5)
    )
