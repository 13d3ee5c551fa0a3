"""How many reviews say a topic: the estimate and its range, before and after a person's check."""

import math
from statistics import NormalDist
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import special

from dmsc_core.schema import Mask
from dmsc_core.topics.check import ELSEWHERE, Check

COVERAGE, CHECKED_COVERAGE = 0.8, 0.9
SHIFT, SPREAD, NOISE = 0.05, 0.65, 0.5  # see "Topics" in docs/results.md
FEWEST_ANSWERS = 10  # from which a check that is not finished corrects the count
RATES, RATES_WEIGHT = np.array([0.75, 0.55, 0.25, 0.1]), 3.0
"""The beta prior on the share of each stratum that says the topic: its mean, and its answers."""
MISSED, MISSED_SPREAD = np.array([0.1, 0.1, 0.7, 0.7]), 1.0
"""Reviews beyond the strata that say it, for each one in a stratum, and their relative spread."""
MISSED_ANYWAY = 1.5  # more of them, in any topic


def _two_digits(number: float) -> int:
    return round(float(f"{number:.2g}"))


class Count(NamedTuple):
    """A number of reviews, with its range.

    Attributes:
        of: All the reviews in view.
        scaled: Whether it was scaled up from a sample of the reviews, and so is shown rounded.
        answers: How many of a person's answers corrected it.
        exact: Whether the person read every review that is counted, and those that come nearest.
    """

    value: int
    low: int
    high: int
    of: int
    scaled: bool = False
    answers: int = 0
    exact: bool = False

    @property
    def _rounded(self) -> int:
        return _two_digits(self.value) if self.scaled else self.value

    @property
    def share(self) -> float:
        return self.value / max(self.of, 1)

    @property
    def number(self) -> str:
        """Its words within a sentence.

        >>> Count(1234, 600, 2800, 9000).number, Count(1326, 600, 2800, 9000, scaled=True).number
        ('about 1,234', 'about 1,300')
        """
        return "about " * bool(self.value and not self.exact) + f"{self._rounded:,}"

    @property
    def shown(self) -> str:
        """Its words in a table, such as "7, checked"."""
        return self.number + ", checked" * bool(self.answers)

    @property
    def about_quotes(self) -> str:
        """The words after the number of its quotes, if that is another number than its own."""
        if self.answers and not self.exact:
            return " that you confirmed, or that the model is sure of"
        return " in the sample" * self.scaled

    @property
    def shown_range(self) -> str:
        """Its range, rounded to two digits. That of an unchecked 0 is left out."""
        low, high = self.low if self.exact else _two_digits(self.low), _two_digits(self.high)
        words = f"{min(low, self._rounded):,} to {max(min(high, self.of), self._rounded):,}"
        return words if (self.value or self.answers) and self.low < self.high else ""


def count_range(counted: int, scale: float = 1, read: float = math.inf) -> tuple[int, int]:
    """Returns the range that holds a topic's true count with a chance of `COVERAGE`.

    log((true + 1) / (counted + 1)) is taken to be normal, with mean `SHIFT` and variance
    `SPREAD**2 + NOISE**2 / (counted + 1)`. The range is widened, if need be, to hold `counted`.

    Args:
        counted: The reviews that the model counted, of those that it read.
        scale: How many reviews each one that was read stands for. Over 1, it adds sampling error.
        read: How many it read. No more than all of them can say it.
    """
    variance = SPREAD**2 + (NOISE**2 + 1 - 1 / scale) / (counted + 1)
    reach = NormalDist().inv_cdf((1 + COVERAGE) / 2) * math.sqrt(variance)
    low, high = ((counted + 1) * math.exp(SHIFT + side * reach) - 1 for side in (-1, 1))
    return round(min(max(low, 1), counted) * scale), round(min(max(high, counted), read) * scale)


def _by_stratum(reviews: pd.DataFrame) -> np.ndarray:
    return np.bincount(reviews.stratum, minlength=ELSEWHERE)[:ELSEWHERE]


def unseen(reviews: pd.DataFrame, rows: Mask) -> tuple[float, float]:
    """Returns the mean and variance of the number in `rows` that say it, and that nobody has read.

    The unread ones of a stratum are beta-binomial. Those beyond the strata are negative binomial.

    Args:
        reviews: `Check.reviews`. Those with the same passage are one draw.
    """
    drawn, in_view = reviews.drop_duplicates("key"), reviews[rows[reviews.index]]
    weight = _by_stratum(drawn[drawn.says.notna()]) + RATES_WEIGHT
    rate = (_by_stratum(drawn[drawn.says == 1]) + RATES * RATES_WEIGHT) / weight
    unread = _by_stratum(in_view[in_view.says.isna()])
    variance = unread * rate * (1 - rate) * (weight + unread) / (weight + 1)
    saying = unread * rate + _by_stratum(in_view[in_view.says == 1])
    missed = MISSED @ saying + MISSED_ANYWAY * rows.mean()
    spread = (1 + MISSED) ** 2 @ variance + missed + (MISSED_SPREAD * missed) ** 2
    return float(unread @ rate + missed), float(spread)


def estimate(hits: int, rows: Mask, scale: float = 1, check: Check | None = None) -> Count:
    """Returns how many reviews say a topic, for every page and file.

    Args:
        hits: The reviews that the topic counts among `rows`.
        rows: (N,) the reviews in view that were read for topics.
        scale: How many reviews each one that was read stands for.
    """
    read = int(rows.sum())
    of = round(read * scale)
    if check is None or not read or (check.answered < FEWEST_ANSWERS and len(check.waiting())):
        return Count(round(hits * scale), *count_range(hits, scale, read), of, scale > 1)
    says = check.reviews.says[rows[check.reviews.index]]
    yes, (mean, variance) = int(says.sum()), unseen(check.reviews, rows)
    tails = (1 + np.array([-1, 0, 1]) * CHECKED_COVERAGE) / 2
    found = yes + special.gammaincinv(mean**2 / variance, tails) * variance / mean
    sampling = np.sqrt(found[1] * (1 - 1 / scale)) * special.ndtri(tails)
    found = found[1] + np.sign(tails - 0.5) * np.hypot(found - found[1], sampling)
    most = read - int((says == 0).sum())
    low, value, high = (max(round(one * scale), yes) for one in found.clip(0, most))
    exact = scale == 1 and bool(says.notna().all())
    low, value = (yes, yes) if exact else (low, value)
    return Count(value, low, high, of, scale > 1, check.answered, exact)
