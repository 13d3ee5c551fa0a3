"""95% intervals for means, shares and their differences, in which copies of a text count once."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import astuple, dataclass

import numpy as np
from scipy import special

from dmsc_core.schema import Array, Mask, Scale

ALPHA = 0.05
FEWEST_AUDITED = 15
FEWEST_TO_JUDGE = 10
FEWEST_TO_PLOT = 5
FEWEST_TO_LIST = 3


@dataclass(frozen=True)
class Estimate:
    """A mean of `count` reviews and its interval, which covers the model's error if `audited`."""

    mean: float
    low: float
    high: float
    count: int
    audited: int = 0


@dataclass(frozen=True)
class Gap:
    """A difference of two means. It is not `judged` if either side has too few reviews.

    It `differs` if it is beyond chance, allowing for all the gaps that were tested with it.
    """

    size: float
    low: float
    high: float
    judged: bool
    differs: bool


@dataclass(frozen=True, eq=False)
class Sums:
    """Sums of some values, by group. `copies` adds up how often each review's text is there."""

    count: Array
    total: Array
    squares: Array
    copies: Array

    @property
    def mean(self) -> Array:
        return self.total / np.where(self.count > 0, self.count, np.nan)

    @property
    def scatter(self) -> Array:
        """The sum of squared distances from the mean."""
        return np.maximum(self.squares - self.total**2 / np.maximum(self.count, 1), 0)

    @property
    def variance(self) -> Array:
        return self.scatter / np.maximum(self.count - 1, 1)

    @property
    def distinct(self) -> Array:
        """Kish's effective size: the number of unrelated reviews that would tell as much."""
        return self.count**2 / np.maximum(self.copies, 1)

    def rest(self) -> Sums:
        """Returns, for each group, the sums of all the other groups."""
        return Sums(*(part.sum() - part for part in astuple(self)))


def t_factor(freedom: float | Array, tests: int = 1) -> Array:
    """Returns the t quantile at which `tests` intervals all hold in 95% of samples (Bonferroni)."""
    return np.asarray(special.stdtrit(freedom, 1 - ALPHA / 2 / max(tests, 1)))


def _estimates(sums: Sums, low: Array, high: Array) -> list[Estimate]:
    columns = (sums.mean, low, high, sums.count.astype(int))
    return [Estimate(*row) for row in zip(*(column.tolist() for column in columns), strict=True)]


def means(sums: Sums, scale: Scale) -> list[Estimate]:
    """Returns means with t intervals, or with the rule of three where all values agree."""
    size = np.where(sums.distinct > 1, sums.distinct, np.nan)
    reach = t_factor(size - 1) * np.sqrt(sums.variance / size)
    reach = np.where(sums.variance < 1e-9, 3 * (scale.high - scale.low) / size, reach)
    return _estimates(sums, *np.clip([sums.mean - reach, sums.mean + reach], scale.low, scale.high))


def shares(sums: Sums) -> list[Estimate]:
    """Returns the means of values that are 0 or 1, with Wilson's intervals."""
    share, pull = sums.mean, special.ndtri(1 - ALPHA / 2) ** 2 / np.maximum(sums.distinct, 1)
    middle, reach = share + pull / 2, np.sqrt(pull * share * (1 - share) + pull**2 / 4)
    return _estimates(sums, *(np.array([middle - reach, middle + reach]) / (1 + pull)).clip(0, 1))


def gap_variance(first: Sums, second: Sums) -> Array:
    """Returns the variance of a gap, with each side's spread at least that of both together."""
    both = Sums(*(a + b for a, b in zip(astuple(first), astuple(second), strict=True)))
    a, b = (np.maximum(s.variance, both.variance) / s.distinct.clip(min=1) for s in (first, second))
    return np.asarray(a + b)


def can_judge(first: Sums, second: Sums) -> Mask:
    return np.asarray(np.minimum(first.distinct, second.distinct) >= FEWEST_TO_JUDGE)


