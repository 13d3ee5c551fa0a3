"""The training of `general`: one network learns aspects, statements and kinds of passage."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any, Protocol

import numpy as np
from torch import Tensor

from dmsc_core.schema import Array
from dmsc_core.training.loop import DevScore
from recipes.tuning import Tuner

LAYER_DECAY, HEAD_RATE, PROJECTION_RATE, HABIT_RATE = 0.9, 2e-3, 3e-4, 2e-2

Step = Callable[[], Tensor]
"""A batch, which gives its loss when it is called."""


class Objective(Protocol):
    def steps(self, rng: np.random.Generator) -> list[Step]:
        """Return the next round's batches. Successive rounds go on through the data."""


class GeneralTask:
    """Shuffles the objectives' steps together. `habit` is trained beside the network."""

    def __init__(self, tuner: Tuner, objectives: Sequence[Objective], habit: Tensor) -> None:
        self.tuner, self.network, self.habit = tuner, tuner.network, habit
        self.objectives, self.planned = objectives, list[Step]()

    def parameter_groups(self, learning_rate: float) -> list[dict[str, Any]]:
        own = ("encoder.", "statement.")
        head = [p for name, p in self.network.named_parameters() if not name.startswith(own)]
        return [
            {"params": head, "lr": HEAD_RATE},
            {"params": list(self.network.statement.parameters()), "lr": PROJECTION_RATE},
            {"params": [self.habit], "lr": HABIT_RATE},
        ] + [
            {"params": list(layer.parameters()), "lr": learning_rate * LAYER_DECAY**depth}
            for depth, layer in enumerate(reversed(self.tuner.tuned))
        ]

    def batches(self, rng: np.random.Generator) -> list[Array]:
        first = len(self.planned)
        self.planned += [step for objective in self.objectives for step in objective.steps(rng)]
        return list(rng.permutation(np.arange(first, len(self.planned)))[:, None])

    def loss(self, rows: Array) -> Tensor:
        self.habit.grad = None
        return self.planned[rows[0]]()

    def check(self) -> DevScore | None:
        return None
