"""Many files, in parts that are written one by one, here or on a Dask cluster.

This process reads the files and writes the results, so workers need no shared disk: only the
package, and the model under the same name or path.
"""

from __future__ import annotations

import hashlib
import json
import threading
from collections.abc import Callable, Iterable, Iterator
from dataclasses import asdict, dataclass, replace
from functools import lru_cache, partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from dmsc_core.errors import InputError, ModelError
from dmsc_core.files import whole_file
from dmsc_core.intake import ReadOptions, read_reviews, read_table
from dmsc_core.intake.cells import STRING, as_text
from dmsc_core.intake.folders import files_in
from dmsc_core.keywords import akr
from dmsc_core.keywords.tagger import SHIPPED
from dmsc_core.models import Model, load_general_model, load_model
from dmsc_core.pipeline import stages
from dmsc_core.pipeline.cluster import on_cluster
from dmsc_core.pipeline.passes import chunks, texts_of
from dmsc_core.pipeline.run import Run
from dmsc_core.pipeline.topic_pass import passages_of
from dmsc_core.ratings.about import AspectSpec
from dmsc_core.results.tables import our_name
from dmsc_core.results.writers import write_table
from dmsc_core.runtime import checkpoint
from dmsc_core.schema import Array, Progress, Reviews

ANALYZE, TERMS, KEYWORDS, TOPICS = "analyze", "terms", "keywords", "topics"
PART_ROWS = {ANALYZE: 2500, TERMS: 500, KEYWORDS: 10_000, TOPICS: 1000}
MARKER, FORMAT_VERSION = "_dmsc.json", 1
_loading = threading.Lock()


@dataclass(frozen=True)
class Task:
    """What to do to every part. The versions let a worker prove that it would do the same."""

    command: str
    model: str
    overall: bool = False
    terms: tuple[str, ...] = ()
    tagger: str = SHIPPED
    about: tuple[AspectSpec, ...] = ()
    hidden: tuple[str, ...] = ()
    plain: bool = False
    versions: tuple[str, ...] = ()

    def pinned(self) -> Task:
        """Return the task with its model's full path, and the model's and stages' versions here."""
        manifest = checkpoint.read_manifest(self.model)
        where = self.model if self.model in checkpoint.shipped() else str(manifest.folder.resolve())
        stage = stages.PASSAGES if self.command == TOPICS else stages.TABLES
        return replace(self, model=where, versions=(manifest.version, stage.tag))


@dataclass(frozen=True, eq=False)
class Part:
    """Some reviews of one file. `name` changes with anything that their result depends on."""

    name: str
    source: str
    first_row: int
    reviews: Reviews


@lru_cache(maxsize=1)
def _model(task: Task) -> Model:
    if task.pinned().versions != task.versions:
        raise ModelError(
            f"A worker has another version of the model {task.model}, or of this package. "
            "Give every worker the same as here."
        )
    return load_model(task.model)


def _passages(reviews: Reviews, model: Model) -> dict[str, Array]:
    """Return the fields of the reviews' `Passages`, or none if no review can be read."""
    general = load_general_model(model)
    rows = np.flatnonzero(reviews.read_in(general.languages).readable)
    if not len(rows):
        return {}
    passages = passages_of(general.encode(texts_of(reviews, rows)), general)
    return vars(passages) | {"row": rows[passages.row]}


def process(task: Task, part: Part) -> tuple[Any, list[str]]:
    """Return one part's table, tallies or passages, and its warnings. The model is loaded once."""
    with _loading:
        model = _model(task)
    if task.command == TOPICS:
        return _passages(part.reviews, model), []
    warnings: list[str] = []
    run = Run(part.reviews, None, warnings.append, task.about)
    if task.command == KEYWORDS:
        tallies = run.tallies(
            model, overall=task.overall, tagger=task.tagger, hidden=task.hidden, plain=task.plain
        )
        return list(tallies), warnings
    if task.command == TERMS:
        tables = run.terms(model, task.terms, first=part.first_row)
    else:
        tables = run.results(model, overall=task.overall, evidence=False)
    table = pd.concat(tables, ignore_index=True)
    return table.assign(**{our_name("source_file", table.columns): part.source}), warnings


