"""Which reviews to label next."""

from __future__ import annotations

import hashlib
import math
import re
from collections.abc import Sequence

import numpy as np

from dmsc_core.errors import InputError
from dmsc_core.schema import Array, Reviews

AUDIT_EVERY = 5
"""Every fifth review in a labelling queue is an audit review."""


def how_many(top: str | int, total: int) -> int:
    """`"10%"` of `total`, rounded up, or a plain count."""
    found = re.fullmatch(r"\s*(\d+(?:\.\d+)?)\s*%\s*|\s*(\d+)\s*", str(top))
    if found and found[1] and 0 < float(found[1]) <= 100:
        return math.ceil(round(total * float(found[1]) / 100, 9))
    if found and found[2] and int(found[2]) > 0:
        return min(int(found[2]), total)
    raise InputError(f"--top expects a share such as 10% or a count such as 200, not '{top}'.")


def candidates(reviews: Reviews) -> Array:
    """The rows worth a labeller's time: readable, and not a repeat of an earlier one."""
    return reviews.readable & ~reviews.duplicate


def shuffled(reviews: Reviews) -> Array:
    """The candidates in a random order that depends only on their texts."""
    rows = np.flatnonzero(candidates(reviews))
    keys = [hashlib.sha256(reviews.texts[row].encode(errors="replace")).digest() for row in rows]
    return rows[sorted(range(len(rows)), key=keys.__getitem__)]


def audit_pool(reviews: Reviews) -> Array:
    """The reviews set aside for testing, in the order they are handed out. Never trained on."""
    rows = shuffled(reviews)
    return rows[: min(math.ceil(len(rows) / AUDIT_EVERY), max(30, min(len(rows) // 10, 400)))]


def with_audit(
    picked: Sequence[int], audit: Sequence[int], *, done: int = 0, audited: int = 0
) -> list[int]:
    """`picked` in order, with `audit` reviews slipped in as a fifth of all that is labelled.

    `done` reviews have been labelled already, `audited` of them from the audit.
    """
    waiting = [row for row in reversed(audit) if row not in picked]
    queue: list[int] = []
    for row in picked:
        while waiting and audited < (done + len(queue) + 1) // AUDIT_EVERY:
            queue.append(waiting.pop())
            audited += 1
        queue.append(row)
    return queue if picked else waiting[::-1]
