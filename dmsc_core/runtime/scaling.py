"""Calibration, as a model applies it."""

from dataclasses import dataclass
from typing import Any, TypeVar

import numpy as np

Values = TypeVar("Values", bound=Any)  # arrays or tensors


@dataclass(frozen=True)
class Scaling:
    """Calibration of rating logits: divide by `temperature`, then add `tilt * class`."""

    temperature: float = 1.0
    tilt: float = 0.0

    def __call__(self, logits: Values) -> Values:
        tilts = self.tilt * np.arange(logits.shape[-1], dtype=np.float32)
        return logits / self.temperature + (
            tilts if isinstance(logits, np.ndarray) else logits.new_tensor(tilts)
        )


@dataclass(frozen=True)
class Platt:
    """Calibration of mention logits: `slope * logit + shift`."""

    slope: float = 1.0
    shift: float = 0.0

    def __call__(self, logits: Values) -> Values:
        return logits * self.slope + self.shift
