"""Stores which of the reviews that need an answer are ticked as done."""

from dataclasses import dataclass

import numpy as np

from dmsc_core.intake import identity
from dmsc_core.schema import Mask, Reviews
from dmsc_core.topics.passages import text_key
from dmsc_core.workspace.store import Workspace


@dataclass(frozen=True, eq=False)
class Ticks:
    """The (N,) reviews that are `done`, and those that were but have been `edited` since."""

    done: Mask
    edited: Mask


def _key(text: str) -> int:
    return text_key(identity.plain(text))


def load(workspace: Workspace, dataset_id: str, reviews: Reviews) -> Ticks:
    done, edited = np.zeros((2, len(reviews)), dtype=bool)
    statement = "SELECT row, text_key FROM ticks WHERE dataset = ? AND row < ?"
    for row, key in workspace.query(statement, (dataset_id, len(reviews))):
        (done if key == _key(reviews.texts[row]) else edited)[row] = True
    return Ticks(done, edited)


def tick(workspace: Workspace, dataset_id: str, reviews: Reviews, row: int) -> None:
    """Mark a review as done, for as long as its text stays as it is."""
    cells = dataset_id, row, _key(reviews.texts[row])
    workspace.execute("REPLACE INTO ticks VALUES (?, ?, ?)", cells)


def untick(workspace: Workspace, dataset_id: str, row: int) -> None:
    workspace.execute("DELETE FROM ticks WHERE dataset = ? AND row = ?", (dataset_id, row))
