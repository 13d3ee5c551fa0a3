"""One model against another on the same test."""

from __future__ import annotations

from benchmarks.common import Results
from dmsc_core.schema import Array
from dmsc_core.training.metrics import ratio_interval


def paired_gain(right: Array, before: Array, asked: Array) -> Results:
    """Return the gain in accuracy, from each text's counts of right answers and of questions."""
    low, high = ratio_interval(right - before + asked, 2 * asked)  # as a share: a half is a draw
    return {"gain": (right - before).sum() / asked.sum(), "interval": (2 * low - 1, 2 * high - 1)}
