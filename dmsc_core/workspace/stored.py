"""Stored results, as Parquet. A result's folder is named after all it depends on, the code too."""

from __future__ import annotations

import hashlib
import json
import shutil
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from dmsc_core.files import whole_folder
from dmsc_core.paths import code_version
from dmsc_core.results.analysis import PER_REVIEW, PER_WORD, Analysis, Words
from dmsc_core.runtime.checkpoint import Manifest
from dmsc_core.schema import Array, Aspect
from dmsc_core.terms.term_parts import TermPart
from dmsc_core.workspace import datasets, jobs
from dmsc_core.workspace.datasets import Dataset
from dmsc_core.workspace.jobs import Job
from dmsc_core.workspace.store import Workspace

KEPT = 3
"""How many analyses of a dataset stay on disk, so that rolling back is instant."""
_RIVAL = "rival:"


def _place(workspace: Workspace, dataset: Dataset, kind: str, inputs: object) -> Path:
    key = hashlib.sha256(json.dumps([dataset.options.text, inputs]).encode()).hexdigest()[:16]
    return datasets.folder(workspace, dataset.id) / f"{kind}-{key}-{code_version()}"


def analysis_folder(workspace: Workspace, dataset: Dataset, model: Manifest) -> Path:
    column = dataset.options.overall
    overall = (
        [column, asdict(dataset.options.scales[column])] if dataset.use_overall and column else None
    )
    return _place(workspace, dataset, jobs.ANALYSIS, [model.version, dataset.tagger, overall])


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
    for kind in (jobs.ANALYSIS, jobs.TERMS):
        for place in workspace.datasets.glob(f"*/{kind}-*"):
            if stale(place.name):
                shutil.rmtree(place, ignore_errors=True)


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


def _read(path: Path) -> dict[str, Array]:
    arrays = {}
    with pq.ParquetFile(path) as file:
        for name, shape in json.loads(file.schema_arrow.metadata[b"shapes"]).items():
            table = file.read([f"{name}/{at}" for at in range(int(np.prod(shape)))])
            stacked = np.column_stack([column.to_numpy() for column in table.columns])
            arrays[name] = stacked.reshape(len(stacked), *shape)
    return arrays


def save_analysis(analysis: Analysis, place: Path) -> None:
    rivals = {_RIVAL + name: score for name, score in analysis.rivals.items()}
    with whole_folder(place) as draft:
        _write({n: getattr(analysis, n) for n in PER_REVIEW} | rivals, draft / "reviews.parquet")
        _write({n: getattr(analysis.words, n) for n in PER_WORD}, draft / "words.parquet")
        analysis.words.vocabulary.to_parquet(draft / "vocabulary.parquet")
    for old in sorted(place.parent.glob("analysis-*"), key=lambda p: p.stat().st_mtime)[:-KEPT]:
        shutil.rmtree(old, ignore_errors=True)


def load_analysis(place: Path, aspects: Sequence[Aspect]) -> Analysis | None:
    """None if it is missing or damaged: it can always be computed again."""
    try:
        arrays = _read(place / "reviews.parquet")
        vocabulary = pd.read_parquet(place / "vocabulary.parquet")
        words = Words(vocabulary=vocabulary, **_read(place / "words.parquet"))
    except (OSError, pa.ArrowException):
        shutil.rmtree(place, ignore_errors=True)
        return None
    rivals = {n.removeprefix(_RIVAL): a for n, a in arrays.items() if n.startswith(_RIVAL)}
    own = {name: arrays[name] for name in PER_REVIEW}
    return Analysis(tuple(aspects), rivals=rivals, words=words, **own)


def term_parts(place: Path) -> list[Path]:
    return sorted(place.glob("part-*"))


def save_term_part(part: TermPart, place: Path) -> None:
    number = 1 + max((int(path.name[5:]) for path in term_parts(place)), default=0)
    with whole_folder(place / f"part-{number:05d}") as draft:
        part.terms.to_parquet(draft / "terms.parquet")
        part.cues.to_parquet(draft / "cues.parquet")
        _write({"row": part.rows}, draft / "rows.parquet")
        _write({"lemma": part.lemmas, "vector": part.vectors}, draft / "lemmas.parquet")


def load_term_parts(place: Path) -> list[TermPart]:
    """A damaged part is dropped, and the next run reads its reviews again."""
    parts = []
    for path in term_parts(place):
        try:
            lemmas, rows = _read(path / "lemmas.parquet"), _read(path / "rows.parquet")["row"]
            terms, cues = (pd.read_parquet(path / f"{name}.parquet") for name in ("terms", "cues"))
            parts.append(TermPart(rows, terms, cues, lemmas["lemma"], lemmas["vector"]))
        except (OSError, pa.ArrowException):
            shutil.rmtree(path, ignore_errors=True)
    return parts
