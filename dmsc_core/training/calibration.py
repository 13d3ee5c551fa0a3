"""Fitting a model's confidence to dev data."""

from collections.abc import Callable

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor

from dmsc_core.runtime.scaling import Scaling


def minimise(loss: Callable[[Tensor], Tensor], size: int) -> list[float]:
    """Minimise a loss from zeros, with a penalty on moving, so that little data changes little."""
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
    """Return the temperature that calibrates (N, C) logits."""
    logits, classes = logits.cpu(), classes.cpu()
    best = minimise(lambda v: F.cross_entropy(logits / v.exp(), classes, reduction="sum"), 1)
    return float(np.exp(best[0]))


def fit_scaling(logits: Tensor, classes: Tensor) -> Scaling:
    """Return a temperature, and one tilt toward high or low ratings that all aspects share."""
    logits, classes, steps = logits.cpu(), classes.cpu(), torch.arange(logits.shape[-1])

    def loss(values: Tensor) -> Tensor:
        scaled = logits / values[0].exp() + values[1] * steps
        return F.cross_entropy(scaled.transpose(1, 2), classes, ignore_index=-1, reduction="sum")

    log_temperature, tilt = minimise(loss, 2)
    return Scaling(float(np.exp(log_temperature)), tilt)
