"""The passages of each encoded part, stored beside it so that topics need no model."""

from __future__ import annotations

from dataclasses import asdict, replace
from pathlib import Path

import numpy as np
from safetensors.numpy import load_file

from dmsc_core.topics.topic_passages import Passages, join_passages
from dmsc_core.workspace.parts import Parts, intact, write_arrays

_FILE = "passages.safetensors"


def save_passages(passages: Passages, folder: Path) -> None:
    write_arrays(asdict(passages), folder / _FILE)


def load_passages(parts: Parts) -> Passages | None:
    """With the dataset's own rows, and without the reviews that have changed or gone."""
    found = []
    for part in parts.finished():
        if arrays := intact(part.folder, lambda folder: load_file(folder / _FILE)):
            own = Passages(**arrays).take(part.kept[arrays["row"]])
            found.append(replace(own, row=part.rows[np.cumsum(part.kept)[own.row] - 1]))
    return join_passages(found) if found else None
