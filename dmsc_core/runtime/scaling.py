"""Calibration, as a model applies it."""

from __future__ import annotations

from dataclasses import dataclass

import torch
from torch import Tensor


@dataclass(frozen=True)
class Scaling:
    """Calibration of rating logits: divide by `temperature`, then add `tilt * class`."""

    temperature: float = 1.0
    tilt: float = 0.0

    def __call__(self, logits: Tensor) -> Tensor:
        classes = torch.arange(logits.shape[-1], device=logits.device)
        return logits / self.temperature + self.tilt * classes


@dataclass(frozen=True)
class Platt:
    """Calibration of mention logits: `slope * logit + shift`."""

    slope: float = 1.0
    shift: float = 0.0

    def __call__(self, logits: Tensor) -> Tensor:
        return self.slope * logits + self.shift
