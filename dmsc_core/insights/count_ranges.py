"""The range around a number of reviews that the model counted under a topic.

log((true + 1) / (counted + 1)) is taken to be normal, with mean `SHIFT` and variance
`SPREAD**2 + NOISE**2 / (counted + 1)`.
"""

from __future__ import annotations

import math
from statistics import NormalDist

COVERAGE = 0.8
SHIFT, SPREAD, NOISE = 0.05, 0.65, 0.5  # see "Topics" in docs/results.md


def count_range(counted: int, scale: float = 1, read: float = math.inf) -> tuple[int, int]:
    """Returns the range that holds a topic's true count with a chance of `COVERAGE`.

    The range is widened, if need be, to hold the model's own count.

    Args:
        counted: The reviews that the model counted, of those that it read.
        scale: How many reviews each one that was read stands for. Over 1, it adds sampling error.
        read: How many it read. No more than all of them can say it.
    """
    variance = SPREAD**2 + (NOISE**2 + 1 - 1 / scale) / (counted + 1)
    reach = NormalDist().inv_cdf((1 + COVERAGE) / 2) * math.sqrt(variance)
    low, high = ((counted + 1) * math.exp(SHIFT + side * reach) - 1 for side in (-1, 1))
    return round(min(max(low, 1), counted) * scale), round(min(max(high, counted), read) * scale)
