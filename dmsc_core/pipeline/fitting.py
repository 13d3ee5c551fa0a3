"""Training a rating model, and what follows any training: comparing, and saving."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from dmsc_core.files import whole_folder
from dmsc_core.models import RatingModel
from dmsc_core.ratings.about import AspectSpec
from dmsc_core.ratings.fixed_training import train_fixed
from dmsc_core.ratings.general_training import train_general
from dmsc_core.ratings.rated_texts import DEV, TRAIN, RatedTexts
from dmsc_core.runtime import checkpoint
from dmsc_core.runtime.held_out import TrainedOn, hash_fractions, trained_on
from dmsc_core.runtime.scores import Comparison, Metrics, Origin
from dmsc_core.schema import Array, Progress, Scale
from dmsc_core.text.column_names import aspect_key
from dmsc_core.training import metrics
from dmsc_core.training.loop import Watcher
from dmsc_core.training.settings import Trained, TrainSettings

MOST_COMPARED = 1000


def train_ratings(
    data: RatedTexts,
    settings: TrainSettings,
    about: Sequence[AspectSpec] = (),
    *,
    before: TrainedOn | None = None,
    state_file: Path | None = None,
    watch: Watcher | None = None,
    progress: Progress | None = None,
) -> Trained[Any]:
    """Train a model of the start model's kind. `progress` is that of encoding, which comes first.

    `before` is what the start model was trained on, if more is known than its own record says.
    """
    start = checkpoint.read_manifest(settings.start)
    before = trained_on(start) if before is None else before
    train = partial(train_general, about=about) if start.takes_names else train_fixed
    trained: Trained[Any] = train(
        data.new_to(before), settings, state_file=state_file, watch=watch, progress=progress
    )
    return replace(trained, seen=before.plus(data.part(TRAIN, DEV).texts))


def compare(test: RatedTexts, old: RatingModel, new: RatingModel) -> Comparison | None:
    """Compare two models on the aspects that both rate. Return None if `test` has none of them."""

    def columns(model: RatingModel) -> dict[tuple[str, Scale], int]:
        return {(aspect_key(a.name), a.scale): k for k, a in enumerate(model.aspects)}

    keys = [key for key in columns(new) if key in columns(old)]
    shared = [new.aspects[columns(new)[key]] for key in keys]

    def of_shared(ratings: Array, model: RatingModel) -> Array:
        return ratings[:, [columns(model)[key] for key in keys]]

    test = test.take(np.flatnonzero(~np.isnan(of_shared(test.ratings, new)).all(1)))
    test = test.take(np.argsort(hash_fractions(test.texts))[:MOST_COMPARED])
    if not test.texts:
        return None
    before, after = (of_shared(model.read(test.texts).ratings, model) for model in (old, new))
    return metrics.compare(of_shared(test.ratings, new), before, after, shared)


def save(trained: Trained[Any], folder: Path, origin: Origin | None = None) -> Metrics:
    """Save the model together with the record of what it was trained on."""
    model = replace(trained.model, metrics=replace(trained.model.metrics, origin=origin))
    checkpoint.check_destination(folder)
    with whole_folder(folder) as draft:
        model.save(draft, f"# {folder.name}\n\n{trained.card}")
        trained.seen.write(draft)
    return model.metrics
