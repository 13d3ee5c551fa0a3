"""FEDAR whose queries come from aspect names.

A passage is encoded once, for all aspects. A name goes through the same encoder and meets the
passage only in cosines, which carry over to names that training never saw.

Shapes: S passages, T word pieces, W attended words, Q names, J words of a name, N texts, D the
encoder's width, H the state width. A mask is True on real positions.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple, Protocol

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from dmsc_core.ratings.fedar import NEVER, Batch, Classifier, Encoder, FedarConfig
from dmsc_core.text.kinds import PASSAGE_KINDS

SHARPNESS = 10  # cosines span too little to serve as logits


class TextEncoder(Protocol):
    """What the network needs of a pretrained encoder. `runtime.bert.Bert` is one."""

    embedding: nn.Embedding

    def embed(self, pieces: Tensor, /) -> Tensor:
        """Return the (S, T, D) inputs of the first layer."""

    def __call__(self, inputs: Tensor, mask: Tensor, /) -> Tensor:
        """Return the (S, T, D) states of the last layer."""


@dataclass(frozen=True)
class GeneralConfig:
    """The network's sizes, and the parts that models saved by earlier releases lack.

    Attributes:
        statements: Whether it reads clauses, and has the heads that topics need.
        cls_id, sep_id: The encoder's special tokens, which go before and after a passage.
        request_shift: What calibration adds to the logit of a request.
    """

    key_dim: int = 128
    hidden_dim: int = 45
    statements: bool = False
    cls_id: int = 0
    sep_id: int = 2
    request_shift: float = 0.0

    @property
    def fedar(self) -> FedarConfig:
        return FedarConfig(hidden_dim=self.hidden_dim, overall=False)


class EncodedPassages(NamedTuple):
    embedding: Tensor  # (S, D) unit vectors
    keys: Tensor  # (S, W, key_dim) unit attention keys
    states: Tensor  # (S, W, H) BiLSTM states


class Queries(NamedTuple):
    embedding: Tensor  # (Q, D) unit vectors
    keys: Tensor  # (Q, key_dim) unit vectors
    spelling: Tensor  # (Q, J, D) each word's static unit vector; zeros on padding


class AspectOutputs(NamedTuple):
    mention: Tensor  # (S, Q) logits
    tone: Tensor  # (S, Q, 2) logits of a complaint and of praise, if there is a mention
    summary: Tensor  # (S, Q, H)
    global_attention: Tensor  # (S, Q, W)
    deliberate_attention: Tensor  # (S, Q, W)


def _sum_by_word(values: Tensor, batch: Batch) -> Tensor:
    """Return the (S, W, D) sums of (S, T, D) values over each word's pieces."""
    places = torch.arange(values.shape[1], device=values.device)
    inside = (places >= batch.first[..., None]) & (places <= batch.last[..., None])
    return (inside & batch.mask[..., None]).float() @ values


