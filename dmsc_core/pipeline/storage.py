"""How each stage's results are written to a shard of the cache, and read back as one."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import fields, replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
import pyarrow.parquet as pq
from safetensors import safe_open
from safetensors.numpy import load_file

from dmsc_core.errors import StorageError
from dmsc_core.pipeline.cache import Shard, ShardCache, intact, write_arrays
from dmsc_core.pipeline.passes import texts_of
from dmsc_core.ratings.passages import Encoding
from dmsc_core.results.analysis import (
    PER_REVIEW,
    PER_WORD,
    Analysis,
    DeferredWords,
    Words,
    gather_words,
    scatter,
)
from dmsc_core.schema import Array, Aspect, Mask, Reviews, Rows
from dmsc_core.stored_tables import read_parquet, write_parquet
from dmsc_core.terms.term_parts import TermPart, join_parts
from dmsc_core.topics.passages import Passages, join_passages

if TYPE_CHECKING:
    from dmsc_core.ratings.general_model import GeneralModel

_BASELINE, _WORD_COUNTS = "baseline ", "words"
_ARRAYS, _WORDS, _VOCABULARY = "arrays.safetensors", "words.safetensors", "vocabulary.parquet"
_TOPICS = "topics.parquet"
_KEYWORD_FIELDS = ("keyword", "opens")
_ENCODED_PER_WORD = ("keys", "states")  # an encoding's other arrays have a row for each passage


def _read_frame(path: Path) -> pd.DataFrame:
    return read_parquet(path).to_pandas()


def _load_arrays(shard: Shard) -> dict[str, Array] | None:
    return intact(shard.folder, lambda folder: load_file(folder / _ARRAYS))


def _save_words(words: Words, names: Sequence[str], folder: Path) -> None:
    write_arrays({name: getattr(words, name) for name in names}, folder / _WORDS)
    write_parquet(words.vocabulary, folder / _VOCABULARY)


def _load_words(folder: Path) -> dict[str, Any]:
    return {**load_file(folder / _WORDS), "vocabulary": _read_frame(folder / _VOCABULARY)}


def save_analysis(analysis: Analysis, store: ShardCache, rows: Rows) -> None:
    """Store an analysis that is of just these rows."""
    arrays = {name: getattr(analysis, name) for name in PER_REVIEW}
    for place, (name, scores) in enumerate(analysis.uncertainty_baselines.items()):
        arrays[f"{_BASELINE}{place}:{name}"] = scores
    arrays[_WORD_COUNTS] = np.bincount(analysis.words.row, minlength=len(rows))
    with store.new(rows) as draft:
        write_arrays(arrays, draft / _ARRAYS)
        _save_words(analysis.words, PER_WORD, draft)


def _load_ratings(folder: Path) -> dict[str, Array]:
    """Load a shard's ratings. Its words' files are only opened, to see that they are whole."""
    safe_open(folder / _WORDS, "numpy")
    pq.read_metadata(folder / _VOCABULARY)
    return load_file(folder / _ARRAYS)


def _words_by_shard(shards: Iterable[Shard]) -> Iterator[tuple[Rows, Words]]:
    for shard in shards:
        if (stored := intact(shard.folder, _load_words)) is None:
            raise StorageError("Some stored results are gone. Reload the page to remake them.")
        words, kept = Words(**stored), shard.kept
        if not kept.all():
            words = replace(words, **{name: stored[name][kept[words.row]] for name in PER_WORD})
        yield shard.rows, words


def load_analysis(store: ShardCache, aspects: Sequence[Aspect]) -> Analysis | None:
    """Return the shards as one analysis, in which the other reviews are unread.

    The words are loaded on first use.
    """
    loaded = ((shard, intact(shard.folder, _load_ratings)) for shard in store.shards())
    found = {shard: arrays for shard, arrays in loaded if arrays}
    if not found:
        return None
    rows, whole = np.concatenate([shard.rows for shard in found]), {}
    for name in sorted(next(iter(found.values()))):
        values = np.concatenate([arrays[name][shard.kept] for shard, arrays in found.items()])
        whole[name] = scatter(values, rows, len(store.wanted))
    counts, shards = whole.pop(_WORD_COUNTS), list(found)
    baselines = {n.partition(":")[2]: whole.pop(n) for n in list(whole) if n.startswith(_BASELINE)}
    words = DeferredWords.of_loader(
        lambda: gather_words(_words_by_shard(shards), counts, len(aspects))
    )
    return Analysis(tuple(aspects), uncertainty_baselines=baselines, words=words, **whole)


def save_keywords(words: Words, store: ShardCache, rows: Rows) -> None:
    with store.new(rows) as draft:
        _save_words(words, ("row", *_KEYWORD_FIELDS), draft)


def with_stored_keywords(words: Words, store: ShardCache, rows: Rows) -> Words | None:
    """Return the words of these rows with their keywords, if a shard holds just those rows."""
    for shard in store.shards():
        if np.array_equal(shard.rows, rows) and (stored := intact(shard.folder, _load_words)):
            tags = {name: stored[name][shard.kept[stored["row"]]] for name in _KEYWORD_FIELDS}
            return replace(words, vocabulary=stored["vocabulary"], **tags)
    return None


def save_encoding(encoding: Encoding, model: GeneralModel, store: ShardCache, rows: Rows) -> None:
    word_counts = np.diff(model.reader.pieces(encoding.passages.tokens).word_bounds)
    names = (field.name for field in fields(encoding) if field.name != "passages")
    arrays, row = {name: getattr(encoding, name) for name in names}, encoding.passages.row
    owners: dict[str, Array] = {
        "passage_row": row,
        "word_row": np.repeat(row, word_counts).astype(np.int32),
    }
    with store.new(rows) as draft:
        write_arrays(arrays | owners, draft / _ARRAYS)


def load_encoding(
    shards: Iterable[Shard], reviews: Reviews, model: GeneralModel
) -> tuple[Rows, Encoding] | None:
    """Return the rows of those shards that are intact, and their encodings as one."""
    rows, found = [], []
    for shard in shards:
        if arrays := _load_arrays(shard):
            passages, words = (shard.kept[arrays.pop(name)] for name in ("passage_row", "word_row"))
            rows.append(shard.rows)
            found.append(
                {n: own[words if n in _ENCODED_PER_WORD else passages] for n, own in arrays.items()}
            )
    if not found:
        return None
    joined = {name: np.concatenate([own[name] for own in found]) for name in found[0]}
    every = np.concatenate(rows)
    return every, Encoding(model.reader.split(texts_of(reviews, every)), **joined)


def save_passages(passages: Passages, store: ShardCache, rows: Rows) -> None:
    with store.new(rows) as draft:
        write_arrays({f.name: getattr(passages, f.name) for f in fields(passages)}, draft / _ARRAYS)


def load_passages(store: ShardCache) -> Passages | None:
    """Return the shards' passages as one, each with its row in the dataset."""
    found = []
    for shard in store.shards():
        if arrays := _load_arrays(shard):
            own = Passages(**arrays).take(shard.kept[arrays["row"]])
            found.append(replace(own, row=shard.rows[np.cumsum(shard.kept)[own.row] - 1]))
    return join_passages(found) if found else None


