"""A term model's pass over reviews, and its cache for a dataset."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from dmsc_core.models import ModelLoader
from dmsc_core.pipeline import cache, stages, storage
from dmsc_core.pipeline.cache import ShardCache
from dmsc_core.pipeline.passes import texts_of
from dmsc_core.pipeline.sampling import RandomOrder
from dmsc_core.runtime import checkpoint
from dmsc_core.runtime.checkpoint import Manifest
from dmsc_core.schema import Array, Progress, Reviews, Span, within
from dmsc_core.terms.targets import listed_spans
from dmsc_core.terms.term_parts import TermPart, to_part
from dmsc_core.terms.term_results import Terms

if TYPE_CHECKING:
    from dmsc_core.terms.term_model import TermModel


def find_terms(
    texts: Sequence[str],
    model: TermModel,
    progress: Progress,
    listed: Sequence[str] = (),
    given: Sequence[Sequence[Span]] | None = None,
) -> Terms:
    """Judge the terms that are `listed`, or else the `given` spans, or else those found."""
    spans = list(listed_spans(texts, listed)) if listed else given
    return model.read(texts, spans, progress=progress)


@dataclass(frozen=True, eq=False)
class TermPipeline:
    """Finds the terms of a dataset's reviews a shard at a time, in the cache of `folder`."""

    folder: Path
    reviews: Reviews
    digests: Array
    model: Manifest
    tagger: str
    listed: tuple[str, ...] = ()

    @cached_property
    def terms(self) -> ShardCache:
        inputs = [self.model.version, checkpoint.shared_version(), self.tagger, self.listed]
        place = cache.place(self.folder, stages.TERMS, inputs)
        readable = self.reviews.read_in(self.model.languages).readable
        return ShardCache(stages.TERMS, place, self.digests, readable)

    def step(self, models: ModelLoader, progress: Progress) -> bool:
        """Read the next shard. Return False if there was none left."""
        waiting, total = self.terms.waiting(), int(self.terms.wanted.sum())
        if not waiting.any():
            return False
        done = total - int(waiting.sum())
        rows = RandomOrder.of(self.reviews).next_shard(waiting, done)
        texts, model = texts_of(self.reviews, rows), models.terms(self.model)
        found = find_terms(texts, model, within(progress, done, total), self.listed)
        storage.save_terms(to_part(found, texts, rows, self.tagger), self.terms)
        return True

    def load(self) -> TermPart | None:
        """Return the terms that are found so far."""
        return storage.load_terms(self.terms)