def gaps(first: Sums, second: Sums, tests: int = 1) -> list[Gap]:
    """Returns `second` less `first`. Chance marks any of `tests` such gaps in 5% of samples."""
    size, freedom = second.mean - first.mean, np.maximum(first.distinct + second.distinct - 2, 1)
    reach = t_factor(freedom, tests) * np.sqrt(gap_variance(first, second) + 1e-12)
    judged = can_judge(first, second)
    columns = (size, size - reach, size + reach, judged, judged & (np.abs(size) > reach))
    return [Gap(*row) for row in zip(*(column.tolist() for column in columns), strict=True)]


def share_gap(first: Estimate, second: Estimate, judged: bool, differs: bool) -> Gap:
    """Returns one share less another, with Newcombe's interval from their Wilson intervals."""
    size = second.mean - first.mean
    below = np.hypot(second.mean - second.low, first.high - first.mean)
    above = np.hypot(second.high - second.mean, first.mean - first.low)
    return Gap(size, float(size - below), float(size + above), judged, differs)


def exact_p(hits: Sequence[int], sizes: Sequence[int]) -> float:
    """Returns the two-sided mid-p value of Fisher's exact test, for hits on two sides.

    >>> round(exact_p([0, 3], [3, 3]), 3)
    0.05
    """
    first = np.arange(max(0, sum(hits) - sizes[1]), min(sum(hits), sizes[0]) + 1)
    cells = (first, sizes[0] - first, sum(hits) - first, sizes[1] - sum(hits) + first)
    chances = special.softmax(-special.gammaln(np.array(cells) + 1).sum(0))
    seen = chances[hits[0] - first[0]]
    ties = np.isclose(chances, seen, rtol=1e-7, atol=0)
    return float(chances[~ties & (chances < seen)].sum() + chances[ties].sum() / 2)


def discoveries(p_values: Array, rate: float = ALPHA) -> Mask:
    """Returns which tests pass at a false discovery rate (Benjamini and Hochberg). NaN is no test.

    SciPy has this in `scipy.stats`, whose import takes longer than a small report does.

    >>> discoveries(np.array([0.03, 0.2, 0.02, 0.035])).tolist()
    [True, False, True, True]
    """
    ordered = np.sort(p_values[~np.isnan(p_values)])
    passing = ordered[ordered * len(ordered) <= rate * np.arange(1, len(ordered) + 1)]
    return np.asarray(p_values <= passing.max(initial=-1))


def corrected_mean(
    predicted: Array, known: Array, labelled: Mask, audited: Mask
) -> Estimate | None:
    """Prediction-powered inference for the mean rating among reviews that mention an aspect.

    That mean is a ratio, and the model errs in both of its parts: in the ratings, and in which
    reviews mention the aspect. In each part a labelled review counts as labelled, and any other as
    predicted plus the mean error over the audit. The interval is by the delta method. None if the
    audit is too small.

    Args:
        predicted: (N,) NaN where the model finds no mention.
        known: (N,) the same with every label in its place, NaN for "not mentioned".
        audited: (N,) those of the `labelled` reviews that were drawn at random.
    """
    guess, truth = predicted[audited], known[audited]
    informative, unlabelled = int((~np.isnan(truth)).sum()), np.mean(~labelled)
    if informative < FEWEST_AUDITED:
        return None
    share = np.mean(~np.isnan(known))
    share += unlabelled * (np.mean(np.isnan(guess)) - np.mean(np.isnan(truth)))
    if share <= 0:
        return None
    error = np.mean(np.nan_to_num(truth) - np.nan_to_num(guess))
    mean = float((np.nan_to_num(known).mean() + unlabelled * error) / share)
    everywhere, said, true = (np.nan_to_num(x - mean) for x in (known, guess, truth))
    unknown = (true - said).var(ddof=1) * unlabelled * (unlabelled / len(truth) + 1 / len(known))
    sampling = max(true.var(ddof=1), everywhere.var(ddof=1)) / len(known)
    reach = float(t_factor(informative - 1) * np.sqrt(unknown + sampling) / share)
    return Estimate(mean, mean - reach, mean + reach, int((~np.isnan(known)).sum()), informative)
