"""The fixed models' complaints and praise against labelled reviews, beside what stars give."""

from __future__ import annotations

from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

import dmsc_core
from benchmarks.common import Results, main
from dmsc_core.models import load_rating_model
from dmsc_core.results.analysis import Analysis, sides, voiced
from dmsc_core.schema import Array, Mask
from dmsc_core.training.metrics import ratio_interval
from recipes.complaint_labels import LOUNGES, SIDES, read_labels
from recipes.hotel_evidence import read_evidence


def _scores(said: Mask, truth: Mask, mixed: Mask) -> Results:
    right, counted = 2 * (said & truth).sum(1), said.sum(1) + truth.sum(1)
    return {
        "f1": right.sum() / counted.sum(),
        "f1_interval": ratio_interval(right, counted),
        "counted": int(said.sum()),
        "found_in_mixed_reviews": said[truth & mixed[:, None]].mean(),
    }


def compare(found: Analysis, truth: Array) -> Results:
    """`truth` is (N, K, 2). A mixed review has both a complaint and praise."""
    mixed: Mask = truth.sum(1).min(1) > 0
    stars = sides(found.text_only, found.aspects)
    results: Results = {"reviews": len(truth)}
    for number, side in enumerate(SIDES):
        own = truth[..., number]
        methods = {
            "model": voiced(getattr(found, side)),
            "stars": voiced(found.mentioned * stars[number]),
            "every_mention": voiced(found.mentioned),
        }
        results[side] = {"labelled": int(own.sum()), "in_mixed_reviews": int(own[mixed].sum())}
        results[side] |= {name: _scores(said, own, mixed) for name, said in methods.items()}
    return results


def measure(data: Path, split: str = "test") -> Results:
    labelled = read_evidence(data, split)
    found = load_rating_model("hotels").read([review.text for review in labelled])
    results = {"hotels": compare(found, np.array([review.voiced for review in labelled], bool))}
    models = {name: load_rating_model(name) for name in ("beer", "doctors")}
    if split == "test":
        with TemporaryDirectory() as folder:  # a user's own model, in a domain that nothing saw
            dmsc_core.train(data / LOUNGES, folder, start="hotels")
            models["lounges"] = load_rating_model(folder)
    for name, model in models.items():
        texts, truth = read_labels(data, name, split, model.aspects)
        results[name] = compare(model.read(texts), truth)
    return results


if __name__ == "__main__":
    main(measure)
