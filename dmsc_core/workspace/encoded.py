"""A dataset encoded once for named aspects, and each list's results, which are made from that.

Only one part's encoding is ever in memory, or the sample's.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from filelock import FileLock
from safetensors.numpy import load_file

from dmsc_core.files import whole_folder
from dmsc_core.keywords.lexicon import tag_keywords
from dmsc_core.keywords.tagger import load_tagger
from dmsc_core.pipeline import passes, topic_pass
from dmsc_core.ratings.about import Named
from dmsc_core.ratings.sentences import Encoding, split
from dmsc_core.records import to_data
from dmsc_core.results.analysis import PER_WORD, Words
from dmsc_core.runtime.checkpoint import Manifest
from dmsc_core.schema import Array, Progress, Reviews, Rows
from dmsc_core.text import Texts
from dmsc_core.workspace import stored
from dmsc_core.workspace.parts import Part, Parts, intact, keep_newest, key, write_arrays
from dmsc_core.workspace.topic_parts import save_passages

if TYPE_CHECKING:
    from dmsc_core.ratings.general_model import GeneralModel

KEPT_LISTS = 2
_OF_SENTENCES, _OF_WORDS = ("meaning",), ("keys", "states")
_FILE = "arrays.safetensors"


@dataclass(frozen=True, eq=False)
class Sample:
    """Random reviews, encoded. `encoding.sentences.row` counts in `rows`; `key` tells it apart."""

    rows: Rows
    encoding: Encoding
    key: tuple[Path, str]


@dataclass(frozen=True, eq=False)
class Encoded:
    """The encodings of `reviews` in the folder `place`, which holds the lists' results too."""

    place: Path
    reviews: Reviews
    digests: Array | None = None
    _plans: dict[tuple[Path, ...], list[Rows]] = field(default_factory=dict, init=False)

    @cached_property
    def parts(self) -> Parts:
        return stored.parts_in(self.place, self.reviews, self.digests)

    @property
    def plan(self) -> list[Rows]:
        """The rows of the parts that are encoded, and then of those to come."""
        finished = self.parts.finished()
        if (plan := self._plans.get(names := tuple(part.folder for part in finished))) is None:
            coming = passes.sample_first(self.reviews, self.parts.waiting())
            self._plans.clear()
            plan = self._plans[names] = [*(part.rows for part in finished), *coming]
        return plan

    @property
    def sample_plan(self) -> list[Rows]:
        return passes.sample_of(self.reviews, self.plan)

    def finished(self, plan: Sequence[Rows]) -> list[Part]:
        """The parts that are encoded, of `plan` or `sample_plan`."""
        return self.parts.finished()[: len(plan)]

    def _texts(self, rows: Rows) -> Texts:
        return Texts(self.reviews.texts[row] for row in rows)

    def encode(self, rows: Rows, model: GeneralModel, progress: Progress | None = None) -> None:
        found = model.encode(self._texts(rows), progress)
        row, tokens = found.sentences.row, found.sentences.tokens
        words = np.diff(model.reader.pieces(tokens).word_bounds)
        owners: dict[str, Array] = {
            "sentence_row": row,
            "word_row": np.repeat(row, words).astype(np.int32),
        }
        with self.parts.new(rows) as draft:
            arrays = {name: getattr(found, name) for name in _OF_SENTENCES + _OF_WORDS}
            write_arrays(arrays | owners, draft / _FILE)
            save_passages(topic_pass.passages_of(found, model), draft)

    def _load(self, wanted: Sequence[Part]) -> tuple[Rows, Encoding] | None:
        """Those of the parts that are intact, as one."""
        found = [(part.rows, arrays) for part in wanted if (arrays := _arrays(part))]
        if not found:
            return None
        rows = np.concatenate([own for own, _ in found])
        joined = {name: np.concatenate([own[name] for _, own in found]) for name in found[0][1]}
        return rows, Encoding(split(self._texts(rows)), **joined)

    def sample(self) -> Sample | None:
        """As much of the sample as is encoded."""
        found = self._load(self.finished(self.sample_plan))
        return found and Sample(*found, key=(self.place, self.parts.mark(found[0])))

    def results(self, model: Manifest, about: Sequence[Named], tagger: str) -> Parts:
        """Where a list's results are."""
        name = f"list-{key([model.version, tagger, *map(to_data, about)])}"
        return replace(self.parts, place=self.place / name)

    def unrated(self, results: Parts, plan: Sequence[Rows]) -> list[Part]:
        """The parts that are encoded, and not yet among a list's results."""
        done = results.done()
        return [part for part in self.finished(plan) if not done[part.rows].all()]

    def _tagged(self, words: Words, texts: Sequence[str], rows: Rows, tagger: str) -> Words:
        """Every list attends to the same words, so they are tagged once."""
        place = self.place / f"keywords-{key(tagger)}" / self.parts.mark(rows)
        if tags := intact(place, stored.load_words):
            return replace(words, **tags)
        tagged = tag_keywords(load_tagger(tagger), words, texts, self.reviews.language[rows])
        with whole_folder(place) as draft:
            stored.save_words(tagged, [name for name in PER_WORD if name != "attention"], draft)
        return tagged

    def rate(self, part: Part, model: GeneralModel, tagger: str, results: Parts) -> None:
        """Add one encoded part to a list's results. A page and a worker may both try."""
        with FileLock(self.place / "lock"):
            if results.done()[part.rows].all() or not (loaded := self._load([part])):
                return
            rows, encoding = loaded
            found = passes.with_random(model.rate(encoding, rivals=True), self.reviews, rows)
            words = self._tagged(found.words, encoding.sentences.texts, rows, tagger)
            stored.save_analysis(replace(found, words=words), results, rows)
            keep_newest(self.place, "list", KEPT_LISTS)


def _arrays(part: Part) -> dict[str, Array] | None:
    """Without the reviews that it no longer counts for."""
    arrays = intact(part.folder, lambda folder: load_file(folder / _FILE))
    if arrays is None:
        return None
    sentences, words = (part.kept[arrays.pop(name)] for name in ("sentence_row", "word_row"))
    return {name: own[words if name in _OF_WORDS else sentences] for name, own in arrays.items()}
