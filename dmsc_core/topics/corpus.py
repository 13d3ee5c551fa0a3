"""A file's passages, with what every step of finding topics asks of them."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from dmsc_core.schema import Array, Mask, Reviews, Rows
from dmsc_core.topics import grouping, moods
from dmsc_core.topics.grouping import SAMPLE, SETTINGS, Settings, Space
from dmsc_core.topics.topic_passages import Passages, blocks, unit

COMMONPLACE, OWN_WORDS = 3, 7
"""Many people write the same three words, and a few the same six. Seven alike were copied."""
CENTRE_SAMPLE, NAME_WORDS = 300, (4, 10)


@dataclass(frozen=True, eq=False)
class Corpus:
    passages: Passages
    reviews: Reviews
    settings: Settings = SETTINGS

    @cached_property
    def _wordings(self) -> tuple[Rows, Rows]:
        """The earliest passage of each wording, in the order of their keys, and each one's own."""
        order = np.argsort(self.passages.row, kind="stable")
        keys, first = np.unique(self.passages.key[order], return_index=True)
        return order[first], order[first][np.searchsorted(keys, self.passages.key)]

    @cached_property
    def distinct(self) -> Rows:
        """One passage of each wording. The order is that of hashes, so any prefix is a sample."""
        firsts = self._wordings[0]
        return firsts[self.passages.words[firsts] > 0]

    @cached_property
    def repeated(self) -> Mask:
        return self._wordings[1] != np.arange(len(self.passages))

    @property
    def copied(self) -> Mask:
        """Spam and boilerplate, but for the first time."""
        words, again = self.passages.words, self.reviews.duplicate[self.passages.row]
        return self.repeated & ((words >= OWN_WORDS) | (again & (words > COMMONPLACE)))

    @cached_property
    def space(self) -> Space:
        sample = self.passages.meaning[self.distinct[:SAMPLE]]
        return Space.of(sample, self.passages.examples[: len(moods.MOODS)], self.settings)

    def vectors(self, at: Rows) -> Array:
        return self.space(self.passages.meaning[at])

    def members(self, group: Array) -> dict[int, Rows]:
        """Each group's distinct passages. `group` is (S,)."""
        found = pd.Series(self.distinct).groupby(group[self.distinct]).indices
        return {int(number): self.distinct[at] for number, at in found.items() if number >= 0}

    def centre(self, at: Rows) -> Array:
        return unit(self.vectors(at[:CENTRE_SAMPLE]).sum(0))

    def nearest(self, at: Rows, centres: Array) -> tuple[Array, Array]:
        return grouping.nearest(self.passages.meaning, at, self.space, centres)

    @cached_property
    def _appeal(self) -> Array:
        """Highest for a short, outspoken passage that gives a reason, in the main language."""
        found, (fewest, most) = self.passages, NAME_WORDS
        length = 0.05 * (fewest - found.words).clip(0) + 0.02 * (found.words - most).clip(0, 20)
        main = [*self.reviews.languages[:1], ""]
        foreign = ~np.isin(self.reviews.language, main)[found.row]
        outspoken = found.tone.max(1).astype(np.float32)
        return 0.1 * outspoken - length - 0.4 * found.mood - foreign - 2 * self.repeated

    def telling(self, at: Rows, centre: Array) -> Array:
        """How well each passage would stand for those round a centre, as a name or a quote."""
        central = np.concatenate([self.vectors(some) @ centre for some in blocks(at)])
        return central + self._appeal[at]
