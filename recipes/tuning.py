"""The forward pass of `general` in training, made cheap enough for one core."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from copy import deepcopy
from dataclasses import dataclass
from typing import TypeVar, cast

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from dmsc_core.ratings.fedar import Batch
from dmsc_core.ratings.general_network import AspectOutputs, EncodedPassages, Queries, shares, total
from dmsc_core.ratings.general_reader import Reader
from dmsc_core.ratings.passages import Passages
from dmsc_core.ratings.word_pieces import Pieces
from dmsc_core.runtime.batching import by_length
from dmsc_core.runtime.bert import Bert
from dmsc_core.text import tokenize
from dmsc_core.text.kinds import PASSAGE_KINDS

Item = TypeVar("Item")
PACKED = 64  # word pieces in a row that several passages share


def endless(items: Sequence[Item], rng: np.random.Generator) -> Iterator[Item]:
    """Yield every item in a random order, and then again in another."""
    while True:
        yield from (items[at] for at in rng.permutation(len(items)))


def kind_loss(logits: Tensor, kinds: Sequence[frozenset[str]]) -> Tensor:
    """Return the summed cross-entropy of labels that allow any of several kinds."""
    allowed = torch.tensor([[kind in own for kind in PASSAGE_KINDS] for own in kinds])
    chances = logits.log_softmax(-1)
    return -(
        0.97 * chances.masked_fill(~allowed, -1e4).logsumexp(-1) + 0.03 * chances.mean(-1)
    ).sum()


@dataclass(frozen=True)
class Seen:
    """A batch of N texts in S passages, read for Q names."""

    passages: Passages
    encoded: EncodedPassages
    reading: AspectOutputs
    text: Tensor  # (S,)
    share: Tensor  # (S, Q)

    def gather(self, values: Tensor) -> Tensor:
        """Return (N, Q, D) from (S, Q, D), by each passage's share."""
        return total(values * self.share[..., None], self.text)


class Tuner:
    """Runs the lower layers frozen, in int8 and once a passage, and tunes the upper ones."""

    def __init__(self, reader: Reader, frozen_layers: int) -> None:
        self.reader, self.network = reader, reader.network
        encoder = cast(Bert, self.network.encoder).requires_grad_(False)
        self.tuned = encoder.layers[frozen_layers:].requires_grad_(True)
        self.lower = deepcopy(encoder)
        self.lower.layers = self.lower.layers[:frozen_layers]
        self.lower.to_int8()
        self.cache: dict[bytes, Tensor] = {}

    def _lower_states(self, pieces: Pieces) -> list[Tensor]:
        lengths = pieces.lengths + 2
        keys = [ids.tobytes() for ids in np.split(pieces.ids, pieces.bounds[1:-1])]
        new = np.flatnonzero([key not in self.cache for key in keys])
        for group in by_length(lengths[new], budget=400, most=128, fill=0.7):
            states = self.lower(*self.network.embed(pieces.batch(new[group], self.reader.device)))
            for at, own in zip(new[group], states.half(), strict=True):
                self.cache[keys[at]] = own[: lengths[at]].clone()
        return [self.cache[key] for key in keys]

    def top(self, pieces: Pieces) -> tuple[Batch, Tensor, Tensor]:
        """Return the last layer and its mask. Passages share rows, so that little is padding."""
        lower, lengths = self._lower_states(pieces), pieces.lengths + 2
        width, used = max(PACKED, int(lengths.max())), list[int]()
        first = np.zeros(len(lengths), np.int64)
        for at in np.argsort(-lengths, kind="stable"):
            row = next((r for r, n in enumerate(used) if n + lengths[at] <= width), len(used))
            used += [0] * (row == len(used))
            first[at], used[row] = row * width + used[row], used[row] + lengths[at]
        places = [at + torch.arange(size) for at, size in zip(first.tolist(), lengths, strict=True)]
        flat, owner = torch.cat(places), torch.full((len(used) * width,), -1)
        owner[flat] = torch.arange(len(lengths)).repeat_interleave(torch.from_numpy(lengths))
        states = torch.zeros(len(owner), lower[0].shape[1])
        states[flat] = F.dropout(torch.cat(lower).float(), 0.05, self.network.training)
        owner, states = owner.view(-1, width), states.unflatten(0, (-1, width))
        blocked = torch.where(owner[:, None, :, None] == owner[:, None, None], 0.0, -1e9)
        for layer in self.tuned:
            states = layer(states, blocked)
        top = F.embedding(pad_sequence(places, batch_first=True), states.flatten(0, 1))
        mask = torch.from_numpy(np.arange(lengths.max()) < lengths[:, None])
        return pieces.batch(np.arange(len(lengths)), self.reader.device), top, mask

    def ask(self, names: Sequence[str]) -> Queries:
        return self.network.encode_names(*self.top(self.reader.pieces(tokenize(names))))

    def read(self, passages: Passages, names: Sequence[str]) -> Seen:
        batch, top, mask = self.top(self.reader.pieces(passages.tokens))
        encoded = self.network.encode(batch, top, mask)
        reading = self.network(encoded, self.network.spelling(batch), batch.mask, self.ask(names))
        text = torch.from_numpy(passages.row)
        return Seen(passages, encoded, reading, text, shares(reading.mention, text))
