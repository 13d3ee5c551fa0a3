"""How much of the overall rating each complaint costs, all of them estimated together."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
from scipy import sparse, special

from dmsc_core.insights.intervals import ALPHA, Estimate, t_factor
from dmsc_core.schema import Array, Mask

FEWEST_RATED, FEWEST_TO_COST = 30, 5
RIDGE, CONTROL_RIDGE = 0.01, 2.0
"""In reviews, so they matter only where marks cannot be told apart. If all who do not complain of
something praise it, the larger one leaves the whole gap to the complaint."""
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


def rating_costs(overall: Array, complaints: Mask, praise: Mask) -> list[Estimate | None]:
    """Returns how much lower a review with each complaint rates than one otherwise alike.

    None where no cost is shown: the complaint is rare, its own reviews do not rate lower, or its
    interval holds zero. The intervals hold together, so noise shows a cost in under 5% of files.

    Args:
        overall: (N,) of distinct reviews, with no NaN.
        complaints: (N, K)
        praise: (N, P) held equal too, so that a cost is against silence and not against praise.
    """
    found: list[Estimate | None] = [None] * complaints.shape[1]
    counts = complaints.sum(0)
    costed = np.flatnonzero(np.minimum(counts, len(overall) - counts) >= FEWEST_TO_COST)
    if len(overall) < FEWEST_RATED or not len(costed) or not (spread := overall.std()):
        return found
    others = np.column_stack([np.delete(complaints, costed, 1).any(1), praise])
    controls = others[:, others.sum(0) >= FEWEST_TO_COST]
    alone, covariance = _regress(
        (overall.mean() - overall) / spread, complaints[:, costed], controls
    )
    mean, variance = _shrink(alone, covariance)
    freedom = max(len(overall) - len(costed) - controls.shape[1] - 1, 1)
    reach = t_factor(freedom, len(costed)) * np.sqrt(variance)
    shown = (mean > reach) & (alone > special.ndtri(1 - ALPHA) * np.sqrt(covariance.diagonal()))
    for k, cost, margin in zip(
        costed[shown], mean[shown] * spread, reach[shown] * spread, strict=True
    ):
        found[k] = Estimate(cost, cost - margin, cost + margin, int(counts[k]))
    return found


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