class General(nn.Module):
    """The general network: an encoder, and FEDAR's attention with a query for each name."""

    centre: Tensor

    def __init__(self, config: GeneralConfig, encoder: TextEncoder) -> None:
        super().__init__()
        self.config, self.encoder = config, encoder
        width, state = encoder.embedding.embedding_dim, config.fedar.state_dim
        self.register_buffer("centre", encoder.embedding.weight.detach().mean(0))
        self.key = nn.Linear(width, config.key_dim)
        self.dropout = nn.Dropout(0.1)
        self.bilstm = Encoder(config.fedar, width)
        self.salience = nn.Linear(state, 1)
        self.mix = nn.Parameter(torch.tensor([0.5, 0.2, 0.6, 0.1, -0.6]))
        self.deliberate = nn.Linear(state, state)
        self.tone = nn.Sequential(nn.Linear(state, 32), nn.ReLU(), nn.Linear(32, 2))
        self.classifier = Classifier(config.fedar, [3])
        if config.statements:
            self.statement = nn.Linear(width, width // 2)
            kinds = len(PASSAGE_KINDS)
            self.kind = nn.Sequential(nn.Linear(width, 128), nn.GELU(), nn.Linear(128, kinds))
            self.narrowness = nn.Linear(width, 1)
            self.narrow_mix = nn.Parameter(torch.tensor([0.6, -0.4]))

    def embed(self, batch: Batch) -> tuple[Tensor, Tensor]:
        """Return the (S, T + 2, D) inputs of the encoder's first layer, and their mask."""
        pieces = F.pad(batch.pieces, (1, 1), value=self.config.cls_id)
        pieces = pieces.scatter(1, batch.lengths[:, None] + 1, self.config.sep_id)
        places = torch.arange(pieces.shape[1], device=pieces.device)
        return self.encoder.embed(pieces), places < batch.lengths[:, None] + 2

    def spelling(self, batch: Batch) -> Tensor:
        """Return each word's (S, W, D) static unit vector, which depends on no context."""
        pieces = self.encoder.embedding(batch.pieces) - self.centre
        return F.normalize(_sum_by_word(pieces, batch), dim=-1)

    def encode(self, batch: Batch, top: Tensor, mask: Tensor) -> EncodedPassages:
        """Return the passages' embeddings, keys and states, from the encoder's last layer."""
        pieces = top[:, 1:-1]
        words = _sum_by_word(pieces, batch) / (batch.last - batch.first + 1)[..., None]
        return EncodedPassages(
            embedding=F.normalize((top * mask[..., None]).sum(1), dim=-1),
            keys=F.normalize(self.key(words), dim=-1),
            states=self.bilstm(self.dropout(pieces), batch),
        )

    def encode_names(self, batch: Batch, top: Tensor, mask: Tensor) -> Queries:
        """Return the names' queries, from the encoder's last layer."""
        mean = (top * mask[..., None]).sum(1) / mask.sum(1, keepdim=True)
        return Queries(
            F.normalize(mean, dim=-1), F.normalize(self.key(mean), dim=-1), self.spelling(batch)
        )

    def statement_vectors(self, embedding: Tensor) -> Tensor:
        """Return (S, D / 2) unit vectors that are close when passages say the same thing."""
        return F.normalize(self.statement(SHARPNESS * embedding), dim=-1)

    def kind_logits(self, embedding: Tensor) -> Tensor:
        """Return the (S, C) logits of `PASSAGE_KINDS`."""
        is_request = embedding.new_tensor([kind == "request" for kind in PASSAGE_KINDS])
        return self.kind(SHARPNESS * embedding) + self.config.request_shift * is_request

    def _narrow_match(self, text: EncodedPassages, names: Queries) -> Tensor:
        """Return the (S, Q) logit by which a narrow name needs a passage that says just that."""
        slope, shift = SHARPNESS * self.narrow_mix
        alike = self.statement_vectors(text.embedding) @ self.statement_vectors(names.embedding).T
        return self.narrowness(SHARPNESS * names.embedding).sigmoid().T * (slope * alike + shift)

    def forward(
        self, text: EncodedPassages, spelling: Tensor, mask: Tensor, names: Queries
    ) -> AspectOutputs:
        """Return each passage's mention, tone and attention for each name."""
        by_key, by_spelling, by_embedding, by_coverage, bias = SHARPNESS * self.mix
        alike = torch.einsum("swd,qjd->sqjw", spelling, names.spelling).clamp(min=0).square()
        relevance = (
            by_key * torch.einsum("swd,qd->sqw", text.keys, names.keys)
            + by_spelling * alike.amax(2)
            + self.salience(text.states).transpose(1, 2)
        )
        blocked = ~mask[:, None]
        first = relevance.masked_fill(blocked, NEVER).softmax(-1)  # equation 4
        context = first @ text.states
        scores = context @ torch.tanh(self.deliberate(text.states)).transpose(1, 2)
        second = scores.masked_fill(blocked, NEVER).softmax(-1)  # equation 5

        # How many of the name's words the passage holds: "late delivery" needs both.
        coverage = alike.amax(-1).sum(-1) / names.spelling.any(-1).sum(-1)
        mention = (
            (first * relevance).sum(-1)
            + by_embedding * text.embedding @ names.embedding.T
            + by_coverage * coverage
            + bias
        )
        if self.config.statements:
            mention = mention + self._narrow_match(text, names)
        summary = context + second @ text.states  # equation 6
        return AspectOutputs(mention, self.tone(summary), summary, first, second)


def strongest(mention: Tensor, text: Tensor) -> Tensor:
    """Return each text's (N, Q) highest mention logit. `text` (S,) must be sorted."""
    empty = mention.new_zeros(int(text[-1]) + 1, mention.shape[1])
    index = text[:, None].expand_as(mention)
    return empty.scatter_reduce(0, index, mention, "amax", include_self=False)


def total(values: Tensor, text: Tensor) -> Tensor:
    """Return the (N, ...) sums of (S, ...) values over each text's passages."""
    return values.new_zeros(int(text[-1]) + 1, *values.shape[1:]).index_add(0, text, values)


def shares(mention: Tensor, text: Tensor) -> Tensor:
    """Return each passage's (S, Q) share of its text's attention, by its squared mention chance."""
    weight = (2 * (F.logsigmoid(mention) - F.logsigmoid(strongest(mention, text))[text])).exp()
    return weight / total(weight, text)[text]
