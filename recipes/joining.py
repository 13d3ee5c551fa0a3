"""Fit how clauses and stars join into complaints and praise: python -m recipes.joining DATA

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

from dmsc_core.ratings.complaints import JOINING, Clauses, Joining, Side, leaning
from dmsc_core.ratings.fixed_model import FixedModel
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
    lean: Array
    truth: Array

    @classmethod
    def read(cls, model: FixedModel, texts: list[str], truth: Array) -> Sample:
        found = model.encode(texts)
        lean = leaning(model.chances(found.summary), model.aspects)
        return cls(found.clauses, lean.astype(float), truth.astype(float))


def fit_side(samples: list[Sample], side: int, start: Side) -> Side:
    """By likelihood, and then shifted: a calibrated chance is best cut at half the best F1."""
    truth = np.concatenate([sample.truth[..., side].ravel() for sample in samples])
    known, first = ~np.isnan(truth), np.array(astuple(start)[:-1])
    labels = truth[known]

    def chances(weights: Array) -> Array:
        found = (Side(*weights)(sample.clauses, side, sample.lean) for sample in samples)
        return np.concatenate([own.chance.ravel() for own in found])[known]

    def loss(weights: Array) -> float:
        said = chances(weights).clip(1e-6, 1 - 1e-6)
        fit = xlogy(labels, said).sum() + xlogy(1 - labels, 1 - said).sum()
        return float(PENALTY * np.square(weights - first).sum() - fit)

    weights = minimize(loss, first, method="L-BFGS-B").x
    precision, recall, _ = precision_recall_curve(labels, chances(weights))
    best = np.max(2 * precision * recall / (precision + recall + 1e-9))
    return replace(Side(*weights.round(3).tolist()), shift=round(-float(logit(best / 2)), 3))


def fit_joining(samples: list[Sample], start: Joining) -> Joining:
    return Joining(fit_side(samples, 0, start.complaint), fit_side(samples, 1, start.praise))


def main(data: Path) -> None:
    """On reviews that the tone network did not train on."""
    labelled = read_evidence(data, "train") + read_evidence(data, "dev") + read_oats(data, HELD_OUT)
    texts, truth = [r.text for r in labelled], np.array([r.voiced for r in labelled])
    hotels = Sample.read(FixedModel.load(read_manifest("hotels")), texts, truth)
    usual = fit_joining([hotels], Joining(Side(), Side()))
    JOINING.write_text(json.dumps(to_data(usual), indent=1) + "\n", encoding="utf-8")

    # These learned their mentions from cue words, and are far too sure of them.
    manifests, samples = {name: read_manifest(name) for name in ("beer", "doctors")}, []
    for name, manifest in manifests.items():
        labels = read_labels(data, name, "dev", manifest.aspects)
        samples.append(Sample.read(FixedModel.load(manifest), *labels))
    own = to_data(fit_joining(samples, usual))
    for manifest in manifests.values():
        write_config(manifest.folder, manifest.config | {"joining": own})


if __name__ == "__main__":
    main(Path(sys.argv[1]))
