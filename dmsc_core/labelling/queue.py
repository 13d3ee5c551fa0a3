"""Chooses the reviews to label next, and the audit's random sample."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from dmsc_core.errors import InputError
from dmsc_core.results.analysis import Analysis
from dmsc_core.results.ranking import least_certain
from dmsc_core.results.verdicts import Labels
from dmsc_core.runtime.held_out import hash_fractions, is_held_out
from dmsc_core.schema import Mask, Reviews, Rows

AUDIT_EVERY = 5
"""Every fifth review in a labelling queue is an audit review."""


def how_many(top: str | int, total: int) -> int:
    """Return a share such as `"10%"` of `total`, rounded up, or a plain count."""
    found = re.fullmatch(r"\s*(\d+(?:\.\d+)?)\s*%\s*|\s*(\d+)\s*", str(top))
    if found and found[1] and 0 < float(found[1]) <= 100:
        return math.ceil(round(total * float(found[1]) / 100, 9))
    if found and found[2] and int(found[2]) > 0:
        return min(int(found[2]), total)
    raise InputError(f"--top expects a share such as 10% or a count such as 200, not '{top}'.")


def candidates(reviews: Reviews) -> Mask:
    """Return the rows worth labelling: readable, and not a duplicate of an earlier one."""
    return reviews.readable & ~reviews.duplicate


def by_doubt(reviews: Reviews, analysis: Analysis, allowed: Mask | bool = True) -> Rows:
    """Return the candidates that have been read, least certain first."""
    return least_certain(analysis.uncertainty, candidates(reviews) & analysis.read & allowed)


def shuffled(reviews: Reviews) -> Rows:
    """Return the candidates in a random order that depends only on their texts."""
    rows = np.flatnonzero(candidates(reviews))
    return rows[np.argsort(hash_fractions(reviews.texts[row] for row in rows), kind="stable")]


def audit_pool(reviews: Reviews) -> Rows:
    """Return the held-out candidates, in the order they are handed out."""
    rows = shuffled(reviews)
    return rows[is_held_out(reviews.texts[row] for row in rows)]


@dataclass(frozen=True, eq=False)
class Audit:
    """The random sample that tests a model and corrects its means. Never trained on.

    Attributes:
        waiting: From `audit_pool`.
        drawn: The reviews that labelling has reached. They stay, whatever is added or edited.
    """

    waiting: Rows
    drawn: Mask

    @cached_property
    def pool(self) -> Rows:
        """The reviews in the audit, and then those to come."""
        drawn, waiting = self.drawn, self.waiting
        moved = np.setdiff1d(np.flatnonzero(drawn), waiting)
        return np.concatenate([moved, waiting[drawn[waiting]], waiting[~drawn[waiting]]])

    def labels(self, given: Labels) -> Labels:
        """Return the audit's labels. One on a review picked for doubt would bias a test."""
        return given.only(self.drawn)

    def count(self, given: Labels) -> int:
        return int(self.labels(given).done.sum())

    def up_to(self, rows: Sequence[int]) -> Rows:
        """Return the pool as far as the last of these rows, with any that were passed over."""
        places = np.flatnonzero(np.isin(self.pool, rows))
        return self.pool[: places.max(initial=-1) + 1]

    def covered(self, done: Mask) -> Rows:
        """Return the pool as far as it is labelled with no gap, which is a random sample."""
        return self.pool[np.logical_and.accumulate((done | self.drawn)[self.pool])]


def with_audit(
    picked: Sequence[int], audit: Sequence[int], *, done: int = 0, audited: int = 0
) -> list[int]:
    """Return `picked` in order, with `audit` reviews mixed in as a fifth of all labelled.

    `done` reviews have been labelled already, `audited` of them from the audit.
    """
    taken = set(picked)
    waiting = [row for row in reversed(audit) if row not in taken]
    queue: list[int] = []
    for row in picked:
        while waiting and audited < (done + len(queue) + 1) // AUDIT_EVERY:
            queue.append(waiting.pop())
            audited += 1
        queue.append(row)
    return queue if picked else waiting[::-1]


def next_review(ranked: Rows, pool: Rows, done: Mask) -> int | None:
    """Return the first of `ranked` that is not `done`, or an audit review when one is due."""
    picked = ranked[~done[ranked] & ~np.isin(ranked, pool)][:1].tolist()
    audit, audited = pool[~done[pool]][:1].tolist(), int(done[pool].sum())
    return next(iter(with_audit(picked, audit, done=int(done.sum()), audited=audited)), None)


def for_export(picked: Rows, pool: Rows, done: Mask) -> tuple[list[int], list[int]]:
    """Return `picked` with unlabelled audit reviews mixed in, and which those are."""
    audit = pool[~done[pool]][: math.ceil(len(picked) / (AUDIT_EVERY - 1))].tolist()
    rows = with_audit(picked.tolist(), audit)
    return rows, [row for row in audit if row in rows]
