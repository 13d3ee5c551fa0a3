"""The one training loop: warm-up and linear decay, a dev check each epoch, resumable."""

import time
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, Protocol

import numpy as np
import torch
from torch import Tensor, nn
from torch.optim.lr_scheduler import LambdaLR

from dmsc_core.files import whole_file
from dmsc_core.runtime.scores import Epoch
from dmsc_core.schema import Array
from dmsc_core.training.muon import Muon

WARM_UP = 0.06


@dataclass(frozen=True)
class Schedule:
    epochs: int
    learning_rate: float
    weight_decay: float = 0.02
    seed: int = 0


@dataclass(frozen=True)
class DevScore:
    """An epoch's score on dev. The epoch with the highest `merit` is kept."""

    loss: float
    accuracy: float
    merit: float


@dataclass(frozen=True)
class Status:
    """The progress of a training run."""

    step: int
    steps: int
    loss: float
    seconds_left: float
    epochs: tuple[Epoch, ...]


Watcher = Callable[[Status], None]


class Task(Protocol):
    """What the loop needs to know of a model and its data."""

    @property
    def network(self) -> nn.Module: ...

    def parameter_groups(self, learning_rate: float) -> list[dict[str, Any]]:
        """Return the optimiser's groups. Muon trains those with `"muon": True`, AdamW the rest."""

    def batches(self, rng: np.random.Generator) -> list[Array]:
        """Return one epoch's batches of example numbers, in training order."""

    def loss(self, rows: Array) -> Tensor: ...

    def check(self) -> DevScore | None:
        """Return the score on dev, or None if there is no dev data. The last epoch is then kept."""


def optimizers_for(task: Task, schedule: Schedule) -> list[torch.optim.Optimizer]:
    groups = task.parameter_groups(schedule.learning_rate)
    plain = [group for group in groups if not group.get("muon")]
    matrices = [group for group in groups if group.get("muon")]
    adam = torch.optim.AdamW(plain, weight_decay=schedule.weight_decay, fused=True)
    return [adam, Muon(matrices, schedule.weight_decay)] if matrices else [adam]


def rate_share(step: int, steps: int) -> float:
    """Return the share of its peak that the learning rate has at a step, counted from 0."""
    return min((step + 1) / (WARM_UP * steps), (steps - step) / ((1 - WARM_UP) * steps), 1)


def take_step(task: Task, rows: Array, rates: Sequence[LambdaLR]) -> Tensor:
    """Learn from one batch, and give its loss."""
    loss = task.loss(rows)
    task.network.zero_grad()
    loss.backward()
    nn.utils.clip_grad_norm_(task.network.parameters(), 2.0)
    for rate in rates:
        rate.optimizer.step()
        rate.step()
    return loss


def fit(
    task: Task, schedule: Schedule, *, state_file: Path | None = None, watch: Watcher | None = None
) -> tuple[Epoch, ...]:
    """Train `task.network` and leave it at its best epoch, in eval mode.

    With `state_file`, every finished epoch is saved there and a later call carries on from it,
    to the same weights as an unbroken run.
    """
    network = task.network
    trained = {name: p for name, p in network.named_parameters() if p.requires_grad}
    optimizers = optimizers_for(task, schedule)
    plan = [task.batches(np.random.default_rng([schedule.seed, n])) for n in range(schedule.epochs)]
    history: list[Epoch] = []
    best: dict[str, Tensor] = {}
    if state_file is not None and state_file.exists():
        saved = torch.load(state_file, weights_only=True, map_location="cpu")
        network.load_state_dict(saved["last"], strict=False)
        for optimizer, own in zip(optimizers, saved["optimizers"], strict=True):
            # Only the moments: the saved rates have decayed, and LambdaLR needs their peaks.
            optimizer.load_state_dict(optimizer.state_dict() | {"state": own["state"]})
        history, best = [Epoch(**epoch) for epoch in saved["history"]], saved["best"]

    steps = sum(map(len, plan))
    step = first_step = sum(map(len, plan[: len(history)]))
    rates = [LambdaLR(o, lambda taken: rate_share(first_step + taken, steps)) for o in optimizers]
    began = time.monotonic()
    for number in range(len(history), schedule.epochs):
        torch.manual_seed(schedule.seed * 1000 + number)
        network.train()
        total = 0.0
        for done, rows in enumerate(plan[number], start=1):
            total += take_step(task, rows, rates).item()
            step += 1
            left = (time.monotonic() - began) / (step - first_step) * (steps - step)
            if watch:
                watch(Status(step, steps, total / done, left, tuple(history)))

        network.eval()
        with torch.no_grad():
            score = task.check()
        last = {name: p.detach().clone() for name, p in trained.items()}
        epoch = Epoch(number + 1, total / done, None, None, merit=number)
        if score is not None:
            epoch = Epoch(number + 1, total / done, score.loss, score.accuracy, score.merit)
        if all(epoch.merit > earlier.merit for earlier in history):
            best = last
        history.append(epoch)
        if state_file is not None:
            epochs = [asdict(epoch) for epoch in history]
            state = {"last": last, "best": best, "optimizers": [o.state_dict() for o in optimizers]}
            with whole_file(state_file) as draft, draft.open("wb") as file:
                torch.save(state | {"history": epochs}, file)
        if watch:
            watch(Status(step, steps, total / done, left, tuple(history)))

    network.load_state_dict(best, strict=False)
    network.eval()
    return tuple(history)
