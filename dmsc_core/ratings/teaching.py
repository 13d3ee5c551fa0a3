"""Teaching an aspect with yes and no: a ridge logistic regression on top of the model's logit."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np
from scipy import special

from dmsc_core.schema import Array

MEANING_VARIANCE, SHIFT_VARIANCE = 16.0, 2.0  # of the priors on a lesson's weights and its shift
HALF_TRUSTED = 30  # answers at which the priors are half as wide as they become
YES_WEIGHT = 2.0  # as in the model's own training: a yes is the rarer answer
SURE = 8.0  # the logit of a sentence that was itself answered
_NEWTON_STEPS = 12


@dataclass(frozen=True)
class LogisticAdapter:
    """What is added to a sentence's mention logit: `weights . meaning + shift`."""

    weights: tuple[float, ...]
    shift: float

    def __call__(self, meaning: Array) -> Array:
        return meaning.astype(np.float32) @ np.array(self.weights, np.float32) + self.shift

    def __add__(self, other: LogisticAdapter) -> LogisticAdapter:
        return LogisticAdapter(
            tuple(np.add(self.weights, other.weights).tolist()), self.shift + other.shift
        )


def fit_adapter(meaning: Array, logits: Array, yes: Array) -> LogisticAdapter:
    """From n answered sentences. scikit-learn's solvers take no offset, so this is Newton's."""
    count, weight = len(yes), np.where(yes, YES_WEIGHT, 1.0)
    centre = meaning.sum(0, dtype=float) / max(count, 1)  # what they all share tells nothing
    inputs = np.column_stack([meaning - centre, np.ones(count)])
    prior = np.append(np.full(len(centre), MEANING_VARIANCE), SHIFT_VARIANCE)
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


def least_certain(chances: Array, sentences: list[str], asked: Collection[str]) -> int | None:
    """The sentence to ask of next: of those not yet `asked`, the nearest to an even chance."""
    order = np.argsort(np.abs(chances - 0.5), kind="stable").tolist()
    return next((at for at in order if sentences[at] not in asked), None)
