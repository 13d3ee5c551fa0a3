"""What a training in the workspace learns from, and which reviews a model has seen."""

from collections.abc import Sequence
from itertools import compress

import numpy as np

from dmsc_core.ratings.rated_texts import TEST, RatedTexts, rated_texts
from dmsc_core.results.verdicts import rating_columns
from dmsc_core.runtime import checkpoint
from dmsc_core.runtime.checkpoint import Manifest
from dmsc_core.runtime.held_out import TrainedOn, trained_on
from dmsc_core.schema import Aspect, Reviews
from dmsc_core.workspace import additions, audits, labels
from dmsc_core.workspace.datasets import Dataset
from dmsc_core.workspace.store import Workspace


def seen_by(workspace: Workspace, dataset: Dataset, reviews: Reviews, model: Manifest) -> TrainedOn:
    """Return the texts that a model was trained on, and what they have since been edited to.

    Version 1 kept no record, so its models count as having seen their upload, but for its audit.
    """
    seen, origin = trained_on(model), model.metrics.origin
    recorded = (model.folder / checkpoint.TRAINED_ON).exists()
    if not recorded and origin and origin.dataset == dataset.id:
        added = additions.history(workspace, dataset)
        rows = np.arange(added[0].first if added else len(reviews))
        rows = np.setdiff1d(rows, audits.version_1_pool(reviews.take(rows)))
        seen = TrainedOn().plus(reviews.texts[row] for row in rows)
    edits = additions.earlier_texts(workspace, dataset)
    edited = compress(edits, seen.holds(text for _, text in edits))
    return seen.plus(reviews.texts[row] for row, _ in edited)


def load(
    workspace: Workspace,
    dataset: Dataset,
    reviews: Reviews,
    aspects: Sequence[Aspect],
    start: Manifest,
    *,
    up_to: int | None = None,
) -> RatedTexts:
    """Return the ratings, and the labels as of the save `up_to`, in the start's languages."""
    given = labels.load(workspace, dataset, aspects, up_to=up_to)
    audit = audits.drawn(workspace, dataset, reviews)
    return rated_texts(reviews.read_in(start.languages), aspects, labels=given, audit=audit)


def describe(
    workspace: Workspace, dataset: Dataset, reviews: Reviews, aspects: Sequence[Aspect]
) -> str:
    """Return what the model's card says that it was trained on."""
    rated = ["ratings"] * bool(rating_columns(list(reviews.ratings), aspects))
    labelled = ["labels"] * bool(labels.load(workspace, dataset, aspects).given.any())
    return f"the {' and '.join(rated + labelled)} of {dataset.name}"


def unseen_test(
    workspace: Workspace, dataset: Dataset, reviews: Reviews, other: Manifest, data: RatedTexts
) -> RatedTexts:
    """Return the part of the test that another model can read, and has not seen."""
    test = data.new_to(seen_by(workspace, dataset, reviews, other)).part(TEST)
    readable = set(compress(reviews.texts, reviews.read_in(other.languages).readable))
    return test.without(np.array([text not in readable for text in test.texts], dtype=bool))
