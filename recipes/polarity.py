"""Fit the weights of `PolarityCombiner`: python -m recipes.polarity DATA

It is quick. Run it after the tone network or a shipped model with fixed aspects has changed.
"""

from __future__ import annotations

import json
import sys
from dataclasses import astuple, dataclass, replace
from pathlib import Path

import numpy as np
from scipy.optimize import minimize
from scipy.special import logit, xlogy
from sklearn.metrics import precision_recall_curve

from dmsc_core.ratings.fixed_model import FixedModel
from dmsc_core.ratings.polarity import (
    COMPLAINT,
    DEFAULT_WEIGHTS,
    PRAISE,
    Clauses,
    PolarityWeights,
    SideWeights,
    rating_logits,
)
from dmsc_core.records import to_data
from dmsc_core.runtime.checkpoint import read_manifest, write_config
from dmsc_core.schema import Array
from recipes.complaint_labels import read_labels
from recipes.hotel_evidence import read_evidence, read_oats
from recipes.tone_data import HELD_OUT

PENALTY = 2.0  # on moving from the weights that a fit starts at


@dataclass(frozen=True, eq=False)
class Sample:
    """What a model found in labelled reviews. `truth` is (N, K, 2), and NaN where unknown."""

    clauses: Clauses
    stars: Array
    truth: Array

    @classmethod
    def read(cls, model: FixedModel, texts: list[str], truth: Array) -> Sample:
        found = model.encode(texts)
        stars = rating_logits(model.chances(found.summary), model.aspects)
        return cls(found.clauses, stars.astype(float), truth.astype(float))


def fit_side(samples: list[Sample], side: int, start: SideWeights) -> SideWeights:
    """Return the likeliest weights, shifted.

    A calibrated chance is best cut at half the best F1.
    """
    truth = np.concatenate([sample.truth[..., side].ravel() for sample in samples])
    known, first = ~np.isnan(truth), np.array(astuple(start)[:-1])
    labels = truth[known]

    def chances(weights: Array) -> Array:
        found = (SideWeights(*weights)(sample.clauses, side, sample.stars) for sample in samples)
        return np.concatenate([chance.ravel() for chance, _ in found])[known]

    def loss(weights: Array) -> float:
        said = chances(weights).clip(1e-6, 1 - 1e-6)
        fit = xlogy(labels, said).sum() + xlogy(1 - labels, 1 - said).sum()
        return float(PENALTY * np.square(weights - first).sum() - fit)

    weights = minimize(loss, first, method="L-BFGS-B").x
    precision, recall, _ = precision_recall_curve(labels, chances(weights))
    best = np.max(2 * precision * recall / (precision + recall + 1e-9))
    return replace(SideWeights(*weights.round(3).tolist()), shift=round(-float(logit(best / 2)), 3))


def fit_weights(samples: list[Sample], start: PolarityWeights) -> PolarityWeights:
    return PolarityWeights(
        fit_side(samples, COMPLAINT, start.complaint), fit_side(samples, PRAISE, start.praise)
    )


def main(data: Path) -> None:
    """Fit and write the weights, on reviews that the tone network did not train on."""
    labelled = read_evidence(data, "train") + read_evidence(data, "dev") + read_oats(data, HELD_OUT)
    texts, truth = [r.text for r in labelled], np.array([r.voiced for r in labelled])
    hotels = Sample.read(FixedModel.load(read_manifest("hotels")), texts, truth)
    default = fit_weights([hotels], PolarityWeights(SideWeights(), SideWeights()))
    DEFAULT_WEIGHTS.write_text(json.dumps(to_data(default), indent=1) + "\n", encoding="utf-8")

    # These learned their mentions from cue words, and are far too sure of them.
    manifests, samples = {name: read_manifest(name) for name in ("beer", "doctors")}, []
    for name, manifest in manifests.items():
        labels = read_labels(data, name, "dev", manifest.aspects)
        samples.append(Sample.read(FixedModel.load(manifest), *labels))
    own = to_data(fit_weights(samples, default))
    for manifest in manifests.values():
        write_config(manifest.folder, manifest.config | {"joining": own})


if __name__ == "__main__":
    main(Path(sys.argv[1]))
