"""The general model's examples and loss. A step is some rows of one domain against its names."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from dmsc_core.ratings.fedar import Batch
from dmsc_core.ratings.general_network import Queries, Reading, shares, strongest, total
from dmsc_core.ratings.general_reader import Reader
from dmsc_core.ratings.sentences import Sentences, split
from dmsc_core.ratings.word_pieces import Pieces
from dmsc_core.runtime.batching import by_length, pad
from dmsc_core.schema import Array
from dmsc_core.text import tokenize
from dmsc_core.training.loop import DevScore
from recipes.aspect_data import Domain, Row

FROZEN_LAYERS, LAYER_DECAY = 7, 0.9
HEAD_RATE, HABIT_RATE = 2e-3, 2e-2
WORDS_A_STEP = 330
STRANGERS, STRANGE_BELOW = 3, 0.5  # names from other domains in a step, and their greatest cosine
CLASSES = {"negative": 0, "neutral": 1, "mixed": 1, "positive": 2}
TONES = {"negative": (1.0, 0.0), "mixed": (1.0, 1.0), "positive": (0.0, 1.0)}
CLASS_WEIGHTS = torch.tensor([1.15, 0.5, 0.9])


@dataclass(frozen=True)
class Seen:
    """A batch of N texts, read for Q names."""

    sentences: Sentences
    reading: Reading
    text: Tensor  # (S,)
    share: Tensor  # (S, Q)

    def gather(self, values: Tensor) -> Tensor:
        """(S, Q, D) to (N, Q, D), by each sentence's share."""
        return total(values * self.share[..., None], self.text)


