"""Stores which of a dataset's reviews are in the audit. Only labelling adds to it."""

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


def _insert(db: sqlite3.Connection, dataset_id: str, rows: Rows, save: int | None = None) -> None:
    cells = [(dataset_id, int(row), save) for row in rows]
    db.executemany("INSERT OR IGNORE INTO audit VALUES (?, ?, ?)", cells)


def version_1_pool(reviews: Reviews) -> Rows:
    """Return the reviews that version 1 kept from training, in the order it handed them out."""
    rows = np.flatnonzero(queue.candidates(reviews.read_in((ENGLISH,))))
    keys = [hashlib.sha256(reviews.texts[row].encode(errors="replace")).digest() for row in rows]
    size = min(math.ceil(len(rows) / 5), max(30, min(len(rows) // 10, 400)))
    return rows[sorted(range(len(rows)), key=keys.__getitem__)[:size]]


def adopt(workspace: Workspace, dataset: Dataset, reviews: Reviews) -> None:
    """Turn version 1's count of audit reviews into a list, before the dataset can change."""
    if dataset.audit_drawn:
        rows = version_1_pool(reviews)[: dataset.audit_drawn]
        with workspace.database(write=True) as db:
            _insert(db, dataset.id, rows)
            datasets.write(db, dataset.id, audit_drawn=0)


def drawn(workspace: Workspace, dataset: Dataset, reviews: Reviews) -> Mask:
    adopt(workspace, dataset, reviews)
    found = workspace.query("SELECT row FROM audit WHERE dataset = ?", (dataset.id,))
    return np.isin(np.arange(len(reviews)), [row for (row,) in found])


def load(workspace: Workspace, dataset: Dataset, reviews: Reviews) -> Audit:
    return Audit(queue.audit_pool(reviews), drawn(workspace, dataset, reviews))


def draw(workspace: Workspace, dataset_id: str, audit: Audit, rows: Sequence[int]) -> None:
    """Add to the audit those of these reviews that are in its pool, and all before them."""
    reached = audit.up_to(rows)
    if len(new := reached[~audit.drawn[reached]]):
        with workspace.database(write=True) as db:
            _insert(db, dataset_id, new)


def import_labels(
    workspace: Workspace, dataset: Dataset, audit: Audit, given: Sequence[Label], source: str
) -> int:
    """Save imported labels, and extend the audit over them. `labels.undo` takes back both."""
    done = labels.load(workspace, dataset, list({label.aspect for label in given})).done
    done[[label.row for label in given]] = True
    covered = audit.covered(done | labels.skipped(workspace, dataset))
    if not np.isin([label.row for label in given], audit.pool).any():
        covered = covered[:0]
    with workspace.database(write=True) as db:
        number = labels.write(db, dataset.id, given, source)
        _insert(db, dataset.id, covered, number)
    return number