def _column_types(files: Iterable[Path], options: ReadOptions) -> dict[str, Any]:
    """Return the type of every column of the files. One whose type varies is text."""
    types: dict[str, Any] = {}
    for path in files:
        for name, kind in read_table(path, options=options).frame.dtypes.items():
            types[name] = kind if types.get(name, kind) == kind else STRING
    return types


def _with_columns(reviews: Reviews, types: dict[str, Any]) -> Reviews:
    """Return the reviews with exactly these columns and types. Those that they lacked are null."""
    retyped = {
        name: as_text(column).where(column.notna())
        for name, column in reviews.table.items()
        if column.dtype != types[name]
    }
    table = reviews.table.assign(**retyped).reindex(columns=list(types)).astype(types)
    # Only some files may have an id column, so every part gets the ids in a column of ours.
    return replace(reviews, table=table, columns=replace(reviews.columns, id=None))


@dataclass(frozen=True)
class Batch:
    """A pinned task over all the files of a folder or pattern."""

    source: Path
    options: ReadOptions
    task: Task
    scheduler: str | None
    progress: Progress
    warn: Callable[[str], None]

    def parts(self) -> Iterator[Part]:
        files, done = files_in(self.source), 0
        # Parts read as one table only if they have the same columns, and only `analyze` copies any.
        to_align = self.task.command == ANALYZE and len(files) > 1
        types = _column_types(files, self.options) if to_align else {}
        for number, path in enumerate(files):
            whole = read_reviews(path, options=self.options)
            for warning in whole.warnings:
                self.warn(f"{path.name}: {warning}")
            with path.open("rb") as file:
                content = hashlib.file_digest(file, "sha256").hexdigest()
            source = str(path.relative_to(self.source) if self.source.is_dir() else path)
            inputs = json.dumps([source, content, asdict(self.options), asdict(self.task)])
            inputs += repr([(name, str(kind)) for name, kind in types.items()])
            key, first = hashlib.sha256(inputs.encode()).hexdigest()[:12], 0
            stem = "".join(c if c.isalnum() else "_" for c in source)[-60:]
            for reviews in chunks(whole, PART_ROWS[self.task.command]):
                total = (done - first + len(whole)) * len(files) // (number + 1)  # an estimate
                self.progress(done, total)
                if types:
                    reviews = _with_columns(reviews, types)
                yield Part(f"part-{stem}-{key}-{first:07d}.parquet", source, first, reviews)
                first, done = first + len(reviews), done + len(reviews)

    def results(self, parts: Iterable[Part]) -> Iterator[tuple[Part, Any]]:
        work = partial(process, self.task)
        found: Iterator[tuple[Part, Any]] = ((part, work(part)) for part in parts)
        if self.scheduler:
            found = on_cluster(self.scheduler, work, parts, self.warn)
        for part, (result, warnings) in found:
            for warning in warnings if part.first_row == 0 else []:
                self.warn(f"{part.source}: {warning}")
            yield part, result

    def prepare(self, folder: Path) -> None:
        """Mark `folder` as one of results, unless it holds something else."""
        if (
            folder.exists()
            and not (folder / MARKER).exists()
            and (folder.is_file() or any(folder.iterdir()))
        ):
            raise InputError(
                f"The results of many files go in a folder, and {folder} is in "
                "use. Give -o a new one."
            )
        files_in(self.source)
        with whole_file(folder / MARKER) as draft:
            draft.write_text(json.dumps({"format_version": FORMAT_VERSION}), encoding="utf-8")

    def write(self, folder: Path) -> tuple[int, int]:
        """Fill `folder` with this run's parts. Returns how many were written and how many kept."""
        self.prepare(folder)
        planned: set[str] = set()

        def unfinished() -> Iterator[Part]:
            for part in self.parts():
                planned.add(part.name)
                if not (folder / part.name).exists():
                    yield part

        written = 0
        for part, table in self.results(unfinished()):
            write_table([table], folder / part.name)
            written += 1
        for path in folder.glob("part-*.parquet"):
            if path.name not in planned:  # its input, options, model or stages have changed
                path.unlink()
        return written, len(planned) - written

    def tallies(self) -> Iterator[akr.Tallies]:
        """Yield the parts' tallies in order, so that sums round alike however work was spread."""
        found = {part.name: tallies for part, tallies in self.results(self.parts())}
        for name in sorted(found):
            yield from found[name]
