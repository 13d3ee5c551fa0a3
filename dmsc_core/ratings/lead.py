"""LEAD (equations 12 and 13) and the scores it is compared with. In all, higher is less sure.

An audience is a variant of the model's classifier. All of them share the same encoder pass, and
they are the same for every review, so a score does not depend on what else is in the file.
"""

from __future__ import annotations

import copy
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache

import torch
from torch import Tensor

from dmsc_core.ratings.fedar import Classifier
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


@lru_cache(maxsize=6)
def pruned(classifier: Classifier, count: int, rate: float) -> tuple[Classifier, ...]:
    """Return copies of a classifier that each lack a seeded random share of their inputs."""
    generator = torch.Generator().manual_seed(0)
    copies = tuple(copy.deepcopy(classifier) for _ in range(count))
    for audience in copies:
        keep = torch.rand(*audience.hidden.shape[:2], 1, generator=generator) >= rate
        audience.hidden.data = audience.hidden.data * keep.to(audience.hidden.device) / (1 - rate)
    return copies


def cross_entropy(lecturer: Tensor, audiences: Tensor) -> Tensor:
    """Return (audiences, B, K): each audience's cross-entropy with the lecturer (equation 12)."""
    return -audiences.take_along_dim(lecturer.argmax(-1)[None, ..., None], -1)[..., 0]


def lead_score(psi: Tensor) -> Tensor:
    """Return the logarithm of equation 13, which itself overflows float32."""
    over_aspects = (psi + LAMBDA).log().sum(-1)
    return ZETA * torch.logaddexp(over_aspects, psi.new_tensor(ETA).log()).sum(0)


def max_margin(logits: Tensor) -> Tensor:
    """Return one minus the top probability, also known as least confidence."""
    return 1 - logits.softmax(-1).amax(-1).mean(-1)


def pl_variance(logits: Tensor, classes: Sequence[int]) -> Tensor:
    """Return minus the variance of the logits: flat logits mean doubt."""
    return -torch.stack([logits[:, k, :n].var(-1) for k, n in enumerate(classes)]).mean(0)


def mc_dropout(samples: Tensor) -> Tensor:
    """Return the entropy of the mean prediction under heavy dropout."""
    return torch.special.entr(samples.exp().mean(0)).sum(-1).mean(-1)


@torch.no_grad()
def assess(
    classifier: Classifier,
    summary: Tensor,
    *,
    overall: Tensor | None = None,
    calibrate: Callable[[Tensor], Tensor] = lambda logits: logits,
    audiences: Sequence[Classifier] = (),
    uncertainty_baselines: bool = False,
) -> Assessment:
    """Return the ratings of (N, K, H) summaries and their uncertainty, by default from dropout.

    A classifier made for one aspect serves all K.
    """

    def log_chances(by: Sequence[Classifier]) -> Tensor:
        return torch.stack([calibrate(one(summary, overall)) for one in by]).log_softmax(-1)

    logits = calibrate(classifier(summary, overall))
    chances = log_chances(audiences or pruned(classifier, AUDIENCES, AUDIENCE_DROPOUT))
    psi = cross_entropy(logits, chances)
    votes = chances.argmax(-1, keepdim=True) == torch.arange(logits.shape[-1], device=logits.device)
    others = {}
    if uncertainty_baselines:
        classes = (~classifier.unused).sum(-1).expand(logits.shape[1]).tolist()
        others = {
            "Max-Margin": max_margin(logits),
            "PL-Variance": pl_variance(logits, classes),
            "MC dropout": mc_dropout(log_chances(pruned(classifier, MC_SAMPLES, MC_DROPOUT))),
        }
    return Assessment(
        probabilities=logits.softmax(-1).cpu().numpy(),
        uncertainty=lead_score(psi).cpu().numpy(),
        doubt=psi.mean(0).cpu().numpy(),
        votes=votes.sum(0).to(torch.uint8).cpu().numpy(),
        uncertainty_baselines={name: score.cpu().numpy() for name, score in others.items()},
    )
