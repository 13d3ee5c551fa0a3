"""Held-out scores for ratings. Accuracy and MSE are pooled over all rated cells."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from dmsc_core.results.analysis import expected, likeliest
from dmsc_core.runtime.scores import AspectResult, Comparison, Evaluation, Score
from dmsc_core.schema import Array, Aspect

BINS = 10
RESAMPLES = 2000


def confusion(truth: Array, predicted: Array, classes: int) -> Array:
    counts = np.bincount((truth * classes + predicted).astype(int), minlength=classes**2)
    return counts.reshape(classes, classes)


def macro_f1(counts: Array) -> float:
    """Over the classes that occur or are predicted."""
    sizes = counts.sum(0) + counts.sum(1)
    return float(np.mean(2 * counts.diagonal()[sizes > 0] / sizes[sizes > 0]))


def _confusion(truth: Array, predicted: Array, aspect: Aspect) -> Array:
    rated, low = ~np.isnan(truth), aspect.scale.low
    return confusion(truth[rated] - low, predicted[rated] - low, aspect.scale.size)


def score(truth: Array, predicted: Array, aspects: Sequence[Aspect]) -> Score:
    """Both (N, K); `truth` is NaN where unrated."""
    rated = ~np.isnan(truth)
    errors = (predicted - truth)[rated]
    f1 = [
        macro_f1(_confusion(truth[:, k], predicted[:, k], aspect))
        for k, aspect in enumerate(aspects)
        if rated[:, k].any()
    ]
    return Score(float(np.mean(errors == 0)), float(np.mean(errors**2)), float(np.mean(f1)))


def calibration_error(confidence: Array, right: Array) -> float:
    bins = np.minimum((confidence * BINS).astype(int), BINS - 1)
    return float(np.abs(np.bincount(bins, right - confidence)).sum() / len(bins))


def ratio_interval(sums: Array, counts: Array) -> tuple[float, float]:
    """A 95% interval for `sums.sum() / counts.sum()`, resampling reviews and not their cells."""
    sums, counts = sums[counts > 0], counts[counts > 0]
    rng = np.random.default_rng(0)
    draws = (rng.integers(len(sums), size=len(sums)) for _ in range(RESAMPLES))
    low, high = np.quantile([sums[d].sum() / counts[d].sum() for d in draws], [0.025, 0.975])
    return float(low), float(high)


def evaluate(
    truth: Array, probabilities: Array, aspects: Sequence[Aspect], baselines: dict[str, Array]
) -> Evaluation:
    """Score (N, K, C) predictions, and each baseline's (N, K) ratings on the same cells."""
    predicted, rated = likeliest(probabilities, aspects), ~np.isnan(truth)
    results = [
        AspectResult(
            aspect=aspect.name,
            rated=int(rated[:, k].sum()),
            **vars(score(truth[:, [k]], predicted[:, [k]], [aspect])),
            baselines={n: score(truth[:, [k]], b[:, [k]], [aspect]) for n, b in baselines.items()},
            confusion=_confusion(truth[:, k], predicted[:, k], aspect).tolist(),
        )
        for k, aspect in enumerate(aspects)
        if rated[:, k].any()
    ]
    right = predicted == truth
    return Evaluation(
        reviews=int(rated.any(1).sum()),
        **vars(score(truth, predicted, aspects)),
        accuracy_interval=ratio_interval(right.sum(1), rated.sum(1)),
        bias=float(np.mean((expected(probabilities, aspects) - truth)[rated])),
        calibration_error=calibration_error(probabilities.max(-1)[rated], right[rated]),
        baselines={name: score(truth, ratings, aspects) for name, ratings in baselines.items()},
        aspects=results,
    )


def compare(truth: Array, old: Array, new: Array, aspects: Sequence[Aspect]) -> Comparison:
    """A paired t interval, which stays honest on the few reviews that an audit has."""
    from scipy import stats

    cells = (~np.isnan(truth)).sum(1)
    gain = ((new == truth).sum(1) - (old == truth).sum(1))[cells > 0]
    cells = cells[cells > 0]
    mean, count = gain.sum() / cells.sum(), len(cells)
    margin = 1.0
    if count > 1:
        # One review's worth of disagreement is assumed, so that agreement so far is not certainty.
        spread = np.sqrt((((gain - mean * cells) ** 2).sum() + cells.mean()) / (count - 1))
        margin = stats.t.ppf(0.975, count - 1) * spread / np.sqrt(count) / cells.mean()
    interval = (float(max(mean - margin, -1)), float(min(mean + margin, 1)))
    return Comparison(count, score(truth, old, aspects), score(truth, new, aspects), interval)
