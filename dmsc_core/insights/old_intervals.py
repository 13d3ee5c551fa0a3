"""95% intervals for a mean, and a test for differences that noise does not pass."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from scipy import sparse, special

from dmsc_core.schema import Array

ALPHA = 0.05
FEWEST_AUDITED = 15
FEWEST_TO_JUDGE = 10
FEWEST_TO_PLOT = 5


@dataclass(frozen=True)
class Estimate:
    """`audited` counts the labels that corrected it. With none, it covers sampling error only."""

    mean: float
    low: float
    high: float
    audited: int = 0


def t_factor(count: int | Array) -> Array:
    return np.asarray(special.stdtrit(np.asarray(count) - 1, 1 - ALPHA / 2))


def margin_of(spread: float | Array, count: int | Array) -> Array:
    """Half a t interval. Where all values agree, which is no certainty, the rule of three."""
    some = np.maximum(count, 1)
    return np.where(spread == 0, 3 / some, t_factor(count) * spread / np.sqrt(some))


def sample_mean(values: Array) -> Estimate:
    """Of the values that are not NaN."""
    values = values[~np.isnan(values)]
    if len(values) < 2:
        return Estimate(float(values[0]) if len(values) else np.nan, np.nan, np.nan)
    mean = float(values.mean())
    reach = float(margin_of(values.std(ddof=1), len(values)))
    return Estimate(mean, mean - reach, mean + reach)


def corrected_mean(predicted: Array, audited: Array, labels: Array) -> Estimate | None:
    """Prediction-powered inference for the mean rating among reviews that mention an aspect.

    That mean is a ratio, and the model errs in both of its parts: in the ratings, and in which
    reviews mention the aspect. Each part is the mean prediction over all reviews plus the mean
    error over the audit; the interval is by the delta method. None if the audit is too small.

    Args:
        predicted: (N,) NaN where the model finds no mention.
        audited: (N,) which reviews were labelled, having been drawn at random.
        labels: (N,) their ratings, NaN for "not mentioned".
    """
    guess, truth = predicted[audited], labels[audited]
    informative = int((~np.isnan(truth)).sum())
    if informative < FEWEST_AUDITED:
        return None
    share = np.mean(~np.isnan(predicted)) + np.mean(np.isnan(guess)) - np.mean(np.isnan(truth))
    if share <= 0:
        return None
    total = np.nan_to_num(predicted).mean() + (np.nan_to_num(truth) - np.nan_to_num(guess)).mean()
    mean = float(total / share)
    everywhere, said, true = (np.nan_to_num(x - mean) for x in (predicted, guess, truth))
    # The audit is part of the whole, so only the unaudited share of the model's error is unknown.
    unknown = (true - said).var(ddof=1) * (1 / len(truth) - 1 / len(predicted))
    sampling = max(true.var(ddof=1), everywhere.var(ddof=1)) / len(predicted)
    margin = float(t_factor(informative) * np.sqrt(unknown + sampling) / share)
    return Estimate(mean, mean - margin, mean + margin, informative)


def stands_out(values: Array, group: Array, groups: int) -> Array:
    """(groups, K): whether a group's mean differs from the rest's by more than chance explains.

    The bar is the largest standardised gap in the whole table when the groups are shuffled
    (Westfall and Young's max-T), so that chance marks any cell at all in 5% of tables, however
    many cells there are and however skewed the ratings.

    Args:
        values: (N, K), NaN where a review does not mention the topic.
        group: (N,) from 0 to `groups - 1`.
    """
    present = ~np.isnan(values)
    totals = present.sum(0).clip(min=1)
    centred = np.where(present, values - np.nansum(values, 0) / totals, 0)
    variance = (centred**2).sum(0) / totals
    both = np.hstack([centred, present])
    ones, steps = np.ones(len(group)), np.arange(len(group) + 1)

    def gaps(assigned: Array) -> Array:
        members = sparse.csc_matrix((ones, assigned, steps), shape=(groups, len(group)))
        sums, counts = np.hsplit(members @ both, 2)
        spread = np.sqrt(variance * counts * (1 - counts / totals)) + 1e-9
        judged = (counts >= FEWEST_TO_JUDGE) & (totals - counts >= FEWEST_TO_JUDGE)
        return np.abs(sums) / spread * judged

    rng = np.random.default_rng(0)
    shuffles = 399 if len(group) <= 20_000 else 99
    largest = np.sort([gaps(rng.permutation(group)).max(initial=0) for _ in range(shuffles)])
    return np.asarray(gaps(group) > largest[-round(ALPHA * (shuffles + 1))] + 1e-6)