class GeneralTask:
    """`quotas` gives the rows an epoch of each public domain. Model-written ones are used whole."""

    def __init__(self, reader: Reader, domains: Sequence[Domain], quotas: Mapping[str, int]):
        self.reader, self.network, self.quotas = reader, reader.network, quotas
        self.network.encoder.requires_grad_(False).layers[FROZEN_LAYERS:].requires_grad_(True)
        self.examples = [(d, row) for d in domains for row in d.part("train", short=True)]
        self.rng, self.frozen = np.random.default_rng(0), dict[bytes, Tensor]()
        # Teams differ in how readily they mark an aspect. That is learned here, and thrown away.
        self.marked = [(d.name, a) for d in domains if d.name in quotas for a in d.wordings]
        self.habit = torch.zeros(len(self.marked), requires_grad=True)
        written = [d for d in domains if d.name not in quotas and d.part("train")]
        self.strangers = [name for domain in written for name in domain.names]
        with torch.no_grad():
            self.untuned = {
                name: meaning
                for domain in written
                for name, meaning in zip(domain.names, self.ask(domain.names).meaning, strict=True)
            }

    def parameter_groups(self, learning_rate: float) -> list[dict[str, Any]]:
        head = [p for name, p in self.network.named_parameters() if not name.startswith("encoder.")]
        tuned = reversed(self.network.encoder.layers[FROZEN_LAYERS:])
        return [{"params": head, "lr": HEAD_RATE}, {"params": [self.habit], "lr": HABIT_RATE}] + [
            {"params": list(layer.parameters()), "lr": learning_rate * LAYER_DECAY**depth}
            for depth, layer in enumerate(tuned)
        ]

    def batches(self, rng: np.random.Generator) -> list[Array]:
        names, steps = np.array([domain.name for domain, _ in self.examples]), []
        for name in dict.fromkeys(names.tolist()):
            own = np.flatnonzero(names == name)
            if (
                name in self.quotas
            ):  # complaints are the rarer side, so they are drawn twice as often
                tones = (set(self.examples[at][1].labels.values()) for at in own)
                odds = np.array([1 + bool(found & {"negative", "mixed"}) for found in tones])
                size = min(self.quotas[name], len(own))
                own = rng.choice(own, size, replace=False, p=odds / odds.sum())
            else:
                own = rng.permutation(own)
            words = sum(len(self.examples[at][1].text.split()) for at in own)
            steps += np.array_split(own, max(round(words / WORDS_A_STEP), 1))
        return [steps[at] for at in rng.permutation(len(steps))]

    def top(self, pieces: Pieces) -> tuple[Batch, Tensor, Tensor]:
        """The encoder's last layer. What its frozen layers give is computed once a sentence."""
        network, lengths, device = self.network, pieces.lengths + 2, self.reader.device
        keys = [ids.tobytes() for ids in np.split(pieces.ids, pieces.bounds[1:-1])]
        new = np.flatnonzero([key not in self.frozen for key in keys])
        for group in by_length(lengths[new], budget=220, most=128):
            inputs, mask = network.embed(pieces.batch(new[group], device))
            states = network.encoder(inputs, mask, slice(FROZEN_LAYERS)).half()
            for at, own in zip(new[group], states, strict=True):
                self.frozen[keys[at]] = own[: lengths[at]].clone()
        whole = torch.from_numpy(np.arange(lengths.max()) < lengths[:, None]).to(device)
        tops: dict[int, Tensor] = {}
        for group in by_length(lengths, budget=170, most=128):
            states = pad_sequence([self.frozen[keys[at]] for at in group], batch_first=True).float()
            states, mask = (
                F.dropout(states, 0.05, network.training),
                whole[group, : states.shape[1]],
            )
            tops |= zip(
                group, network.encoder(states, mask, slice(FROZEN_LAYERS, None)), strict=True
            )
        top = pad_sequence([tops[at] for at in range(len(keys))], batch_first=True)
        return pieces.batch(np.arange(len(keys)), device), top, whole

    def ask(self, names: Sequence[str]) -> Queries:
        return self.network.ask(*self.top(self.reader.pieces(tokenize(names))))

    def read(self, texts: Sequence[str], names: Sequence[str]) -> Seen:
        network, sentences = self.network, split(texts)
        batch, top, mask = self.top(self.reader.pieces(sentences.tokens))
        encoded = network.encode(batch, top, mask)
        reading = network(encoded, network.spelling(batch), batch.mask, self.ask(names))
        text = torch.from_numpy(sentences.row)
        return Seen(sentences, reading, text, shares(reading.mention, text))

    def _names(self, domain: Domain) -> list[str]:
        """A wording of each aspect, then for a model-written domain some that have nothing to do
        with it. Public sets leave too much unmarked for that."""
        rng = self.rng
        names = [
            w[0 if rng.random() < 0.2 else rng.integers(len(w))] for w in domain.wordings.values()
        ]
        if domain.name in self.quotas:
            return names
        own = torch.stack([self.untuned[name] for name in domain.names])
        drawn = rng.choice(self.strangers, 10).tolist()
        return (
            names + [n for n in drawn if (own @ self.untuned[n]).max() < STRANGE_BELOW][:STRANGERS]
        )

    def _evidence_loss(self, seen: Seen, rows: Sequence[Row], aspects: Sequence[str]) -> Tensor:
        """Draws attention onto the marked spans."""
        tokens, reading = seen.sentences.tokens, seen.reading
        pieces = self.reader.pieces(tokens)
        start, _ = pad(tokens.start[pieces.token], *pieces.words_of(np.arange(len(seen.text))))
        inside = torch.zeros_like(reading.global_attention, dtype=torch.bool)
        for at, row in enumerate(seen.sentences.row):
            for k, aspect in enumerate(aspects):
                for low, high in rows[row].evidence.get(aspect, []):
                    inside[at, k] |= torch.from_numpy((start[at] >= low) & (start[at] < high))
        attention = (reading.global_attention + reading.deliberate_attention) / 2
        mass = seen.gather(attention * inside).sum(-1)
        return -(mass[total(inside.sum(-1), seen.text) > 0] + 0.02).log().sum()

    def loss(self, chosen: Array) -> Tensor:
        domain, rows = self.examples[chosen[0]][0], [self.examples[at][1] for at in chosen]
        names = self._names(domain)
        aspects = [*domain.wordings, *[""] * (len(names) - len(domain.wordings))]
        seen = self.read([row.text for row in rows], names)
        said = [[row.labels.get(aspect, "") for aspect in aspects] for row in rows]

        logits, self.habit.grad = strongest(seen.reading.mention, seen.text), None
        if domain.name in self.quotas:
            logits = logits + self.habit[[self.marked.index((domain.name, a)) for a in aspects]]
        known = torch.tensor([[aspect not in row.unknown for aspect in aspects] for row in rows])
        wanted = torch.tensor([[0.982 if label else 0.002 for label in own] for own in said])
        mention = F.binary_cross_entropy_with_logits(
            logits[known], wanted[known], reduction="sum", pos_weight=torch.tensor(2.0)
        )

        classes = torch.tensor([[CLASSES.get(label, -1) for label in own] for own in said])
        tones = torch.tensor([[TONES.get(label, (0.0, 0.0)) for label in own] for own in said])
        rated = classes >= 0
        ratings = self.network.classifier(seen.gather(seen.reading.summary))[rated]
        rating = F.cross_entropy(
            ratings, classes[rated], CLASS_WEIGHTS, reduction="sum", label_smoothing=0.03
        )
        chances = seen.gather(seen.reading.tone.sigmoid())[rated].clamp(1e-4, 1 - 1e-4)
        tone = F.binary_cross_entropy(chances, tones[rated], reduction="sum")
        # Fixed divisors, so that a label counts the same in a step with few labels or many.
        return mention / 40 + rating / 20 + (tone + self._evidence_loss(seen, rows, aspects)) / 50

    def check(self) -> DevScore | None:
        return None
