"""The steps that follow training: calibration on dev data, and LEAD's tuned audiences."""

from __future__ import annotations

import copy
from collections.abc import Callable
from dataclasses import replace

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor

from dmsc_core.analysis import lead
from dmsc_core.analysis.queue import error_curves
from dmsc_core.models.fedar import Classifier
from dmsc_core.models.rating_model import DROPOUT, TUNED, Platt, RatingModel, Scaling
from dmsc_core.training.fedar_task import FedarTask

TUNING_BATCHES, TUNING_RATE = 5, 2e-4


def _minimise(loss: Callable[[Tensor], Tensor], size: int) -> list[float]:
    """From zeros, with a penalty on moving, so that little data changes little."""
    values = torch.zeros(size, requires_grad=True)
    optimizer = torch.optim.LBFGS([values], max_iter=60, line_search_fn="strong_wolfe")

    def step() -> Tensor:
        optimizer.zero_grad()
        total = loss(values) + 5 * values.square().sum()
        total.backward()
        return total

    with torch.enable_grad():
        optimizer.step(step)
    return values.tolist()


def fit_temperature(logits: Tensor, classes: Tensor) -> float:
    """For (N, C) logits."""
    logits, classes = logits.cpu(), classes.cpu()
    best = _minimise(lambda v: F.cross_entropy(logits / v.exp(), classes, reduction="sum"), 1)
    return float(np.exp(best[0]))


def fit_scaling(logits: Tensor, classes: Tensor) -> Scaling:
    """A temperature, and one tilt toward high or low ratings that all aspects share."""
    logits, classes, steps = logits.cpu(), classes.cpu(), torch.arange(logits.shape[-1])

    def loss(values: Tensor) -> Tensor:
        scaled = logits / values[0].exp() + values[1] * steps
        return F.cross_entropy(scaled.transpose(1, 2), classes, ignore_index=-1, reduction="sum")

    log_temperature, tilt = _minimise(loss, 2)
    return Scaling(float(np.exp(log_temperature)), tilt)


def fit_platt(logits: Tensor, mentioned: Tensor) -> Platt:
    """Both (N, K): each review's mention logits, and whether it does mention each aspect."""

    def loss(values: Tensor) -> Tensor:
        scaled = values[0].exp() * logits + 4 * values[1]
        return F.binary_cross_entropy_with_logits(scaled, mentioned, reduction="sum")

    log_slope, shift = _minimise(loss, 2)
    return Platt(float(np.exp(log_slope)), 4 * shift)


def tune_audiences(task: FedarTask) -> tuple[Classifier, ...]:
    """Train copies of the classifier on a few more batches each, at a tiny learning rate."""
    rng = np.random.default_rng(0)
    rated = task.train[(task.examples.classes[task.train] >= 0).any(1)]
    rows = rng.permutation(rated)[: lead.AUDIENCES * TUNING_BATCHES * task.batch_size]
    summaries = task.summaries(rows)
    audiences = tuple(copy.deepcopy(task.network.classifier) for _ in range(lead.AUDIENCES))
    for audience in audiences:
        optimizer = torch.optim.Adam(audience.parameters(), TUNING_RATE)
        for _ in range(TUNING_BATCHES):
            batch = rng.choice(len(rows), min(task.batch_size, len(rows)), replace=False)
            optimizer.zero_grad()
            task.ratings_loss(audience, summaries[batch], rows[batch]).backward()
            optimizer.step()
    return audiences


def finish(model: RatingModel, task: FedarTask) -> RatingModel:
    """Calibrate on dev, add tuned audiences, and default to the kind that ranks dev errors best."""
    model = replace(model, tuned=tune_audiences(task))
    if not len(task.dev):
        return model
    with torch.no_grad():
        summary, classifier = task.summaries(task.dev), model.network.classifier
        classes = task.tensor(task.examples.classes[task.dev])
        overall = task.tensor(task.examples.overall[task.dev])
        known = ~overall.isnan()
        model = replace(
            model,
            text_only=fit_scaling(classifier(summary), classes),
            with_overall=fit_scaling(classifier(summary, overall)[known], classes[known]),
        )
        logits = model.logits(summary)
        heard = {
            k: lead.hear(model, lead.audiences(model, k), summary, None) for k in (DROPOUT, TUNED)
        }
        scores = {k: lead.lead(lead.doubts(logits, h)).cpu().numpy() for k, h in heard.items()}
    truth = np.where(classes.cpu() < 0, np.nan, classes.cpu())
    curves = error_curves(scores, logits.argmax(-1).cpu().numpy().astype(float), truth)
    errors = curves.groupby("method").error.mean().to_dict()
    return replace(
        model,
        audience=TUNED if errors[TUNED] > errors[DROPOUT] else DROPOUT,
        metrics=model.metrics | {"dev_error_among_least_certain": errors},
    )
