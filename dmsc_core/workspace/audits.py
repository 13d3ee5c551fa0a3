"""Which of a dataset's reviews have been handed out for the audit."""

from __future__ import annotations

import hashlib
import math
import sqlite3
from collections.abc import Sequence

import numpy as np

from dmsc_core.labelling import queue
from dmsc_core.labelling.queue import Audit
from dmsc_core.results.verdicts import Label
from dmsc_core.schema import ENGLISH, Mask, Reviews, Rows
from dmsc_core.workspace import datasets, labels
from dmsc_core.workspace.datasets import Dataset
from dmsc_core.workspace.store import Workspace


def _insert(db: sqlite3.Connection, dataset_id: str, rows: Rows) -> None:
    db.executemany("REPLACE INTO audit VALUES (?, ?)", [(dataset_id, int(row)) for row in rows])


def version_1_pool(reviews: Reviews) -> Rows:
    """The reviews that version 1 kept from training, in the order that it handed them out."""
    rows = np.flatnonzero(queue.candidates(reviews.read_in((ENGLISH,))))
    keys = [hashlib.sha256(reviews.texts[row].encode(errors="replace")).digest() for row in rows]
    size = min(math.ceil(len(rows) / 5), max(30, min(len(rows) // 10, 400)))
    return rows[sorted(range(len(rows)), key=keys.__getitem__)[:size]]


def adopt(workspace: Workspace, dataset: Dataset, reviews: Reviews) -> None:
    """Version 1 kept only a count, which means other reviews once the dataset changes."""
    if dataset.audit_drawn:
        rows = version_1_pool(reviews)[: dataset.audit_drawn]
        with workspace.database(write=True) as db:
            _insert(db, dataset.id, rows)
            datasets.write(db, dataset.id, audit_drawn=0)


def drawn(workspace: Workspace, dataset: Dataset, reviews: Reviews) -> Mask:
    adopt(workspace, dataset, reviews)
    with workspace.database() as db:
        found = db.execute("SELECT row FROM audit WHERE dataset = ?", (dataset.id,)).fetchall()
    return np.isin(np.arange(len(reviews)), [row for (row,) in found])


def load(workspace: Workspace, dataset: Dataset, reviews: Reviews) -> Audit:
    return Audit(queue.audit_pool(reviews), drawn(workspace, dataset, reviews))


def draw(workspace: Workspace, dataset_id: str, audit: Audit, rows: Sequence[int]) -> None:
    """Record that these reviews have been handed out. Only those of the pool count."""
    reached = audit.up_to(rows)
    if len(new := reached[~audit.drawn[reached]]):
        with workspace.database(write=True) as db:
            _insert(db, dataset_id, new)


def import_labels(
    workspace: Workspace, dataset: Dataset, audit: Audit, given: Sequence[Label], source: str
) -> int:
    """Like `labels.save`, and the audit advances over the reviews that are then labelled."""
    done = labels.load(workspace, dataset, list({label.aspect for label in given})).done
    done[[label.row for label in given]] = True
    covered = audit.covered(done | labels.skipped(workspace, dataset))
    with workspace.database(write=True) as db:
        _insert(db, dataset.id, covered)
        return labels.write(db, dataset.id, given, source)
