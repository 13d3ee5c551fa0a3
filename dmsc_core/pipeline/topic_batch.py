"""One list of topics across many files.

The encoder, which is the slow step, reads the parts here or on a cluster. Their passages are kept
beside the results, so that a later run reads only what is new. This process then judges them.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
from safetensors.numpy import load_file

from dmsc_core.files import whole_file
from dmsc_core.models import load_general_model
from dmsc_core.pipeline.cache import write_arrays
from dmsc_core.pipeline.partitions import Batch, Part
from dmsc_core.pipeline.topic_pass import finder_of
from dmsc_core.results.writers import write_table
from dmsc_core.schema import Columns, Reviews
from dmsc_core.topics.passages import Corpus, Passages, join_passages
from dmsc_core.topics.results import Topics
from dmsc_core.topics.state import TopicState, describe, extend, tabulate

ROWS_AT_ONCE = 100_000  # reviews that are judged together, and among which copies are found
_PASSAGES = "_passages"  # readers of a Parquet folder skip a name that starts with an underscore


def _stored(folder: Path, part: Part) -> Path:
    return (folder / _PASSAGES / part.name).with_suffix(".safetensors")


def _joined(parts: Sequence[Reviews]) -> Reviews:
    """Return the parts' texts, languages and days, without the columns that may differ."""
    texts, ids = [t for part in parts for t in part.texts], [i for part in parts for i in part.ids]
    status, duplicate, language = (
        np.concatenate([getattr(part, name) for part in parts])
        for name in ("status", "duplicate", "language")
    )
    table = pd.DataFrame(index=range(len(texts)))
    days = np.concatenate([part.days for part in parts])
    return Reviews(table, Columns(text=()), texts, ids, status, duplicate, language, dates=days)


def _groups(batch: Batch) -> Iterator[list[Part]]:
    """Read the files again, and yield their parts in runs that fit in memory."""
    group: list[Part] = []
    for part in replace(batch, warn=lambda _: None, progress=lambda *_: None).parts():
        if sum(len(own.reviews) for own in group) >= ROWS_AT_ONCE:
            yield group
            group = []
        group.append(replace(part, reviews=_joined([part.reviews])))
    yield group


def _corpus(parts: Sequence[Part], folder: Path) -> Corpus | None:
    found, first = [], 0
    for part in parts:
        if arrays := load_file(_stored(folder, part)):
            found.append(Passages(**arrays | {"row": arrays["row"] + first}))
        first += len(part.reviews)
    if not found:
        return None
    return Corpus(join_passages(found), _joined([part.reviews for part in parts]))


def write_topics(batch: Batch, folder: Path) -> tuple[int, int]:
    """Fill `folder` with the parts' passages. Returns how many were read, and how many kept."""
    batch.prepare(folder)
    (folder / _PASSAGES).mkdir(exist_ok=True)
    read, current = 0, set[Path]()
    unread = (part for part in batch.parts() if not _stored(folder, part).exists())
    for part, arrays in batch.results(unread):
        with whole_file(_stored(folder, part)) as draft:
            write_arrays(arrays, draft)
        read += 1
    state, finder = TopicState(), finder_of(load_general_model())
    for parts in _groups(batch):
        if corpus := _corpus(parts, folder):
            state = extend(state, corpus, finder)
    for parts in _groups(batch):
        every, first = np.ones(sum(len(part.reviews) for part in parts), bool), 0
        topics = Topics.none(every)
        if corpus := _corpus(parts, folder):
            topics = describe(tabulate(state, corpus, finder), state, every)
        table = topics.table()
        for part in parts:
            own = table[table.row.between(first, first + len(part.reviews) - 1)]
            own = own.assign(row=own.row - first + part.first_row, source_file=part.source)
            write_table([own], folder / part.name)
            current |= {folder / part.name, _stored(folder, part)}
            first += len(part.reviews)
    for path in {*folder.glob("part-*.parquet"), *folder.glob(f"{_PASSAGES}/part-*")} - current:
        path.unlink()
    return read, len(current) // 2 - read
