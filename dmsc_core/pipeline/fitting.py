"""The steps that follow any training: comparing with the model before, and saving."""

from __future__ import annotations

from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from dmsc_core.models import RatingModel
from dmsc_core.pipeline.passes import analyze
from dmsc_core.runtime.scores import Comparison, Metrics, Origin
from dmsc_core.schema import Array, Reviews
from dmsc_core.training import metrics
from dmsc_core.training.settings import Trained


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
