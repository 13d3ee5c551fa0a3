"""The steps that follow FEDAR's training: calibration on dev data, and LEAD's tuned audiences."""

import copy
from dataclasses import replace

import numpy as np
import torch

from dmsc_core.ratings.fedar_task import FedarTask
from dmsc_core.ratings.fedar_weights import RatingHead
from dmsc_core.ratings.fixed_model import DROPOUT, TUNED, FixedModel
from dmsc_core.results.analysis import AUDIENCES
from dmsc_core.results.ranking import error_curves
from dmsc_core.training.calibration import fit_scaling

TUNING_BATCHES, TUNING_RATE = 5, 2e-4


def tune_audiences(task: FedarTask) -> tuple[RatingHead, ...]:
    """Train copies of the classifier on a few more batches each, at a tiny learning rate."""
    rng = np.random.default_rng(0)
    rated = task.train[task.examples.rated[task.train]]
    rows = rng.permutation(rated)[: AUDIENCES * TUNING_BATCHES * task.batch_size]
    summaries = task.summaries(rows)
    audiences = tuple(copy.deepcopy(task.network.classifier) for _ in range(AUDIENCES))
    for audience in audiences:
        optimizer = torch.optim.Adam(audience.parameters(), TUNING_RATE)
        for _ in range(TUNING_BATCHES):
            batch = rng.choice(len(rows), min(task.batch_size, len(rows)), replace=False)
            optimizer.zero_grad()
            task.ratings_loss(audience, summaries[batch], rows[batch]).backward()
            optimizer.step()
    return tuple(audience.frozen() for audience in audiences)


def calibrate(model: FixedModel, task: FedarTask) -> FixedModel:
    """Return the model with the task's weights, calibrated on dev, with the better audiences."""
    model = replace(model, weights=task.network.frozen(), tuned=tune_audiences(task))
    if not len(task.dev):
        return model
    with torch.no_grad():
        summary, classifier = task.summaries(task.dev), task.network.classifier
        classes = task.tensor(task.examples.classes[task.dev])
        overall = task.tensor(task.examples.overall[task.dev])
        known = ~overall.isnan()
        model = replace(
            model,
            text_only=fit_scaling(classifier(summary), classes),
            with_overall=fit_scaling(classifier(summary, overall)[known], classes[known]),
        )
    encoded = summary.cpu().numpy()
    found = {kind: replace(model, audience=kind).assess(encoded) for kind in (DROPOUT, TUNED)}
    scores = {kind: own.uncertainty for kind, own in found.items()}
    truth = np.where(classes.cpu() < 0, np.nan, classes.cpu())
    curves = error_curves(scores, found[TUNED].probabilities.argmax(-1).astype(float), truth)
    errors = curves.groupby("method").error.mean().to_dict()
    return replace(
        model,
        audience=TUNED if errors[TUNED] > errors[DROPOUT] else DROPOUT,
        metrics=replace(model.metrics, dev_error_among_least_certain=errors),
    )
