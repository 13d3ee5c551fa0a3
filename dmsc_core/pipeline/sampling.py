"""The one random order in which reviews are read, and the samples that are taken from its start."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from dmsc_core.schema import Array, Mask, Reviews, Rows

CHARACTERS_A_ROW = 400
"""A shard or a sample holds fewer rows than its size where reviews are longer than this."""
FIRST_SHARD, LARGEST_SHARD = 100, 1000
SUGGESTION_ROWS = 300
"""The size of the sample from which aspects are suggested."""
PREVIEW_ROWS = 1000
"""The size of the sample on which the Aspects page tries names while a person waits."""
TOPIC_CHARACTERS = 400_000
"""How much text is encoded for topics alone, beside a fixed model that is far quicker."""


@dataclass(frozen=True, eq=False)
class RandomOrder:
    """All rows in a random order, so that whatever is finished is a fair sample.

    Added rows fall among the others without reordering them. A sample of a dataset that has grown
    is thus the sample of the whole file, and most of it has been read already.
    """

    rows: Rows
    lengths: Array

    @classmethod
    def of(cls, reviews: Reviews) -> RandomOrder:
        draws = np.random.default_rng(0).random(len(reviews))
        return cls(np.argsort(draws), np.fromiter(map(len, reviews.texts), np.int64))

    def sample(self, among: Mask, *, rows: int | None = None, characters: int = 0) -> Mask:
        """Return the first of these reviews, up to a number of `rows` or else of `characters`."""
        first = self.rows[among[self.rows]][:rows]
        limit = rows * CHARACTERS_A_ROW if rows else characters
        count = np.searchsorted(np.cumsum(self.lengths[first]), limit) + 1
        chosen = np.zeros(len(among), dtype=bool)
        chosen[first[:count]] = True
        return chosen

    def next_shard(self, waiting: Mask, done: int, smallest: int = FIRST_SHARD) -> Rows:
        """Return the rows to read next. Shards start small, so that results come soon, and grow."""
        size = max(min(done // 2, LARGEST_SHARD), smallest)
        return np.flatnonzero(self.sample(waiting, rows=size))
