"""Training FEDAR and baselines until dev stops improving, from ratings or from teachers."""

from __future__ import annotations

import copy
from dataclasses import dataclass, field

import numpy as np
import torch
from torch import Tensor, nn
from torch.optim.lr_scheduler import LambdaLR
from torch.optim.swa_utils import get_ema_multi_avg_fn

from dmsc_core.ratings.fedar import Batch, Fedar, FedarConfig
from dmsc_core.ratings.fedar_task import Examples, FedarTask
from dmsc_core.runtime.checkpoint import read_manifest
from dmsc_core.runtime.weights import best_device, load_weights
from dmsc_core.schema import Array
from dmsc_core.training.calibration import fit_scaling
from dmsc_core.training.loop import DevScore, Schedule, optimizers_for, take_step
from recipes.runs import mixed_precision

WARM_UP_STEPS, BATCH_SIZE = 50, 64
LEAST_GAIN = 0.002  # of dev loss in an epoch


@dataclass(frozen=True)
class Plan:
    """A network to train, and how to train it.

    Attributes:
        decay: What an epoch leaves of the learning rate.
        blanked: The share of word pieces that training hides.
    """

    config: FedarConfig
    kind: type[Fedar] = Fedar
    seed: int = 0
    learning_rate: float = 4e-3
    decay: float = 0.65
    weight_decay: float = 0.05
    blanked: float = 0.05
    most_epochs: int = 20


STUDENT = Plan(FedarConfig(), seed=9, learning_rate=2e-3, decay=0.5, weight_decay=0.02, blanked=0)


@dataclass(frozen=True, eq=False)
class TrainingSet:
    """N examples, and the rows of each split.

    Attributes:
        sizes: The number of classes of each aspect.
        unlike: (N,) marks training rows that were picked by another rule than dev and test. A
            vector added to their summaries learns that difference, and the rest what they share.
        taught: What `chances` gives for every row, to learn in place of the ratings.
    """

    examples: Examples
    sizes: list[int]
    train: Array
    dev: Array
    unlike: Array | None = None
    taught: Array | None = None


@dataclass(frozen=True, eq=False)
class Run:
    network: Fedar
    epochs: list[DevScore]


@dataclass(eq=False)
class LongTask(FedarTask):
    training_set: TrainingSet = field(kw_only=True)

    @classmethod
    def of(cls, network: Fedar, training_set: TrainingSet) -> LongTask:
        rows = training_set.train, training_set.dev
        return cls(
            network, training_set.examples, *rows, BATCH_SIZE, muon=True, training_set=training_set
        )

    def logits(self, summary: Tensor, rows: Array) -> Tensor:
        """Return (rows, 2, K, C) logits: from text alone, and with the overall rating."""
        classifier, overall = self.network.classifier, self.tensor(self.examples.overall[rows])
        return torch.stack([classifier(summary), classifier(summary, overall)], 1)

    def ratings_loss(self, classifier: nn.Module, summary: Tensor, rows: Array) -> Tensor:
        if self.training_set.taught is not None:
            said = self.logits(summary, rows).float().log_softmax(-1)
            return -(self.tensor(self.training_set.taught[rows]) * said).sum(-1).mean()
        if self.training_set.unlike is not None:
            unlike = self.tensor(self.training_set.unlike[rows])[:, None, None]
            summary = summary + unlike * self.network.get_parameter("unlike")
        return super().ratings_loss(classifier, summary, rows)

    def loss(self, rows: Array) -> Tensor:
        with mixed_precision():
            return super().loss(rows)


@torch.no_grad()
def chances(network: Fedar, training_set: TrainingSet, rows: Array) -> Array:
    """Return the probabilities of `LongTask.logits`, calibrated on dev."""
    task = LongTask.of(network, training_set)
    on_dev, asked = (task.logits(task.summaries(part), part) for part in (task.dev, rows))
    classes = task.tensor(task.examples.classes[task.dev])
    scaled = [fit_scaling(on_dev[:, use], classes)(asked[:, use]) for use in range(2)]
    return torch.stack(scaled, 1).softmax(-1).cpu().numpy()


def word_table() -> Tensor:
    """Return the hotel model's word vectors."""
    return load_weights(read_manifest("hotels").folder)["embedding.weight"]


def untrained(training_set: TrainingSet, plan: Plan) -> Fedar:
    network = plan.kind(plan.config, word_table(), training_set.sizes)
    if training_set.unlike is not None:
        network.unlike = nn.Parameter(torch.zeros(plan.config.state_dim))
    return network.to(best_device())


def learn(training_set: TrainingSet, plan: Plan, start: Fedar | None = None) -> Run:
    """Train a new network, or a copy of `start`, until an epoch gains less than `LEAST_GAIN`.

    No end is known for the rate to decay to, as it is in `fit`. So what dev judges, and what is
    kept, is a running mean of the weights over about half an epoch.
    """
    torch.manual_seed(plan.seed)
    network = untrained(training_set, plan) if start is None else copy.deepcopy(start).train()
    task, rng = LongTask.of(network, training_set), np.random.default_rng(plan.seed)
    steps, mean = len(task.batches(rng)), copy.deepcopy(network).eval()

    def share(step: int) -> float:
        return min((step + 1) / WARM_UP_STEPS, plan.decay ** (step / steps))

    def blank(_: nn.Module, inputs: tuple[Batch]) -> tuple[Batch]:
        pieces = inputs[0].pieces
        shown = torch.rand(pieces.shape, device=pieces.device) >= plan.blanked
        return (inputs[0]._replace(pieces=pieces * shown),)

    network.register_forward_pre_hook(blank)
    schedule = Schedule(plan.most_epochs, plan.learning_rate, plan.weight_decay)
    rates = [LambdaLR(optimizer, share) for optimizer in optimizers_for(task, schedule)]
    weights: list[list[Tensor]] = [
        [p for p in of.parameters() if p.requires_grad] for of in (mean, network)
    ]
    epochs: list[DevScore] = []
    for number in range(plan.most_epochs):
        for step, batch in enumerate(task.batches(rng), start=number * steps):
            take_step(task, batch, rates)
            get_ema_multi_avg_fn(1 - 1 / min(1 + steps / 2, 1 + step / 4))(*weights, None)
        with torch.no_grad():
            score = LongTask.of(mean, training_set).check()
        assert score is not None
        print(f"epoch {number + 1}:", score, flush=True)
        gain = epochs[-1].loss - score.loss if epochs else np.inf
        epochs.append(score)
        if gain > 0:
            best = copy.deepcopy(mean)
        if gain < LEAST_GAIN:
            break
    return Run(best, epochs)