def save_topics(table: pd.DataFrame, store: ShardCache, rows: Rows) -> None:
    """Store the passages' topics. They are found for all the rows at once, so one shard is kept."""
    with store.new(rows, alone=True) as draft:
        write_parquet(table, draft / _TOPICS)


def load_topics(store: ShardCache) -> tuple[pd.DataFrame, Mask] | None:
    """Return the passages' topics, and the reviews that they still hold for."""
    for shard in store.shards():
        if (table := intact(shard.folder, lambda at: _read_frame(at / _TOPICS))) is not None:
            read = np.isin(np.arange(len(store.wanted)), shard.rows)
            return table[table.row.isin(shard.rows)].reset_index(drop=True), read
    return None


def save_terms(found: TermPart, store: ShardCache) -> None:
    with store.new(found.rows) as draft:
        write_parquet(found.terms, draft / "terms.parquet")
        write_parquet(found.cues, draft / "cues.parquet")
        write_parquet(pd.DataFrame({"lemma": found.lemmas}, dtype="str"), draft / "lemmas.parquet")
        write_arrays({"vectors": found.vectors}, draft / _ARRAYS)


def load_terms(store: ShardCache) -> TermPart | None:
    """Return the shards' terms as one."""

    def load(rows: Rows, folder: Path) -> TermPart:
        terms, cues, lemmas = (
            _read_frame(folder / f"{name}.parquet") for name in ("terms", "cues", "lemmas")
        )
        kept = terms.row.isin(rows).to_numpy()
        cues = cues[kept[cues.term]]
        cues = cues.assign(term=(np.cumsum(kept) - 1)[cues.term])
        used = lemmas.lemma.isin(terms.lemma[kept]).to_numpy()
        vectors = load_file(folder / _ARRAYS)["vectors"]
        return TermPart(rows, terms[kept], cues, lemmas.lemma[used].to_numpy(object), vectors[used])

    loaded = (intact(shard.folder, partial(load, shard.rows)) for shard in store.shards())
    found = [part for part in loaded if part is not None]
    return join_parts(found) if found else None
