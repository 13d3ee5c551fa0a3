"""FEDAR's examples and loss."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor

from dmsc_core.ratings.fedar import NEVER, Fedar, Reading
from dmsc_core.ratings.word_pieces import Pieces
from dmsc_core.runtime.batching import by_length, pad
from dmsc_core.runtime.cores import infer
from dmsc_core.schema import Array
from dmsc_core.training.loop import DevScore

MENTION_WEIGHT = 1.0
GUIDE_WEIGHT = 0.05
WIDE = 16
MUON_SPEED, TABLE_SPEED = 1.5, 2.0


@dataclass(frozen=True, eq=False)
class Examples:
    """N texts with all that can be learned from them.

    Attributes:
        classes: (N, K) rating classes, -1 where unrated.
        overall: (N,) position of the overall rating on its scale, NaN where there is none.
        weight: (N,) how much each text's ratings count.
        sentence: The sentence of each attended word, as a row of `about`.
        about: (sentences, K) probability that a sentence speaks of an aspect, NaN if unknown.
        allowed: (N, K, C) the classes within each label that gives only a side, if there are any.
    """

    pieces: Pieces
    classes: Array
    overall: Array
    weight: Array
    sentence: Array
    about: Array
    allowed: Array | None = None

    @property
    def rated(self) -> Array:
        """(N,) whether a text has any rating, or side, to learn from."""
        sides = False if self.allowed is None else self.allowed.any((1, 2))
        return np.asarray((self.classes >= 0).any(1) | sides)


def rating_loss(
    logits: Tensor, classes: Tensor, weight: Tensor, allowed: Tensor | None = None
) -> Tensor:
    """Return equation 8 as a weighted mean over the rated cells.

    A cell with no class may have some `allowed`. Its loss is that of their summed probability.
    """
    losses = F.cross_entropy(logits.transpose(1, 2), classes, ignore_index=-1, reduction="none")
    rated = classes >= 0
    if allowed is not None:
        within = logits.log_softmax(-1).masked_fill(~allowed, NEVER).logsumexp(-1)
        losses, rated = torch.where(rated, losses, -within), rated | allowed.any(-1)
    cells = weight[:, None] * rated
    return (losses * cells).sum() / cells.sum().clamp(min=1e-6)


def evidence_loss(reading: Reading, sentence: Tensor, about: Tensor, mask: Tensor) -> Tensor:
    """Teach the mention output which sentences speak of an aspect, and draw attention to them.

    `sentence` is (B, W) and `about` (B, W, K): each word's sentence and that sentence's targets.
    A sentence's logit is that of its strongest word.
    """
    _, group = sentence[mask].unique(return_inverse=True)
    words = reading.mention.transpose(1, 2)[mask]
    blank = words.new_full((int(group.max()) + 1, words.shape[1]), NEVER)
    logits = blank.scatter_reduce(0, group[:, None].expand_as(words), words, "amax")
    targets = blank.index_put((group,), about[mask])
    known = ~targets.isnan()
    mention = F.binary_cross_entropy_with_logits(logits[known], targets[known], reduction="sum")

    on_topic = (about > 0.5).transpose(1, 2) & mask[:, None]
    mass = (reading.attention * on_topic).sum(-1)[on_topic.any(-1)]
    guide = -(mass + 1e-3).log().sum() / max(len(mass), 1)
    return MENTION_WEIGHT * mention / known.sum().clamp(min=1) + GUIDE_WEIGHT * guide


def _is_inner_matrix(name: str, weight: Tensor) -> bool:
    """Return whether a weight maps between two wide layers, which is what Muon suits."""
    return weight.ndim > 1 and min(weight.shape[-2:]) >= WIDE and name != "classifier.output"


@dataclass(eq=False)
class FedarTask:
    """FEDAR's training task. `train` and `dev` are rows of `examples`.

    `muon` learns faster than AdamW from untrained weights, and no better from trained ones.
    """

    network: Fedar
    examples: Examples
    train: Array
    dev: Array
    batch_size: int = 32
    muon: bool = False

    @property
    def device(self) -> torch.device:
        return self.network.device

    def parameter_groups(self, learning_rate: float) -> list[dict[str, Any]]:
        trained = {n: p for n, p in self.network.named_parameters() if p.requires_grad}
        table = [trained.pop(n) for n in list(trained) if n == "embedding.weight"]
        inner = [
            trained.pop(n) for n, p in list(trained.items()) if self.muon and _is_inner_matrix(n, p)
        ]
        groups: list[dict[str, Any]] = [
            {"params": list(trained.values()), "lr": learning_rate},
            # Decay would shrink the vectors of words that the training reviews lack.
            {"params": table, "lr": learning_rate * TABLE_SPEED, "weight_decay": 0.0},
            {"params": inner, "lr": learning_rate * MUON_SPEED, "muon": True},
        ]
        return [group for group in groups if group["params"]]

    def batches(self, rng: np.random.Generator) -> list[Array]:
        lengths = self.examples.pieces.lengths[self.train] * rng.uniform(
            0.95, 1.05, len(self.train)
        )
        groups = by_length(lengths, budget=32_000, most=self.batch_size)
        return [self.train[groups[i]] for i in rng.permutation(len(groups))]

    def tensor(self, values: Array) -> Tensor:
        return torch.from_numpy(values).to(self.device, non_blocking=True)

    def ratings_loss(self, classifier: torch.nn.Module, summary: Tensor, rows: Array) -> Tensor:
        """Return the loss with and without the overall rating, so that one model serves both."""
        data = self.examples
        classes, weight = self.tensor(data.classes[rows]), self.tensor(data.weight[rows])
        allowed = None if data.allowed is None else self.tensor(data.allowed[rows])
        loss = rating_loss(classifier(summary), classes, weight, allowed)
        if not self.network.config.overall:
            return loss
        informed = classifier(summary, self.tensor(data.overall[rows]))
        return 0.6 * loss + 0.4 * rating_loss(informed, classes, weight, allowed)

    def loss(self, rows: Array) -> Tensor:
        data = self.examples
        batch = data.pieces.batch(rows, self.device)
        reading = self.network(batch)
        loss = self.ratings_loss(self.network.classifier, reading.summary, rows)
        if not self.network.config.mentions:
            return loss
        sentence, _ = pad(data.sentence, *data.pieces.words_of(rows))
        about = self.tensor(data.about[sentence])
        return loss + evidence_loss(reading, self.tensor(sentence), about, batch.mask)

    def summaries(self, rows: Array) -> Tensor:
        """Return the (len(rows), K, H) summaries of these rows, in the order given."""
        pieces = self.examples.pieces
        groups = by_length(pieces.lengths[rows], budget=6000, most=256)

        def read(group: Array) -> Tensor:
            return self.network(pieces.batch(rows[group], self.device)).summary

        return torch.cat(list(infer(read, groups, self.device)))[np.argsort(np.concatenate(groups))]

    def check(self) -> DevScore | None:
        if not len(self.dev):
            return None
        logits = self.network.classifier(self.summaries(self.dev))
        classes = self.tensor(self.examples.classes[self.dev])
        loss = rating_loss(logits, classes, self.tensor(self.examples.weight[self.dev])).item()
        accuracy = (logits.argmax(-1) == classes)[classes >= 0].float().mean().item()
        return DevScore(loss, accuracy, merit=-loss)
