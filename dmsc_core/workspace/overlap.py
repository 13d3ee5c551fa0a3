"""Which dataset an upload overlaps, and so may be a later export of."""

import pandas as pd

from dmsc_core.errors import StorageError
from dmsc_core.intake import identity
from dmsc_core.intake.cells import as_text
from dmsc_core.workspace import datasets
from dmsc_core.workspace.datasets import Dataset
from dmsc_core.workspace.store import Workspace


def overlapping(workspace: Workspace, frame: pd.DataFrame) -> Dataset | None:
    """Return the dataset that shares the most texts with a table, if more than a few."""
    everything = datasets.every(workspace)
    if not everything:
        return None
    worded = (as_text(frame[name]) for name in frame if pd.api.types.is_string_dtype(frame[name]))
    cells = {cell for own in worded for cell in own[own.str.len() >= identity.UNCOMMON].str.strip()}

    def shared(dataset: Dataset) -> int:
        try:
            table = datasets.load_table(workspace, dataset, dataset.options.text)
        except StorageError:
            return 0
        count = max(len(cells.intersection(as_text(table[n]).str.strip())) for n in table)
        return count if count >= min(identity.EVIDENCE, len(frame) / 2, dataset.rows / 2) else 0

    counts = [shared(dataset) for dataset in everything]
    return everything[counts.index(max(counts))] if any(counts) else None
