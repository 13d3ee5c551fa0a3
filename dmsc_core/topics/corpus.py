"""A file's passages, with what every step of finding topics asks of them."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from dmsc_core.schema import Array, Mask, Reviews, Rows
from dmsc_core.topics import grouping, moods
from dmsc_core.topics.grouping import SAMPLE, SETTINGS, Settings
from dmsc_core.topics.topic_passages import Passages, blocks, unit

COMMONPLACE, OWN_WORDS = 3, 7
"""Many people write the same three words, and a few the same six. Seven alike were copied."""
FEW = 40  # passages: the mean of fewer is as much their subject as their background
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

    @cached_property
    def copied(self) -> Mask:
        """Spam and boilerplate, but for the first time."""
        words, again = self.passages.words, self.reviews.duplicate[self.passages.row]
        return self.repeated & ((words >= OWN_WORDS) | (again & (words > COMMONPLACE)))

    @cached_property
    def times(self) -> Array:
        """How often the wording of each `distinct` passage counts."""
        return np.bincount(self._wordings[1][~self.copied], minlength=len(self.passages))

    @cached_property
    def _style(self) -> Array:
        examples = moods.subjectless(self.passages.examples)
        return np.linalg.svd(examples, full_matrices=False)[2][: self.settings.style_axes]

    def _without_style(self, at: Rows) -> Array:
        vectors = unit(self.passages.meaning[at])
        return unit(vectors - vectors @ self._style.T @ self._style)

    @cached_property
    def _backgrounds(self) -> list[tuple[Array, Array]]:
        """What praise has in common and what the rest has, and then what each language has.

        Each is a label for every passage, and a vector for every label.
        """
        at, found = self.distinct[: 2 * SAMPLE], []
        vectors = self._without_style(at)
        language = pd.factorize(self.reviews.language)[0][self.passages.row]
        for labels in [(self.passages.side > 0).astype(np.intp), language][: 1 + language.any()]:
            sizes = np.bincount(labels[at], minlength=labels.max() + 1).astype(np.float32)
            means = grouping.totals(vectors, labels[at], len(sizes)) / (sizes[:, None] + FEW)
            vectors -= means[labels[at]]
            found.append((labels, means))
        return found

    def vectors(self, at: Rows) -> Array:
        """What these passages are about, as unit vectors."""
        vectors = self._without_style(at)
        for labels, means in self._backgrounds:
            vectors -= means[labels[at]]
        return unit(vectors)

    def members(self, group: Array) -> dict[int, Rows]:
        """Each group's distinct passages. `group` is (S,)."""
        found = pd.Series(self.distinct).groupby(group[self.distinct]).indices
        return {int(number): self.distinct[at] for number, at in found.items() if number >= 0}

    def centre(self, at: Rows) -> Array:
        return unit(self.vectors(at[:CENTRE_SAMPLE]).sum(0))

    def nearest(self, at: Rows, centres: Array) -> tuple[Array, Array]:
        """Each passage's nearest centre, and its cosine with it."""
        found = [np.zeros((2, 0))]
        for some in blocks(at):
            cosines = self.vectors(some) @ centres.T
            found.append(np.array([cosines.argmax(1), cosines.max(1)]))
        which, cosine = np.concatenate(found, axis=1)
        return which.astype(np.intp), cosine

    @cached_property
    def appeal(self) -> Array:
        """Highest for a short, outspoken passage that gives a reason, in the main language.

        Its review's overall rating should agree with it. That orders passages, and places none.
        """
        found, (fewest, most) = self.passages, NAME_WORDS
        length = 0.05 * (fewest - found.words).clip(0) + 0.02 * (found.words - most).clip(0, 20)
        main = [*self.reviews.languages[:1], ""]
        foreign = ~np.isin(self.reviews.language, main)[found.row]
        outspoken = found.tone.max(1).astype(np.float32)
        if (overall := self.reviews.overall) is not None:
            outspoken += np.nan_to_num(overall.position - 0.5)[found.row] * found.side
        return 0.3 * outspoken - length - 0.4 * found.mood - foreign - 2 * self.repeated

    def telling(self, at: Rows, centre: Array) -> Array:
        """How well each passage would stand for those round a centre, as a name or a quote."""
        central = np.concatenate([self.vectors(some) @ centre for some in blocks(at)])
        return central + self.appeal[at]
