"""FEDAR: a rating per aspect, from enriched BiLSTM states and deliberate attention.

Shi, Wang and Reddy, "An Interpretable and Uncertainty Aware Multi-Task Framework for Multi-Aspect
Sentiment Analysis". Equation numbers are the paper's.

Shapes: B reviews, T word pieces, W attended words, K aspects, H state width, C classes.
A mask is True on real positions and False on padding.
"""

from __future__ import annotations

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from dmsc_core.ratings.fedar_weights import (
    NEVER,
    OVERALL_KNOTS,
    Batch,
    FedarConfig,
    FedarWeights,
    RatingHead,
    Reading,
)
from dmsc_core.runtime.weights import as_arrays, as_tensors, best_device
from dmsc_core.schema import Array


def _weight(*shape: int, fan_in: int) -> nn.Parameter:
    return nn.Parameter(torch.empty(shape).uniform_(-1, 1) * fan_in**-0.5)


def _pick(states: Tensor, positions: Tensor) -> Tensor:
    """Return the (B, W, D) states at (B, W) positions of (B, T, D)."""
    rows = torch.arange(len(states), device=states.device)[:, None] * states.shape[1]
    return F.embedding(positions + rows, states.flatten(0, 1))


class Highway(nn.Module):
    """The highway layer over word vectors (equation 1)."""

    def __init__(self, dim: int) -> None:
        super().__init__()
        self.transform = nn.Linear(dim, dim)
        self.gate = nn.Linear(dim, dim)

    def forward(self, vectors: Tensor) -> Tensor:
        gate = torch.sigmoid(self.gate(vectors))
        return torch.relu(self.transform(vectors)) * gate + vectors * (1 - gate)


class Factorization(nn.Module):
    """A factorization machine (equation 2) in Rendle's linear-time form: (..., D) to (..., 1)."""

    def __init__(self, dim: int, factors: int) -> None:
        super().__init__()
        self.linear = nn.Linear(dim, 1)
        self.factors = _weight(dim, factors, fan_in=dim)

    def forward(self, z: Tensor) -> Tensor:
        every_pair = (z @ self.factors).square().sum(-1, keepdim=True)
        self_pairs = z.square() @ self.factors.square().sum(-1, keepdim=True)
        return self.linear(z) + (every_pair - self_pairs) / 2


class Enrichment(nn.Module):
    """The pooled features of one direction (equation 3): each is one scalar a word."""

    def __init__(self, config: FedarConfig) -> None:
        super().__init__()
        self.config = config
        self.factorization = (
            Factorization(config.hidden_dim, config.factors) if config.factorization else None
        )

    def forward(self, states: Tensor) -> list[Tensor]:
        parts = [states]
        if self.config.max_feature:
            parts.append(states.max(-1, keepdim=True).values)
        if self.config.mean_feature:
            parts.append(states.mean(-1, keepdim=True))
        if self.factorization is not None:
            parts.append(self.factorization(states))
        return parts


class Encoder(nn.Module):
    """A BiLSTM as one-way LSTMs, the backward one reading each row reversed within its length.

    Padding always comes after the text, so it never reaches a real position, and this is many
    times faster on a CPU than packed sequences.
    """

    def __init__(self, config: FedarConfig, input_dim: int) -> None:
        super().__init__()
        directions = 1 + config.bidirectional
        widths = [input_dim] + [directions * config.hidden_dim] * (config.layers - 1)
        self.ahead, self.back = (
            nn.ModuleList(nn.LSTM(w, config.hidden_dim, batch_first=True) for w in layers)
            for layers in (widths, widths if config.bidirectional else [])
        )
        self.enrich = nn.ModuleList(Enrichment(config) for _ in range(directions))

    def forward(self, inputs: Tensor, batch: Batch) -> Tensor:
        """Return (B, W, H) word states from (B, T, D), taken once a word is read whole."""
        steps = torch.arange(inputs.shape[1], device=inputs.device)
        mirror = (batch.lengths[:, None] - 1 - steps).clamp(min=0)
        for layer, lstm in enumerate(self.ahead):
            ahead = lstm(inputs)[0]
            if not self.back:
                inputs = ahead
                continue
            back = self.back[layer](_pick(inputs, mirror))[0]
            if layer + 1 < len(self.ahead):
                inputs = torch.cat([ahead, _pick(back, mirror)], -1)
        parts = self.enrich[0](_pick(ahead, batch.last))
        if self.back:
            parts += self.enrich[1](_pick(back, mirror.gather(1, batch.first)))
        return torch.cat(parts, -1)


class Attention(nn.Module):
    """Attention over words for all aspects (equations 4 and 5): softmax(q · tanh(W h + b))."""

    def __init__(self, aspects: int, state_dim: int, dim: int) -> None:
        super().__init__()
        self.weight = _weight(aspects, dim, state_dim, fan_in=state_dim)
        self.bias = nn.Parameter(torch.zeros(aspects, dim))

    def forward(self, states: Tensor, query: Tensor, mask: Tensor) -> Tensor:
        """Return (B, K, W) weights from (B, W, H) states and a (K, A) or (B, K, A) query."""
        keys = torch.tanh(F.linear(states, self.weight.flatten(0, 1), self.bias.flatten()))
        scores = (keys.unflatten(-1, self.bias.shape) * query.unsqueeze(-3)).sum(-1)
        return scores.transpose(1, 2).masked_fill(~mask[:, None], NEVER).softmax(-1)


