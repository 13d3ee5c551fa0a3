"""Simulated labelling: accuracy against labels spent, for each way of picking the next reviews.

The lounge reviews' own ratings are hidden, and shown for those that a queue picks. Each round
trains anew from the hotel model, as `dmsc train` does, and is scored on the held-out fifth.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import numpy as np
import torch
from scipy import stats
from torch import Tensor

import dmsc_core
from benchmarks.common import Results, main
from dmsc_core.ratings import lead
from dmsc_core.ratings.fixed_model import FixedModel
from dmsc_core.ratings.fixed_training import train_fixed
from dmsc_core.ratings.rated_texts import DEV, TEST, TRAIN, RatedTexts, from_files
from dmsc_core.schema import Array
from dmsc_core.training import baselines
from dmsc_core.training.metrics import score
from dmsc_core.training.settings import TrainSettings

SPENT = (50, 100, 200, 400)  # the first are picked at random for every queue
SEEDS = 5

Queue = Callable[[FixedModel, Tensor, int, np.random.Generator], Array]
"""From the unlabelled reviews' (N, K, H) summaries, the positions of so many to label next."""


def _lead(model: FixedModel, summary: Tensor) -> Array:
    return model.assess(summary).uncertainty


QUEUES: dict[str, Queue] = {
    "random": lambda _, summary, count, rng: rng.permutation(len(summary))[:count],
    "LEAD": lambda model, summary, count, _: np.argsort(-_lead(model, summary))[:count],
    "least confidence": lambda model, summary, count, _: np.argsort(
        -lead.max_margin(model.logits(summary)).cpu().numpy()
    )[:count],
}


def simulate(pool: RatedTexts, test: RatedTexts, seed: int) -> dict[str, list[float]]:
    """Return each queue's accuracy at each of `SPENT`."""

    def trained(rows: Array) -> tuple[FixedModel, float]:
        model = train_fixed(pool.take(rows), TrainSettings(seed=seed)).model
        predicted = model.read(test.texts).ratings
        return model, score(test.ratings, predicted, test.aspects).accuracy

    rng = np.random.default_rng(seed)
    first_rows = rng.permutation(len(pool.texts))[: SPENT[0]]
    first_model, first_accuracy = trained(first_rows)
    curves = {}
    for name, queue in QUEUES.items():
        rows, model, curves[name] = first_rows, first_model, [first_accuracy]
        for spent in SPENT[1:]:
            left = np.setdiff1d(np.arange(len(pool.texts)), rows)
            with torch.inference_mode():
                summary = model.encode(pool.take(left).texts).summary
                rows = np.concatenate([rows, left[queue(model, summary, spent - len(rows), rng)]])
            model, accuracy = trained(rows)
            curves[name].append(accuracy)
    print(seed, curves, flush=True)
    return curves


def _mean_and_margin(runs: Array) -> Results:
    """Return the mean over seeds, with half the width of a 95% t interval."""
    margin = stats.t.ppf(0.975, len(runs) - 1) * stats.sem(runs)
    return {"mean": runs.mean(0).tolist(), "margin": margin.tolist()}


def measure(data: Path) -> Results:
    whole = from_files(dmsc_core.read_reviews(data / "other/lounges.csv"))
    pool, test = whole.part(TRAIN, DEV), whole.part(TEST)
    pool = replace(pool, split=np.full(len(pool.texts), TRAIN))
    runs = [simulate(pool, test, seed) for seed in range(SEEDS)]
    curves = {name: np.array([run[name] for run in runs]) for name in QUEUES}
    commonest = baselines.majority(pool.ratings, pool.aspects, len(test.texts))
    return {
        "labels": SPENT,
        "pool": len(pool.texts),
        "reviews": len(test.texts),
        "majority": score(test.ratings, commonest, test.aspects).accuracy,
        "accuracy": {name: _mean_and_margin(curve) for name, curve in curves.items()},
        "gain_over_random": {
            name: _mean_and_margin((curve - curves["random"])[:, 1:].mean(1))
            for name, curve in curves.items()
        },
    }


if __name__ == "__main__":
    main(measure)
