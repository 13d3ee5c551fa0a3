"""Training a rating model, and what follows any training: comparing, and saving."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from dmsc_core.models import RatingModel
from dmsc_core.pipeline.passes import analyze
from dmsc_core.ratings.about import Named
from dmsc_core.ratings.fixed_training import train_fixed
from dmsc_core.ratings.general_training import train_general
from dmsc_core.ratings.rated_texts import RatedTexts
from dmsc_core.runtime import checkpoint
from dmsc_core.runtime.scores import Comparison, Metrics, Origin
from dmsc_core.schema import Array, Progress, Reviews
from dmsc_core.training import metrics
from dmsc_core.training.loop import Watcher
from dmsc_core.training.settings import Trained, TrainSettings


def train_ratings(
    data: RatedTexts,
    settings: TrainSettings,
    about: Sequence[Named] = (),
    *,
    state_file: Path | None = None,
    watch: Watcher | None = None,
    progress: Progress | None = None,
) -> Trained[Any]:
    """A model of the start model's kind. `progress` is that of encoding, which comes first."""
    if checkpoint.read_manifest(settings.start).kind != checkpoint.GENERAL:
        return train_fixed(data, settings, state_file=state_file, watch=watch, progress=progress)
    return train_general(
        data, settings, about, state_file=state_file, watch=watch, progress=progress
    )


def compare(
    reviews: Reviews, truth: Array, old: RatingModel, new: RatingModel
) -> Comparison | None:
    """On the aspects that both rate. `truth` has the new model's; None if it rates none of them."""
    shared = [aspect for aspect in new.aspects if aspect in old.aspects]

    def of_shared(ratings: Array, model: RatingModel) -> Array:
        return ratings[:, [model.aspects.index(aspect) for aspect in shared]]

    if np.isnan(truth := of_shared(truth, new)).all():
        return None
    before, after = (of_shared(analyze(reviews, model).ratings, model) for model in (old, new))
    return metrics.compare(truth, before, after, shared)


def save(trained: Trained[Any], folder: Path, origin: Origin | None = None) -> Metrics:
    model = replace(trained.model, metrics=replace(trained.model.metrics, origin=origin))
    model.save(folder, f"# {folder.name}\n\n{trained.card}")
    return model.metrics
