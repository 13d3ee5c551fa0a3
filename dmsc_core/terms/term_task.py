"""PW-MHA's examples and loss: polarity and term tags, learned together."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor

from dmsc_core.intake import TermSentence
from dmsc_core.runtime.batching import by_length
from dmsc_core.schema import POLARITIES, Array
from dmsc_core.terms.passages import Passage, split_pieces, to_sentences
from dmsc_core.terms.pwmha import BEGIN, INSIDE, OUTSIDE, SPLITTABLE
from dmsc_core.terms.term_model import TermModel
from dmsc_core.training.loop import DevScore

UNKNOWN = -1
TAG_WEIGHT = 3.0
LAYER_DECAY = 0.88
HEAD_SPEED = 4


@dataclass(frozen=True)
class Source:
    """Labelled sentences, and how to learn from them.

    Attributes:
        tags: `all` if every term is labelled, so that other words are known not to be terms;
            `spans` if only some are; `none` to learn polarity alone.
        share: How much of the source each epoch sees.
    """

    sentences: Sequence[TermSentence]
    tags: str = "all"
    share: float = 1.0


@dataclass(frozen=True, eq=False)
class _Example:
    passage: Passage
    targets: list[tuple[slice, int]]
    tags: Array
    share: float


def _examples(model: TermModel, source: Source) -> list[_Example]:
    wholes = split_pieces(model.tokenizer, [sentence.text for sentence in source.sentences])
    examples = []
    for sentence, whole in zip(source.sentences, wholes, strict=True):
        if not len(whole.ids):
            continue
        spans = [(whole.pieces_of(term.start, term.end), term) for term in sentence.terms]
        tags = np.full(len(whole.ids), OUTSIDE if source.tags == "all" else UNKNOWN)
        if source.tags != "none":
            for (first, last), _ in spans:
                tags[max(first - 1, 0) : last + 1] = OUTSIDE
            for (first, last), _ in spans:
                tags[first], tags[first + 1 : last] = BEGIN, INSIDE
        tags[~whole.opens] = UNKNOWN
        for passage in whole.passages():
            targets = [
                (passage.place(first, last), POLARITIES.index(term.polarity))
                for (first, last), term in spans
                if term.polarity and passage.low <= first < passage.high
            ]
            own = tags[passage.low : passage.high]
            if targets or (own != UNKNOWN).any():
                examples.append(_Example(passage, targets, own, source.share))
    return examples


class TermTask:
    def __init__(
        self,
        model: TermModel,
        train: Sequence[Source],
        dev: Sequence[Source],
        *,
        frozen_layers: int = 0,
        batch_size: int = 16,
    ) -> None:
        self.model, self.network, self.batch_size = model, model.network, batch_size
        self.train = [example for source in train for example in _examples(model, source)]
        self.dev = [example for source in dev for example in _examples(model, source)]
        encoder = self.network.encoder
        encoder.embeddings.requires_grad_(False)
        self.depths: list[torch.nn.Module] = [encoder]
        if encoder.config.model_type in SPLITTABLE:
            self.network.layers[:frozen_layers].requires_grad_(False)
            self.depths = list(self.network.layers[frozen_layers:])

    def parameter_groups(self, learning_rate: float) -> list[dict[str, Any]]:
        """Return groups in which new layers learn fastest, and lower encoder layers slowest."""
        new = [p for name, p in self.network.named_parameters() if not name.startswith("encoder.")]
        return [{"params": new, "lr": learning_rate * HEAD_SPEED}] + [
            {
                "params": [p for p in layer.parameters() if p.requires_grad],
                "lr": learning_rate * LAYER_DECAY**depth,
            }
            for depth, layer in enumerate(reversed(self.depths))
        ]

    def batches(self, rng: np.random.Generator) -> list[Array]:
        seen = np.flatnonzero(rng.random(len(self.train)) < [e.share for e in self.train])
        lengths = (
            np.array([len(self.train[row].passage) for row in seen]) + rng.random(len(seen)) * 3
        )
        groups = by_length(lengths, budget=40 * self.batch_size, most=self.batch_size)
        return [seen[groups[i]] for i in rng.permutation(len(groups))]

    def _outputs(self, examples: list[_Example]) -> tuple[Tensor, Tensor, Tensor, Tensor]:
        """Return the polarity logits and their labels, then the tag logits and theirs."""
        device = self.model.device
        sentences = to_sentences([example.passage for example in examples], device)
        states = self.network.read(sentences)
        polarity = tagged = states.new_zeros(0, 3)
        targets = [(row, place) for row, e in enumerate(examples) for place, _ in e.targets]
        if targets:
            polarity = self.model.classify(sentences, states, targets).logits
        labels = [label for example in examples for _, label in example.targets]

        tags = torch.full(sentences.mask.shape, UNKNOWN)
        for row, example in zip(tags, examples, strict=True):
            row[1 : len(example.tags) + 1] = torch.from_numpy(example.tags)
        known = (tags != UNKNOWN).to(device)
        rows = known.any(1)
        if rows.any():
            tagged = self.network.tag(states[rows], sentences.mask[rows])[known[rows]]
        answers = torch.tensor(labels, dtype=torch.long, device=device)
        return polarity, answers, tagged, tags.to(device)[known]

    def loss(self, rows: Array) -> Tensor:
        polarity, labels, tagged, tags = self._outputs([self.train[row] for row in rows])
        sentiment = F.cross_entropy(polarity, labels, reduction="sum", label_smoothing=0.05)
        tagging = F.cross_entropy(tagged, tags, reduction="sum")
        # Fixed divisors, so that a term counts the same in a batch with few terms or many.
        return (sentiment / 1.3 + TAG_WEIGHT * tagging / 12) / self.batch_size

    @torch.no_grad()
    def dev_outputs(self) -> tuple[Tensor, ...]:
        lengths = np.array([len(example.passage) for example in self.dev])
        groups = by_length(lengths, budget=1500, most=64)
        found = [self._outputs([self.dev[row] for row in group]) for group in groups]
        return tuple(torch.cat(parts) for parts in zip(*found, strict=True))

    def check(self) -> DevScore | None:
        if not any(example.targets for example in self.dev):
            return None
        polarity, labels, tagged, tags = self.dev_outputs()
        accuracy = (polarity.argmax(-1) == labels).float().mean().item()
        found, true = tagged.argmax(-1) != OUTSIDE, tags != OUTSIDE
        hits = (found & (tagged.argmax(-1) == tags)).sum().item()
        word_f1 = 2 * hits / max(found.sum().item() + true.sum().item(), 1)
        return DevScore(F.cross_entropy(polarity, labels).item(), accuracy, accuracy + word_f1 / 2)
