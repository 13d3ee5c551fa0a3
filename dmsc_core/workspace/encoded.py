"""A dataset encoded once for named aspects, and each list's results, which are made from that.

Only one part's encoding is ever in memory, or the sample's.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from filelock import FileLock
from safetensors.numpy import load_file, save

from dmsc_core.files import whole_folder
from dmsc_core.keywords.lexicon import tag_keywords
from dmsc_core.keywords.tagger import load_tagger
from dmsc_core.pipeline import passes
from dmsc_core.ratings.about import Named
from dmsc_core.ratings.sentences import Encoding, split
from dmsc_core.records import to_data
from dmsc_core.results.analysis import Analysis, Words, gather
from dmsc_core.runtime.checkpoint import Manifest
from dmsc_core.schema import Aspect, Progress, Reviews, Rows
from dmsc_core.text import Texts
from dmsc_core.workspace import parts, stored

if TYPE_CHECKING:
    from dmsc_core.ratings.general_model import GeneralModel

KEPT_LISTS = 2
_ARRAYS = ("meaning", "keys", "states")
_FILE, _VOCABULARY = "arrays.safetensors", "vocabulary.parquet"


@dataclass(frozen=True, eq=False)
class Sample:
    """Random reviews, encoded. `encoding.sentences.row` counts in `rows`; `key` tells it apart."""

    rows: Rows
    encoding: Encoding
    key: tuple[Path, int]


@dataclass(frozen=True, eq=False)
class Encoded:
    """The encodings of `reviews` in the folder `place`, which holds the lists' results too."""

    place: Path
    reviews: Reviews

    @cached_property
    def plan(self) -> list[Rows]:
        return passes.sample_first(self.reviews)

    @cached_property
    def sample_plan(self) -> list[Rows]:
        return passes.sample_of(self.reviews, self.plan)

    def _texts(self, rows: Rows) -> Texts:
        return Texts(self.reviews.texts[row] for row in rows)

    def encode(self, rows: Rows, model: GeneralModel, progress: Progress | None = None) -> None:
        found = model.encode(self._texts(rows), progress)
        with whole_folder(parts.folder(self.place, rows)) as draft:
            (draft / _FILE).write_bytes(save({name: getattr(found, name) for name in _ARRAYS}))

    def _load(self, plan: Sequence[Rows]) -> tuple[Rows, Encoding] | None:
        """Those of the parts that are there, as one."""
        found = [
            (rows, arrays)
            for rows in parts.finished(self.place, plan)
            if (arrays := parts.intact(parts.folder(self.place, rows), _arrays))
        ]
        if not found:
            return None
        rows = np.concatenate([own for own, _ in found])
        joined = (np.concatenate([arrays[name] for _, arrays in found]) for name in _ARRAYS)
        return rows, Encoding(split(self._texts(rows)), *joined)

    def sample(self) -> Sample | None:
        """As much of the sample as is encoded."""
        found = self._load(self.sample_plan)
        return found and Sample(*found, key=(self.place, len(found[0])))

    def list_folder(self, model: Manifest, about: Sequence[Named], tagger: str) -> Path:
        return self.place / f"list-{stored.key([model.version, tagger, *map(to_data, about)])}"

    def unrated(self, results: Path, plan: Sequence[Rows]) -> list[Rows]:
        """The parts that are encoded, and not yet in a list's folder."""
        return parts.waiting(results, parts.finished(self.place, plan))

    def _tagged(self, words: Words, texts: Sequence[str], rows: Rows, tagger: str) -> Words:
        """Every list attends to the same words, so they are tagged once."""

        def load(place: Path) -> Words:
            vocabulary = pd.read_parquet(place / _VOCABULARY)
            return replace(words, vocabulary=vocabulary, **_arrays(place))

        place = parts.folder(self.place / f"keywords-{stored.key(tagger)}", rows)
        if (tagged := parts.intact(place, load)) is None:
            tagged = tag_keywords(load_tagger(tagger), words, texts)
            with whole_folder(place) as draft:
                (draft / _FILE).write_bytes(save({"keyword": tagged.keyword}))
                tagged.vocabulary.to_parquet(draft / _VOCABULARY)
        return tagged

    def rate(self, rows: Rows, model: GeneralModel, tagger: str, results: Path) -> None:
        """Add one encoded part to a list's folder. A page and a worker may both try."""
        with FileLock(self.place / "lock"):
            if parts.folder(results, rows).exists() or not (loaded := self._load([rows])):
                return
            encoding = loaded[1]
            found = passes.with_random(model.rate(encoding, rivals=True), self.reviews, rows)
            words = self._tagged(found.words, encoding.sentences.texts, rows, tagger)
            stored.write_analysis(replace(found, words=words), parts.folder(results, rows))
            stored.keep_newest(self.place, "list", KEPT_LISTS)

    def analysis(self, results: Path, aspects: Sequence[Aspect]) -> Analysis | None:
        """All the parts in a list's folder, as one. The other reviews are left unread."""
        counts = np.zeros(len(self.reviews), dtype=np.int64)
        for rows in parts.finished(results, self.plan):
            if (own := stored.word_rows(parts.folder(results, rows))) is not None:
                counts[rows] = np.bincount(own, minlength=len(rows))
        plan = [rows for rows in self.plan if counts[rows].any()]
        loaded = (
            (rows, stored.load_analysis(parts.folder(results, rows), aspects)) for rows in plan
        )
        return gather(((rows, part) for rows, part in loaded if part is not None), counts)


def _arrays(place: Path) -> dict[str, np.ndarray]:
    return load_file(place / _FILE)
