"""Stored results, as Parquet. A result's folder is named after all it depends on, the code too."""

from __future__ import annotations

import hashlib
import json
import shutil
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from dmsc_core.files import whole_folder
from dmsc_core.paths import code_version
from dmsc_core.results.analysis import PER_REVIEW, PER_WORD, Analysis, Words
from dmsc_core.runtime.checkpoint import Manifest
from dmsc_core.schema import Array, Aspect, Rows
from dmsc_core.terms.term_parts import TermPart
from dmsc_core.workspace import datasets, jobs, parts
from dmsc_core.workspace.datasets import Dataset
from dmsc_core.workspace.jobs import Job
from dmsc_core.workspace.store import Workspace

KEPT, KEPT_ENCODINGS = 3, 2
"""How many analyses and encodings of a dataset stay on disk, so that rolling back is instant."""
_RIVAL = "rival:"


def key(inputs: object) -> str:
    return hashlib.sha256(json.dumps(inputs).encode()).hexdigest()[:16]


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


def keep_newest(parent: Path, kind: str, count: int) -> None:
    for old in sorted(parent.glob(f"{kind}-*"), key=lambda place: place.stat().st_mtime)[:-count]:
        shutil.rmtree(old, ignore_errors=True)


def _write(arrays: Mapping[str, Array], path: Path) -> None:
    """Arrays of one length as columns, with any further axes spread over more columns."""
    columns: dict[str, Array] = {}
    for name, values in arrays.items():
        flat = values.reshape(len(values), int(np.prod(values.shape[1:])))
        columns |= {
            f"{name}/{at}": np.ascontiguousarray(column) for at, column in enumerate(flat.T)
        }
    shapes = json.dumps({name: values.shape[1:] for name, values in arrays.items()})
    pq.write_table(pa.table(columns, metadata={"shapes": shapes}), path, use_dictionary=False)


def _read(path: Path, only: Sequence[str] = ()) -> dict[str, Array]:
    arrays = {}
    with pq.ParquetFile(path) as file:
        shapes = json.loads(file.schema_arrow.metadata[b"shapes"])
        for name in only or shapes:
            shape = shapes[name]
            table = file.read([f"{name}/{at}" for at in range(int(np.prod(shape)))])
            stacked = np.column_stack([column.to_numpy() for column in table.columns])
            arrays[name] = stacked.reshape(len(stacked), *shape)
    return arrays


def write_analysis(analysis: Analysis, place: Path) -> None:
    rivals = {_RIVAL + name: score for name, score in analysis.rivals.items()}
    with whole_folder(place) as draft:
        _write({n: getattr(analysis, n) for n in PER_REVIEW} | rivals, draft / "reviews.parquet")
        _write({n: getattr(analysis.words, n) for n in PER_WORD}, draft / "words.parquet")
        analysis.words.vocabulary.to_parquet(draft / "vocabulary.parquet")


def save_analysis(analysis: Analysis, place: Path) -> None:
    write_analysis(analysis, place)
    keep_newest(place.parent, jobs.ANALYSIS, KEPT)


def load_analysis(place: Path, aspects: Sequence[Aspect]) -> Analysis | None:
    def load(place: Path) -> Analysis:
        arrays = _read(place / "reviews.parquet")
        vocabulary = pd.read_parquet(place / "vocabulary.parquet")
        words = Words(vocabulary=vocabulary, **_read(place / "words.parquet"))
        rivals = {n.removeprefix(_RIVAL): a for n, a in arrays.items() if n.startswith(_RIVAL)}
        own = {name: arrays[name] for name in PER_REVIEW}
        return Analysis(tuple(aspects), rivals=rivals, words=words, **own)

    return parts.intact(place, load)


def word_rows(place: Path) -> Array | None:
    """`Words.row` of a stored analysis, without reading the rest."""
    return parts.intact(place, lambda at: _read(at / "words.parquet", ["row"])["row"])


def save_term_part(part: TermPart, place: Path) -> None:
    with whole_folder(parts.folder(place, part.rows)) as draft:
        part.terms.to_parquet(draft / "terms.parquet")
        part.cues.to_parquet(draft / "cues.parquet")
        _write({"lemma": part.lemmas, "vector": part.vectors}, draft / "lemmas.parquet")


def load_term_parts(place: Path, plan: Sequence[Rows]) -> list[TermPart]:
    def load(rows: Rows, path: Path) -> TermPart:
        lemmas = _read(path / "lemmas.parquet")
        terms, cues = (pd.read_parquet(path / f"{name}.parquet") for name in ("terms", "cues"))
        return TermPart(rows, terms, cues, lemmas["lemma"], lemmas["vector"])

    there = parts.finished(place, plan)
    found = (parts.intact(parts.folder(place, rows), partial(load, rows)) for rows in there)
    return [part for part in found if part is not None]