class Classifier(nn.Module):
    """Each aspect's rating classifier (equation 7). The overall rating is an optional input."""

    unused: Tensor

    def __init__(self, config: FedarConfig, classes: list[int]) -> None:
        super().__init__()
        aspects, width, dim = len(classes), config.state_dim, config.classifier_dim
        self.hidden = _weight(aspects, width, dim, fan_in=width)
        self.hidden_bias = nn.Parameter(torch.zeros(aspects, dim))
        self.overall = _weight(aspects, OVERALL_KNOTS, dim, fan_in=4) if config.overall else None
        self.output = _weight(aspects, dim, max(classes), fan_in=dim)
        self.output_bias = nn.Parameter(torch.zeros(aspects, max(classes)))
        unused = torch.arange(max(classes)) >= torch.tensor(classes)[:, None]
        self.register_buffer("unused", unused, persistent=False)

    def forward(self, summary: Tensor, overall: Tensor | None = None) -> Tensor:
        """Return (B, K, C) logits from (B, K, H) summaries, with `NEVER` past an aspect's scale.

        `overall` (B,) is the rating's position on its scale, 0 to 1, or NaN. It is one-hot for
        whole stars out of five, and shared between the two nearest stars otherwise.
        """
        hidden = torch.einsum("bkh,khd->bkd", summary, self.hidden) + self.hidden_bias
        if overall is not None and self.overall is not None:
            knots = torch.arange(OVERALL_KNOTS, device=overall.device)
            stars = (1 - (overall[:, None] * (OVERALL_KNOTS - 1) - knots).abs()).clamp(min=0)
            hidden = hidden + torch.einsum("bs,ksd->bkd", stars.nan_to_num(), self.overall)
        logits = torch.einsum("bkd,kdc->bkc", hidden.relu(), self.output) + self.output_bias
        return logits.masked_fill(self.unused, NEVER)

    def frozen(self) -> RatingHead:
        return RatingHead(as_arrays(self.state_dict()), self.unused.cpu().numpy())


def stretch_classes(output: Tensor, size: int, width: int) -> Tensor:
    """Return a classifier's (..., C) output weights as `size` classes, zero-padded to `width`."""
    rows = output.reshape(1, -1, output.shape[-1])
    stretched = F.interpolate(rows, size, mode="linear", align_corners=True)
    return F.pad(stretched.reshape(*output.shape[:-1], size), (0, width - size))


class Fedar(nn.Module):
    """The FEDAR network. `forward` reads a text once, and `classifier` rates its summaries."""

    def __init__(self, config: FedarConfig, table: Tensor, classes: list[int]) -> None:
        super().__init__()
        self.config = config
        aspects, width, dim = len(classes), config.state_dim, table.shape[1]
        attention_dim = config.attention_dim or width
        self.embedding = nn.Embedding.from_pretrained(table, freeze=config.freeze_embeddings)
        self.highway = Highway(dim) if config.highway else nn.Identity()
        self.encoder = Encoder(config, dim)
        if config.global_attention:
            self.attend = Attention(aspects, width, attention_dim)
            self.base_vector = _weight(aspects, attention_dim, fan_in=attention_dim)
        if config.deliberation:
            self.deliberate = Attention(aspects, width, attention_dim)
            if config.attention_dim:
                self.query = _weight(aspects, width, attention_dim, fan_in=width)
        if config.mentions:
            self.mention = nn.Sequential(
                nn.Linear(width + dim, 48), nn.ReLU(), nn.Linear(48, aspects)
            )
        self.classifier = Classifier(config, classes)
        self.aspects, self.classes = aspects, classes

    @classmethod
    def from_weights(cls, weights: FedarWeights) -> Fedar:
        state = as_tensors(weights.arrays)
        network = cls(weights.config, state["embedding.weight"].clone(), list(weights.classes))
        network.load_state_dict(state)
        return network.to(best_device()).eval()

    def frozen(self) -> FedarWeights:
        return FedarWeights(self.config, as_arrays(self.state_dict()), self.classes)

    @property
    def device(self) -> torch.device:
        return self.embedding.weight.device

    @torch.inference_mode()
    def predict(self, batch: Batch[Array]) -> Reading[Array]:
        seen = self(Batch(*(torch.from_numpy(part).to(self.device) for part in batch)))
        return Reading(*(part.cpu().numpy() for part in seen))

    def forward(self, batch: Batch) -> Reading:
        config, mask = self.config, batch.mask
        distinct, index = batch.pieces.unique(return_inverse=True)
        vectors = self.highway(self.embedding(distinct))
        inputs = F.embedding(index, F.dropout(vectors, config.dropout, self.training))
        states = self.encoder(inputs, batch)

        if config.global_attention:
            first = self.attend(states, self.base_vector, mask)
        else:
            first = (mask / mask.sum(-1, keepdim=True))[:, None].expand(-1, self.aspects, -1)
        summary, second = first @ states, first
        if config.deliberation:
            query = summary
            if config.attention_dim:
                query = torch.einsum("bkh,kha->bka", summary, self.query)
            second = self.deliberate(states, query, mask)
            summary = summary + second @ states

        if config.mentions:
            words = F.embedding(index.gather(1, batch.first), vectors)
            mention = self.mention(torch.cat([states, words], -1)).transpose(1, 2)
        else:
            mention = torch.full_like(first, -NEVER)
        mention = mention.masked_fill(~mask[:, None], NEVER)
        return Reading(F.dropout(summary, config.dropout, self.training), first, second, mention)
