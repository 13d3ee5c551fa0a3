"""What to offer for an upload: a dataset that it overlaps, and a model that suits it."""

from __future__ import annotations

from collections.abc import Mapping
from itertools import compress

import pandas as pd

from dmsc_core.errors import StorageError
from dmsc_core.intake import identity
from dmsc_core.intake.cells import as_text
from dmsc_core.models import choose_model
from dmsc_core.paths import GENERAL_MODEL
from dmsc_core.ratings.about import AspectSpec
from dmsc_core.runtime.checkpoint import Manifest
from dmsc_core.schema import Reviews
from dmsc_core.workspace import datasets
from dmsc_core.workspace.datasets import Dataset
from dmsc_core.workspace.store import Workspace

MANY = 0.1
"""Past this share of reviews that only `general` can read, it is suggested in a model's place."""


def overlapping(workspace: Workspace, frame: pd.DataFrame) -> Dataset | None:
    """The dataset that shares the most texts with this table, if any shares more than a few."""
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


def left_out(reviews: Reviews, model: Manifest, general: Manifest) -> int:
    """How many reviews `general` reads that `model` does not."""
    read, could = (reviews.read_in(one.languages).readable for one in (model, general))
    return int((could & ~read).sum())


def model_for(reviews: Reviews, models: Mapping[str, Manifest]) -> str:
    """The models with aspects of their own read only English, so only that is compared."""
    best = choose_model(list(compress(reviews.texts, reviews.readable)), models)
    return best if best in models else GENERAL_MODEL


def aspects_as_names(model: Manifest) -> tuple[AspectSpec, ...]:
    """The same names, so that labels and the file's own ratings apply under either model."""
    return tuple(
        AspectSpec(aspect.name, (aspect.name.replace("_", " "),) * ("_" in aspect.name))
        for aspect in model.aspects
    )
