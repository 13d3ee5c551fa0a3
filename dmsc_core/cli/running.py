"""Starts a command's work, with its progress and warnings on standard error."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from dmsc_core.cli import printing
from dmsc_core.errors import InputError

if TYPE_CHECKING:
    from dmsc_core.intake import ReadOptions
    from dmsc_core.pipeline.partitions import Batch, Task
    from dmsc_core.pipeline.reader_pass import ChatReader
    from dmsc_core.pipeline.run import Run
    from dmsc_core.ratings.about import AspectSpec


def check_output(file: Path, output: Path) -> None:
    if output.is_dir():
        raise InputError(f"{output} is a folder. Give -o a file's name.")
    if output.exists() and file.exists() and file.samefile(output):
        raise InputError(f"That would overwrite the input, {file}. Give -o another name.")


@contextmanager
def running(
    file: Path,
    options: ReadOptions,
    output: Path,
    about: Sequence[AspectSpec] = (),
    reader: ChatReader | None = None,
) -> Iterator[Run]:
    from dmsc_core.intake import read_reviews
    from dmsc_core.pipeline.run import Run

    check_output(file, output)
    reviews = read_reviews(file, options=options)
    for warning in reviews.warnings:
        printing.warn(warning)
    with printing.progress_bar("Reading reviews") as progress:
        yield Run(reviews, progress, printing.warn, about, reader)
    printing.say(f"Wrote {output}")


def in_parts(source: Path, scheduler: str | None) -> bool:
    from dmsc_core.intake.folders import is_many

    return scheduler is not None or is_many(source)


@contextmanager
def batch(source: Path, options: ReadOptions, scheduler: str | None, task: Task) -> Iterator[Batch]:
    from dmsc_core.intake import read_reviews
    from dmsc_core.intake.folders import files_in
    from dmsc_core.pipeline.partitions import ANALYZE, KEYWORDS, Batch
    from dmsc_core.pipeline.run import suggested_aspects
    from dmsc_core.runtime.checkpoint import read_manifest

    needs_aspects = task.command in (ANALYZE, KEYWORDS) and not task.about
    if needs_aspects and not read_manifest(task.model).aspects:  # so that all parts have the same
        first = read_reviews(files_in(source)[0], options=options)
        task = replace(task, about=suggested_aspects(first, task.model))
    with printing.progress_bar("Reading reviews") as progress:
        yield Batch(source, options, task.pinned(), scheduler, progress, printing.warn)


def write_parts(
    source: Path, options: ReadOptions, scheduler: str | None, task: Task, folder: Path
) -> None:
    with batch(source, options, scheduler, task) as parts:
        written, kept = parts.write(folder)
    printing.say(f"Wrote {written} Parquet parts to {folder}; {kept} were there already.")
