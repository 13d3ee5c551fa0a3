"""Held-out scores for ratings. Accuracy and MSE are pooled over all rated cells.

scikit-learn and scipy.stats are imported where they are used: every command imports this module.
"""

from collections.abc import Sequence

import numpy as np

from dmsc_core.results.analysis import expected, likeliest
from dmsc_core.runtime.scores import AspectResult, Comparison, Evaluation, Score
from dmsc_core.schema import Array, Aspect

BINS = 10
RESAMPLES = 2000


def confusion(truth: Array, predicted: Array, classes: Sequence[int]) -> list[list[int]]:
    """Return the counts by true class and then predicted class."""
    from sklearn.metrics import confusion_matrix

    return confusion_matrix(truth, predicted, labels=classes).tolist()


def macro_f1(truth: Array, predicted: Array) -> float:
    """Return the mean F1 over the classes that occur or are predicted."""
    from sklearn.metrics import f1_score

    return float(f1_score(truth, predicted, average="macro"))


def _rated(truth: Array, predicted: Array) -> tuple[Array, Array]:
    rated = ~np.isnan(truth)
    return truth[rated].astype(int), predicted[rated].astype(int)


def score(truth: Array, predicted: Array, aspects: Sequence[Aspect]) -> Score:
    """Score (N, K) predicted ratings against `truth`, which is NaN where unrated."""
    from sklearn.metrics import accuracy_score, mean_squared_error

    cells = _rated(truth, predicted)
    columns = (_rated(truth[:, k], predicted[:, k]) for k in range(len(aspects)))
    f1 = np.mean([macro_f1(true, said) for true, said in columns if len(true)])
    return Score(float(accuracy_score(*cells)), float(mean_squared_error(*cells)), float(f1))


def calibration_error(confidence: Array, right: Array) -> float:
    """Return the expected calibration error.

    scikit-learn's `calibration_curve` leaves out the bins' sizes, which weigh the gaps.
    """
    bins = np.minimum((confidence * BINS).astype(int), BINS - 1)
    return float(np.abs(np.bincount(bins, right - confidence)).sum() / len(bins))


def ratio_interval(sums: Array, counts: Array) -> tuple[float, float]:
    """Return a 95% interval for `sums.sum() / counts.sum()`, by resampling whole reviews."""
    from scipy.stats import bootstrap

    def ratio(sums: Array, counts: Array, axis: int = -1) -> Array:
        return sums.sum(axis) / counts.sum(axis)

    reviews = sums[counts > 0], counts[counts > 0]
    if np.ptp(reviews[0] / reviews[1]) == 0:  # resampling would claim certainty
        share, unseen = float(ratio(*reviews)), 1 - 0.025 ** (1 / len(reviews[0]))
        return share * (1 - unseen), share + (1 - share) * unseen
    low, high = bootstrap(
        reviews, ratio, paired=True, method="percentile", n_resamples=RESAMPLES, batch=20, rng=0
    ).confidence_interval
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
            confusion=confusion(*_rated(truth[:, k], predicted[:, k]), aspect.scale.values),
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
    """Compare two models' accuracy with a paired t interval, which suits an audit's few reviews."""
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
