"""LEAD (equations 12 and 13) and the scores it is compared with. In all, higher is less sure.

An audience is a variant of the model's classifier. All of them hear the same encoder pass, and
they are the same for every review, so a score does not depend on what else is in the file.
"""

from __future__ import annotations

import copy
import zlib
from collections.abc import Sequence
from functools import lru_cache

import numpy as np
import torch
from torch import Tensor

from dmsc_core.errors import ModelError
from dmsc_core.ratings.fedar import Classifier
from dmsc_core.ratings.fixed_model import DROPOUT, TUNED, RatingModel
from dmsc_core.schema import Array

AUDIENCES, AUDIENCE_DROPOUT = 20, 0.1
MC_SAMPLES, MC_DROPOUT = 50, 0.5
LAMBDA = ETA = ZETA = 1.0


@lru_cache(maxsize=6)
def pruned(classifier: Classifier, count: int, rate: float) -> tuple[Classifier, ...]:
    """Copies of a classifier that each lack a seeded random share of their inputs."""
    generator = torch.Generator().manual_seed(0)
    copies = tuple(copy.deepcopy(classifier) for _ in range(count))
    for audience in copies:
        keep = torch.rand(*audience.hidden.shape[:2], 1, generator=generator) >= rate
        audience.hidden.data = audience.hidden.data * keep.to(audience.hidden.device) / (1 - rate)
    return copies


def audiences(model: RatingModel, kind: str | None = None) -> tuple[Classifier, ...]:
    kind = kind or model.audience
    if kind == DROPOUT:
        return pruned(model.network.classifier, AUDIENCES, AUDIENCE_DROPOUT)
    if kind == TUNED and model.tuned:
        return model.tuned
    offered = f"'{DROPOUT}' or '{TUNED}'" if model.tuned else f"'{DROPOUT}'"
    raise ModelError(f"This model has no '{kind}' audiences. Choose {offered}.")


def hear(
    model: RatingModel, listeners: Sequence[Classifier], summary: Tensor, overall: Tensor | None
) -> Tensor:
    """Each listener's log-probabilities: (listeners, B, K, C)."""
    return torch.stack([model.logits(summary, overall, by) for by in listeners]).log_softmax(-1)


def doubts(lecturer: Tensor, heard: Tensor) -> Tensor:
    """Equation 12: each audience's cross-entropy with the lecturer's ratings, (audiences, B, K)."""
    return -heard.take_along_dim(lecturer.argmax(-1)[None, ..., None], -1)[..., 0]


def lead(psi: Tensor) -> Tensor:
    """The logarithm of equation 13, which itself overflows float32."""
    over_aspects = (psi + LAMBDA).log().sum(-1)
    return ZETA * torch.logaddexp(over_aspects, psi.new_tensor(ETA).log()).sum(0)


def max_margin(logits: Tensor) -> Tensor:
    """One minus the top probability, also known as least confidence."""
    return 1 - logits.softmax(-1).amax(-1).mean(-1)


def pl_variance(logits: Tensor, classes: Sequence[int]) -> Tensor:
    """Minus the variance of the logits: flat logits mean doubt."""
    return -torch.stack([logits[:, k, :n].var(-1) for k, n in enumerate(classes)]).mean(0)


def mc_dropout(heard: Tensor) -> Tensor:
    """The entropy of the mean prediction under heavy dropout."""
    return torch.special.entr(heard.exp().mean(0)).sum(-1).mean(-1)


def at_random(ids: Sequence[str]) -> Array:
    """No information: the floor that every other score must beat."""
    return np.array([np.random.default_rng(zlib.crc32(i.encode())).random() for i in ids])


def rivals(model: RatingModel, summary: Tensor, overall: Tensor | None) -> dict[str, Tensor]:
    logits = model.logits(summary, overall)
    samples = pruned(model.network.classifier, MC_SAMPLES, MC_DROPOUT)
    return {
        "Max-Margin": max_margin(logits),
        "PL-Variance": pl_variance(logits, [aspect.scale.size for aspect in model.aspects]),
        "MC dropout": mc_dropout(hear(model, samples, summary, overall)),
    }
