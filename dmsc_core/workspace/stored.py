"""Stored results. A result's folder is named after all it depends on, the code too."""

from __future__ import annotations

import shutil
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict, replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow.parquet as pq
from safetensors import safe_open
from safetensors.numpy import load_file

from dmsc_core.errors import StorageError
from dmsc_core.paths import code_version
from dmsc_core.results.analysis import (
    PER_REVIEW,
    PER_WORD,
    Analysis,
    DeferredWords,
    Words,
    gather_words,
    scatter,
)
from dmsc_core.runtime.checkpoint import Manifest
from dmsc_core.schema import Array, Aspect, Mask, Reviews, Rows
from dmsc_core.terms.term_parts import TermPart, join_parts
from dmsc_core.workspace import datasets, jobs, parts
from dmsc_core.workspace.datasets import Dataset
from dmsc_core.workspace.jobs import Job
from dmsc_core.workspace.parts import Part, Parts, key
from dmsc_core.workspace.store import Workspace

KEPT, KEPT_ENCODINGS = 3, 2
"""How many analyses and encodings of a dataset stay on disk, so that rolling back is instant."""
_RIVAL, _COUNTS = "rival ", "words"
_REVIEWS, _WORDS, _VOCABULARY = "reviews.safetensors", "words.safetensors", "vocabulary.parquet"


def _place(workspace: Workspace, dataset: Dataset, kind: str, inputs: object) -> Path:
    name = f"{kind}-{key([dataset.options.text, inputs])}-{code_version()}"
    return datasets.folder(workspace, dataset.id) / name


def analysis_folder(workspace: Workspace, dataset: Dataset, model: Manifest) -> Path:
    column = dataset.options.overall
    overall = (
        [column, asdict(dataset.options.scales[column])] if dataset.use_overall and column else None
    )
    return _place(workspace, dataset, jobs.ANALYSIS, [model.version, dataset.tagger, overall])


def encoding_folder(workspace: Workspace, dataset: Dataset, model: Manifest) -> Path:
    """It depends on the weights and on no name, so `general` and its saved lists share it."""
    return _place(workspace, dataset, jobs.ENCODING, sorted(model.config["sha256"].items()))


def terms_folder(workspace: Workspace, dataset: Dataset, model: Manifest) -> Path:
    return _place(
        workspace, dataset, jobs.TERMS, [model.version, dataset.tagger, dataset.listed_terms]
    )


def parts_in(
    place: Path, reviews: Reviews, digests: Array | None = None, *, overall: bool = False
) -> Parts:
    """For the readable reviews. With `overall`, a result depends on that rating as on the text."""
    digests = parts.digests(reviews.texts) if digests is None else digests
    if overall and reviews.overall:
        digests = digests ^ pd.util.hash_array(np.nan_to_num(reviews.overall.values, nan=-99))
    return Parts(place, digests, reviews.readable)


def drop_stale(workspace: Workspace, keep: Job) -> None:
    """Remove the results that other versions of the code made, and their jobs.

    The version that asked for `keep` is spared: a dashboard may outlive an upgrade.
    """

    def stale(name: str) -> bool:
        return not name.endswith((code_version(), keep.product.rpartition("-")[2]))

    for job in jobs.every(workspace):
        if job.kind != jobs.TRAINING and stale(job.product):
            jobs.discard(workspace, job.id)
    for kind in (jobs.ANALYSIS, jobs.ENCODING, jobs.TERMS):
        for place in workspace.datasets.glob(f"*/{kind}-*"):
            if stale(place.name):
                shutil.rmtree(place, ignore_errors=True)


def _only(words: Words, kept: Mask) -> Words:
    if kept.all():
        return words
    return replace(words, **{name: getattr(words, name)[kept[words.row]] for name in PER_WORD})


def save_analysis(analysis: Analysis, store: Parts, rows: Rows) -> None:
    """The analysis of just these rows."""
    arrays = {name: getattr(analysis, name) for name in PER_REVIEW}
    arrays |= {
        f"{_RIVAL}{at}:{name}": own for at, (name, own) in enumerate(analysis.rivals.items())
    }
    arrays[_COUNTS] = np.bincount(analysis.words.row, minlength=len(rows))
    with store.new(rows) as draft:
        parts.write_arrays(arrays, draft / _REVIEWS)
        save_words(analysis.words, PER_WORD, draft)


def save_words(words: Words, names: Sequence[str], folder: Path) -> None:
    parts.write_arrays({name: getattr(words, name) for name in names}, folder / _WORDS)
    words.vocabulary.to_parquet(folder / _VOCABULARY)


def load_words(folder: Path) -> dict[str, Any]:
    """The fields that `save_words` wrote."""
    return {**load_file(folder / _WORDS), "vocabulary": pd.read_parquet(folder / _VOCABULARY)}


def _load_reviews(folder: Path) -> dict[str, Array]:
    """The words' files are only opened, which finds one that is missing or cut short."""
    safe_open(folder / _WORDS, "numpy")
    pq.read_metadata(folder / _VOCABULARY)
    return load_file(folder / _REVIEWS)


def _each_words(found: Iterable[Part]) -> Iterator[tuple[Rows, Words]]:
    for part in found:
        if (words := parts.intact(part.folder, load_words)) is None:
            raise StorageError("Some stored results are gone. Reload the page to remake them.")
        yield part.rows, _only(Words(**words), part.kept)


def load_analysis(store: Parts, aspects: Sequence[Aspect]) -> Analysis | None:
    """All the parts as one. The other reviews are left unread."""
    found = {
        part: arrays
        for part in store.finished()
        if (arrays := parts.intact(part.folder, _load_reviews))
    }
    if not found:
        return None
    rows, whole = np.concatenate([part.rows for part in found]), {}
    for name in sorted(next(iter(found.values()))):
        values = np.concatenate([arrays[name][part.kept] for part, arrays in found.items()])
        whole[name] = scatter(values, rows, len(store.wanted))
    counts, sound = whole.pop(_COUNTS), list(found)
    rivals = {n.partition(":")[2]: whole.pop(n) for n in list(whole) if n.startswith(_RIVAL)}
    words = DeferredWords.of_loader(lambda: gather_words(_each_words(sound), counts, len(aspects)))
    return Analysis(tuple(aspects), rivals=rivals, words=words, **whole)


def save_term_part(found: TermPart, store: Parts) -> None:
    with store.new(found.rows) as draft:
        found.terms.to_parquet(draft / "terms.parquet")
        found.cues.to_parquet(draft / "cues.parquet")
        pd.DataFrame({"lemma": found.lemmas}, dtype="str").to_parquet(draft / "lemmas.parquet")
        parts.write_arrays({"vectors": found.vectors}, draft / "lemmas.safetensors")


def load_terms(store: Parts) -> TermPart | None:
    """All the parts as one."""

    def load(rows: Rows, folder: Path) -> TermPart:
        terms, cues, lemmas = (
            pd.read_parquet(folder / f"{name}.parquet") for name in ("terms", "cues", "lemmas")
        )
        kept = terms.row.isin(rows).to_numpy()
        cues = cues[kept[cues.term]]
        cues = cues.assign(term=(np.cumsum(kept) - 1)[cues.term])
        used = lemmas.lemma.isin(terms.lemma[kept]).to_numpy()
        vectors = load_file(folder / "lemmas.safetensors")["vectors"]
        return TermPart(rows, terms[kept], cues, lemmas.lemma[used].to_numpy(object), vectors[used])

    loaded = (parts.intact(part.folder, partial(load, part.rows)) for part in store.finished())
    found = [part for part in loaded if part is not None]
    return join_parts(found) if found else None
