"""The model and aspects that a file gets when the user names none, on every surface."""

from __future__ import annotations

from collections.abc import Mapping
from itertools import compress

from dmsc_core.models import choose_model, shipped_models
from dmsc_core.paths import GENERAL_MODEL
from dmsc_core.ratings.about import AspectSpec
from dmsc_core.runtime.checkpoint import Manifest
from dmsc_core.schema import ENGLISH, Reviews

MOST_LEFT_OUT = 0.1
"""A fixed model is not chosen if it would leave out a larger share of the reviews than this."""


def left_out(reviews: Reviews, model: Manifest, general: Manifest) -> int:
    """Return how many reviews `general` reads that `model` does not."""
    read, could = (reviews.read_in(one.languages).readable for one in (model, general))
    return int((could & ~read).sum())


def aspects_as_names(model: Manifest) -> tuple[AspectSpec, ...]:
    """Return a fixed model's aspects as a list, with the same names so that labels still apply."""
    return tuple(
        AspectSpec(aspect.name, (aspect.name.replace("_", " "),) * ("_" in aspect.name))
        for aspect in model.aspects
    )


def closest_model(reviews: Reviews, models: Mapping[str, Manifest]) -> str:
    """Return the fixed model that suits the English reviews, or `general` if none does."""
    english = reviews.read_in([ENGLISH]).readable
    return choose_model(list(compress(reviews.texts, english)), models)


def choose(
    reviews: Reviews, models: Mapping[str, Manifest] | None = None
) -> tuple[str, tuple[AspectSpec, ...]]:
    """Return the name of the model for these reviews, and the aspects to name to it.

    `general` with no aspects means that the pipeline suggests them. By default, the choice is among
    the shipped models.
    """
    models = models or shipped_models()
    name = closest_model(reviews, models)
    if left_out(reviews, models[name], models[GENERAL_MODEL]) > MOST_LEFT_OUT * len(reviews):
        return GENERAL_MODEL, aspects_as_names(models[name])
    return name, ()
