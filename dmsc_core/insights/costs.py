"""How much of the outcome each complaint, or each low rating, costs. All are fitted together."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse, special

from dmsc_core.insights.intervals import ALPHA, Estimate, t_factor
from dmsc_core.insights.measures import Measure
from dmsc_core.schema import Array, Mask

FEWEST_RATED, FEWEST_TO_COST, MOST_COSTED = 30, 5, 60
RIDGE, CONTROL_RIDGE = 0.01, 2.0
"""In reviews, so they matter only where marks cannot be told apart. If all who do not complain of
something praise it, the larger one leaves the whole gap to the complaint."""
TOGETHER = 2.58
"""The standard errors by which the mean slope must be above zero: one-sided, 0.5%."""
SPREADS = np.linspace(0.02, 1.5, 40)
"""How much the true costs may differ from each other, in standard deviations of the rating."""


def _regress(rating: Array, marks: Mask, controls: Mask) -> tuple[Array, Array]:
    """Returns the marks' slopes and their covariance, by least squares with the controls.

    It is robust to unequal noise, but no slope's variance is less than equal noise would give.
    """
    own, ones = slice(marks.shape[1]), np.ones(len(rating), bool)
    design = sparse.csr_array(np.column_stack([marks, ones, controls])).astype(float)
    gram = (design.T @ design).toarray()
    ridge = np.where(np.arange(len(gram)) <= marks.shape[1], RIDGE, CONTROL_RIDGE)
    inverse = np.linalg.inv(gram + np.diag(ridge))
    slopes = inverse @ (design.T @ rating)
    noise = (rating - design @ slopes) ** 2 * len(rating) / max(len(rating) - len(gram), 1)
    robust = inverse @ (design.T @ (design * noise[:, None])).toarray() @ inverse
    short = np.maximum(noise.mean() * (inverse @ gram @ inverse).diagonal() - robust.diagonal(), 0)
    return slopes[own], (robust + np.diag(short + 1e-9))[own, own]


def _shrink(alone: Array, covariance: Array) -> tuple[Array, Array]:
    """Returns posterior means and variances, if the true values are normal about a common one.

    That one has a flat prior, and their spread is averaged over `SPREADS` by its likelihood.
    """
    errors, axes = np.linalg.eigh(covariance)
    seen, ones = axes.T @ alone, axes.sum(0)
    precision = 1 / (errors + SPREADS[:, None] ** 2)
    known = precision @ ones**2
    apart = seen - (precision @ (ones * seen) / known)[:, None] * ones
    evidence = np.log(precision).sum(1) - np.log(known) - (precision * apart**2).sum(1)
    weights, pull = special.softmax(evidence / 2), errors * precision
    means = (seen - pull * apart) @ axes.T
    variances = (errors * (1 - pull)) @ axes.T**2 + ((pull * ones) @ axes.T) ** 2 / known[:, None]
    mean = weights @ means
    return mean, weights @ (variances + (means - mean) ** 2)


def _commonest(marks: Mask) -> Array:
    """Returns the columns that enough reviews have, and enough lack, to be given a slope."""
    counts = marks.sum(0)
    order = np.argsort(-counts, kind="stable")
    return order[np.minimum(counts, len(marks) - counts)[order] >= FEWEST_TO_COST][:MOST_COSTED]


def _is_positive(slopes: Array, covariance: Array) -> Mask:
    return np.asarray(slopes > special.ndtri(1 - ALPHA) * np.sqrt(covariance.diagonal()))


def plain_slopes(outcome: Array, complaints: Mask, side: Mask) -> Array:
    """Returns (K,) how much lower a review with each complaint rates than others on its side.

    These are least-squares slopes, not shrunk, and NaN unless clearly above zero.
    """
    found, fitted = np.full(complaints.shape[1], np.nan), _commonest(complaints)
    if len(outcome) >= FEWEST_RATED and len(fitted):
        marks = np.column_stack([complaints[:, fitted], side])
        slopes, covariance = _regress(outcome.mean() - outcome, marks, marks[:, :0])
        found[fitted] = np.where(_is_positive(slopes, covariance), slopes, np.nan)[:-1]
    return found


def cost_ranges(overall: Array, complaints: Mask, praise: Mask) -> list[Estimate | None]:
    """Returns how much lower a review with each complaint rates than one otherwise alike.

    A cost's interval starts at zero unless it is clear: the complaints together cost something
    beyond chance, its own reviews rate lower, and its 95% interval is above zero. A rare complaint
    has None.

    Args:
        overall: (N,) the outcome of distinct reviews, with no NaN.
        complaints: (N, K)
        praise: (N, P) held equal too, so that a cost is against silence and not against praise.
    """
    found: list[Estimate | None] = [None] * complaints.shape[1]
    counts, costed = complaints.sum(0), _commonest(complaints)
    if len(overall) < FEWEST_RATED or not len(costed) or not (spread := overall.std()):
        return found
    others = np.column_stack([np.delete(complaints, costed, 1).any(1), praise])
    controls = others[:, _commonest(others)]
    alone, covariance = _regress(
        (overall.mean() - overall) / spread, complaints[:, costed], controls
    )
    mean, variance = _shrink(alone, covariance)
    freedom = max(len(overall) - len(costed) - controls.shape[1] - 1, 1)
    error, weights = np.sqrt(variance), 1 / covariance.diagonal()
    together = weights @ alone > TOGETHER * np.sqrt(weights @ covariance @ weights)
    one_stands_out = (mean > t_factor(freedom, len(costed)) * error) & _is_positive(
        alone, covariance
    )
    low, high = (mean + side * t_factor(freedom) * error for side in (-1, 1))
    low *= _is_positive(alone, covariance) & (together or one_stands_out.any())
    for k, *ends in zip(costed, *(np.array([mean, low, high]).clip(min=0) * spread), strict=True):
        found[k] = Estimate(ends[0], ends[1], ends[2], int(counts[k]))
    return found


def if_clear(cost: Estimate | None) -> Estimate | None:
    return cost if cost and cost.low > 0 else None


def in_all(each: Estimate | None, share: float) -> Estimate | None:
    """Returns what a cost to each of a share of the reviews takes off the mean of them all."""
    return each and Estimate(each.mean * share, each.low * share, each.high * share, each.count)


@dataclass(frozen=True, eq=False)
class RatingDriver:
    """How one of the file's own aspect ratings goes with the outcome.

    Attributes:
        count: The reviews that give both.
        low_share: The share of those that rate it below the middle of its scale.
        gain: What those low ratings take off the outcome, with the other ratings held equal.
    """

    measure: Measure
    count: int
    correlation: float
    low_share: float
    gain: Estimate | None


def rating_drivers(outcome: Measure, ratings: Sequence[Measure], rows: Mask) -> list[RatingDriver]:
    """Returns the ratings that vary among enough of these rows, the largest `gain` first."""
    rows = rows & outcome.known
    ratings = [
        one
        for one in ratings
        if (both := rows & one.known).sum() >= FEWEST_RATED
        if np.ptp(one.values[both]) and np.ptp(outcome.values[both])
    ]
    if not ratings:
        return []
    values, found = outcome.values[rows], []
    low = np.column_stack([one.scale.side(one.values[rows]) < 0 for one in ratings])
    rated = np.column_stack([one.known[rows] for one in ratings])
    for k, (one, each) in enumerate(zip(ratings, cost_ranges(values, low, ~rated), strict=True)):
        both, gain = rated[:, k], in_all(if_clear(each), low[:, k].mean())
        correlation = np.corrcoef(one.values[rows][both], values[both])[0, 1]
        found.append(RatingDriver(one, int(both.sum()), correlation, low[both, k].mean(), gain))
    return sorted(found, key=lambda one: (-one.gain.mean if one.gain else 0, -one.correlation))


def fix_first(counts: Array, costs: Sequence[Estimate | None]) -> list[int]:
    """Returns the complaints' indices, the costliest first and those with no cost last.

    Noise must not set the order, so of two whose intervals overlap the commoner comes first.
    """
    by_count = np.argsort(-counts, kind="stable").tolist()
    left, order = {k: cost for k in by_count if (cost := costs[k])}, []
    while left:
        surely = max(cost.low for cost in left.values())
        order.append(next(k for k, cost in left.items() if cost.high >= surely))
        del left[order[-1]]
    return order + [k for k in by_count if not costs[k]]
